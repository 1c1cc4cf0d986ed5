"""fparser's classes, set up for Fortran 2008 and called one statement or expression at a time."""

from functools import lru_cache
from typing import Any, TypeAlias

from fparser.two import Fortran2003, Fortran2008
from fparser.two.parser import ParserFactory

Node: TypeAlias = Any
"""A node of fparser's, which has no type annotations."""

ParserFactory().create(std="f2008")


class NoMatch(Exception):
    """The text is not a form that the grammar knows."""


@lru_cache(maxsize=4096)
def match(rule: str, text: str) -> Node:
    """The node is shared between callers, so none may change it."""
    grammar_class = getattr(Fortran2008, rule, None) or getattr(Fortran2003, rule)
    try:
        node = grammar_class(text.strip())
    except Exception as error:  # On bad input fparser also raises IndexError, AssertionError and others.
        raise NoMatch(text) from error
    if node is None:
        raise NoMatch(text)
    return node


def rule_of(node: Node) -> str:
    return type(node).__name__


def listed(node: Node) -> list[Node]:
    """The items of a list node, which may be absent."""
    if node is None:
        return []
    return list(node.items) if rule_of(node).endswith("_List") else [node]
