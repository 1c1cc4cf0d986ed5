"""The `{name}` holes of a snippet: placeholders that parse, and the trees that then take their places."""

import re
from collections.abc import Mapping

from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import duplicate
from xevolver.tree.vocabulary import BEFORE, COMMENT, PRAGMA, Element

Holes = Mapping[str, Element | list[Element]]
_HOLE = "xev_hole_"


def with_placeholders(source: str, holes: Holes, call: str) -> str:
    """`call` is the format of a call statement, which stands for a list of statements."""

    def placeholder(found: re.Match[str]) -> str:
        if found[1] not in holes:
            return found[0]
        name = f"{_HOLE}{list(holes).index(found[1])}"
        return call.format(name) if isinstance(holes[found[1]], list) else name

    return re.sub(r"\{(\w+)\}", placeholder, source)


def fill_holes(block: Element, holes: Holes, source: str, calls_subscript: bool) -> None:
    """With `calls_subscript`, `{a}(i)` in an expression is an array element."""
    values = list(holes.values())
    for use in list(block.iter("SgVarRefExp", "SgFunctionRefExp")):
        name = use.get("name", "")
        if name.startswith(_HOLE) and name[len(_HOLE) :].isdecimal():
            _fill(use, values[int(name[len(_HOLE) :])], calls_subscript)
    if any(_HOLE in text for node in block.iter() for text in (node.text or "", *node.values())):
        raise XevError(f"in the snippet {source.strip()!r}, a hole stands where only a str can")


def _fill(use: Element, value: Element | list[Element], calls_subscript: bool) -> None:
    parent = next(use.iterancestors())
    if not isinstance(value, list):
        new = duplicate(value)
        if use.get("paren"):
            new.set("paren", "1")
        if use.tag == "SgFunctionRefExp" and (use.get("kind") or not calls_subscript):
            use.set("name", new.get("name", ""))
            return
        if use.tag == "SgFunctionRefExp":
            parent.tag = "SgPntrArrRefExp"
        parent.replace(use, new)
        return
    call = next(parent.iterancestors())
    statements = [duplicate(statement) for statement in value]
    real = [statement for statement in statements if statement.tag not in (PRAGMA, COMMENT)]
    for comment in reversed(call.findall(COMMENT)) if real else ():
        if comment.get("pos") == BEFORE:
            first = real[0].find(COMMENT)
            real[0].insert(len(real[0]) if first is None else real[0].index(first), comment)
    for comment in call.findall(COMMENT) if real else ():
        real[-1].append(comment)
    block = next(call.iterancestors())
    block[block.index(call) : block.index(call) + 1] = statements
