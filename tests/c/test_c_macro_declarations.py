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
    ],
)
def test_the_local_pointer_may_overlap(workspace, declaration):
    workspace.write("shift.c", SOURCE.format(declaration=declaration))
    assert "cannot apply omp parallel" in workspace.failure("dst", "-t", "shift.c")


def test_a_header_macro_declares_nothing_for_later_statements(workspace):
    header = "#define TWICE(k) for (int k = 0; k < 2; k++)\n    TWICE(k) p[k] = k;"
    workspace.write("shift.c", SOURCE.format(declaration=header))
    assert workspace.drive("dst", "-t", "shift.c").exit_code == 0
