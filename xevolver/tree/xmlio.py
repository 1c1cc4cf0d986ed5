"""Trees to and from XML text. Input never expands entities and never reaches the network."""

import os
from urllib.parse import quote

from lxml import etree

from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.legacy import upgrade
from xevolver.tree.vocabulary import COMMENT, LAYOUT_VERSION, Element

MAX_DEPTH = 2048
"""The deepest XML that libxml2 parses."""


def too_deep(line: int) -> XevError:
    hint = "split the else-if chain or the expression"
    return XevError(f"the tree is more than {MAX_DEPTH} levels deep here", Location(line=line), hint)


def parse_source(xml: str) -> Element:
    """What a front end has written, which can only be too deep."""
    try:
        return etree.fromstring(xml, safe_parser())
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from None
        if "depth" not in error.msg:
            raise
        row, column = error.position
        lines = xml.split("\n", row)
        before = "".join(lines[: row - 1]) + lines[row - 1][:column]
        line = before.rpartition(' line="')[2].partition('"')[0]
        raise too_deep(int(line) if line.isdecimal() else 1) from None


def safe_parser(*, remove_blank_text: bool = False) -> etree.XMLParser:
    # Do not add `collect_ids=False`: with it libxml2 reads external DTDs, whatever `load_dtd` says.
    return etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        huge_tree=True,
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=remove_blank_text,
    )


def parse_xml(data: bytes, path: str, parser: etree.XMLParser) -> Element:
    """Any XML document, with syntax errors located in `path`."""
    try:
        root = etree.fromstring(data, parser, base_url=quote(os.fsencode(path)))
    except etree.XMLSyntaxError as error:
        line, column = error.position
        cause = error.msg.rpartition(", line ")[0] or error.msg
        raise XevError(f"broken XML: {cause}", at=Location(path, line or 1, column or 1)) from None
    declarations = root.getroottree().docinfo.internalDTD
    # Where a document names an external DTD, an entity that it does not declare is only a warning.
    lines = [entry.line for entry in parser.error_log if entry.type_name == "WAR_UNDECLARED_ENTITY"]
    if lines or (declarations is not None and declarations.entities()):
        where = Location(path, min(lines, default=1), 1)
        raise XevError("XML entities are not expanded", at=where, hint="write their text out")
    return root


def load(data: bytes, path: str) -> Element:
    """A source file's tree, in any released format, as it is stored."""
    root = parse_xml(data, path, safe_parser(remove_blank_text=True))
    where = Location(path, root.sourceline, 1)
    if root.tag != "SgSourceFile":
        raise XevError(f"the root element is {root.tag!s}, not SgSourceFile", at=where)
    layout = root.get("layout", "0")
    if not layout.isdecimal() or int(layout) > LAYOUT_VERSION:
        raise XevError(f"layout version {layout} is newer than this Xevolver", at=where, hint="upgrade it")
    return root


def tidy(root: Element) -> Element:
    """Bring a tree from outside, or from a stylesheet, to the form that the rest of the code expects."""
    etree.strip_tags(root, etree.Comment, etree.ProcessingInstruction)
    for node in root.iter():
        if node.text is not None and node.tag != COMMENT and not node.text.strip():
            node.text = None
        if node.tail is not None and not node.tail.strip():
            node.tail = None
    upgrade(root)
    return root


def dump(root: Element, encoding: str = "UTF-8") -> bytes:
    return etree.tostring(root, encoding=encoding, xml_declaration=True, pretty_print=True)
