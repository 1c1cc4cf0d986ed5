import re
from pathlib import Path

import pytest

from xevolver.cli.xevolver import xevolver

EXAMPLES = Path(__file__).parents[2] / "examples/tasks"

C = """\
#include <stdio.h>
#include <stdlib.h>
#define N 200000
static double x[N], y[N], total;
static void add(const double *a) {{ for (int i = 0; i < N; i++) total += a[i]; }}
#pragma xev omp tasks
static void work(double *a, double *b, int n)
{{
    int i;
    double t = 0;
    {body}
    printf("%g %g %g %g\\n", a[N - 1], b[N - 1], total, t);
}}
int main(void) {{ work({arguments}, N); return 0; }}
"""
FILL = "for (i = 0; i < n; i++) a[i] = i;\n    for (i = 0; i < n; i++) b[i] = 2 * i;\n    "

FORTRAN = """\
      PROGRAM P
      PARAMETER (N = 100000)
      DIMENSION A(N), B(N)
C$XEV OMP TASKS BEGIN
      DO 10 I = 1, N
        T = I
        A(I) = T
   10 CONTINUE
C     The second array.
      DO 20 J = 1, N
        T = 2*J
        IF (J .EQ. 5) GOTO 20
        B(J) = T
   20 CONTINUE
      B(5) = 0
      IF (B(1) .LT. 0) STOP
      A = A + 1
      B = B + 2
C$XEV END
      PRINT *, A(N), B(N), J
      END
"""


def waits(text):
    """For each task, the positions of those that it waits for."""
    tasks = re.findall(r"(?im)omp task\b(.*)", text)
    clauses = [dict(re.findall(r"depend\((\w+): ((?:[^()]|\(\d+\))*)\)", task)) for task in tasks]
    outs = {own["out"]: number for number, own in enumerate(clauses) if "out" in own}
    return [sorted(outs[mark] for mark in own["in"].split(", ")) if "in" in own else [] for own in clauses]


@pytest.mark.parametrize("name", ["populations.c", "populations.f90"])
def test_example(workspace, name):
    assert waits(workspace.transformed(EXAMPLES / name)) == [[], [], [0], [1], [0, 1]]


def transformed(workspace, body, arguments="x, y"):
    workspace.write("p.c", C.format(body=body, arguments=arguments))
    return workspace.transformed("p.c")


def test_a_callee_orders_tasks_through_a_global(workspace):
    assert waits(transformed(workspace, FILL + "add(a);\n    add(b);")) == [[], [], [0], [1, 2]]


def test_a_scalar_that_is_read_later_stays_shared(workspace):
    body = "for (i = 0; i < n; i++) a[i] = t = i;\n    for (i = 0; i < n; i++) b[i] = 1;"
    assert "private(i)\n" in transformed(workspace, body)


def test_a_block_between_loops_is_a_task(workspace):
    body = FILL + "t = a[7];\n    total = t;\n    for (i = 0; i < n; i++) b[i] += t;"
    assert waits(transformed(workspace, body)) == [[], [], [0], [1, 2]]


@pytest.mark.parametrize(
    "fence",
    ["if (n < 0) return;", "if (n < 0) exit(1);", "double u = a[1] + b[1];", "\n#ifdef X\nt = 1;\n#endif"],
)
def test_what_cannot_be_a_task_parts_the_body(workspace, fence):
    assert transformed(workspace, f"{FILL}{fence}\n    {FILL}").count("omp single") == 2


def test_a_declaration_does_not_rise_above_a_use_of_its_name(workspace):
    body = "add(a);\n    for (i = 0; i < n; i++) b[i] = y[0] * 0 + 3;\n    double y = 1;\n    " + FILL
    workspace.write("p.c", C.format(body=body, arguments="x, y"))
    assert "double y = 1;\n    #pragma omp parallel" in workspace.transformed("p.c")


