"""A destination with its holes filled."""

from collections.abc import Callable, Collection

from lxml.etree import SubElement

from xevolver.engine.directives import Argument
from xevolver.tgen.entities import set_common_type
from xevolver.tgen.folded import CODE, TERMS
from xevolver.tgen.matcher import is_expression
from xevolver.tgen.shapes import COUNTED, HOLE, IMPORTED, SLOT
from xevolver.tgen.values import INTEGER, Bindings, Caught, compute, integer, read, word_in
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import duplicate, node
from xevolver.tree.legacy import is_type
from xevolver.tree.program import Program
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import BLOCK, COMMENT, ENTITY, NULL, Element

_MOST_COPIES = 10_000
_ONLY_IN_LISTS = {"SgActualArgumentExpression": "a keyword argument", "SgSubscriptExpression": "a range"}
_NAME = regex(r"[A-Za-z_][\w$]*")


class Builder:
    def __init__(self, program: Program, at: Element, word: Callable[[Caught], str | None]) -> None:
        self.program = program
        self.at = at
        self.word = word
        self.placed: list[tuple[Element, list[Element], Bindings]] = []
        """Each hole, with the copies that fill it."""
        self.used: dict[Element, Element] = {}
        """The first copy of each caught item."""
        self.movable: Collection[Element] = ()
        """The holes that take the caught code itself."""
        self.moving: dict[Element, Element] = {}
        """Each stand-in for an expression that is to move. lxml goes through all that it moves, each time."""
        self.written: list[Element] = []
        """The elements that the destination spells out."""

    def fill(self, patterns: Element, parent: Element, bindings: Bindings) -> None:
        for pattern in patterns:
            if pattern.tag == HOLE:
                self._hole(pattern, parent, bindings)
            elif pattern.tag == COUNTED:
                first, last = (integer(self._computed(pattern, end, bindings)) for end in ("first", "last"))
                if last - first >= _MOST_COPIES:
                    raise XevError(f"`tgen for` would make more than {_MOST_COPIES} copies")
                for count in range(first, last + 1):
                    self.fill(pattern, parent, {**bindings, pattern.get("var", ""): str(count)})
            elif pattern.tag != SLOT:
                new = SubElement(parent, str(pattern.tag), dict(pattern.items()))
                new.text = pattern.text
                self.written.append(new)
                for slot in pattern.iterchildren(SLOT):
                    self._slot(slot, new, bindings)
                self.fill(pattern, new, bindings)

    def _computed(self, mark: Element, attribute: str, bindings: Bindings) -> str:
        formula: Argument = read(mark.get(attribute, ""))
        return compute(formula, bindings, self.word)

    def _caught(self, mark: Element, bindings: Bindings) -> Caught:
        if mark.get("operate"):
            return self._computed(mark, "operate", bindings)
        if (found := bindings.get(mark.get("var", ""))) is None:
            raise XevError(f"nothing has bound {mark.get('var')} here")
        return found

    def _slot(self, slot: Element, new: Element, bindings: Bindings) -> None:
        attribute, word = slot.get("attribute", ""), word_in(self._caught(slot, bindings))
        is_in_code = not str(new.tag).startswith("xev_")
        if word is None or (is_in_code and attribute == "name" and not _NAME.fullmatch(word)):
            raise XevError(f"{slot.get('var')} must be a name here, and is {word or 'other code'}")
        if new.tag == "SgIntVal" and not word.isdecimal():
            signed = self._expression(word)
            new.tag, new[:] = signed.tag, list(signed)
            new.attrib.clear()
            new.attrib.update(dict(signed.items()))
        else:
            new.set(attribute, word)

    def _expression(self, word: str) -> Element:
        if word.isdecimal() or _NAME.fullmatch(word):
            return node("SgIntVal", value=word) if word.isdecimal() else node("SgVarRefExp", name=word)
        return duplicate(self.program.writer.expression(word, {}, self.at))

    def _hole(self, hole: Element, parent: Element, bindings: Bindings) -> None:
        caught = self._caught(hole, bindings)
        originals = [self._expression(caught)] if isinstance(caught, str) else caught
        for item in filter(is_type, originals):
            if parent.tag != next(item.iterancestors(), parent).tag:
                raise XevError(f"{hole.get('var')} has caught a type, which cannot stand there")
        copies = [item if hole in self.movable and len(item) else duplicate(item) for item in originals]
        if hole.get("place") == "stmt" and any(item in self.used for item in originals):
            block = node(BLOCK, *copies)
            self.program.writer.relabel(block, self.at, is_only_copy=False)
            copies = list(block)
        else:
            for original, copy in zip(originals, copies, strict=True):
                self.used.setdefault(original, copy)
        copies = [self._fitted(copy, hole, parent, bindings) for copy in copies]
        if len(copies) != 1 and str(parent.tag).endswith("Op"):
            raise XevError(f"{hole.get('var')} has caught {len(copies)} items, where one must stand")
        is_plain = hole.get("place") == "exp" and next(hole.iterancestors(HOLE), None) is None
        for copy in copies:
            if is_plain and hole in self.movable and copy in originals and is_expression(copy):
                self.moving[SubElement(parent, NULL)] = copy
            else:
                parent.append(copy)
        if not isinstance(caught, str):
            self.placed.append((hole, [copy for copy in copies if copy.tag != COMMENT], bindings))

    def _fitted(self, item: Element, hole: Element, parent: Element, bindings: Bindings) -> Element:
        """Names and values move between directives, declarations and code."""
        place = hole.get("place")
        if place == "term" and item.tag not in TERMS:
            word = word_in([item]) if item.tag in ("SgIntVal", "SgVarRefExp", "SgMinusOp") else None
            if word is None:
                return node(CODE, item)
            return (
                node("xev_integer", value=word) if INTEGER.fullmatch(word) else node("xev_literal", name=word)
            )
        if place != "exp":
            return item
        if item.tag in _ONLY_IN_LISTS and parent.tag != "SgExprListExp":
            raise XevError(
                f"{hole.get('var')} has caught {_ONLY_IN_LISTS[str(item.tag)]}, which cannot stand there"
            )
        if hole.get("entity"):
            return self._entity(item, hole, bindings)
        if parent.tag == "SgUseStatement" and item.tag != IMPORTED:
            return node(IMPORTED, lname=self._word(item, hole), uname=self._word(item, hole))
        if item.tag == CODE and len(item):
            item = duplicate(item[0])
        elif item.tag == "xev_string":
            item = duplicate(self.program.writer.string(item.get("value", "")))
        elif item.tag in (*TERMS, ENTITY) or (item.tag == IMPORTED and parent.tag != "SgUseStatement"):
            item = self._expression(self._word(item, hole))
        if parent.tag == "SgFunctionCallExp" and not len(parent) and item.tag == "SgVarRefExp":
            item.tag = "SgFunctionRefExp"
        if hole.get("paren") and is_expression(item):
            item.set("paren", "1")
        return item

    def _word(self, item: Element, hole: Element) -> str:
        if (word := word_in([item])) is None:
            raise XevError(f"{hole.get('var')} must be a name or a literal here")
        return word

    def _entity(self, item: Element, hole: Element, bindings: Bindings) -> Element:
        """A declared name keeps its dimensions and its initial value, and takes the destination's type."""
        if item.tag != ENTITY:
            item = node(ENTITY, node("SgTypeDefault"), name=self._word(item, hole))
        holder = node(BLOCK)
        self.fill(hole, holder, bindings)
        if len(holder):
            set_common_type(item, holder[0], self.program.is_c)
        return item
