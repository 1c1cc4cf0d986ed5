"""Comment and cpp lines in source order, and which `#if` branches each statement is in."""

from collections.abc import Iterable, Iterator, Sequence

from lxml import etree

from xevolver.tree.vocabulary import (
    BEFORE,
    COMMENT,
    CPP_BRANCHES,
    CPP_OPENERS,
    INSIDE,
    PRAGMA,
    STATEMENT_LISTS,
    CommentType,
    Element,
)

Branches = tuple[Element, ...]
"""The #if, #elif or #else lines that lead to a place, outermost first."""


def comment_type(comment: Element) -> int:
    type = comment.get("type", "")
    return int(type) if type.isdecimal() else CommentType.COMMENT


def in_source_order(elements: Iterable[Element]) -> Iterator[Element]:
    """These statements, those inside them and all their comment lines, as they stand in the file."""
    for element in elements:
        for event, node in etree.iterwalk(element, events=("start", "end")):
            parent = node.getparent()
            if node.tag == COMMENT:
                if event == "start" and (
                    parent is None or node.get("pos") != BEFORE or parent.tag in STATEMENT_LISTS
                ):
                    yield node
            elif event == "start" and (
                node is element or node.get("text") is not None or _is_listed(node, parent)
            ):
                yield from (c for c in node.iterchildren(COMMENT) if c.get("pos") == BEFORE)
                yield node


def _is_listed(node: Element, parent: Element | None) -> bool:
    return parent is not None and parent.tag in STATEMENT_LISTS


def branches_of(elements: Iterable[Element]) -> dict[Element, Branches]:
    """For each statement and comment line. An #else or #endif that was not opened here opens a branch."""
    found: dict[Element, Branches] = {}
    open_branches: Branches = ()
    for node in in_source_order(elements):
        type = comment_type(node) if node.tag == COMMENT else 0
        if type == CommentType.ENDIF or type in CPP_BRANCHES:
            open_branches = open_branches[:-1]
        found[node] = open_branches
        if type in CPP_OPENERS or type in CPP_BRANCHES:
            open_branches += (node,)
    return found


def unbalanced_line(lines: Iterable[Element]) -> Element | None:
    """A cpp line whose #if or #endif is not among these."""
    opened: list[Element] = []
    for line in lines:
        type = comment_type(line) if line.tag == COMMENT else 0
        if type in CPP_OPENERS:
            opened.append(line)
        elif (type == CommentType.ENDIF or type in CPP_BRANCHES) and not opened:
            return line
        elif type == CommentType.ENDIF:
            opened.pop()
    return opened[0] if opened else None


def lines_beside(statement: Element, position: str) -> list[Element]:
    """The whole comment and cpp lines before it, or after it."""
    lines = (line for line in statement.iterchildren(COMMENT) if line.get("pos") == position)
    return [line for line in lines if not line.get("trailing") and not line.get("within")]


def put_lines_around(block: Element, before: Sequence[Element], after: Sequence[Element]) -> None:
    """Move comment lines to the two ends of a block."""
    holders = [
        child
        for child in block
        if child.tag != COMMENT and not (child.tag == PRAGMA and child.get("unparse"))
    ]
    if not holders:
        for line in (*before, *after):
            line.set("pos", INSIDE)
            block.append(line)
        return
    position = next((holders[0].index(line) for line in lines_beside(holders[0], BEFORE)), len(holders[0]))
    holders[0][position:position] = before
    holders[-1].extend(after)
