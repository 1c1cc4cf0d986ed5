import re
from pathlib import Path

import pytest

from xevolver.cli.xevolver import xevolver

FAULTY = """\
#include <stdlib.h>
#include <string.h>
#define N 8
#define CALL(f) f(1)
struct list { int value; struct list *next; };                    /* warning: recursive data structure */
struct body { double x, y, v[3], mass; };
struct body bodies[N];                                            /* warning: array member in an array */
double *rows[N];                                                  /* warning: array of pointers */
static int odd(int n);
static int even(int n) { return n ? odd(n - 1) : 1; }             /* error: recursion */
static int odd(int n) { return n ? even(n - 1) : 0; }             /* error: recursion */
static void copy(double *to, const double *from) { to[0] = from[0]; }
static void clear(double *v) { v[1] = 0; }                        /* error: access across */
static double corner(double **a, int n) { return a[n][n]; }       /* warning: array of pointers */
int main(int argc, char **argv)
{
    struct body one;
    double *a = malloc(N * sizeof *a), *b = calloc(N, sizeof(double)), *same = a;
    double *c = malloc(argc * sizeof *c);                         /* warning: allocation of unknown size */
    int (*f)(int) = even;                                         /* error: function pointer */
    CALL(f);                                                      /* error: function pointer */
    (&one.x)[1] = 0;                                              /* error: access across */
    one.v[2] = argv[argc - 1][0];
    one.v[3] = 0;                                                 /* error: access across */
    for (int i = 0; i <= 3; i++)
        one.v[i] = 0;                                             /* error: access across */
    memset(&one.x, 0, 2 * sizeof(double));                        /* error: access across */
    memset(one.v, 0, 3 * sizeof(double));
    clear(&one.x);
    copy(a, b);
    copy(a, a);                                                   /* warning: one region passed as two */
    copy(a, same);                                                /* warning: one region passed as two */
    copy(&a[2], b);                                               /* warning: pointer into the middle */
    c = b + 1;                                                    /* warning: pointer into the middle */
    c++;                                                          /* warning: pointer into the middle */
    if (argc > 1)
        c = a;                                                    /* warning: pointer assigned in a branch */
    c = argc ? a : b;                                             /* warning: pointer assigned in a branch */
    return corner(rows, 0);
}
"""


def checked(workspace, *arguments):
    return workspace.invoke(xevolver, "check", "--restricted-c", *arguments)


def test_each_fault_is_reported_at_its_line_with_a_rewrite(workspace):
    workspace.write("faulty.c", FAULTY)
    result = checked(workspace, "faulty.c")
    notes = (re.search(r"/\* (.*) \*/", line) for line in FAULTY.splitlines())
    expected = [(str(number), note[1]) for number, note in enumerate(notes, 1) if note]
    found = re.findall(r"(?m)^faulty\.c:(\d+)(?::\d+)?: (.*)", result.stderr)
    assert [line for line, _ in found] == [line for line, _ in expected], result.stderr
    assert all(text.startswith(start) for (_, text), (_, start) in zip(found, expected, strict=True))
    assert result.stderr.count("  hint: ") == len(expected)
    assert (result.exit_code, result.stdout) == (1, "9 errors, 12 warnings\n")


def test_warnings_alone_do_not_fail(workspace):
    result = checked(workspace, Path(__file__).parents[2] / "examples/lattice/src")
    assert result.exit_code == 0
    assert "lattice.c:8:5: warning: allocation of unknown size" in result.stderr
    assert "not followed" not in result.stderr


def test_recursion_through_files_and_a_header(workspace):
    workspace.write("both.h", "struct tree { struct tree *left; };\nvoid f(int n);\nvoid g(int n);\n")
    workspace.write("f.c", '#include "both.h"\nvoid f(int n) { g(n); }\n')
    workspace.write("g.c", '#include "both.h"\nvoid g(int n) { f(n); }\n')
    messages = checked(workspace, "f.c", "g.c").stderr
    assert "f.c:2:" in messages
    assert "error: recursion: `g` calls `f`, which leads back to it" in messages
    assert messages.count("recursive data structure") == 1
    assert "note: pointers are not followed: no file defines `main`" in messages


def test_a_missing_definition_is_named(workspace):
    workspace.write("p.c", "void solve(void);\nint main(void)\n{\n    solve();\n}\n")
    assert (
        "p.c:4: note: pointers are not followed: no file defines `solve`" in checked(workspace, "p.c").stderr
    )


@pytest.mark.parametrize(("name", "cause"), [("absent.c", "no such file"), ("p.f90", "no C source")])
def test_bad_input(workspace, name, cause):
    workspace.write("p.f90", "end\n")
    result = checked(workspace, name)
    assert result.exit_code == 1
    assert cause in result.stderr
