"""A statement's fingerprint. Its source text is reused only while the fingerprint holds.

It covers the statement's own attributes and expressions, and not nested statements, comments or layout.
So any tool may edit the tree, and none has to invalidate anything.
"""

from hashlib import blake2b

from lxml.etree import tostring

from xevolver.tree.vocabulary import BODIES, COMMENT, LAYOUT, PRAGMA, STATEMENT_LISTS, Element, is_one_line

_HASHER = blake2b(digest_size=6)
_HOLDERS = (*STATEMENT_LISTS, "SgInterfaceBody", "SgWhereStatement", "SgElseWhereStatement")
_NESTED = BODIES | {PRAGMA}
_MAY_BE_ONE_LINE = ("SgIfStmt", "SgWhereStatement", "SgForAllStatement")


def fingerprint(parts: list[str]) -> str:
    hasher = _HASHER.copy()
    hasher.update("\0".join(parts).encode())
    return hasher.hexdigest()


def digest(statement: Element) -> str:
    tag = str(statement.tag)
    parts = [tag]
    for name in statement.keys():  # noqa: SIM118 - An element is no dictionary.
        if name not in LAYOUT:
            parts.append(f"{name}={statement.get(name)}")
    if tag != "SgInterfaceStatement":
        parts.append(statement.text or "")
        has_own_body = tag in _MAY_BE_ONE_LINE and is_one_line(statement)
        for child in statement[:]:
            child_tag = child.tag
            if child_tag != COMMENT and (has_own_body or child_tag not in _NESTED):
                parts.append(tostring(child, encoding=str))
                continue
            # A comment between continuation lines is part of the statement's text.
            if child.get("within"):
                parts.append(child.text or "")
            if child.tail:
                parts.append(child.tail)
    return fingerprint(parts)


def seal(root: Element) -> None:
    """Declare that every statement's text is true to its tree."""
    for statements in ([root], *(holder[:] for holder in root.iter(*_HOLDERS))):
        for statement in statements:
            if statement.get("text") is not None:
                statement.set("digest", digest(statement))
