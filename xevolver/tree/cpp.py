"""Comment and cpp lines in source order, and which `#if` branches each statement is in."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from xevolver.tree.memory import Memory, Survey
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
Opened = TypeVar("Opened")
Marks = Mapping[Element, tuple[bool, tuple[Opened, ...]]]
"""For some lines, whether each closes what is innermost, and what it then opens."""
_BEFORE_BODY = ("text", "open")
_BEFORE_ELSE_BODY = ("then", "else_text", "else_open")


def comment_type(comment: Element) -> int:
    type = comment.get("type", "")
    return int(type) if type.isdecimal() else CommentType.COMMENT


def in_source_order(elements: Iterable[Element]) -> Iterator[Element]:
    """These statements, those inside them and all their comment lines, as they stand in the file."""
    early: set[Element] = set()
    """Comments are last children, but some stand before their statement's body."""
    for element in elements:
        for node in element.iter():
            parent = node.getparent()
            if node.tag == COMMENT:
                is_listed = parent is None or parent.tag in STATEMENT_LISTS
                if node not in early and (is_listed or node.get("pos") != BEFORE):
                    yield node
            elif node is element or node.get("text") is not None or _is_listed(node, parent):
                is_else = parent is not None and parent.tag == "SgIfStmt" and parent.index(node) == 2
                before = _trailing(parent, _BEFORE_ELSE_BODY) if is_else and node is not element else []
                before += (c for c in node.iterchildren(COMMENT) if c.get("pos") == BEFORE)
                after = _trailing(node, _BEFORE_BODY)
                early.update(before, after)
                yield from (*before, node, *after)


def _trailing(statement: Element | None, slots: tuple[str, ...]) -> list[Element]:
    comments = () if statement is None else statement.iterchildren(COMMENT)
    return [comment for comment in comments if comment.get("trailing") in slots]


def _is_listed(node: Element, parent: Element | None) -> bool:
    return parent is not None and parent.tag in STATEMENT_LISTS


class Nesting(Survey, Generic[Opened]):
    """Which #if branches, or which regions of directives, are open at each statement and comment line."""

    def __init__(self, code: Iterable[Element], marks: Callable[[list[Element]], Marks[Opened]]) -> None:
        """`marks` is given the comment lines in source order."""
        self._marks = marks
        self.open_at: dict[Element, tuple[Opened, ...]] = {}
        self._before_mark: dict[Element, tuple[Opened, ...]] = {}
        self._around_old: tuple[tuple[Opened, ...], tuple[Opened, ...]] | None = None
        self._pass(code, ())

    def _pass(self, code: Iterable[Element], opened: tuple[Opened, ...]) -> tuple[Opened, ...]:
        lines = list(in_source_order(code))
        marks = self._marks([line for line in lines if line.tag == COMMENT])
        for line in lines:
            if line in marks:
                self._before_mark[line], (closes, opens) = opened, marks[line]
                self.open_at[line] = opened = opened[:-1] if closes else opened
                opened += opens
            else:
                self.open_at[line] = opened
        return opened

    def leave(self, old: Sequence[Element]) -> None:
        first = next(in_source_order(old))
        before = self._before_mark.get(first, self.open_at.get(first))
        self._around_old = None if before is None else (before, self._pass(old, before))

    def enter(self, old: Sequence[Element], new: Sequence[Element]) -> bool:
        """What follows is as it was, if the new code leaves open what the old did."""
        if not old:
            return True  # New declarations stand outside all.
        around, self._around_old = self._around_old, None
        return around is not None and self._pass(new, around[0]) == around[1]


def branch_marks(comments: list[Element]) -> Marks[Element]:
    return {
        line: (type not in CPP_OPENERS, (line,) * (type != CommentType.ENDIF))
        for line, type in zip(comments, map(comment_type, comments), strict=True)
        if type in CPP_OPENERS or type in CPP_BRANCHES or type == CommentType.ENDIF
    }


def branches_of(elements: Iterable[Element]) -> dict[Element, Branches]:
    """For each statement and comment line. An #else or #endif that was not opened here opens a branch."""
    return Nesting(elements, branch_marks).open_at


def _ends_of_branches(code: Element) -> Iterator[Element]:
    return (line for line in code.iter(COMMENT) if comment_type(line) == CommentType.ENDIF)


def has_conditional(code: Element) -> bool:
    """Whether an #if ends in it."""
    return any(line is not code for line in _ends_of_branches(code))


def branches_in(code: Element, memory: Memory | None = None) -> dict[Element, Branches]:
    """As `branches_of`, but empty at once for the usual code, which has no #if."""
    memory = memory or Memory(code)
    if not memory.holds(code, _ends_of_branches):
        return {}
    return memory.survey(code, branch_marks, lambda: Nesting([code], branch_marks)).open_at


def closed_count(types: Iterable[int]) -> int:
    """How many of these lines lead up to the last #else or #endif whose #if is not among them."""
    count = opened = 0
    for position, type in enumerate(types, 1):
        if type in CPP_OPENERS:
            opened += 1
        elif type == CommentType.ENDIF or type in CPP_BRANCHES:
            if not opened:
                count = position
            elif type == CommentType.ENDIF:
                opened -= 1
    return count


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
