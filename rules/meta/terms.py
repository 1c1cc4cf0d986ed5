"""Expressions as plain terms: a head, and the terms under it."""

from dataclasses import dataclass, field

from xevolver.api import CALL, NAMES, SUBSCRIPTED, Element, Site


@dataclass(frozen=True)
class Term:
    head: object
    """A name is its own key. Two terms are equal if they are the same code."""
    parts: tuple["Term", ...] = ()
    model: Element | None = field(default=None, compare=False)

    def with_parts(self, parts: list["Term"]) -> "Term":
        return Term(self.head, tuple(parts), self.model)

    def element(self) -> Element:
        assert self.model is not None
        new = self.model.makeelement(self.model.tag, dict(self.model.items()))
        new.extend([part.element() for part in self.parts])
        return new


def head_of(code: Element, site: Site) -> object:
    if code.tag in NAMES:
        return site.key(code.get("name", ""))
    attributes = sorted(item for item in code.items() if item[0] not in ("paren", "single"))
    return (CALL if code.tag in SUBSCRIPTED and not site.is_c else code.tag, *attributes)


def term_of(code: Element, site: Site) -> Term:
    return Term(head_of(code, site), tuple(term_of(child, site) for child in code), code)


def call_of(code: Element, site: Site) -> tuple[str, list[Element]]:
    """The name and arguments of `f(x, ...)`. The name is empty for other code."""
    is_call = code.tag in SUBSCRIPTED and code[1].tag == "SgExprListExp"
    return (site.key(code[0].get("name", "")), list(code[1])) if is_call else ("", [])
