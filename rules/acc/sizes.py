"""How much of each pointer's target a region keeps on the device: all that any of its kernels copies."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from xevolver.api import Statement, assignment, branch

from .entry_values import with_plain_extents
from .extents import Extent
from .memory import Datum
from .region import DataRegion


class Sizes:
    def __init__(self, region: DataRegion, given: Mapping[Datum, Extent]) -> None:
        self.region, self.site, self.given = region, region.site, given
        self._copied: dict[Datum, dict[Extent | None, None]] = {}
        uses = (use for own in region.uses.values() for use in own if use.on_device and not use.is_unseen)
        for use in with_plain_extents(list(uses), region.statements, self.site) if self.site.is_c else ():
            if block := use.block:
                self._copied.setdefault(block, {})[self._with_fixed_tests(use.extent, block)] = None

    def _with_fixed_tests(self, extent: Extent | None, block: Datum) -> Extent | None:
        """It has none for a structure with pointers, whose members the region reaches through it."""
        return extent and extent.with_tests(
            lambda test: not block.has_dynamic_members and self.region.keeps_value(test)
        )

    def partners(self, datum: Datum) -> set[Datum]:
        """Itself, and the pointers that it is swapped with."""
        group = {datum}
        for _ in self.region.swaps:
            group = group.union(*(pair for pair, _ in self.region.swaps if not group.isdisjoint(pair)))
        return group

    def _extents(self, datum: Datum) -> list[Extent]:
        """Empty if they are not known, or may change in the region."""
        if datum in self.given:
            found: list[Extent | None] = [self.given[datum]]
        else:
            group = sorted(self.partners(datum), key=str)
            unused = [None] * (len(group) < 2)
            found = list(dict.fromkeys(extent for one in group for extent in self._copied.get(one, unused)))
        extents = [extent for extent in found if extent and self.region.keeps(extent, datum in self.given)]
        is_alike = len({extent.first for extent in extents}) == 1
        needed = (e for e in extents if not e.tests or replace(e, tests=()) not in extents)
        return [extent.guarded() for extent in needed] if is_alike and len(extents) == len(found) else []

    def is_usable(self, datum: Datum) -> bool:
        if "open" not in datum.storage.flags:
            return True
        return not (self.site.is_c and self.region.moves(datum)) and bool(self._extents(datum))

    def usable(self, data: Sequence[Datum]) -> list[Datum]:
        """Those whose size is known, with all that holds them and all that they are swapped with."""
        is_c = self.site.is_c
        kept = dict.fromkeys(filter(self.is_usable, data))
        while lost := [
            d for d in kept if not kept.keys() >= {*self.partners(d), *(d.blocks if is_c else ())}
        ]:
            del kept[lost[0]]
        return [d for d in kept if d.storage.bounds or not is_c or any(d != o and d.holds(o) for o in kept)]

    def settle(self, data: Sequence[Datum], extents: dict[Datum, Extent]) -> list[Statement]:
        """Fills `extents`. Where kernels differ, the statements put the greatest size in a new variable."""
        site = self.site
        setting: list[Statement] = []
        greatest: dict[tuple[Extent, ...], Extent] = {}
        for datum in (datum for datum in data if "open" in datum.storage.flags):
            first, *others = found = tuple(self._extents(datum))
            if others and found not in greatest:
                count = site.fresh(f"{datum.storage.name}_count", site.wide_integer)
                setting.append(assignment(count, site.expression(first.size)))
                for size in (site.expression(other.size) for other in others):
                    setting.append(branch(count.compared("<", size), [assignment(count, size)]))
                greatest[found] = replace(first, size=count.name)
            extents[datum] = greatest.get(found, first)
        return setting
