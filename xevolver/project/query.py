"""XPath over a source file's tree, answered in source lines."""

from collections.abc import Iterator

from lxml import etree

from xevolver.engine.source import is_c_tree
from xevolver.tree.diagnostics import Location, XevError, locate
from xevolver.tree.vocabulary import PRAGMA, Element

_REGULAR_EXPRESSIONS = {"re": "http://exslt.org/regular-expressions"}


class Query:
    def __init__(self, xpath: str) -> None:
        self.where = Location("<xpath>", 1, 1, xpath)
        try:
            self.xpath = etree.XPath(xpath, namespaces=_REGULAR_EXPRESSIONS)
        except (etree.XPathError, ValueError) as error:
            raise XevError(f"bad XPath: {error}", self.where) from None

    def lines(self, root: Element) -> Iterator[str]:
        """`line: source` for each node, or the value of an expression that gives no nodes."""
        try:
            result = self.xpath(root)
        except Exception as error:  # Also what `re` raises for a bad pattern.
            raise XevError(f"bad XPath: {error}", self.where) from None
        if not isinstance(result, list):
            yield f" {root.xpath('string($value)', value=result)}"
            return
        for match in result:
            element = match if isinstance(match, Element) else getattr(match, "getparent", lambda: None)()
            location = Location() if element is None else locate(element)
            around = () if element is None else (element, *element.iterancestors(PRAGMA))
            pragma = next((outer for outer in around if outer.tag == PRAGMA), None)
            source = location.source if pragma is None or is_c_tree(root) else f"!${pragma[0].get('pragma')}"
            yield f"{location.line or 1}: {(source or '').strip() if isinstance(match, Element) else match}"
