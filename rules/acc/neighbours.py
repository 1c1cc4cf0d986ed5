"""How the data that a region keeps bears on the other memory that it uses.

A kernel cannot send an array of which only a part is there already. And the device's copy of a span must not
come back over what the host has stored in it under another name.
"""

from collections.abc import Iterator, Sequence

from xevolver.api import Access, Expr, Loop, Refusal, view

from .extents import Extent
from .hull import derived_extent
from .memory import Datum
from .overlaps import doubtful, is_view, may_share
from .region import DataRegion
from .sizes import Sizes
from .use import Use


def unfit(kept: Sequence[Datum], sizes: Sizes) -> set[Datum]:
    """Those that no test at the region's start can make safe."""
    region = sizes.region
    strangers = [block for block in region.on_device if block not in kept and not _can_watch(block, sizes)]
    return {
        datum
        for datum in kept
        if region.redirects(datum) or any(_may_straddle(datum, other, region) for other in strangers)
    }


def _can_watch(datum: Datum, sizes: Sizes) -> bool:
    """Whether the region's start can tell where it will lie."""
    region = sizes.region
    is_known = region.can_locate(datum) and not any("unknown" in step.flags for step in datum.steps)
    is_swapped = len(sizes.partners(datum)) > 1
    return (
        is_known
        and not is_swapped
        and all(map(sizes.is_usable, datum.blocks))
        and not region.redirects(datum)
    )


def _may_straddle(kept: Datum, other: Datum, region: DataRegion) -> bool:
    """What lies in a whole variable is found there, and the updates allow for a pointer to it."""
    site = region.site
    if other.is_scalar or not may_share(region.piece(kept), region.piece(other), region.first, site):
        return False
    return is_view(kept) or not site.facts.may_overlap(region.probe(kept), region.probe(other))


class Neighbours:
    def __init__(self, kept: Sequence[Datum], sizes: Sizes) -> None:
        region = sizes.region
        self.kept, self.region, self.site = dict.fromkeys(kept), region, region.site
        others = [block for block in region.on_device if block not in self.kept and _can_watch(block, sizes)]
        watched = dict.fromkeys(o for o in others if any(_may_straddle(datum, o, region) for datum in kept))
        self.extents: dict[Datum, Extent] = {}
        self.entangled: set[tuple[Datum, Datum]] = set()
        """Each block that the host writes, with a kept one that it may lie in for all that a test tells."""
        for block, stores in region.host_stores.items():
            around = [] if block in self.kept else list(self._kept_around(block, stores))
            has_size = "open" not in block.storage.flags and _can_watch(block, sizes)
            if around and (has_size or self._try_extent(block, stores)):
                watched[block] = None
            else:
                self.entangled |= {(block, datum) for datum in around if not self._is_protected(datum)}
        self.spans = doubtful(map(region.piece, (*kept, *watched)), region.first, self.site)
        """What the region tests for overlap."""
        tested = dict.fromkeys((*kept, *others, *watched))
        self.gapped = [region.piece(datum) for datum in tested if datum.may_have_gaps]
        """What it tests for gaps."""

    def _is_protected(self, datum: Datum) -> bool:
        """Fortran lets no other name change a dummy argument's elements."""
        return not self.site.is_c and "dummy" in datum.root.flags and not datum.is_indirect

    def _kept_around(self, block: Datum, stores: Sequence[Use]) -> Iterator[Datum]:
        """Those that the stores may land in, though by the language's rules they change no element in use."""
        region, facts = self.region, self.site.facts
        for datum in self.kept:
            is_near = may_share(region.piece(datum), region.piece(block), region.first, self.site)
            if is_near and not all(facts.may_overlap(use.access, region.probe(datum)) for use in stores):
                yield datum

    def _try_extent(self, block: Datum, stores: Sequence[Use]) -> bool:
        """For a C pointer whose stores stand in the region itself."""
        region = self.region
        is_named = self.site.is_c and len(block.steps) == 1 and region.can_name(block)
        if not is_named or block in region.on_device or region.moves(block):
            return False
        found = {self._stored_extent(block, use.access) for use in stores}
        extent = found.pop() if len(found) == 1 else None
        if extent is None or not region.keeps(extent):
            return False
        self.extents[block] = extent
        return True

    def _stored_extent(self, block: Datum, store: Access) -> Extent | None:
        subscripts = store.parts[0].subscripts if store.parts else None
        if store.is_hidden or not subscripts or store.element is store.statement:
            return None
        if (place := Expr(subscripts[0]).value) is not None:
            return Extent(str(place), "1")
        around = (view(outer) for outer in store.statement.iterancestors() if outer in self.region.uses)
        loops = [loop for loop in around if isinstance(loop, Loop)]
        try:
            return derived_extent(block, [store], loops[-1], self.site) if loops else None
        except Refusal:
            return None
