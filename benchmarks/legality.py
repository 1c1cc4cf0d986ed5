"""Time each reordering rule, checks and rewrite together, on a two-deep nest with a large body.

In the `stencil` body each statement reads what others wrote. In `guarded` each also has its own test, scalar
and stride, so that few accesses share the answer to a question.
"""

import time
from pathlib import Path

import click

from xevolver.analysis.integer_sets import is_satisfiable
from xevolver.engine.attempt import attempt
from xevolver.engine.directives import parse_clauses
from xevolver.engine.registry import Registry
from xevolver.engine.steps import Planner
from xevolver.fortran.library import Library
from xevolver.project.languages import Source
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.views import view

STEPS = "interchange tile(8,8) unroll_jam(2) reverse fission fuse hoist scalar_replace".split()
ARRAYS = 10


def stencil(n: int) -> list[str]:
    return [f"a{n % ARRAYS}(i, j) = a{(n + 1) % ARRAYS}(i - {n % 7}, j)*c(j) + a{(n + 3) % ARRAYS}(i, j)"]


def guarded(n: int) -> list[str]:
    cell = f"a{n % ARRAYS}({n % 3 + 1}*i + {n}, j)"
    return [f"t{n} = a{(n + 1) % ARRAYS}(i, j)*c(j)", f"if (i > {n}) b{n % ARRAYS}(i, j) = t{n} + {cell}"]


BODIES = {"stencil": stencil, "guarded": guarded}


def procedure(body: str, size: int) -> str:
    statements = [line for n in range(size) for line in BODIES[body](n)][:size]
    arrays = [f"{letter}{n}" for letter in "ab" for n in range(ARRAYS)]
    nest = ["do j = 1, n", "do i = 1, n", *statements, "end do", "end do"]
    header = [f"subroutine work(n, c, {', '.join(arrays)})", "real :: c(n)"]
    return "\n".join([*header, *(f"real :: {array}(-9:4*n, n)" for array in arrays), *nest, *nest, "end", ""])


@click.command(help=__doc__)
@click.option("--statements", default=200, show_default=True)
def main(statements: int) -> None:
    planner = Planner(Registry([]), {})
    is_satisfiable("0 = 0")  # Loads isl.
    for body in BODIES:
        source = Source.of(procedure(body, statements).encode(), Path("work.f90"), Library())
        for text in STEPS:
            [step] = planner.steps(parse_clauses(f"loop {text}")) or []
            program = source.program(source.tree())
            outer, inner, *_ = program.root.iter("SgFortranDo")
            target = inner if text in ("fission", "hoist", "scalar_replace") else outer
            is_satisfiable.cache_clear()
            started, verdict = time.process_time(), "applied"
            try:
                attempt(step, view(target), program)
            except Refusal:
                verdict = "refused"
            click.echo(f"{body:8} {text:15} {verdict} {time.process_time() - started:5.2f} s")


if __name__ == "__main__":
    main()
