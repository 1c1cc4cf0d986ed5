"""How much to copy of an array whose declaration does not say: a C pointer, or an assumed-size array."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from xevolver.api import Expr, IntegerType, Refusal, Site, Statement

from .directives import depths, split
from .memory import Datum, spelt_datum, spelt_path

_VARIABLE = re.compile(r"(?<![\w.])(?<!->)[A-Za-z_]\w*")


@dataclass(frozen=True)
class Extent:
    """The two sides of the colon in the slowest dimension: C has a count, and Fortran a last subscript."""

    first: str
    size: str
    indices: tuple[str, ...] = ()
    """The names in them that stand for the subscripts of the arrays on the way to a member."""
    tests: tuple[str, ...] = ()
    """C conditions, outermost first, without which its kernel does not run, and the memory need not exist."""

    @property
    def names(self) -> list[str]:
        return names_in(f"{self.first} {self.size}")

    def renamed(self, values: Mapping[str, str]) -> "Extent":
        first, size, *tests = (renamed(text, values) for text in (self.first, self.size, *self.tests))
        return Extent(first, size, tests=tuple(tests))

    def with_tests(self, wanted: Callable[[str], bool]) -> "Extent":
        return replace(self, tests=tuple(filter(wanted, self.tests)))

    def guarded(self) -> "Extent":
        """With its tests as a part of its size."""
        return Extent(self.first, f"({' && '.join(self.tests)} ? {self.size} : 0)") if self.tests else self


def names_in(text: str) -> list[str]:
    """The variables of C text."""
    return _VARIABLE.findall(text)


def renamed(text: str, values: Mapping[str, str]) -> str:
    """C text with other text for some variables."""
    return _VARIABLE.sub(lambda name: values.get(name[0], name[0]), text)


def operand(value: Expr, site: Site) -> str:
    """C text that can stand for a variable."""
    is_simple = value.element.tag in ("SgVarRefExp", "SgIntVal", "SgArrowExp", "SgDotExp")
    return site.text(site.sealed(value)) if is_simple else f"({site.text(value)})"


def stored(value: Expr, at: Statement, site: Site, wanted: IntegerType | None) -> str:
    """C text for what an integer of the wanted type makes of a value. Empty if that may be another number."""
    own = site.facts.integer_type(value, at)
    if not own or not wanted or (wanted != own and (wanted.bytes or 4) < 4):
        return ""
    text = operand(value, site)
    return f"(({site.wide_integer}){text})" if wanted.is_signed and not own.is_signed else text


def section(datum: Datum, designator: str, extent: Extent | None, site: Site) -> str:
    if extent is None:
        return designator
    if site.is_c:
        return f"{designator}[{extent.first}:{extent.size}]"
    return f"{designator}({':, ' * (len(datum.storage.bounds) - 1)}{extent.first}:{extent.size})"


def sections_in(text: str, site: Site) -> Iterator[tuple[str, Extent | None]]:
    """Each item of a list, as the designator and what its last brackets say."""
    for item in split(text, ","):
        position = max((n + 1 for n, depth in enumerate(depths(item[:-1])) if not depth), default=0)
        ends = split(split(item[position + 1 : -1], ",")[-1], ":")
        is_section = len(ends) == 2 and ends[1] and (ends[0] or site.is_c) and position > 0
        yield (item[:position].strip(), Extent(ends[0] or "0", ends[1])) if is_section else (item, None)


def given_extents(text: str, at: Statement, site: Site) -> dict[Datum, Extent]:
    """Those of an `extent` clause."""
    found = {}
    for designator, extent in sections_in(text, site) if text else ():
        element = site.expression(f"{designator}[0]" if site.is_c else designator).element if extent else None
        datum = None if element is None else spelt_datum(element, at, site)
        if element is None or extent is None or datum is None or "open" not in datum.storage.flags:
            what = (
                "a pointer, as in a[0:n] or p[i].x[0:p[i].n]"
                if site.is_c
                else "an assumed-size array, as in a(1:n)"
            )
            raise Refusal(f"the extent `{designator}` is not a section of {what}", at)
        for end in (extent.first, extent.size):
            site.expression(end)
        indices = [Expr(s).name for _, subscripts in spelt_path(element) for s in subscripts][:-1]
        found[datum] = replace(extent, indices=tuple(indices))
    return found
