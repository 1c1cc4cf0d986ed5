"""New code from pieces of free-form source, whatever the form of the file that it goes into."""

import re
from collections.abc import Mapping

from xevolver.fortran.form import Form
from xevolver.fortran.read.reader import parse_text
from xevolver.fortran.read.resolve import resolve_calls
from xevolver.fortran.scopes import Scope
from xevolver.fortran.sentinels import sentinel
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import duplicate
from xevolver.tree.vocabulary import COMMENT, LAYOUT, PRAGMA, VERBATIM, Element

_HOLE = "xev_hole_"


def parse_snippet(source: str, holes: Mapping[str, Element | list[Element]], scope: Scope) -> Element:
    """A block. `{name}` stands for an expression, or alone on its line for a list of statements."""

    def placeholder(found: re.Match[str]) -> str:
        if found[1] not in holes:
            return found[0]
        return f"{'call ' * isinstance(holes[found[1]], list)}{_HOLE}{list(holes).index(found[1])}"

    try:
        block = parse_text(re.sub(r"\{(\w+)\}", placeholder, source), "", Form(), fragment=True)[0]
    except XevError as error:
        raise XevError(f"in the snippet {source.strip()!r}: {error.message}") from None
    for verbatim in block.iter(VERBATIM):
        raise XevError(f"the snippet line {verbatim.get('text', '').strip()!r} is not Fortran")
    _forget_layout(block)
    resolve_calls(block, scope)
    values = list(holes.values())
    for use in list(block.iter("SgVarRefExp", "SgFunctionRefExp")):
        name = use.get("name", "")
        if name.startswith(_HOLE) and name[len(_HOLE) :].isdecimal():
            _fill(use, values[int(name[len(_HOLE) :])])
    if any(_HOLE in text for node in block.iter() for text in (node.text or "", *node.values())):
        raise XevError(f"in the snippet {source.strip()!r}, a hole stands where only a str can")
    return block


def _forget_layout(block: Element) -> None:
    for node in list(block.iter()):
        for name in LAYOUT:
            node.attrib.pop(name, None)
        if node.tag == PRAGMA:
            node.attrib.clear()
        elif node.tag == COMMENT:
            found = sentinel(node.text or "")
            if not node.text or (found and found.name == "xev"):
                next(node.iterancestors()).remove(node)
            elif not node.get("trailing"):
                node.text = node.text.lstrip()


def _fill(use: Element, value: Element | list[Element]) -> None:
    parent = next(use.iterancestors())
    if not isinstance(value, list):
        new = duplicate(value)
        if use.get("paren"):
            new.set("paren", "1")
        if use.tag == "SgFunctionRefExp" and use.get("kind"):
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
        if comment.get("pos") == "2":
            first = real[0].find(COMMENT)
            real[0].insert(len(real[0]) if first is None else real[0].index(first), comment)
    for comment in call.findall(COMMENT) if real else ():
        real[-1].append(comment)
    block = next(call.iterancestors())
    block[block.index(call) : block.index(call) + 1] = statements
