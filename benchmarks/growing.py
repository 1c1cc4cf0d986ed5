"""Programs that grow in one direction, in Fortran and C."""

from dataclasses import dataclass
from textwrap import indent
from typing import NamedTuple

SHAPES = ("procedures", "nests", "statements")
"""One nest in each procedure; all nests in one block; all statements in one loop."""


@dataclass(frozen=True)
class Language:
    name: str
    suffix: str
    sentinel: str
    program: str
    procedure: str
    call: str
    nest: str
    statement: str
    helped: str
    """A statement that calls a small procedure."""
    steps: str
    by_example: str
    loop_tag: str


FORTRAN = Language(
    "Fortran",
    ".f90",
    "!$xev",
    """\
module grid
  implicit none
  integer, parameter :: n = 600
{data}  real(8) :: a(n, n), b(n, n)
contains
  subroutine scale(x, y)
    real(8), intent(in) :: x
    real(8), intent(out) :: y
    y = 2*x
  end subroutine
{procedures}end module
program main
  use grid
  implicit none
  integer :: i, j, step
  a = 1
  b = 0
{body}  print *, b(2, 2)
end program
""",
    "  subroutine part{k}()\n    integer :: i, j\n{body}  end subroutine\n",
    "call part{k}()\n",
    "! Part {k}.\n{directive}do j = 2, n - 1\n  do i = 2, n - 1\n{body}  end do\nend do\n",
    "b(i, j) = b(i, j)/2 + {k}*(a(i-1, j) + a(i, j+1))\n",
    "{directive}call scale(a(i, j) + {k}, b(i, j))\n",
    "do step = 1, 3\n{body}end do\n",
    "program rules\n!$xev tgen var(x) exp\n!$xev tgen trans exp src(`x/2`) dst(`0.5d0*x`)\nend\n",
    "SgFortranDo",
)
C = Language(
    "C",
    ".c",
    "#pragma xev",
    """\
#include <stdio.h>
#define N 600
{data}static double a[N][N], b[N][N];
static void scale(double x, double *y)
{{
  *y = 2 * x;
}}
{procedures}int main(void)
{{
  int i, j, step;
  a[2][1] = 1;
{body}  printf("%g\\n", b[2][2]);
  return 0;
}}
""",
    "static void part{k}(void)\n{{\n    int i, j;\n{body}}}\n",
    "part{k}();\n",
    "/* Part {k}. */\n{directive}for (j = 1; j < N - 1; j++) {{\n"
    "  for (i = 1; i < N - 1; i++) {{\n{body}  }}\n}}\n",
    "b[j][i] = b[j][i] / 2 + {k} * (a[j][i - 1] + a[j + 1][i]);\n",
    "{directive}scale(a[j][i] + {k}, &b[j][i]);\n",
    "for (step = 0; step < 3; step++) {{\n{body}}}\n",
    "void rules(void) {\n#pragma xev tgen var(x) exp\n"
    "#pragma xev tgen trans exp src(`x / 2`) dst(`0.5 * x`)\n}\n",
    "SgForStatement",
)
LANGUAGES = (FORTRAN, C)


class Directives(NamedTuple):
    """What stands before each nest, each call in a nest, the time loop and the arrays' declaration."""

    nest: str = ""
    call: str = ""
    steps: str = ""
    data: str = ""


def _interpreter(count: int) -> str:
    cases = "".join(f"    case {k}:\n      top = top / 2 + {k};\n      break;\n" for k in range(count))
    return (
        "int run(const int *pc)\n{\n  int top = 0;\n#pragma xev dispatch thread\n  for (;;) {\n"
        f"    switch (*pc++) {{\n{cases}    default:\n      return top;\n    }}\n  }}\n}}\n"
    )


def _independent_loops(language: Language, count: int) -> str:
    """Two at least, each over an array of its own."""
    names = [f"x{k}" for k in range(count + 1)]
    if language == C:
        arrays = "".join(f"double {name}[100000];\n" for name in names)
        loops = "".join(f"  for (int i = 1; i < n; i++)\n    {x}[i] = {x}[i - 1] / 2;\n" for x in names)
        return f"{arrays}#pragma xev omp tasks\nvoid all(int n)\n{{\n{loops}}}\n"
    arrays = "".join(f"  real(8), save :: {name}(100000)\n" for name in names)
    loops = "".join(f"  do i = 2, n\n    {x}(i) = {x}(i-1)/2\n  end do\n" for x in names)
    return f"!$xev omp tasks\nsubroutine all(n)\n  integer :: n, i\n{arrays}{loops}end subroutine\n"


def program(language: Language, shape: str, count: int, directives: Directives) -> str:
    if shape == "handlers":
        return _interpreter(count)
    if shape == "loops":
        return _independent_loops(language, count)

    def line(directive: str) -> str:
        return f"{language.sentinel} {directive}\n" if directive else ""

    def nest(*numbers: int) -> str:
        statement = language.helped if directives.call else language.statement
        body = "".join(statement.format(k=k, directive=line(directives.call)) for k in numbers)
        return language.nest.format(k=numbers[0], directive=line(directives.nest), body=indent(body, "    "))

    numbers = range(1, count + 1)
    procedures = ""
    if shape == "procedures":
        procedures = "".join(language.procedure.format(k=k, body=indent(nest(k), "    ")) for k in numbers)
        body = "".join(language.call.format(k=k) for k in numbers)
    else:
        body = "".join(map(nest, numbers)) if shape == "nests" else nest(*numbers)
    if directives.steps:
        body = line(directives.steps) + language.steps.format(body=indent(body, "  "))
    return language.program.format(data=line(directives.data), procedures=procedures, body=indent(body, "  "))
