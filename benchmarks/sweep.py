"""Try each loop rule on every loop in FOLDERS, and report what is applied and why the rest is refused.

Each loop is tried alone, on the file as it is. With --output, OUTPUT/RULE/ also gets each file that the rule
changes, with the rule applied to every loop that takes it, innermost first. Build and run those yourself.
"""

import re
import traceback
from collections import Counter
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path

import click

from xevolver.engine.attempt import Rewritten, attempt
from xevolver.engine.commit import commit
from xevolver.engine.directives import parse_clauses
from xevolver.engine.registry import Registry
from xevolver.engine.steps import Planner, Step
from xevolver.fortran.library import Library
from xevolver.project.languages import Source, is_source
from xevolver.tree.diagnostics import Refusal, XevError, locate
from xevolver.tree.program import Program
from xevolver.tree.views import AnyLoop, Assignment, Loop, Statement, view
from xevolver.tree.vocabulary import Element

STEPS = """unroll(2) peel(1) split(3) strip_mine(4) reverse inv invert fission fuse unswitch hoist
scalar_replace reroll untile unroll_jam(2) interchange permute(3,1,2) tile(4,4) collapse(2) skew(1)
expand""".split()
_DEPTHS = {"unroll_jam": 2, "interchange": 2, "permute": 3, "tile": 2, "collapse": 2, "skew": 2, "untile": 2}
_LOOPS = ("SgFortranDo", "SgForAllStatement", "SgWhileStmt", "SgForStatement", "SgDoWhileStmt")
_PARTICULARS = [
    (r" could run .*", " would reverse a dependence"),
    (r"the ranges differ.*", "the ranges differ"),
    (r"the (read|write) of .*? (may|would)", r"an access \2"),
    (r"(same element as) .*", r"\1 another"),
    (r"\b(for every|depends on(?! an)|leaves in|multiple of|the bound|other's index,) \S+", r"\1 X"),
]
"""They take the names out of a refusal, so that those with one cause are counted together."""


def depth_of(statement: Statement) -> int:
    inside = (depth_of(inner) for block in statement.blocks for inner in block)
    return isinstance(statement, Loop) + max(inside, default=0)


def is_candidate(rule: str, statement: Statement) -> bool:
    """Whether it has the outline that the rule is meant for."""
    if rule == "expand":
        has_section = next(statement.element.iter("SgSubscriptExpression"), None) is not None
        return isinstance(statement, Assignment) and has_section
    if rule == "fuse":
        return isinstance(statement, Loop) and isinstance(statement.following, Loop)
    if rule in ("invert", "inv", "unswitch"):
        return isinstance(statement, AnyLoop)
    return isinstance(statement, Loop) and depth_of(statement) >= _DEPTHS.get(rule, 1)


def targets(step: Step, root: Element) -> Iterator[Statement]:
    """Last first, so that inner loops come before their outer ones."""
    rule = step.rule.name.split()[1]
    for element in reversed(list(root.iter(*(("SgExprStatement",) if rule == "expand" else _LOOPS)))):
        statement = view(element)
        if isinstance(statement, step.rule.target) and is_candidate(rule, statement):
            yield statement


@dataclass
class Tally:
    applied: int = 0
    causes: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def refuse(self, cause: str, where: str) -> None:
        for pattern, general in _PARTICULARS:
            cause = re.sub(pattern, general, cause)
        self.causes[cause] += 1
        self.examples.setdefault(cause, where)


def count(step: Step, program: Program, path: Path, tally: Tally) -> bool:
    """Whether any target takes the rule."""
    before = tally.applied
    for target in targets(step, program.root):
        where = f"{path}:{locate(target).line}"
        try:
            if attempt(step, target, program):
                tally.applied += 1
            else:
                tally.refuse("left as it is, since there is nothing to do", where)
        except Refusal as refusal:
            tally.refuse(refusal.message, where)
    return tally.applied > before


def rewritten(step: Step, source: Source, root: Element) -> bytes:
    program = source.program(root)
    for target in targets(step, root):
        try:
            result: Rewritten | None = attempt(step, target, program)
            if result:
                commit(result)
        except Refusal:
            continue
    return program.writer.source(source.data)


def report(tallies: dict[str, Tally], most_causes: int) -> None:
    for name, tally in tallies.items():
        tried = tally.applied + tally.causes.total()
        click.echo(f"{name}: applied to {tally.applied} of {tried} ({tally.applied / max(tried, 1):.1%})")
        for cause, number in tally.causes.most_common(most_causes):
            click.echo(f"  {number:5} {cause} ({tally.examples[cause]})")


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("-I", "includes", multiple=True, type=click.Path(path_type=Path), help="An include folder.")
@click.option("-D", "defines", multiple=True, help="A macro.")
@click.option("--step", "texts", multiple=True, help="Such as 'unroll(4)'. The default is every rule.")
@click.option("--output", type=click.Path(path_type=Path), help="Where to write the changed files.")
@click.option("--causes", default=4, show_default=True, help="How many causes to list for each rule.")
def main(
    folders: tuple[Path, ...],
    includes: tuple[Path, ...],
    defines: tuple[str, ...],
    texts: tuple[str, ...],
    output: Path | None,
    causes: int,
) -> None:
    planner = Planner(Registry([]), {})
    steps = {text: s for text in texts or STEPS for s in planner.steps(parse_clauses(f"loop {text}")) or ()}
    found = ((folder, path) for folder in folders for path in sorted(folder.rglob("*")) or [folder])
    files = {
        path: path.relative_to(folder.parent)
        for folder, path in found
        if is_source(path) and path.suffix != ".h"
    }
    library = Library(files, includes, defines)
    tallies, crashes = {text: Tally() for text in steps}, 0
    for path, name in files.items():
        try:
            source = Source.of_file(path, library)
            root = source.tree()
        except XevError as error:
            click.echo(error.report(str(path)), err=True)
            continue
        program = source.program(deepcopy(root))
        for text, step in steps.items():
            try:
                if count(step, program, path, tallies[text]) and output:
                    written = output / text.partition("(")[0] / name
                    written.parent.mkdir(parents=True, exist_ok=True)
                    written.write_bytes(rewritten(step, source, deepcopy(root)))
            except Exception:
                crashes += 1
                click.echo(f"{path}: {text} crashed\n{traceback.format_exc(-3)}", err=True)
    report(tallies, causes)
    click.echo(f"{len(files)} files, {crashes} crashes")
    raise SystemExit(bool(crashes))


if __name__ == "__main__":
    main()
