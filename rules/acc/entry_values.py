"""The extents of C kernels in terms of what is known where a procedure or a region starts."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from xevolver.api import Access, Element, Expr, If, Site, Statement, Symbol, statement_of, view

from .directives import kernel_directive
from .extents import Extent, names_in, operand, renamed, stored
from .guards import only_value
from .use import Use

_SKIPS = "SgBasicBlock[1]/*[self::SgReturnStmt or self::SgContinueStmt or self::SgBreakStmt]"
_OPAQUE = ("SgFunctionCallExp", "SgCharVal", "SgWcharVal", "SgStringVal")
_DEEPEST = 20


def with_tests_around(
    uses: Sequence[Use], at: Statement, code: Collection[Statement], site: Site
) -> list[Use]:
    """Each extent with the tests in the code that lead to its statement."""
    tests = [(test, holds) for test, holds in _tests_around(at, code, site) if _is_plain(test, at, site)]
    texts = [_outcome(test, holds, site) for test, holds in reversed(tests)]
    is_kernel = kernel_directive(at, site)

    def tested(extent: Extent) -> Extent:
        # A kernel's extent already allows for the tests of its own bounds.
        own = [text for text in texts if not (is_kernel and set(names_in(text)) <= set(extent.names))]
        return replace(extent, tests=(*own, *extent.tests))

    return (
        [replace(use, extent=tested(use.extent)) if use.extent else use for use in uses]
        if texts
        else list(uses)
    )


def _outcome(test: Expr, holds: bool, site: Site) -> str:
    if test.element.tag == "SgNotOp" and not holds:
        return operand(Expr(test.element[0]), site)
    return "!" * (not holds) + operand(test, site)


def _tests_around(
    statement: Statement, code: Collection[Statement], site: Site
) -> Iterator[tuple[Expr, bool]]:
    """Innermost first, with their outcomes: those of its branches, and of the jumps that would skip it."""
    facts = site.facts
    for inner in (statement.element, *statement.element.iterancestors()):
        outer = inner.getparent()
        if outer is None or outer.tag == "SgFunctionDefinition":
            return
        is_branch = outer.tag == "SgIfStmt" and inner is not outer[0]
        if is_branch and isinstance(branching := view(outer), If) and branching in code:
            yield branching.condition, inner is outer[1]
        for earlier in map(If, inner.xpath(f"preceding-sibling::SgIfStmt[{_SKIPS}]")[::-1]):
            if earlier in code and not facts.is_conditional(earlier, statement):
                yield earlier.condition, False


def _is_plain(test: Expr, at: Statement, site: Site) -> bool:
    """Whether it has no call or quoted text, its names are not hidden, and no jump can bypass it."""
    facts, home = site.facts, statement_of(test.element)
    labels = next(home.iterancestors()).iter("SgLabelStatement", "SgCaseOptionStmt", "SgDefaultOptionStmt")
    is_direct = next(labels, None) is None and next(test.element.iter(*_OPAQUE), None) is None
    return is_direct and facts.means_the_same(test, home, at.element)


def with_plain_extents(uses: Sequence[Use], code: Sequence[Statement], site: Site) -> list[Use]:
    """With the values of the variables that the code sets. With no extent if one is not known."""
    if not any(use.extent for use in uses):
        return list(uses)
    values = _Values(code, site)
    return [
        replace(use, extent=use.extent and values.plain(use.extent, use.access.statement)) for use in uses
    ]


class _Values:
    def __init__(self, code: Sequence[Statement], site: Site) -> None:
        self.site, self.facts = site, site.facts
        self._writes: dict[Symbol, list[Access]] = {}
        for access in self.facts.accesses(code):
            if access.writes:
                self._writes.setdefault(access.symbol, []).append(access)

    def plain(self, extent: Extent, at: Element) -> Extent | None:
        """A test may come before a variable is set, so only those of unchanged variables stay."""
        first, size = self._text(extent.first, at), self._text(extent.size, at)
        tests = extent.with_tests(
            lambda test: not any(self._writes_of(name, at) for name in names_in(test))
        ).tests
        return Extent(first, size, tests=tests) if first and size else None

    def _writes_of(self, name: str, at: Element) -> list[Access]:
        return self._writes.get(self.facts.symbol_at(name, Statement(at)), [])

    def _text(self, text: str, at: Element, depth: int = 0) -> str:
        """Empty if a variable in it has no one value."""
        values = {}
        for name in dict.fromkeys(names_in(text)):
            if writes := self._writes_of(name, at):
                found = depth < _DEEPEST and only_value(Expr.variable(name), at, writes, self.facts)
                if not found:
                    return ""
                wanted = self.facts.integer_type(Expr.variable(name), Statement(at))
                value = stored(found[0], Statement(found[1]), self.site, wanted)
                values[name] = self._text(value, found[1], depth + 1)
                if not values[name]:
                    return ""
        return renamed(text, values)