def test_a_declaration_does_not_rise_above_a_type_of_its_name(workspace):
    body = FILL.replace("= i;", "= (size_t)i;") + "int size_t = 1;\n    " + FILL + "t = size_t;"
    assert transformed(workspace, body).count("omp single") == 2


def test_overlapping_arguments_are_refused(workspace):
    workspace.write("p.c", C.format(body=FILL, arguments="x, x"))
    message = workspace.failure("dst", "-t", "p.c")
    assert "p.c:12:" in message
    assert "the write of b[i] must follow the write of a[i]" in message


@pytest.mark.parametrize("literal", ["(double[]){a[1]}", "&(double){a[1]}", "LIST(a[1])"])
def test_a_compound_literal_outlives_the_tasks(workspace, literal):
    start = "double *p;\n#define LIST(x) (double[]){x}\n    total = 0;\n    if (n < 0) return;\n    "
    body = f"{start}{FILL}p = {literal};\n    {FILL}t = *p;"
    assert transformed(workspace, body).count("omp single") == 2


@pytest.mark.parametrize(("members", "expected"), [("u: 9, v: 9", [[], [0], []]), ("u, v", [[], [], []])])
def test_bit_fields_share_their_memory(workspace, members, expected):
    loops = "".join(f"for (i = 0; i < n; i++) {place} += 1;\n    " for place in ("s.u", "s.v", "a[i]"))
    body = f"static struct {{ unsigned {members}; }} s;\n    {loops}t = s.u + s.v;"
    assert waits(transformed(workspace, body)) == expected


def test_the_index_of_an_implied_do_is_shared(workspace):
    source = FORTRAN.replace("T = I\n", "T = I\n        IF (I .EQ. 1) PRINT *, (K, K = 1, 3)\n")
    workspace.write("p.f", source.replace("B(N), J", "B(N), J, K"))
    assert "SHARED(K)" in workspace.transformed("p.f").upper()


@pytest.mark.parametrize("reader", ["errno", "fetestexcept(FE_INVALID)", "fesetround(FE_UPWARD)"])
def test_errors_and_rounding_modes_belong_to_one_thread(workspace, reader):
    body = FILL.replace("= i;", "= sqrt(i - 1);") + f"if (n < 0) return;\n    t = {reader};"
    headers = "#include <errno.h>\n#include <fenv.h>\n#include <math.h>\n"
    workspace.write("p.c", headers + C.format(body=body, arguments="x, y"))
    assert "the other threads" in workspace.failure("dst", "-t", "p.c")


def test_an_equivalenced_array_stays_off_the_stacks_of_tasks(workspace):
    workspace.write("p.f", FORTRAN.replace("B(N)\nC", "B(N), C(N)\n      EQUIVALENCE (A, C)\nC"))
    assert "the equivalenced array" in workspace.failure("dst", "-t", "p.f")


def test_fixed_form_block(workspace):
    workspace.write("p.f", FORTRAN)
    output = workspace.transformed("p.f")
    assert output.count("OMP SINGLE") == 2
    assert "PRIVATE(T) SHARED(J)" in output.upper()
    assert output.count("The second array") == 1


def test_the_graph_is_drawn(workspace):
    result = workspace.invoke(xevolver, "explain", "--dot", f"{EXAMPLES}/populations.c:20")
    lines = dict(re.findall(r'(\w+) \[shape.*?label="(\d+):', result.stdout))
    edges = {
        (lines[a], lines[b], name)
        for a, b, name in re.findall(r'(\w+) -> (\w+) \[label="(\w+)', result.stdout)
    }
    assert result.stdout.count("subgraph") == 1
    assert {("19", "22", "hares"), ("20", "25", "voles"), ("19", "28", "hares")} <= edges
    assert not any((one, other) == ("19", "20") for one, other, _ in edges)
    assert r"printf(\"%.17g %.17g %.17g\\n\"" in result.stdout
