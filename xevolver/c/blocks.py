"""Rules and analysis find every body in a block. The tree that users see has an unbraced body bare."""

from itertools import dropwhile, takewhile

from xevolver.c.read.digest import HEADER_CHILDREN, header_and_body
from xevolver.c.write.bodies import is_declaration
from xevolver.tree.cpp import branch_marks, in_source_order, lines_beside, unbalanced_line
from xevolver.tree.expr import node
from xevolver.tree.views import directives_before, statements_of
from xevolver.tree.vocabulary import BEFORE, BLOCK, CASES, COMMENT, Element


def wrap_bodies(code: Element) -> None:
    for statement in list(code.iter(*HEADER_CHILDREN)):
        for body in header_and_body(statement)[1]:
            if body.tag != BLOCK:
                block = node(BLOCK, braces="0")
                statement.replace(body, block)
                block.append(body)


def unwrap_bodies(code: Element) -> None:
    for block in list(code.iter(BLOCK)):
        if is_unbraced(block) and len(block) == 1:
            next(block.iterancestors()).replace(block, block[0])


def merge_nested(code: Element) -> None:
    """A body that holds only a new block is scope enough itself."""
    for inner in code.xpath(f".//*[not(self::{BLOCK})]/{BLOCK}[count(*) = 1]/{BLOCK}[not(@text)]"):
        body = inner.getparent()
        if body.get("braces") != "0" and inner.get("braces") != "0":
            body[:] = inner[:]


def late_declaration(block: Element) -> Element | None:
    """The first that follows a statement, which C89 forbids."""
    later = dropwhile(is_declaration, statements_of(block))
    return next(filter(is_declaration, later), None)


def declare_first(code: Element) -> None:
    """Open a block at each declaration that follows a statement, unless an #if might part its braces."""
    pending = list(code.iterdescendants(BLOCK))
    for block in pending:
        late = late_declaration(block)
        if late is not None and unbalanced_line(in_source_order([late, *late.itersiblings()])) is None:
            start = [*directives_before(late), late][0]
            pending.append(node(BLOCK))
            pending[-1].extend([start, *start.itersiblings()])
            block.append(pending[-1])


def is_conditional_body(statement: Element) -> bool:
    """Whether an #if opens between it and its header, so that braces must open after that line."""
    lines = (
        line for held in (*directives_before(statement), statement) for line in lines_beside(held, BEFORE)
    )
    return (is_unbraced(statement.getparent()) and unbalanced_line(lines) is not None) or _is_other_body(
        statement
    )


def _is_other_body(statement: Element) -> bool:
    """Whether it follows the #else of such an #if. The tree has it after the header's statement."""
    pragmas = directives_before(statement)
    previous = [*pragmas, statement][0].getprevious()
    if previous is None or is_declaration(statement):
        return False
    code = dropwhile(lambda line: line is not previous, in_source_order([previous, *pragmas, statement]))
    between = takewhile(lambda line: line is not statement, code)
    marks = list(branch_marks([line for line in between if line.tag == COMMENT]).values())
    if not marks or not all(marks[-1]):
        return False
    return sum(len(opens) - closes for closes, opens in marks) > 0 or is_conditional_body(previous)


def is_unbraced(block: Element | None) -> bool:
    """Whether it is a body of one statement, unlike the list after a `case`."""
    if block is None or block.get("braces") != "0":
        return False
    holder = block.getparent()
    return holder is not None and holder.tag not in CASES
