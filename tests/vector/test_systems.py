"""The sx9 and aurora systems. GCC ignores their hints, so each test also looks at where they stand."""

import re

import pytest

FORTRAN = """\
program main
  implicit none
  real :: a(300, 300), b(300, 300), x(300), s
  integer :: list(300), i, j
  do j = 1, 300
    list(j) = j/2 + 1
    x(j) = j
    a(:, j) = [(mod(i*j, 7), i = 1, 300)]
  end do
  b = transpose(a) + 1
  s = 0
  call work(a, b, x, list, s, 37, .true.)
  print *, s, sum(a*b), sum(x), a(5, :9)
contains
  subroutine work(a, b, x, list, s, n, flag)
    real :: a(300, 300), b(300, 300), x(300), s, t, w(2)
    integer :: list(300), n, i, j
    logical :: flag
    !$xev {directive}
    {nest}
  end subroutine
end program
"""
C = """\
#include <stdio.h>
static double a[300][300], b[300][300], x[300];
static void work(int n, double *p, double *q) {{
#pragma xev kernel
  {nest}
}}
int main(void) {{
  double s = 0;
  for (int i = 0; i < 90000; i++) b[i / 300][i % 300] = x[i % 300] = i % 7;
  work(37, x + 1, x);
  for (int i = 0; i < 90000; i++) s += (a[i / 300][i % 300] + x[i % 300]) * (i % 11);
  printf("%a\\n", s);
}}
"""
OUTLINE = re.compile(r"^\s*(?:(?:!|#pragma )(\S.*)|(?:do|for \((?:\w+ )*)\s*(\w+) ?=|(if) )", re.M)


def nest(*parts):
    *headers, body = parts
    return "\n".join(
        [
            *(h if h[0] == "!" else f"do {h}" for h in headers),
            body,
            *["end do"] * sum(h[0] != "!" for h in headers),
        ]
    )


@pytest.fixture
def outline(workspace):
    """The hints, loops and tests of the result, once it has printed what the source prints."""

    def run(code, system="sx9", directive="kernel"):
        name, text = ("a.c", C) if code.startswith("for") else ("a.f90", FORTRAN)
        workspace.write(name, text.format(nest=code, directive=directive))
        output = workspace.transformed(name, "--system", system)
        kernel = re.search(r"logical :: flag.*|void work.*int main", output, re.S)[0]
        return "; ".join("".join(groups) for groups in OUTLINE.findall(kernel))

    return run


JI, IJ = ("j = 2, n", "i = 2, n"), ("i = 2, n", "j = 2, n")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (nest(*IJ, "a(i,j) = b(i,j)"), "j; CDIR NODEP; i"),
        (nest(*JI, "a(i,j) = a(i-1,j)/2 + 1"), "CDIR OUTERUNROLL=4; i; CDIR NODEP; CDIR ON_ADB(a); j"),
        (nest("j = 1, n", "i = 1, 3", "a(i,j) = b(i,j)"), "i; CDIR NODEP; j"),
        (nest("j = 1, 20", "i = 1, 20", "t = b(i,j); a(i,j) = t*t"), "CDIR NODEP; ji_all"),
        (
            nest("j = 2, 20", "i = 1, 20", "a(i,j) = a(i,j-1)"),
            "CDIR OUTERUNROLL=4; j; CDIR NODEP; CDIR ON_ADB(a); i",
        ),
        (nest(*JI, "x(i) = x(i) + a(i,j)"), "CDIR OUTERUNROLL=4; j; CDIR NODEP; CDIR ON_ADB(x); i"),
        (nest(*JI, "a(i,j) = a(i+1,j-1) + x(i)"), "j; CDIR NODEP; CDIR ON_ADB(a); CDIR ON_ADB(x); i"),
        (
            nest("i = 1, n", "if (flag) then\nx(i) = 1\nelse\nx(i) = 2\nend if"),
            "if; CDIR NODEP; i; CDIR NODEP; i",
        ),
        (nest("j = 1, n", "!CDIR SHORTLOOP", "i = 1, 3", "a(i,j) = 0"), "j; CDIR SHORTLOOP; CDIR NODEP; i"),
        (nest("!DIR$ IVDEP", "i = 1, n", "x(list(2*i)) = i"), "CDIR NODEP; i"),
        (
            nest("!$omp parallel do", "j = 1, n", "i = 1, 3", "a(i,j) = 0"),
            "$omp parallel do; j; CDIR NODEP; i",
        ),
        (nest(*JI, "print *, x(i)"), "j; i"),
        (nest("!DIR$ NOVECTOR", "i = 1, n", "x(i) = i"), "CDIR NOVECTOR; i"),
    ],
)
def test_sx9(outline, code, expected):
    assert outline(code) == expected


@pytest.mark.parametrize(
    "body",
    [
        "x(i+1) = x(i)",
        "x(list(i)) = x(list(i)) + 1",
        "x(i+n/2) = x(i)",
        "w(1) = x(i); w(2) = 2; x(i) = w(1)*w(2)",
        "x(list(i)) = 1",
        "s = s + x(i); x(i) = 0",
        "x(i) = 0; print *, i",
    ],
)
def test_no_hint_without_proof(outline, body):
    assert outline(nest("i = 1, n", body), "aurora") == "i"


