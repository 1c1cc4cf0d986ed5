from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from xevolver.api import (
    Access,
    Assignment,
    Element,
    Refusal,
    Region,
    Rewrite,
    Site,
    Statement,
    assignment,
    branch,
    rule,
)

from .extents import Extent, given_extents
from .memory import Datum, designator, variable
from .overlap_support import PREFIX
from .overlaps import Overlaps, may_share
from .residence import Residence, Span, Unsuitable


@rule("acc data", encloses=True)
def data(region: Region, site: Site, *, extent: str = "") -> Rewrite:
    """Keep the arrays of a region's kernels on the device. `extent('x[0:n]')` gives a pointer's size.

    !$xev acc data begin         !$acc data copy(u)
    do step = 1, steps           do step = 1, steps
      call sweep(u)        ->      call sweep(u)
      print *, u(1)                !$acc update self(u)
    end do                         print *, u(1)
    !$xev end                    ...
    """
    span = Span(region.statements, site)
    sizes = Sizes(span, given_extents(extent, span.statements[0], site))
    used = (use.datum for use in span.all_uses() if use.on_device and not use.is_unseen and not use.is_value)
    blocks = dict.fromkeys(
        block for datum in used if datum for block in (datum.blocks if site.is_c else datum.blocks[-1:])
    )
    kept = [datum for datum in blocks if _is_worth_keeping(datum, span)]
    if not blocks:
        _require_followed_calls(span)
    pieces = {datum: span.piece(datum) for datum in blocks}
    while kept := sizes.usable(kept):
        # A kernel could not send an array of which only a part is there already.
        others = [pieces[datum] for datum in blocks if datum not in kept]
        clear = [d for d in kept if not any(may_share(pieces[d], o, sizes.first, site) for o in others)]
        if clear != kept:
            kept = clear
            continue
        try:
            return sizes.around(kept, attaches=site.is_c)
        except Unsuitable as error:
            kept = [datum for datum in kept if datum not in {d.blocks[-1] for d in error.data}]
    return None


def _require_followed_calls(span: Span) -> None:
    """With no kernel in sight, the region would do nothing where it was meant to."""
    for statement in (inner for outer in span.statements for inner in outer.walk()):
        is_unseen = any(use.is_unseen for use in span.uses.get(statement.element, ()))
        if is_unseen and span.site.facts.procedure_calls(statement):
            hint = "give the callees' files among the sources"
            raise Refusal(
                "no kernel is seen in the region, and this call cannot be followed", statement, hint
            )


def _is_worth_keeping(datum: Datum, span: Span) -> bool:
    site, storage = span.site, datum.storage
    is_whole = site.is_c or (bool(storage.bounds) and not datum.has_dynamic_members)
    is_known = not any("unknown" in step.flags for step in datum.steps) and not datum.root.flags & {
        "conditional",
        "equivalenced",
        "associate",
    }
    is_array = bool(storage.bounds) or "record" in storage.flags
    return is_whole and is_known and is_array and span.can_name(datum)


