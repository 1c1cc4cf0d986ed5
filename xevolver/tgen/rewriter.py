"""One top-down pass. The first rule that matches wins, and only the code that it caught is visited again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from xevolver.tgen.builder import Builder
from xevolver.tgen.checks import parameters_of
from xevolver.tgen.folded import hang
from xevolver.tgen.fresh import FreshNames
from xevolver.tgen.matcher import Match, Matcher
from xevolver.tgen.meanings import bracket_macros, has_false_operand, is_torn_argument
from xevolver.tgen.rules import Rule
from xevolver.tgen.seams import Seams, own_c_labels, own_labels
from xevolver.tgen.shapes import HOLE
from xevolver.tgen.values import Bindings, Caught, compute, holds, variables_in, word_in
from xevolver.tree.diagnostics import XevError, locate
from xevolver.tree.expr import node
from xevolver.tree.program import Program
from xevolver.tree.vocabulary import BLOCK, COMMENT, SUBSCRIPTED, Element

MODE = "xev_mode"
"""Marks caught code for a mode of an included stylesheet. `xev_mode_0` and so on hold its parameters."""
_MOST_NESTING = 5_000


@dataclass(frozen=True)
class Setting:
    """What holds where some code is visited."""

    mode: str = ""
    contexts: frozenset[str] = frozenset()
    bindings: Bindings = field(default_factory=dict)
    by_rules: frozenset[str] = frozenset()
    """The contexts that a rule, and not a `ctxdef`, has turned on."""
    held: frozenset[Element] = frozenset()
    """The code that `bindings` holds, which must stay whole."""
    depth: int = 0


Visit = tuple[list[Element], Setting]


class Rewriter:
    def __init__(self, rules: Sequence[Rule], matcher: Matcher, program: Program, fresh: FreshNames) -> None:
        self.rules = rules
        self.matcher = matcher
        self.program = program
        self.fresh = fresh
        self.modes = {rule.mode for rule in rules} | {""}
        tags = [tag for rule in rules for tag in rule.tags or ["*"]]
        self._tags = {"*"} if "*" in tags else set(tags)
        self._by_outline: dict[object, list[Rule]] = {}
        self.only_triggered = False
        """In later rounds, code that the rules have seen once is left alone."""
        self.extracts: list[Element] | None = None
        """For `clean`: what the rules have made."""
        self.fired: list[Rule] = []
        self.warnings: list[XevError] = []

    @cached_property
    def _has_loose_macro(self) -> bool:
        """Asking at each level of a long sum would be quadratic."""
        return self.program.expander.has_loose_macro(self.program.root)

    def run(self) -> None:
        waiting = [self._visit([self.program.root], Setting())] if self.rules else []
        while waiting:
            if (more := next(waiting[-1], None)) is None:
                waiting.pop()
            else:
                waiting.append(self._visit(*more))

    def _visit(self, items: list[Element], setting: Setting) -> Iterator[Visit]:
        within = set(items)
        taken: set[Element] = set()
        spent: set[tuple[Rule, Element | None]] = set()
        """Each rule that cannot match in the rest of a list."""
        for element in self._places(items, taken) if setting.depth else list(items[0].iter(*self._tags)):
            if element in taken:
                continue
            for rule in self._candidates(element):
                if rule.has_list and (
                    (rule, element.getparent()) in spent or not self.matcher.may_start(rule.source, element)
                ):
                    continue
                if not (run := rule.run_at(element, within)) or not self._is_on(rule, setting):
                    continue
                if not (found := self.matcher.run(rule.source, run, 0, setting.bindings)):
                    if rule.starts_anywhere:
                        spent.add((rule, element.getparent()))
                    continue
                match, old = found[0], run[: found[1]]
                inside = old if setting.depth else [inner for item in old for inner in item.iter(*self._tags)]
                visits = self._fire(rule, match, old, setting)
                if visits is not None:
                    taken.update(inside)
                    yield from visits
                    break

    def _places(self, items: list[Element], taken: set[Element]) -> Iterator[Element]:
        """Caught code is walked step by step: listing it at each level of a long sum would be quadratic."""
        waiting = items[::-1]
        while waiting:
            element = waiting.pop()
            if element.tag in self._tags or "*" in self._tags:
                yield element
            if len(element) and element not in taken:
                waiting += element[::-1]

    def _candidates(self, element: Element) -> list[Rule]:
        """Most code is ruled out by its tag, by the name that it calls, or by its operands' tags."""
        tag = element.tag
        key: tuple[object, ...]
        if tag in SUBSCRIPTED and len(element) == 2:
            key = tag, element[0].get("name")
        else:
            key = tag, *[operand.tag for operand in element[:2]]
        if (rules := self._by_outline.get(key)) is None:
            rules = self._by_outline[key] = [rule for rule in self.rules if rule.has_outline_of(element)]
        return rules

    def _is_on(self, rule: Rule, setting: Setting) -> bool:
        if rule.mode != setting.mode:
            return False
        is_fresh = rule.is_triggered or rule.destination is None or rule.mode or rule.needs & setting.by_rules
        if self.only_triggered and not is_fresh:
            return False
        return rule.context is None or holds(rule.context, lambda name: str(name) in setting.contexts)

    def _fire(self, rule: Rule, match: Match, old: list[Element], outer: Setting) -> list[Visit] | None:
        """None if the code must stay as it is."""
        bindings = {**outer.bindings, **match.bindings}
        inner = Setting(
            outer.mode,
            (outer.contexts | rule.turns_on) - rule.turns_off,
            bindings if rule.turns_on else outer.bindings,
            outer.by_rules if rule.destination is None else outer.by_rules | rule.turns_on,
            _held(bindings) if rule.turns_on else outer.held,
            outer.depth + 1,
        )
        holder = old[0] if rule.kind != "exp" else next(old[0].iterancestors())
        try:
            if inner.depth > _MOST_NESTING:
                raise XevError(
                    "it matches the code that it caught without end", hint="declare the variable norec"
                )
            if rule.destination is None:
                placed = [(mark, items, bindings) for mark, items in match.caught if mark.tag == HOLE]
                return list(self._visits(placed, inner))
            builder = self._replace(rule, rule.destination, match, old, bindings, outer)
            return None if builder is None else list(self._visits(builder.placed, inner))
        except XevError as error:
            error.message = f"cannot apply the rule at {rule.place.path}:{rule.place.line}: {error.message}"
            error.places = [*(place for place in map(locate, error.places) if place.line), locate(holder)]
            raise

    def _replace(
        self,
        rule: Rule,
        destination: Element,
        match: Match,
        old: list[Element],
        bindings: Bindings,
        outer: Setting,
    ) -> Builder | None:
        first, parent = old[0], next(old[0].iterancestors())
        seams = Seams(old, match, self.program) if rule.kind == "stmt" else None
        if seams and (line := seams.obstacle()) is not None:
            cause = f"the rule at {rule.place.path}:{rule.place.line} is not applied across this cpp line"
            self.warnings.append(XevError(cause, locate(line)))
            return None
        expander = self.program.expander
        if is_torn_argument(first, expander) or (
            self._has_loose_macro and has_false_operand(match, expander)
        ):
            cause = f"the rule at {rule.place.path}:{rule.place.line} is not applied: a macro lacks brackets"
            self.warnings.append(XevError(cause, locate(first)))
            return None
        questions = self.matcher.questions
        builder, block = Builder(self.program, first, questions.word if questions else word_in), node(BLOCK)
        builder.movable = set() if first in outer.held else rule.movable
        if seams:
            destination = (own_c_labels if self.program.is_c else own_labels)(destination, rule.source, first)
            bindings = {**bindings, **self.fresh.make(destination, bindings, old, block)}
        builder.fill(destination, block, bindings)
        self.fired.append(rule)
        if seams:
            seams.join(block, builder)
        elif rule.kind == "exp" and len(block) != 1:
            raise XevError(f"it has made {len(block)} expressions in place of one")
        elif rule.kind == "exp" and first.get("paren"):
            builder.moving.get(block[0], block[0]).set("paren", "1")
        if seams and self.extracts is not None:
            self._extract(block, builder)
            return builder
        new, following = [block] if block.attrib else list(block), old[-1].getnext()
        if new and new[-1].tag == COMMENT and following is not None and following.tag != COMMENT:
            new = hang([*new, following])[:-1]
        for item in new:
            first.addprevious(item)
        for stand_in, item in builder.moving.items():
            stand_in.addnext(item)
            next(stand_in.iterancestors()).remove(stand_in)
        for item in old:
            parent.remove(item)
        if self._has_loose_macro:
            bracket_macros(builder, expander)
        if rule.kind == "exp" and is_torn_argument(made := builder.moving.get(new[0], new[0]), expander):
            made.set("paren", "1")
        return builder

    def _extract(self, block: Element, builder: Builder) -> None:
        """Caught statements are dropped unless they are norec. What rules make of them is kept."""
        assert self.extracts is not None
        self.extracts.append(block)
        for hole, copies, _ in builder.placed:
            if hole.get("place") == "stmt" and not hole.get("norec"):
                node(BLOCK).extend(copies)

    def _visits(
        self, placed: Sequence[tuple[Element, list[Element], Bindings]], inner: Setting
    ) -> Iterator[Visit]:
        for hole, items, bindings in placed:
            mode = hole.get("mode")
            if hole.get("norec") or not items:
                continue
            if mode is None:
                yield items, inner
                continue
            passed: dict[str, Caught] = {}
            for name, formula in (pair.arguments for pair in parameters_of(hole)):
                is_whole = getattr(formula, "name", "") == "var"
                value = bindings.get(next(variables_in(formula))) if is_whole else None
                key = str(name) if self.program.is_c else str(name).lower()
                passed[key] = compute(formula, bindings) if value is None else value
            if mode in self.modes:
                yield items, replace(inner, mode=mode, bindings=passed, held=_held(passed))
                continue
            for item in items:
                item.set(MODE, mode_key(hole))
                for position, value in enumerate(passed.values()):
                    item.set(f"{MODE}_{position}", self._text(value))

    def _text(self, value: Caught) -> str:
        word = word_in(value)
        if word is None and isinstance(value, list):
            return ", ".join(map(self.program.writer.spell, value))
        return word or ""


def _held(bindings: Bindings) -> frozenset[Element]:
    return frozenset(item for caught in bindings.values() if isinstance(caught, list) for item in caught)


def mode_key(hole: Element) -> str:
    """Holes with one key call a mode in the same way."""
    return " ".join([hole.get("mode", ""), *(str(pair.arguments[0]) for pair in parameters_of(hole))])
