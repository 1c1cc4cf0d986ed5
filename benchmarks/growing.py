"""Programs that grow in one direction, in Fortran and C."""

import json
from dataclasses import dataclass
from textwrap import indent
from typing import NamedTuple

SHAPES = ("procedures", "nests", "statements")
"""One nest in each procedure; all nests in one block; all statements in one loop."""
HARDER = ("branches", "variables")
"""All nests in one time loop, each under an #if; all statements in one loop, each with its own variables."""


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
    own_statement: str
    """One that uses only its own variables."""
    own_variables: str
    sum: str
    continued: str
    rules: str
    """A file of rules by example."""
    halving: str
    """A rule by example for a term of each statement."""
    list_rule: str
    """One that takes a statement and all the rest, and so matches again in those."""
    loop_tag: str
    compiler: str


FORTRAN = Language(
    "Fortran",
    ".F90",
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
{variables}  a = 1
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
    "t{k} = 2*a(i, j)\nx{k}(i, j) = x{k}(i, j)/2 + t{k}\n",
    "real(8) :: t{k}, x{k}(n, n)\n",
    "b(i, j) = {terms}\n",
    " &\n",
    "program rules\n{rules}end\n",
    "trans exp src(`x/{k}`) dst(`x*(1d0/{k})`)",
    """\
!$xev tgen src begin
x = y
call xev_exec(rest)
!$xev tgen end dst begin
x = y + 1
call xev_exec(rest)
!$xev tgen end
""",
    "SgFortranDo",
    "gfortran",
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
{variables}  a[2][1] = 1;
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
    "t{k} = 2 * a[j][i];\nx{k}[j][i] = x{k}[j][i] / 2 + t{k};\n",
    "double t{k};\nstatic double x{k}[N][N];\n",
    "b[j][i] = {terms};\n",
    "\n",
    "void rules(void) {{\n{rules}}}\n",
    "trans exp src(`x / {k}`) dst(`x * (1.0 / {k})`)",
    """\
#pragma xev tgen src begin
x = y;
xev_exec(rest);
#pragma xev tgen end dst begin
x = y + 1;
xev_exec(rest);
#pragma xev tgen end
""",
    "SgForStatement",
    "gcc",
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


def rule_file(language: Language, *rules: str, blocks: str = "") -> str:
    lines = ("var(x, y) exp", "list(rest) stmt", *rules)
    return language.rules.format(
        rules="".join(f"{language.sentinel} tgen {line}\n" for line in lines) + blocks
    )


def tag_definitions(language: Language, count: int) -> str:
    """For `xsltgen`."""
    own = {"target": language.loop_tag, "rules": [{"chillUnroll": {"loopName": "i", "factor": 2}}]}
    return json.dumps({f"xev tag{k}": own for k in range(count)}, indent=2)


def program(language: Language, shape: str, count: int, directives: Directives) -> str:
    if shape == "handlers":
        return _interpreter(count)
    if shape == "loops":
        return _independent_loops(language, count)
    if shape == "rules":
        return rule_file(language, *(language.halving.format(k=k + 2) for k in range(count)))
    if shape == "tags":
        return tag_definitions(language, count)

    def line(directive: str) -> str:
        return f"{language.sentinel} {directive}\n" if directive else ""

    def around(k: int, body: str) -> str:
        return language.nest.format(k=k, directive=line(directives.nest), body=indent(body, "    "))

    def nest(*numbers: int) -> str:
        plain = language.own_statement if shape == "variables" else language.statement
        statement = language.helped if directives.call else plain
        return around(
            numbers[0], "".join(statement.format(k=k, directive=line(directives.call)) for k in numbers)
        )

    numbers = range(1, count + 1)
    procedures = ""
    if shape == "procedures":
        procedures = "".join(language.procedure.format(k=k, body=indent(nest(k), "    ")) for k in numbers)
        body = "".join(language.call.format(k=k) for k in numbers)
    elif shape == "terms":
        terms = (f"{k}*i" + language.continued * (k % 10 == 0 and k < count) for k in numbers)
        body = around(1, language.sum.format(terms=" + ".join(terms)))
    elif shape == "branches":
        body = language.steps.format(body="".join(f"#ifndef SKIP{k}\n{nest(k)}#endif\n" for k in numbers))
    else:
        body = "".join(map(nest, numbers)) if shape == "nests" else nest(*numbers)
    if directives.steps:
        body = line(directives.steps) + language.steps.format(body=indent(body, "  "))
    variables = "".join(language.own_variables.format(k=k) for k in numbers if shape == "variables")
    return language.program.format(
        data=line(directives.data),
        procedures=procedures,
        variables=indent(variables, "  "),
        body=indent(body, "  ", lambda text: not text.startswith(("#if", "#endif"))),
    )
