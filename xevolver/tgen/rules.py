"""A compiled rule, with what finds the code that it might match."""

from collections.abc import Iterator
from itertools import islice, takewhile

from xevolver.tgen.checks import names_in, place_of
from xevolver.tgen.folded import CLAUSE, CLAUSES, CODE, DIRECTIVE, TERMS
from xevolver.tgen.matcher import is_expression
from xevolver.tgen.shapes import HOLE, LISTS, SLOT, Shapes
from xevolver.tgen.values import read
from xevolver.tree.vocabulary import COMMENT, Element

CALLS = ("SgFunctionCallExp", "SgPntrArrRefExp")
Words = tuple[str | None, ...]
"""The first words of a directive in a pattern. None is any word."""


def _word(clause: Element) -> str | None:
    return None if clause.tag == HOLE or clause.find(SLOT) is not None else clause.get("name")


class Rule:
    def __init__(self, element: Element, shapes: Shapes) -> None:
        self.shapes = shapes
        self.source, self.destination = element[0], element.find("dst")
        self.kind, self.mode = element.get("kind", ""), element.get("mode", "")
        self.message = element.get("message")
        self.place = place_of(element)
        self.context = read(text) if (text := element.get("context")) else None
        self.needs = set(names_in(element, "context"))
        self.turns_on, self.turns_off = (frozenset(names_in(element, name)) for name in ("ctxdef", "cancel"))
        first = self.source[0]
        self.tags = None if first.tag == HOLE else shapes.tags_like(first)
        self.head = (_word(first[0]) or "").lower() if first.tag in CALLS else ""
        """The name that it calls."""
        twins = [hole.get("var") for hole in first.iterchildren(HOLE) if not hole.get("list")]
        self._has_twins = str(first.tag).endswith("Op") and len(twins) == 2 and twins[0] == twins[1]
        self.has_list = any(item.get("list") for item in self.source.iterchildren(HOLE))
        self.directives: list[Words] = [tuple(map(_word, d[0][1:3])) for d in self.source.iter(DIRECTIVE)]
        self.is_triggered = bool(self.directives) and self.destination is not None
        self.words = {_word(item) for item in self.source if self.kind in ("clause", "term")} - {None}
        """Those that make any directive this rule's."""
        fixed = takewhile(
            lambda child: not child.get("list"), shapes.items(first) if self.kind == "exp" else ()
        )
        self._guards = [
            (position, shapes.tags_like(child), shapes.text(_word(child) or "", child))
            for position, child in enumerate(fixed if first.tag != HOLE else ())
            if child.tag != HOLE
        ]

    def run_at(self, element: Element, within: set[Element]) -> list[Element]:
        """The items from here on that it may match. `within` is the caught run that is being visited."""
        for position, tags, name in self._guards:
            if position >= len(element) or (child := element[position]).tag not in tags:
                return []
            if name and self.shapes.text(child.get("name", ""), child) != name:
                return []
        if self._has_twins and self.shapes.tag(element[0]) != self.shapes.tag(element[-1]):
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
        return is_operand and not is_member and element.tag != "SgFunctionRefExp"
