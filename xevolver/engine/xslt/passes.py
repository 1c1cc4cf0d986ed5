"""Whole-file stylesheets in the driver: which directives they take, and tidying up after them."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from lxml import etree

from xevolver.engine.placed import Directive, directives_in, remove_line, source_lines
from xevolver.engine.registry import Registry
from xevolver.tree.vocabulary import COMMENT, PRAGMA, Element

if TYPE_CHECKING:
    from xevolver.engine.xslt.stylesheet import Stylesheet


class Stylesheets:
    def __init__(self, sheets: Sequence["Stylesheet"], registry: Registry) -> None:
        self.sheets = sheets
        self.registry = registry
        literals = (literal.partition("(")[0] for sheet in sheets for literal in sheet.literals)
        self._named = {tuple(re.findall(r"[a-z_][\w.]*", literal)[:3]) for literal in literals}

    def take(self, directive: Directive) -> bool:
        """A stylesheet finds a directive by comparing its text, or the start of it, with a string."""
        words = tuple(clause.name for clause in directive.clauses[:2])
        if ("xev", *words) in self._named or ("xev", *words[:1]) in self._named:
            return bool(words)
        is_mentioned = any(part and part in self._named for part in (words, words[:1], words[1:]))
        return is_mentioned and not self.registry.has_module(words[0])

    def apply(
        self, root: Element, messages: list[str], fulfil: Callable[[Element], Element]
    ) -> tuple[Element, bool]:
        """The new tree, and whether directives were written into it. `fulfil` runs a result's requests."""
        has_new = False
        for sheet in self.sheets:
            before = {_surroundings(directive) for directive in directives_in(root)}
            lines = _directive_lines(root)
            root = sheet.apply(root)
            messages += sheet.messages
            from_source = (directive for directive in directives_in(root) if directive.element.get("line"))
            for directive in [d for d in from_source if self.take(d) and _surroundings(d) not in before]:
                directive.remove()
            # A stylesheet that drops a directive's element means to drop its comment too.
            dropped = lines - _directive_lines(root)
            for comment in list(root.iter(COMMENT)) if dropped else ():
                if comment.get("line") in dropped and "$xev" in (comment.text or "").lower():
                    remove_line(comment)
            has_new |= _has_new_directives(root)
            root = fulfil(root)
        return root, has_new


def _directive_lines(root: Element) -> set[str]:
    return {line for pragma in root.iter(PRAGMA) for line in source_lines(pragma)}


def _surroundings(directive: Directive) -> bytes:
    """What a stylesheet that acts on the directive would change."""
    pragma = directive.element
    following = next((sibling for sibling in pragma.itersiblings() if sibling.tag != PRAGMA), pragma)
    last = directive.closers[-1].element if directive.closers else following
    block = next(pragma.iterancestors())
    span = block[max(0, block.index(pragma) - 1) : block.index(last) + 2]
    return (block.text or "").encode() + b"".join(etree.tostring(element) for element in span)


def _has_new_directives(root: Element) -> bool:
    """Whether a stylesheet has written any, as elements, comments or raw text."""
    for node in root.iter():
        is_new = node.get("line") is None
        if (node.tag == PRAGMA and is_new) or re.search(
            r"(?i)(?:\$|pragma[\s(\"]+)xev", (node.text or "") * is_new + (node.tail or "")
        ):
            return True
    return False