def test_no_hint_shares_a_temporary_with_elements(outline):
    declared = "block\ntype row\nreal v(2)\nend type\ntype(row) z\ncharacter(4) name\n{}\nend block"
    for body in ("z = row([x(i), 1.]); x(i) = z%v(list(1))", "name = 'abcd'; x(i) = iachar(name(2:2))"):
        code = declared.format("!$xev kernel\n" + nest("i = 1, n", body))
        assert outline(code, "aurora", "vector translate(aurora)") == "i"


def test_a_structure_that_is_only_filled_is_no_temporary(outline):
    declared = "block\ntype row\nreal v(300)\nend type\ntype(row) z\n!$xev kernel\n{}\nend block"
    code = declared.format(nest("i = 1, n", "z%v(i) = x(i)") + "\nx(1) = z%v(n)")
    assert outline(code, "aurora", "vector translate(aurora)") == "NEC$ ivdep; i"


def test_no_jam_shares_an_array_of_the_body(outline):
    rows = "for (int i = 0; i < n; i++) w[i] = x[i]*j;\nfor (int i = 0; i < n; i++) a[j][i] = w[n-1-i];"
    code = f"for (int j = 0; j < n; j++) {{\ndouble w[300];\n{rows}\n}}"
    assert outline(code, "aurora") == "j; _NEC ivdep; i; _NEC ivdep; i"


def test_a_hint_names_nothing_that_its_loop_declares(outline):
    code = "for (int j = 0; j < n; j++)\nfor (int i = 0; i < n; i++) { double *w = x; a[j][i] = w[i]; }"
    assert outline(code) == "cdir outerunroll=4; j; cdir nodep; i"


def test_aurora(outline):
    code = nest(*IJ, "a(i,j) = b(i,j-1) + b(i,j+1)")
    assert outline(code, "aurora") == "NEC$ outerloop_unroll(4); j; NEC$ ivdep; i"


def test_c(outline):
    code = "for (int i = 0; i < n; i++)\n for (int j = 0; j < n; j++)\n a[j][i] = b[j][i] * x[i];"
    assert outline(code) == "cdir outerunroll=4; j; cdir nodep; cdir on_adb(x); i"
    assert outline(code, "aurora") == "_NEC outerloop_unroll(4); j; _NEC ivdep; i"
    assert outline("for (int i = 0; i < n; i++) p[i] = q[i];") == "i"
    assert outline("for (int i = 0; i < n; i++) { double t[2] = {1, 2}; t[i % 2] = i; x[i] = t[0]; }") == "i"
    short = "for (int j = 0; j < 20; j++)\n for (int i = 0; i < 20; i++)\n a[j][i] = b[j][i];"
    assert outline(short, "aurora") == "_NEC ivdep; ji_all"


def test_the_rules_serve_other_compilers(outline):
    code = nest(*JI, "x(i) = x(i) + a(i,j)")
    assert outline(code, directive="vector independent(gcc) innermost") == "j; GCC$ ivdep; i"
    assert outline(code, directive="vector jam(intel, 8)") == "DIR$ UNROLL_AND_JAM(8); j; i"


@pytest.mark.parametrize(
    ("directive", "code", "cause"),
    [
        ("independent(sx9)", nest("i = 1, n", "x(i+1) = x(i)"), "the read of x(i)"),
        ("jam(aurora)", nest(*JI, "a(i,j) = a(i+1,j-1)"), "jamming could run"),
        ("jam(gcc)", nest(*JI, "a(i,j) = 0"), "gcc has no such hint"),
        ("retain(sx9) innermost", nest(*JI, "a(i,j) = b(i,j)"), "reads any of its arrays again"),
        ("collapse", nest(*JI, "a(i,j) = 0"), "not known to be short"),
        ("order", nest("j = 1, n", "!CDIR SHORTLOOP", "i = 1, 3", "a(i,j) = 0"), "may not hold"),
    ],
)
def test_an_explicit_directive_that_cannot_be_met_is_an_error(workspace, directive, code, cause):
    workspace.write("a.f90", FORTRAN.format(nest=code, directive=f"vector {directive}"))
    assert cause in workspace.failure("dst", "-t", "a.f90")


def test_a_system_translates_whole_files(workspace):
    workspace.write("xev.toml", '[system.intel.tags]\nkernel = ["vector translate(intel)"]\n')
    source = FORTRAN.replace("    !$xev {directive}\n    ", "").replace(
        "  do j = 1, 300", "!CDIR NODEP\n  do j = 1, 300"
    )
    source = source.format(nest=nest("j = 1, n", "!CDIR NODEP", "i = 1, n", "a(i,j) = 0"))
    workspace.write("a.f90", source)
    output = workspace.transformed("a.f90", "--system", "intel", "--auto")
    assert re.sub(r"(?m)^ *!DIR\$ IVDEP", "!CDIR NODEP", output) == source
    assert "CDIR" not in output
