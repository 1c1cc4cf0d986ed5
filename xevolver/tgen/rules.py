"""A compiled rule, with what finds the code that it might match."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile

from xevolver.tgen.checks import names_in, place_of
from xevolver.tgen.folded import CLAUSE, CLAUSES, CODE, DIRECTIVE, TERMS
from xevolver.tgen.matcher import is_expression, is_independent
from xevolver.tgen.shapes import HOLE, LISTS, SLOT, Shapes, is_default_stride
from xevolver.tgen.values import read
from xevolver.tree.expr import duplicate
from xevolver.tree.vocabulary import COMMENT, SUBSCRIPTED, Element

Words = tuple[str | None, ...]
"""The first words of a directive in a pattern. None is any word."""


def _word(clause: Element) -> str | None:
    return None if clause.tag == HOLE or clause.find(SLOT) is not None else clause.get("name")


def _without_idle_tail(rule: Element) -> Element:
    """A list that ends both sides takes all the rest only to put it back, where it is visited anyway."""
    source, destination = rule[0], rule.find("dst")
    if rule.get("kind") != "stmt" or destination is None or len(source) < 2 or not len(destination):
        return rule
    tails = source[-1], destination[-1]
    name = tails[0].get("var", "")
    uses = [
        value for inner in rule.iter() for value in inner.values() if value == name or f"'{name}'" in value
    ]
    is_idle = (
        all(tail.tag == HOLE and tail.get("list") and tail.get("var") == name for tail in tails)
        and len(uses) == len(tails)
        and not any(tail.get(option) for tail in tails for option in ("cond", "norec", "mode"))
        and not (source[-2].get("list") or rule.get("ctxdef") or rule.get("cancel"))
        and not next(rule.iterancestors()).get("clean")
    )
    if not is_idle:
        return rule
    shorter = duplicate(rule)
    for side in (shorter[0], *shorter.iterchildren("dst")):
        del side[-1]
    return shorter


class Rule:
    def __init__(self, element: Element, shapes: Shapes) -> None:
        self.shapes, self.place = shapes, place_of(element)
        element = _without_idle_tail(element)
        self.source, self.destination = element[0], element.find("dst")
        self.kind, self.mode = element.get("kind", ""), element.get("mode", "")
        self.message = element.get("message")
        self.context = read(text) if (text := element.get("context")) else None
        self.needs = set(names_in(element, "context"))
        self.turns_on, self.turns_off = (frozenset(names_in(element, name)) for name in ("ctxdef", "cancel"))
        first = self.source[0]
        self.tags = None if first.tag == HOLE else shapes.tags_like(first)
        self.head = (_word(first[0]) or "").lower() if first.tag in SUBSCRIPTED else ""
        """The name that it calls."""
        twins = [hole.get("var") for hole in first.iterchildren(HOLE) if not hole.get("list")]
        self._has_twins = str(first.tag).endswith("Op") and len(twins) == 2 and twins[0] == twins[1]
        self.has_list = any(item.get("list") for item in self.source.iterchildren(HOLE))
        self.starts_anywhere = bool(first.get("list")) and not first.get("cond") and is_independent(first)
        """Its first list takes whatever comes, so where it fails it fails further on too."""
        self.directives: list[Words] = [tuple(map(_word, d[0][1:3])) for d in self.source.iter(DIRECTIVE)]
        self.is_triggered = bool(self.directives) and self.destination is not None
        self.words = {_word(item) for item in self.source if self.kind in ("clause", "term")} - {None}
        """Those that make any directive this rule's."""
        self.movable = self._movable() if self.kind == "exp" and first.tag != HOLE else set()
        """The holes of the destination that can take the caught code itself, and need no copy."""
        fixed = takewhile(
            lambda child: not child.get("list"), shapes.items(first) if self.kind == "exp" else ()
        )
        operands = islice(fixed if first.tag not in (HOLE, *SUBSCRIPTED) else (), 2)
        self._operands = [(n, child) for n, child in enumerate(operands) if child.tag != HOLE]
        self._words = [
            (n, attribute, shapes.text(word, child))
            for n, child in self._operands
            for attribute in ("name", "value")
            if (word := child.get(attribute)) and child.find(SLOT) is None
        ]

    def _movable(self) -> set[Element]:
        holes = [] if self.destination is None else list(self.destination.iter(HOLE))
        if self.turns_on or any(hole.get("mode") for hole in holes):
            return set()
        own = {hole.get("var") for hole in self.source.iter(HOLE)}
        uses = Counter(hole.get("var") for hole in holes)
        if not uses.keys() <= own and self.source.xpath(".//@cond"):
            return set()  # What a condition catches lies inside other caught code.
        return {hole for hole in holes if hole.get("var") in own and uses[hole.get("var")] == 1}

    def has_outline_of(self, element: Element) -> bool:
        """Whether the element's tag fits, and the name that it calls or the tags of its operands."""
        tags = [self.shapes.tag(child) for child in element[:2]]
        if self.tags is not None and element.tag not in self.tags:
            return False
        if self.head and (len(tags) < 2 or element[0].get("name", "").lower() != self.head):
            return False
        if self._has_twins and tags[:1] != tags[1:]:
            return False
        return all(tags[n : n + 1] == [self.shapes.tag(child)] for n, child in self._operands)

    def run_at(self, element: Element, within: set[Element]) -> list[Element]:
        """What it may match, from an element of its outline on. `within` is the run being visited."""
        for position, attribute, word in self._words:
            if self.shapes.text((child := element[position]).get(attribute, ""), child) != word:
                return []
        if self._has_twins and not self.shapes.are_equal(element[:1], element[1:2]):
            return []
        parent = element.getparent()
        if parent is None or not self._may_stand(element, parent):
            return []
        if self.kind in ("exp", "term"):
            return [element]
        run: Iterator[Element] = (s for s in element.itersiblings() if s.tag != COMMENT)
        if self.has_list:
            items = [item for item in self.shapes.items(parent) if item.getparent() is not None]
            run = iter(items[items.index(element) + 1 :] if element in items else ())
        if element in within:
            run = takewhile(within.__contains__, run)
        return [element, *islice(run, None if self.has_list else len(self.source) - 1)]

    def _may_stand(self, element: Element, parent: Element) -> bool:
        if self.kind == "stmt":
            return parent.tag in LISTS and element.tag != COMMENT
        if self.kind == "clause":
            return parent.tag == CLAUSES and element.tag == CLAUSE and parent[0] is not element
        if self.kind == "term":
            return element.tag in TERMS
        is_member = parent.tag in ("SgDotExp", "SgArrowExp") and parent[0] is not element
        is_operand = is_expression(element) or parent.tag == CODE or self.tags is not None
        return (
            is_operand
            and not is_member
            and element.tag != "SgFunctionRefExp"
            and not is_default_stride(element)
        )
