"""The one matcher. It backtracks over lists, and tests conditions once all the variables are bound."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

from xevolver.engine.directives import Argument, Clause
from xevolver.tgen.entities import common_type
from xevolver.tgen.folded import TERMS
from xevolver.tgen.questions import COMPARISONS, Questions
from xevolver.tgen.shapes import HOLE, IMPORTED, LISTS, OPTIONAL, SLOT, Shapes, is_default_stride
from xevolver.tgen.values import Bindings, Caught, compute, holds, integer, read, word_in
from xevolver.tree.diagnostics import XevError
from xevolver.tree.vocabulary import BLOCK, ENTITY, NULL, Element


class Match(NamedTuple):
    bindings: Bindings = MappingProxyType({})
    caught: tuple[tuple[Element, list[Element]], ...] = ()
    """Each hole or slot, with the items at which it matched."""
    statements: tuple[Element, ...] = ()
    """Those that the pattern spells out."""


@dataclass(frozen=True)
class _Node:
    """A pattern element, read once."""

    tag: str
    attributes: dict[str, str]
    slots: list[Element]
    items: list[Element]
    is_statement: bool


def is_expression(element: Element) -> bool:
    tag = str(element.tag)
    return tag.endswith(("Exp", "Op", "Val", "Expression")) and tag not in (NULL, "SgExprListExp")


def is_independent(hole: Element) -> bool:
    """Whether the items after this list match, or do not, whatever it and those before it catch."""
    later = {mark for item in hole.itersiblings() for mark in item.iter(HOLE, SLOT)}
    others = [mark for mark in next(hole.iterancestors("src")).iter(HOLE, SLOT) if mark not in later]
    names = [mark.get("var") for mark in others]
    return names.count(hole.get("var")) == 1 and {mark.get("var") for mark in later}.isdisjoint(names)


class Matcher:
    def __init__(self, rules: Element, shapes: Shapes) -> None:
        self.shapes = shapes
        self.conditions = {condition.get("name", ""): condition for condition in rules.iter("condition")}
        self.questions: Questions | None = None
        self.on_miss: Callable[[Match, Element, Element | None], None] | None = None
        """Hears each place where a pattern stops matching."""
        self._node = cache(self._read)
        self._is_independent = cache(is_independent)

    def _read(self, pattern: Element) -> _Node:
        slots = pattern.findall(SLOT)
        attributes = self.shapes.attributes(pattern)
        for slot in slots:
            attributes.pop(slot.get("attribute", ""), None)
        parent = next(pattern.iterancestors())
        is_listed = parent.tag in LISTS or (parent.tag == "src" and parent.xpath("../@kind = 'stmt'"))
        return _Node(self.shapes.tag(pattern), attributes, slots, self.shapes.items(pattern), bool(is_listed))

    def run(
        self, source: Element, items: list[Element], start: int, outer: Bindings
    ) -> tuple[Match, int] | None:
        """The match of a `src` with the items from `start` on, and where it ends."""
        for match, end in self._sequence(self._node(source).items, 0, items, start, Match(), False, {}):
            if end > start and (accepted := self._accepted(match, outer)):
                return accepted, end
        return None

    def may_start(self, source: Element, item: Element) -> bool:
        """A quick test, before all the items after this one are listed."""
        return source[0].tag == HOLE or any(self._one(source[0], item, Match()))

    def _missed(self, match: Match, pattern: Element, item: Element | None) -> None:
        if self.on_miss:
            self.on_miss(match, pattern, item)

    def _sequence(
        self,
        patterns: list[Element],
        first: int,
        items: list[Element],
        start: int,
        match: Match,
        whole: bool,
        hopeless: dict[int, int],
    ) -> Iterator[tuple[Match, int]]:
        """`hopeless` has, for a list, the item from which on no match is to be found."""
        if first == len(patterns):
            if not whole or start == len(items):
                yield match, start
            else:
                self._missed(match, items[start], items[start])
            return
        pattern = patterns[first]
        if pattern.tag == HOLE and pattern.get("list"):
            # The last list takes all the rest. Any other takes as little as it can.
            has_matched, stop = False, hopeless.get(first, len(items) + 1)
            for end in range(len(items) if first == len(patterns) - 1 else start, stop):
                for found in self._hole(pattern, items[start:end], match):
                    for result in self._sequence(patterns, first + 1, items, end, found, whole, hopeless):
                        has_matched = True
                        yield result
            if not has_matched and not len(pattern) and self._is_independent(pattern):
                hopeless[first] = min(start, stop)
        elif start < len(items):
            for found in self._one(pattern, items[start], match):
                yield from self._sequence(patterns, first + 1, items, start + 1, found, whole, hopeless)
        else:
            self._missed(match, pattern, None)

    def _bind(self, mark: Element, value: Caught, items: list[Element], match: Match) -> Match | None:
        name = mark.get("var", "")
        earlier = match.bindings.get(name)
        if earlier is not None and not self._is_same(earlier, value, items):
            self._missed(match, mark, items[0] if items else None)
            return None
        return Match({name: value, **match.bindings}, (*match.caught, (mark, items)), match.statements)

    def _is_same(self, one: Caught, other: Caught, items: list[Element]) -> bool:
        if isinstance(one, list) and isinstance(other, list):
            if self.shapes.are_equal(one, other):
                return True
            # A name is the same in a directive, in a declaration and in code.
            tags = {item.tag for item in (*one, *other)}
            if len(tags) < 2 or not items or not tags & {*TERMS, ENTITY, IMPORTED}:
                return False
            if tags & {"SgStringVal", "xev_string"}:
                return False
        first, second = word_in(one), word_in(other)
        if first is None or second is None:
            return False
        return self.shapes.text(first, items[0]) == self.shapes.text(second, items[0])

    def _hole(self, hole: Element, items: list[Element], match: Match) -> Iterator[Match]:
        if hole.get("place") == "exp" and any(item.tag == NULL for item in items):
            self._missed(match, hole, items[0])
        elif found := self._bind(hole, items, items, match):
            entities = [item for item in items if item.tag == ENTITY] if len(hole) else []
            if not entities:
                yield found
            elif (type := common_type(entities, self.shapes.is_c)) is not None:
                yield from self._one(hole[0], type, found)

    def _one(self, pattern: Element, item: Element, match: Match) -> Iterator[Match]:
        if pattern.tag == HOLE:
            yield from self._hole(pattern, [item], match)
            return
        wanted, shapes = self._node(pattern), self.shapes
        if wanted.tag != shapes.tag(item):
            self._missed(match, pattern, item)
            return
        attributes = shapes.attributes(item)
        for slot in wanted.slots:
            name = slot.get("attribute", "")
            attributes.pop(name, None)
            found = self._bind(slot, item.get(name, ""), [item], match) if name in item.attrib else None
            if found is None:
                return
            match = found
        for name in OPTIONAL if attributes else ():
            if name not in wanted.attributes and item.tag not in ("SgBreakStmt", "SgContinueStmt"):
                attributes.pop(name, None)
        children = shapes.items(item)
        is_else = wanted.tag == BLOCK and pattern.xpath(
            "parent::SgIfStmt and preceding-sibling::SgBasicBlock"
        )
        if attributes != wanted.attributes or (is_else and wanted.items and not children):
            self._missed(match, pattern, item)
            return
        if wanted.is_statement:
            match = match._replace(statements=(*match.statements, item))
        for found, _ in self._sequence(wanted.items, 0, children, 0, match, True, {}):
            yield found

    def _accepted(self, match: Match, outer: Bindings) -> Match | None:
        more: dict[str, Caught] = {}
        for mark, items in match.caught:
            if (text := mark.get("cond")) and not self._meets(
                read(text), mark, items, {**outer, **match.bindings}, more
            ):
                self._missed(match, mark, items[0] if items else None)
                return None
        return match._replace(bindings={**more, **match.bindings}) if more else match

    def _meets(
        self,
        formula: Argument,
        mark: Element,
        items: list[Element],
        bindings: Bindings,
        more: dict[str, Caught],
    ) -> bool:
        """On a list, a condition holds if any item meets it. `more` gets what its patterns bind."""

        def test(atom: Argument) -> bool:
            found: dict[str, Caught] = {}
            answers = [self._test(atom, mark, item, bindings, found) for item in items]
            more.update(found)
            return any(answers)

        return holds(formula, test)

    def _test(
        self, atom: Argument, mark: Element, item: Element, bindings: Bindings, found: dict[str, Caught]
    ) -> bool:
        caught: Caught = item.get(mark.get("attribute", ""), "") if mark.tag == SLOT else [item]
        if not isinstance(atom, Clause) and str(atom) in self.conditions:
            return self._defined(self.conditions[str(atom)], item, caught, bindings, found)
        assert self.questions and isinstance(atom, Clause)
        try:
            if atom.name not in COMPARISONS:
                argument = "".join(compute(each, bindings) for each in atom.arguments)
                return self.questions.answer(atom.name, argument, item)
            operands = [compute(each, bindings, self.questions.word) for each in atom.arguments]
            operands[:0] = [self.questions.word(caught) or ""] * (len(operands) == 1)
            return COMPARISONS[atom.name](*map(integer, operands))
        except XevError:
            return False

    def _defined(
        self, condition: Element, item: Element, caught: Caught, bindings: Bindings, found: dict[str, Caught]
    ) -> bool:
        is_deep = condition.get("test") == "contains"
        places = [inner for inner in item.iter() if not is_default_stride(inner)] if is_deep else [item]
        if text := condition.get("word"):
            try:
                word = compute(read(text), bindings)
            except XevError:
                return False
            kind = condition.get("kind", "")
            words = [(caught, item)] if isinstance(caught, str) else [(p.get(kind), p) for p in places]
            return any(w is not None and self._is_same(w, word, [place]) for w, place in words)
        is_met = False
        for place in places:
            parent = place.getparent()
            is_run = is_deep and place is not item and parent is not None and len(condition[0]) > 1
            run = self.shapes.items(parent) if is_run and parent is not None else [place]
            if place in run and (result := self.run(condition[0], run, run.index(place), bindings)):
                is_met = True
                for name, value in result[0].bindings.items():
                    earlier = found.get(name, [])
                    is_list = isinstance(earlier, list) and isinstance(value, list)
                    found[name] = [*earlier, *value] if is_list else earlier or value
        if not is_met and len(condition[0]):
            for hole in condition[0].iter(HOLE):
                found.setdefault(hole.get("var", ""), [])
        return is_met
