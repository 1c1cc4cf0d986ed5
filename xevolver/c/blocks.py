"""Rules and analysis find every body in a block. The tree that users see has an unbraced body bare."""

from xevolver.c.read.digest import HEADER_CHILDREN, header_and_body
from xevolver.tree.expr import node
from xevolver.tree.vocabulary import BLOCK, Element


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


def is_unbraced(block: Element | None) -> bool:
    """Whether it is a body of one statement, unlike the list after a `case`."""
    if block is None or block.get("braces") != "0":
        return False
    holder = block.getparent()
    return holder is not None and holder.tag not in ("SgCaseOptionStmt", "SgDefaultOptionStmt")
