"""What the analysis and the loop rules say of a file's loops. The fields here are those of the JSON."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import cast

from xevolver.analysis.access import Access
from xevolver.analysis.dependence import Dependence
from xevolver.analysis.facts import Assumptions
from xevolver.analysis.flow import JumpKind
from xevolver.engine.attempt import attempt
from xevolver.engine.directives import parse_clauses
from xevolver.engine.offsets import counting
from xevolver.engine.registry import Registry
from xevolver.engine.site import Site
from xevolver.engine.steps import Planner
from xevolver.engine.strides import Stride, Strides
from xevolver.tree.diagnostics import Location, Refusal, XevError, locate
from xevolver.tree.program import Program
from xevolver.tree.views import AnyLoop, Loop, view
from xevolver.tree.vocabulary import STATEMENT_LISTS, Element

FORMAT_VERSION = 1
_MOST_DEPENDENCES = 50
_ARGUMENTS = {
    "loop collapse": "(2)",
    "loop peel": "(1)",
    "loop permute": "(3,2,1)",
    "loop skew": "(1)",
    "loop split": "(2)",
    "loop strip_mine": "(64)",
    "loop tile": "(32,32)",
    "loop unroll": "(4)",
    "loop unroll_jam": "(4)",
}
"""What the rules are tried with."""
_KINDS = {(True, False): "flow", (False, True): "anti", (True, True): "output"}


@dataclass(frozen=True)
class End:
    line: int | None
    access: str


@dataclass(frozen=True)
class Carried:
    kind: str
    source: End
    sink: End
    directions: tuple[str, ...]
    """For each counted loop around both, from the nest's outermost."""


@dataclass(frozen=True)
class Verdict:
    rule: str
    result: str
    """`applies`, `no_effect` or `refused`."""
    reason: str | None = None
    lines: list[int] = field(default_factory=list)
    hint: str | None = None


@dataclass
class LoopReport:
    line: int | None
    depth: int
    header: str
    index: str | None = None
    parallel: bool = False
    parallel_if_reassociated: bool = False
    obstacle: str | None = None
    private: list[str] = field(default_factory=list)
    reductions: list[str] = field(default_factory=list)
    dependences: list[Carried] = field(default_factory=list)
    more_dependences: bool = False
    strides: list[Stride] = field(default_factory=list)
    rules: list[Verdict] = field(default_factory=list)


@dataclass(frozen=True)
class NestReport:
    line: int | None
    loops: list[LoopReport]


def explain(program: Program, line: int | None = None) -> list[NestReport]:
    """Every nest, or the one that holds this line."""
    nests: dict[Element, list[AnyLoop]] = {}
    elements = list(program.root.iter())  # lxml is slow to free them one by one in deep code.
    for element in elements:
        parent = element.getparent()
        is_statement = parent is not None and (parent.tag in STATEMENT_LISTS or element.get("line"))
        if is_statement and isinstance(loop := view(element), AnyLoop):
            nests.setdefault([loop, *_loops_around(loop)][-1].element, []).append(loop)
    if line is not None:
        nests = {outer: loops for outer, loops in nests.items() if line in _span(outer)}
        if not nests:
            raise XevError("no loop holds this line", Location(line=line), "leave the line out to see all")
    planner = Planner(Registry(), {})
    with program.memory.turned(on=True):  # Rules are only tried, so the tree stays as it is.
        return [
            NestReport(locate(outer).line, [_report(loop, program, planner) for loop in loops])
            for outer, loops in nests.items()
        ]


def _loops_around(loop: AnyLoop) -> list[AnyLoop]:
    return [outer for outer in map(view, loop.element.iterancestors()) if isinstance(outer, AnyLoop)]


