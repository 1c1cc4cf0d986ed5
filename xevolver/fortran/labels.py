"""Statement labels and construct names: where they are defined and used, and how to give a copy its own."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

from lxml.etree import XPath, tostring

from xevolver.fortran.sentinels import sentinel
from xevolver.tree.cpp import lines_beside
from xevolver.tree.expr import duplicate
from xevolver.tree.memory import Memory, Survey
from xevolver.tree.vocabulary import (
    AFTER,
    ATTRIBUTE_STATEMENTS,
    BEFORE,
    COMMENT,
    PRAGMA,
    PROCEDURES,
    VERBATIM,
    Element,
)

LOOPS = ("SgFortranDo", "SgWhileStmt", "SgForAllStatement")
_LABEL_ATTRIBUTES = ("label", "nlabel", "elabel", "ellabel")
_JUMPS = ("SgGotoStatement", "SgLabelRefExp")
_NAME_USERS = ("SgContinueStmt", "SgBreakStmt")
_MAX_LABEL = 99999
_LABELLED = XPath("descendant-or-self::*[@label or @elabel or @ellabel or self::SgLabelStatement]")


def label_attribute(statement: Element) -> str:
    return "nlabel" if statement.tag == "SgLabelStatement" else "label"


def label_of(statement: Element) -> str:
    return statement.get(label_attribute(statement), "").lstrip("0")


def _may_have_label(code: Element) -> bool:
    """Or a construct's name. This is several times quicker than looking at each element."""
    return b"abel" in tostring(code)


def definitions(elements: Iterable[Element]) -> Iterator[tuple[str, Element]]:
    """Each label that these statements, or any inside them, carry."""
    for element in elements:
        for node in _LABELLED(element) if _may_have_label(element) else ():
            ends = ("ellabel",) if node.tag in LOOPS and node.get("end") != "1" else ("ellabel", "elabel")
            for label in (label_of(node), *(node.get(name) for name in ends)):
                if label:
                    yield label, node


class _OwnLabels(Survey):
    def __init__(self, unit: Element) -> None:
        self._unit = unit
        self.holders: dict[str, list[Element]] = {}
        self.enter([], [unit])

    def enter(self, old: Sequence[Element], new: Sequence[Element]) -> bool:
        for label, node in definitions(old):
            self.holders[label] = [holder for holder in self.holders.get(label, ()) if holder is not node]
        for label, node in definitions(new):
            unit = next((n for n in (node, *node.iterancestors()) if n.tag in PROCEDURES), self._unit)
            if unit is self._unit:
                self.holders.setdefault(label, []).append(node)
        return True


