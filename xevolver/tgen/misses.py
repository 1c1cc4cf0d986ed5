"""Where a pattern stopped matching."""

from collections.abc import Iterator
from copy import deepcopy
from typing import NamedTuple

from xevolver.engine.source import Origin
from xevolver.tgen.folded import CLAUSE, DIRECTIVE, TERMS, fold, spell
from xevolver.tgen.matcher import Match
from xevolver.tgen.rules import Rule
from xevolver.tgen.ruleset import RuleSet
from xevolver.tgen.shapes import HOLE, LISTS, SLOT
from xevolver.tree.diagnostics import XevError, locate
from xevolver.tree.program import Program
from xevolver.tree.vocabulary import NULL, Element


class Trial(NamedTuple):
    line: int | None
    rule: Rule
    miss: str
    """Empty if the pattern matches."""

    def __str__(self) -> str:
        verdict = f"stops matching: {self.miss}" if self.miss else "matches"
        return f"the pattern at {self.rule.place.path}:{self.rule.place.line} {verdict}"


def trials(rules: RuleSet, root: Element, source: Origin) -> Iterator[Trial]:
    """Each pattern, at each place that has the kind of its first item. Contexts are left aside."""
    root = deepcopy(root)
    matcher, program = rules.matcher_for(root, source), source.program(root)
    fold(program)
    misses: list[tuple[Match, Element, Element | None]] = []
    matcher.on_miss = lambda *miss: misses.append(miss)
    try:
        for rule in rules.rules if program.is_c == rules.is_c else ():
            for element in root.iter(*rule.tags or ["*"]):
                misses.clear()
                if not rule.has_outline_of(element) or not (run := rule.run_at(element, set())):
                    continue
                if matcher.run(rule.source, run, 0, {}):
                    yield Trial(locate(element).line, rule, "")
                elif misses:
                    _, pattern, item = max(
                        reversed(misses), key=lambda m: len(m[0].caught) + len(m[0].statements)
                    )
                    yield Trial(locate(element).line, rule, _miss(pattern, item, program))
    finally:
        matcher.on_miss = None


def _miss(pattern: Element, item: Element | None, program: Program) -> str:
    if item is None:
        return "the code ends where the pattern goes on"
    found = f"{_described(item, program)} (line {locate(item).line})"
    if item is pattern:
        return f"the pattern has no place for {found}"
    if pattern.tag not in (HOLE, SLOT):
        return f"it has {_described(pattern, program)} where the code has {found}"
    name = pattern.get("var")
    if item.tag == NULL:
        return f"the code has nothing for {name} (line {locate(item).line})"
    return f"{name} cannot be {found}, given its other uses" + " and its condition" * bool(
        pattern.get("cond")
    )


def _described(element: Element, program: Program) -> str:
    if element.tag == NULL or (element.tag in LISTS and not len(element)):
        return "nothing"
    if element.get("text"):
        return f"`{element.get('text', '').strip()}`"
    try:
        if element.tag != DIRECTIVE and next(element.iter(HOLE), None) is None:
            is_ours = element.tag in (CLAUSE, *TERMS)
            return f"`{spell(element, program) if is_ours else program.writer.spell(element)}`"
    except (XevError, LookupError):
        pass
    return f"an element {element.tag!s}"
