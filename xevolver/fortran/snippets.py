"""New code from pieces of free-form source, whatever the form of the file that it goes into."""

from collections.abc import Mapping

from lxml import etree

from xevolver.fortran.form import Form
from xevolver.fortran.read.reader import parse_text
from xevolver.fortran.read.resolve import resolve_calls
from xevolver.fortran.scopes import Scope
from xevolver.fortran.sentinels import sentinel
from xevolver.tree.diagnostics import XevError
from xevolver.tree.holes import fill_holes, with_placeholders
from xevolver.tree.vocabulary import COMMENT, LAYOUT, PRAGMA, VERBATIM, Element


def parse_snippet(source: str, holes: Mapping[str, Element | list[Element]], scope: Scope) -> Element:
    """A block. `{name}` stands for an expression, or alone on its line for a list of statements."""
    try:
        block = parse_text(with_placeholders(source, holes, "call {}"), "", Form(), fragment=True)[0]
    except XevError as error:
        raise XevError(f"in the snippet {source.strip()!r}: {error.message}") from None
    for verbatim in block.iter(VERBATIM):
        raise XevError(f"the snippet line {verbatim.get('text', '').strip()!r} is not Fortran")
    _forget_layout(block)
    resolve_calls(block, scope)
    fill_holes(block, holes, source, calls_subscript=True)
    return block


def parse_units(source: str) -> Element:
    units = parse_text(source, "", Form())[0]
    _forget_layout(units)
    return units


def _forget_layout(block: Element) -> None:
    etree.strip_attributes(block, *LAYOUT)
    for node in list(block.iter(PRAGMA, COMMENT)):
        if node.tag == PRAGMA:
            node.attrib.clear()
        else:
            found = sentinel(node.text or "")
            if not node.text or (found and found.name == "xev"):
                next(node.iterancestors()).remove(node)
            elif not node.get("trailing"):
                node.text = node.text.lstrip()
