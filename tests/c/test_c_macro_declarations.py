"""A declaration that does not look like one until its macros are expanded still hides the outer name."""

import pytest

SOURCE = """\
#define DECLARE(name) double *name
#define POINTER(type) type *
#define LIKE(x) __typeof__(x)
#define ALIGNED(n) __attribute__((aligned(n)))
typedef double *row;
double p[100], q[100];
void shift(void)
{{
    {declaration}
    q[0] = 1;
#pragma xev omp parallel
    for (int i = 0; i < 99; i++)
        p[i] = q[i + 1];
}}
"""


@pytest.mark.parametrize(
    "declaration",
    [
        "DECLARE(p) = q;",
        "POINTER(double) p = q;",
        "POINTER(double) r = q, *p = r;",
        "LIKE(q[0]) *p = q;",
        "LIKE(&q[0]) p; p = q;",
        "ALIGNED(16) row p = q;",
        "FROM_A_MISSING_HEADER(double) p = q;",
        "row (p) = q;",
        "row (r), p = q;",
        "row (r) = q, (p) = q;",
        "POINTER(double)\n        p = q;",
        "typedef double *own;\n    own (p) = q;",
    ],
)
def test_the_local_pointer_may_overlap(workspace, declaration):
    workspace.write("shift.c", SOURCE.format(declaration=declaration))
    assert "cannot apply omp parallel" in workspace.failure("dst", "-t", "shift.c")


def test_a_header_macro_declares_nothing_for_later_statements(workspace):
    header = "#define TWICE(k) for (int k = 0; k < 2; k++)\n    TWICE(k) p[k] = k;"
    workspace.write("shift.c", SOURCE.format(declaration=header))
    assert workspace.drive("dst", "-t", "shift.c").exit_code == 0


HEADED = """\
#define FUNCTION(name) void name(double *p)
#define DEFINE(type, name, parameters) type name parameters
#define PROTO(parameters) parameters
#define IF_ANY(x) if (x) for (double *p = x; p; p = 0)
double p[100], q[100];
int last;
{header}
{{
#pragma xev {step}
    for (int i = 0; i < 99; i++)
        {body}
}}
{footer}
"""
HEADERS = [
    ("FUNCTION(shift)", ""),
    ("DEFINE(void, shift, (double *p))", ""),
    ("void shift PROTO((double *p))", ""),
    ("void shift(int n\n#ifdef OWN\n, double *p\n#endif\n)", ""),
    ("#ifdef OWN\nvoid shift(double *p)\n#else\nvoid shift(void)\n#endif", ""),
    ("#ifndef OWN\nvoid shift(void)\n#else\nvoid shift(double *p)\n#endif", ""),
    ("void shift(void) {\nIF_ANY(q)", "}"),
]


@pytest.mark.parametrize(("header", "footer"), HEADERS)
def test_a_pointer_of_a_header_may_overlap(workspace, header, footer):
    source = HEADED.format(header=header, step="loop reverse", body="p[i] = q[i + 1];", footer=footer)
    workspace.write("shift.c", source)
    assert "cannot apply loop reverse" in workspace.failure("dst", "-t", "shift.c")


@pytest.mark.parametrize(("header", "footer"), HEADERS)
def test_such_a_header_hides_no_other_name(workspace, header, footer):
    source = HEADED.format(header=header, step="loop reverse", body="q[i] = i;", footer=footer)
    workspace.write("shift.c", source)
    assert workspace.drive("dst", "-t", "shift.c").exit_code == 0
