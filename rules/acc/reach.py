"""The loops and tests by which host code reaches a member in every element of the arrays on the way."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from xevolver.api import Loop, Site

from .extents import Extent
from .memory import Datum

Construct = tuple[str, str]
"""The source that opens it, and that which closes it."""


Sweeps = Mapping[tuple[Datum, int], Loop]
"""For a dimension of a Fortran array, the loop whose index is its only subscript."""


class Member(NamedTuple):
    datum: Datum
    designator: str
    extent: Extent | None
    tests: list[Construct]
    """That it is there."""


def nested(constructs: Sequence[Construct], body: Iterable[str]) -> list[str]:
    return [*(opening for opening, _ in constructs), *body, *(closing for _, closing in reversed(constructs))]


class Reach:
    def __init__(self, extents: Mapping[Datum, Extent], site: Site, sweeps: Sweeps | None = None) -> None:
        self.site, self.extents, self._sweeps = site, extents, sweeps or {}
        self._indices: list[str] = []

    def routes(self, data: Iterable[Datum]) -> Iterator[tuple[list[Construct], list[Member]]]:
        """Members of one holder share the loops over it."""
        for holder, siblings in groupby(data, lambda datum: datum.prefix(-1)):
            opening: list[Construct] = []
            designator = ""
            indices: list[str] = []
            for length in range(1, len(holder.steps) + 1):
                outer = self._member(holder.prefix(length), designator, indices)
                opening += outer.tests
                designator = self._each(outer, indices, opening)
            yield opening, [self._member(datum, designator, indices) for datum in siblings]

    def intrinsic(self, name: str, *arguments: str) -> str:
        return f"{self.site.intrinsic(name).element[0].get('name')}({', '.join(arguments)})"

    def _member(self, datum: Datum, holder: str, indices: Sequence[str]) -> Member:
        storage, extent = datum.storage, self.extents.get(datum)
        if extent and extent.indices:
            extent = extent.renamed(dict(zip(extent.indices, indices, strict=False)))
        if self.site.is_c:
            joint = "" if holder.endswith("->") or not storage.name else "."
            designator = f"{holder}{joint}{storage.name}" if holder else datum.spelling
            return Member(datum, designator, extent, [(f"if ({designator}) {{", "}")] * storage.is_dynamic)
        designator = f"{holder}%{storage.name}" if holder else datum.spelling
        inquiries = {"optional": "present", "allocatable": "allocated", "pointer": "associated"}
        tests = (
            self.intrinsic(name, designator) for flag, name in inquiries.items() if flag in storage.flags
        )
        return Member(datum, designator, extent, [(f"if ({test}) then", "end if") for test in tests])

    def _index(self, depth: int) -> str:
        site = self.site
        while len(self._indices) <= depth:
            self._indices.append(site.fresh("element", site.wide_integer if site.is_c else "integer").name)
        return self._indices[depth]

    def _each(self, array: Member, indices: list[str], opening: list[Construct]) -> str:
        """The designator of one element, under the loops over all."""
        datum, designator, extent, _ = array
        rank = len(datum.storage.bounds)
        if self.site.is_c and extent == Extent("0", "1") and rank == 1 and "record" in datum.storage.flags:
            indices.append("0")
            return f"{designator}->"
        own = [self._index(len(indices) + dimension) for dimension in range(rank)]
        indices += own
        for dimension, index in enumerate(own) if self.site.is_c else ():
            first, end = "0", f"({self.site.wide_integer})(sizeof {designator} / sizeof {designator}[0])"
            if extent and not dimension:
                first, end = extent.first, f"{extent.first} + {extent.size}".removeprefix("0 + ")
            opening.append((f"for ({index} = {first}; {index} < {end}; {index}++) {{", "}"))
            designator += f"[{index}]"
        if self.site.is_c or not own:
            return designator
        for dimension in range(rank, 0, -1):
            first, last = (self.intrinsic(end, designator, str(dimension)) for end in ("lbound", "ubound"))
            first, last = (extent.first, extent.size) if extent and dimension == rank else (first, last)
            if loop := self._sweeps.get((datum, dimension)):
                first, last = self._within(first, last, loop)
            opening.append((f"do {own[dimension - 1]} = {first}, {last}", "end do"))
        return f"{designator}({', '.join(own)})"

    def _within(self, first: str, last: str, loop: Loop) -> tuple[str, str]:
        site, range = self.site, self.site.ranges.of(loop)
        low, high = (range.start, range.stop)[:: range.sign]
        return (
            site.text(site.ranges.extreme("max", [site.expression(first), low], loop.index)),
            site.text(site.ranges.extreme("min", [site.expression(last), high], loop.index)),
        )