def _span(loop: Element) -> range:
    """From the comments and directives above it to its last line."""
    lines = [int(node.get("line", "")) for node in loop.iter() if node.get("line", "").isdecimal()]
    last = max(loop.iterfind(".//*[@text]"), key=lambda node: locate(node).line or 0, default=loop)
    # The tree numbers only first lines, so the rest of the last statement and the ENDs are counted.
    closed = [*takewhile(lambda node: node is not loop, (last, *last.iterancestors())), loop]
    ends = sum(node.get("end_text") is not None for node in closed)
    return range(
        min(lines), max(*lines, (locate(last).line or 0) + last.get("text", "").count("\n")) + ends + 1
    )


def _report(loop: AnyLoop, program: Program, planner: Planner) -> LoopReport:
    header = Site(program, loop.element, Assumptions()).text(loop).strip()
    with counting([loop.element], program):
        loop = cast(AnyLoop, view(loop.element))
        report = parallel_report(loop, program)
        report.header, report.rules = header, list(_verdicts(loop, program, planner))
    return report


def parallel_report(loop: AnyLoop, program: Program) -> LoopReport:
    """All but which rules apply."""
    site = Site(program, loop.element, Assumptions())
    report = LoopReport(locate(loop).line, len(_loops_around(loop)) + 1, site.text(loop).strip())
    if not isinstance(loop, Loop):
        report.obstacle = "it is not a counted loop"
        return report
    report.index = loop.index.name
    try:
        site.ranges.of(loop)
        _add_dependences(report, loop, site)
        report.strides = Strides(loop, site).all()
        site.facts.require_movable_body(loop, allowed={JumpKind.NEXT})
    except Refusal as refusal:
        where = next((f"line {found.line}: " for found in map(locate, refusal.places) if found.line), "")
        report.obstacle = where + refusal.message
        return report
    report.parallel = report.parallel_if_reassociated = not report.dependences
    if report.dependences:
        report.obstacle = "it carries a dependence"
        lenient = Site(program, loop.element, Assumptions(reassociate=True))
        if not any(lenient.facts.carried(loop)):
            report.parallel_if_reassociated = True
            report.reductions = sorted(symbol.name for symbol in lenient.facts.reductions(loop))
    return report


def _add_dependences(report: LoopReport, loop: Loop, site: Site) -> None:
    facts = site.facts
    indices = {facts.symbol(inner.index) for inner in loop.loops()}
    temporaries = (facts.dead_temporaries(loop) | facts.work_records(loop)) - indices
    report.private = sorted(symbol.name for symbol in temporaries if not facts.is_local_to(symbol, loop))
    report.reductions = sorted(symbol.name for symbol in facts.reductions(loop))
    outer = ("=",) * sum(isinstance(around, Loop) for around in _loops_around(loop))

    def end(access: Access) -> End:
        return End(locate(access.statement).line, facts.describe(access))

    found = list(islice(facts.carried(loop), _MOST_DEPENDENCES + 1))
    report.more_dependences = len(found) > _MOST_DEPENDENCES
    described = (
        Carried(_KINDS[d.source.writes, d.sink.writes], end(d.source), end(d.sink), (*outer, *_directions(d)))
        for d in found[:_MOST_DEPENDENCES]
    )
    report.dependences = sorted(
        dict.fromkeys(described), key=lambda d: (d.source.line or 0, d.sink.line or 0)
    )


def _directions(dependence: Dependence) -> Iterator[str]:
    yield "<"
    for skipped in range(len(dependence.loops) - 1):
        signs = "".join(sign for sign in "<>=" if dependence.may_have_direction("<", *"*" * skipped, sign))
        yield {"<>=": "*"}.get(signs, signs)


def _verdicts(loop: AnyLoop, program: Program, planner: Planner) -> Iterator[Verdict]:
    for rule in planner.registry.all():
        if not rule.name.startswith("loop ") or not isinstance(loop, rule.target):
            continue
        text = rule.name + _ARGUMENTS.get(rule.name, "")
        [step] = planner.steps(parse_clauses(text)) or []
        try:
            yield Verdict(text, "applies" if attempt(step, loop, program) else "no_effect")
        except XevError as error:
            lines = dict.fromkeys(found.line for found in map(locate, error.places) if found.line)
            yield Verdict(text, "refused", error.message, list(lines), error.hint)
