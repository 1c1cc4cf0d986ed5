"""A statement's fingerprint. Its source text is reused only while the fingerprint holds.

It covers the statement's own attributes and expressions, and not nested statements, comments or layout.
So any tool may edit the tree, and none has to invalidate anything.
"""

from hashlib import blake2b

from lxml.etree import XPath, tostring

from xevolver.tree.vocabulary import BODIES, COMMENT, LAYOUT, PRAGMA, Element, is_one_line

_TYPED = XPath("descendant-or-self::*[@text]")
_NESTED = BODIES | {PRAGMA}


def digest(statement: Element) -> str:
    parts = [statement.tag, statement.text or ""]
    for name, value in statement.items():
        if name not in LAYOUT:
            parts += name, value
    if statement.tag != "SgInterfaceStatement":
        for child in statement:
            tag = child.tag
            if tag == COMMENT:
                # These stand between the statement's continuation lines, so they are part of its text.
                if child.get("within"):
                    parts.append(child.text or "")
            elif tag not in _NESTED or is_one_line(statement):
                parts.append(tostring(child, encoding=str))
    return blake2b("\0".join(parts).encode(), digest_size=6).hexdigest()  # type: ignore[arg-type]


def seal(root: Element) -> None:
    """Declare that every statement's text is true to its tree."""
    for statement in _TYPED(root):
        statement.set("digest", digest(statement))