class Index:
    """Each program unit's own labels. It must be cleared when statements are replaced."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._units: dict[Element, dict[str, list[Element]]] = {}

    def clear(self) -> None:
        self._units.clear()

    def of(self, unit: Element) -> dict[str, list[Element]]:
        if unit not in self._units:
            self._units[unit] = self._memory.survey(unit, _OwnLabels, lambda: _OwnLabels(unit)).holders
        return self._units[unit]


def references(elements: Iterable[Element]) -> Iterator[tuple[str, Element]]:
    """Each jump to a label, or use of a FORMAT."""
    for element in elements:
        for node in element.iter(*_JUMPS):
            yield node.get("nlabel", ""), node


def construct_names(elements: Iterable[Element]) -> set[str]:
    found = (node for element in filter(_may_have_label, elements) for node in element.iter())
    return {node.get("slabel", "").lower() for node in found if node.tag not in _NAME_USERS} - {""}


def _within(node: Element, outer: Element) -> bool:
    return node is outer or outer in node.iterancestors()


def rename(elements: Iterable[Element], labels: dict[str, str], names: dict[str, str]) -> None:
    """Change labels and construct names (given in lower case), where they are defined and where used."""
    for element in elements:
        for node in element.iter():
            for attribute, value in node.items():
                if attribute in _LABEL_ATTRIBUTES and value in labels:
                    node.set(attribute, labels[value])
                elif attribute in ("slabel", "construct") and value.lower() in names:
                    node.set(attribute, names[value.lower()])


def label_source(unit: Element, included: Iterable[str] = ()) -> Callable[[str], str]:
    """A function that gives a label not used in the unit, next above the one that it is given."""
    taken = set(unit.xpath(" | ".join(f".//@{name}" for name in _LABEL_ATTRIBUTES), smart_strings=False))
    for text in (*included, *(node.get("text") or node.text or "" for node in unit.iter(VERBATIM, COMMENT))):
        taken.update(re.findall(r"\b[1-9]\d{0,4}\b", text))

    def fresh(near: str) -> str:
        candidates = (str(number % _MAX_LABEL + 1) for number in count(int(near or "9000")))
        label = next(candidate for candidate in candidates if candidate not in taken)
        taken.add(label)
        return label

    return fresh


def separate_copies(root: Element) -> None:
    """Where a stylesheet has copied a labelled loop or a named construct, give the copy its own."""
    seen: set[tuple[Element, str, str, str | None]] = set()
    for construct in dict.fromkeys(block.getparent() for block in root.iterdescendants("SgBasicBlock")):
        if construct is None or construct.get("line") is None:
            continue
        if not construct.get("elabel") and not construct.get("slabel"):
            continue
        unit = next(construct.iterancestors(*PROCEDURES), root)
        key = (unit, construct.get("elabel", ""), construct.get("slabel", ""), construct.get("line"))
        if key in seen:
            fresh = label_source(unit)
            inside = {label for label, _ in definitions([construct])}
            outside = {label for label, node in definitions([unit]) if not _within(node, construct)}
            taken = {name.lower() for name in unit.xpath(".//@slabel | .//@name")}
            names = {
                name: next(f"{name}{n}" for n in count(2) if f"{name}{n}" not in taken)
                for name in construct_names([construct])
                if name == key[2].lower()
            }
            rename([construct], {label: fresh(label) for label in sorted(inside & outside)}, names)
        seen.add((unit, construct.get("elabel", ""), construct.get("slabel", ""), construct.get("line")))


def _shared(elements: Iterable[Element]) -> list[Element]:
    """FORMAT and DATA statements serve the whole procedure, wherever they stand."""
    found = (
        n
        for element in elements
        for n in element.iter("SgFormatStatement", "SgAttributeSpecificationStatement")
    )
    return [n for n in found if n.tag == "SgFormatStatement" or n.get("kind") == ATTRIBUTE_STATEMENTS["data"]]


def restore_shared(old: Iterable[Element], block: Element) -> None:
    """Put back, after the new statements, those that no copy has kept."""
    kept = {statement.get("line") for statement in _shared([block])}
    for statement in _shared(old):
        if statement.get("line") not in kept:
            twin = duplicate(statement)
            twin[:] = [child for child in twin if child.tag != COMMENT]
            block.append(twin)


def prune_copy(block: Element) -> None:
    """Drop from a copy what must stand only once, and the labels that nothing in it uses."""
    for statement in _shared([block]):
        _drop(statement)
    used = {label for label, _ in references([block])} | {loop.get("elabel") for loop in block.iter(*LOOPS)}
    for label, node in list(definitions([block])):
        if label not in used and label == label_of(node):
            del node.attrib[label_attribute(node)]
            if node.tag == "SgLabelStatement":
                _drop(node)


def _drop(statement: Element) -> None:
    """The comment lines that hang on it go to the statement before, or else to a CONTINUE."""
    comments = [comment for comment in statement.iterchildren(COMMENT) if not comment.get("trailing")]
    parent = next(statement.iterancestors())
    previous = statement.getprevious()
    if previous is not None and previous.tag not in (COMMENT, PRAGMA):
        for comment in comments:
            comment.set("pos", AFTER)
        previous.extend(comments)
        parent.remove(statement)
    elif comments:
        holder = statement.makeelement("SgLabelStatement", slabel="")
        holder.extend(comments)
        parent.replace(statement, holder)
    else:
        parent.remove(statement)


def move_label(old: Element, block: Element) -> None:
    """Make a jump to the old statement arrive at the start of the block."""
    label = label_of(old)
    first = next((child for child in block if child.tag not in (COMMENT, PRAGMA)), None)
    holders = [node for found, node in definitions([block]) if found == label == label_of(node)]
    is_terminal = any(loop.get("elabel") == label for loop in old.iterancestors(*LOOPS))
    # A jump must not land behind a new directive.
    lines = [] if first is None or not label else lines_beside(first, BEFORE)
    is_directed = any(not line.get("line") and sentinel(line.text or "") for line in lines)
    is_directed = is_directed and _is_jumped_to(label, old)
    if (
        not label
        or (holders and holders == [first] and not is_directed)
        or (is_terminal and not _is_jumped_to(label, old))
    ):
        return
    for holder in holders:
        del holder.attrib[label_attribute(holder)]
    if first is None or label_of(first) or is_directed:
        first = old.makeelement("SgLabelStatement")
        block.insert(0, first)
    first.set(label_attribute(first), label)


def _is_jumped_to(label: str, at: Element) -> bool:
    return label in dict(references([next(at.iterancestors(*PROCEDURES), [at, *at.iterancestors()][-1])]))