class Sizes:
    """How much of each pointer's target stays on the device: all that any kernel in the region copies."""

    def __init__(self, span: Span, given: Mapping[Datum, Extent]) -> None:
        self.span, self.site, self.given = span, span.site, given
        self.first = span.statements[0]
        self.swaps = list(_swaps(span)) if self.site.is_c else []
        swapping = {statement for _, statements in self.swaps for statement in statements}
        uses = [use for element, own in span.uses.items() if element not in swapping for use in own]
        self._writes = list({use.access.kind: use.access for use in uses if use.writes}.values())
        self._released = [use.datum for use in uses if use.reshapes and self.site.is_c]
        accesses = self.site.facts.accesses(span.statements)
        self._copied: dict[Datum, dict[Extent | None, None]] = {}
        for use in (
            use for use in uses if use.on_device and use.datum and not use.is_unseen and self.site.is_c
        ):
            assert use.datum
            if not use.is_value or len(use.datum.steps) > 1:
                block = (use.datum.prefix(-1) if use.is_value else use.datum).blocks[-1]
                self._copied.setdefault(block, {})[span.finder.with_plain_extent(use, accesses).extent] = None

    def _partners(self, datum: Datum) -> set[Datum]:
        group = {datum}
        for _ in self.swaps:
            group = group.union(*(pair for pair, _ in self.swaps if not group.isdisjoint(pair)))
        return group

    def _extents(self, datum: Datum) -> list[Extent] | None:
        """None if they are not known, or may change in the region."""
        if datum in self.given:
            found: list[Extent | None] = [self.given[datum]]
        else:
            group = sorted(self._partners(datum), key=str)
            found = list(
                dict.fromkeys(
                    extent for one in group for extent in self._copied.get(one, [None] * (len(group) < 2))
                )
            )
        # The user's word stands against a write that only might reach a size.
        writes = [w for w in self._writes if datum not in self.given or not w.is_to_unknown_memory]
        extents = [
            e for e in found if e and self._is_fixed(e.first, writes) and self._is_fixed(e.size, writes)
        ]
        is_alike = len({extent.first for extent in extents}) == 1
        return extents if is_alike and len(extents) == len(found) else None

    def _is_fixed(self, text: str, writes: Sequence[Access]) -> bool:
        facts = self.site.facts
        reads = facts.reads(self.site.expression(text), self.first)
        return not any(
            read.writes or any(facts.may_overlap(write, read) for write in writes)
            for read in reads
            if "unknown" not in read.symbol.flags
        )

    def is_usable(self, datum: Datum) -> bool:
        if "open" not in datum.storage.flags:
            return True
        is_released = any(one is None or one.holds(datum) for one in self._released)
        is_moved = (
            self.site.is_c
            and datum.storage.is_dynamic
            and not self._is_fixed(designator(datum, self.site), self._writes)
        )
        return not is_released and not is_moved and self._extents(datum) is not None

    def usable(self, data: Sequence[Datum]) -> list[Datum]:
        """Those whose size is known, with all that holds them and all that they are swapped with."""
        kept = dict.fromkeys(filter(self.is_usable, data))
        while lost := [
            d for d in kept if not kept.keys() >= {*self._partners(d), *(d.blocks if self.site.is_c else ())}
        ]:
            del kept[lost[0]]
        return [
            d
            for d in kept
            if d.storage.bounds or not self.site.is_c or any(d != o and d.holds(o) for o in kept)
        ]

    def around(self, data: Sequence[Datum], attaches: bool) -> Rewrite:
        site = self.site
        setting: list[Statement] = []
        extents: dict[Datum, Extent] = {}
        counts: dict[tuple[Extent, ...], Extent] = {}
        found = {datum: tuple(self._extents(datum) or ()) for datum in data if "open" in datum.storage.flags}
        swapped = [datum for datum in data if len(self._partners(datum)) > 1]
        overlaps = Overlaps(
            map(self.span.piece, data), {d: own[0] for d, own in found.items()}, self.first, site
        )
        apart = (
            site.fresh(f"{PREFIX}_apart", "int" if site.is_c else "logical").name if overlaps.pieces else ""
        )
        residence = Residence(self.span, data, extents, attaches, swapped, apart)
        for datum, (first, *others) in found.items():
            if others and found[datum] not in counts:
                count = site.fresh(f"{datum.storage.name}_count", site.wide_integer)
                setting.append(assignment(count, site.expression(first.size)))
                for size in (site.expression(other.size) for other in others):
                    setting.append(branch(count.compared("<", size), [assignment(count, size)]))
                counts[found[datum]] = replace(first, size=count.name)
            extents[datum] = counts.get(found[datum], first)
        return [setting, overlaps.tested(apart, extents), residence.statements(), overlaps.edits]


def _swaps(span: Span) -> Iterator[tuple[set[Datum], list[Element]]]:
    """Each `t = a; a = b; b = t` of two pointers."""
    site = span.site
    for block in (
        block for statement in span.statements for inner in statement.walk() for block in inner.blocks
    ):
        for (one, two), (_, three) in pairwise(pairwise(block)):
            if not (isinstance(two, Assignment) and isinstance(three, Assignment) and one.stored):
                continue
            spare = (
                one.target.name
                if isinstance(one, Assignment)
                else "".join(s.name for s in site.facts.declared_by(one))
            )
            names = [two.target.name, three.target.name, spare]
            if (
                all(names)
                and len(set(names)) == 3
                and names == [one.stored.name, two.value.name, three.value.name]
            ):
                yield (
                    {variable(name, one, site.facts) for name in names[:2]},
                    [one.element, two.element, three.element],
                )
