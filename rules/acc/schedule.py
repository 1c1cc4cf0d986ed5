"""Which loops of a nest go to the gangs of a device, and which to the lanes of each gang."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from math import prod

from xevolver.api import AnyLoop, Expr, Loop, Refusal, Sharing, Site, Statement, Strides

from ..loop.work import constant_trips, is_innermost, without_terminal

_FEW_TRIPS = 8


@dataclass
class Schedule:
    band: list[Loop]
    """The outer loop, and those that are collapsed with it."""
    vectors: dict[Loop, Sharing] = field(default_factory=dict)
    """Loops inside that the lanes share. If there is none, they share the band."""

    def sequential(self) -> Iterator[Loop]:
        inside = self.band[0].loops()
        return (loop for loop in inside if loop not in self.band and loop not in self.vectors)


class Scheduler:
    def __init__(self, outer: Loop, sharing: Sharing, site: Site) -> None:
        self.outer, self.sharing, self.site, self.facts = outer, sharing, site, site.facts
        self.trips = cache(partial(constant_trips, site=site))
        self._contiguity = cache(self._find_contiguity)
        self.inner_sharing = cache(self._find_inner_sharing)

    def schedule(self) -> Schedule:
        """Neighbouring lanes should touch neighbouring elements."""
        band = [self.outer]
        # With a `lastprivate`, one lane must know that it has the very last iteration.
        if self.sharing.lastprivate or is_innermost(self.outer):
            return Schedule(band)
        while inner := self._collapsible(band):
            band.append(inner)
        best = max(reversed(band), key=self._contiguity)
        vectors = dict(self._vectors(band[-1].body, max(self._contiguity(best), 0)))
        return Schedule(band, vectors) if vectors else Schedule(band[: band.index(best) + 1])

    def leaves_device_idle(self, schedule: Schedule) -> bool:
        """A few gangs, with too few lanes or around loops that would each make a better kernel."""
        if not all(map(self._is_short, schedule.band)):
            return False
        inside = [inner for inner in schedule.band[-1].loops() if inner not in schedule.band]
        is_narrow = prod(self.trips(loop) or 0 for loop in schedule.band) < _FEW_TRIPS
        return is_narrow or any(not self._is_short(inner) and self.inner_sharing(inner) for inner in inside)

    def require_more_than_a_line(self) -> None:
        """A kernel for each line of a grid would be started, and copy the grid, thousands of times."""
        facts, around = self.facts, list(self._long_loops_around())
        if len(around) < 2 or sum(not self._is_short(loop) for loop in self.outer.loops()) > 1:
            return
        # The kernel may itself use only work arrays, which a loop beside it fills from the grid.
        lines = [s for s in around[0].body if isinstance(s, Loop) and not self._is_short(s)]
        for line in dict.fromkeys([self.outer, *lines]):
            for access in facts.accesses(line):
                at = Statement(access.statement)
                read = [{r.symbol for r in facts.reads(Expr(part), at)} for part in access.subscripts]
                fixed = [symbols for symbols in read if facts.symbol(line.index) not in symbols]
                indices = [
                    loop.index.name for loop in around if any(facts.symbol(loop.index) in s for s in fixed)
                ]
                if len(indices) > 1 and 1 < len(fixed) < len(read):
                    each, array = " and ".join(indices), access.variable.name
                    raise Refusal(
                        f"it is parallel, but each {each} would start a kernel for one line of {array}",
                        self.outer,
                    )

    def _long_loops_around(self) -> Iterator[Loop]:
        loop = self.outer.enclosing_loop
        while loop is not None:
            if isinstance(loop, Loop) and not self._is_short(loop):
                yield loop
            loop = loop.enclosing_loop

    def _is_short(self, loop: Loop) -> bool:
        trips = self.trips(loop)
        return trips is not None and trips < _FEW_TRIPS

    def _find_contiguity(self, loop: Loop) -> int:
        if self._is_short(loop) and loop not in self.outer.body[:1]:
            return 0
        kinds = [stride.kind for stride in Strides(loop, self.site).all()]
        return kinds.count("contiguous") - kinds.count("strided")

    def _find_inner_sharing(self, loop: Loop) -> Sharing | None:
        """None unless it can run in parallel with no more than clauses."""
        facts = self.facts
        if facts.directives(loop).lines or facts.has_conditional_lines(loop) or has_odd_test(loop, self.site):
            return None
        # The user's word for reassociation covers only the sums of the loop that has the directive.
        for reassociate in (False, True) if self.sharing.reductions else (False,):
            try:
                found = facts.sharing(loop, reassociate=reassociate)
            except Refusal:
                continue
            if reassociate and not found.reductions.items() <= self.sharing.reductions.items():
                return None
            arrays = [s for s in (*found.private, *found.reductions) if s.shape is not None]
            has_large = any(s in found.reductions or not facts.element_count(s) for s in arrays)
            is_plain = not (found.lastprivate or found.repeated_stores or self.site.ranges.leaves_index(loop))
            has_own_extreme = not {*found.tested_extremes, *found.maybe_nan} <= self.sharing.reductions.keys()
            return found if is_plain and not has_large and not has_own_extreme else None
        return None

    def _collapsible(self, band: Sequence[Loop]) -> Loop | None:
        facts, body = self.facts, without_terminal(band[-1])
        inner = body[0] if len(body) == 1 else None
        if not isinstance(inner, Loop) or facts.is_conditional(inner, self.outer):
            return None
        has_lines = band[-1].block.find("PreprocessingInfo") is not None and bool(
            facts.accesses(band[-1])[-1].why
        )
        is_fixed = all(facts.is_invariant(bound, self.outer, inner) for bound in inner.bounds)
        # The collapsed bounds are evaluated even if the outer loop makes no trip.
        may_trap = any(
            node.tag in ("SgDivideOp", "SgModOp") and facts.may_fail(bound, inner)
            for bound in inner.bounds
            for node in bound.element.iter()
        )
        jumps_out = any(facts.jumps(loop) for loop in band)
        found = self.inner_sharing(inner) if is_fixed and not (has_lines or may_trap or jumps_out) else None
        is_alike = found and found.reductions.items() <= self.sharing.reductions.items()
        return inner if is_alike else None

    def _vectors(self, statements: Sequence[Statement], rival: int) -> Iterator[tuple[Loop, Sharing]]:
        """The innermost loops that suit the lanes better than the loops around them."""
        for statement in statements:
            own, best = [], rival
            if isinstance(statement, Loop) and not self._is_short(statement):
                score = self._contiguity(statement)
                if score > rival and (found := self.inner_sharing(statement)):
                    own, best = [(statement, found)], score
            inside = [
                inner for block in statement.blocks for inner in block if type(statement) is not AnyLoop
            ]
            yield from list(self._vectors(inside, best)) or own


def has_odd_test(loop: Loop, site: Site) -> bool:
    """OpenACC has no loop that ends on `!=`."""
    return site.is_c and loop.element[1][0].tag == "SgNotEqualOp"
