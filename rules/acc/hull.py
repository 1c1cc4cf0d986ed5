"""Working out an extent from the subscripts, bounds and tests of a nest."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import and_

from xevolver.api import Access, Element, Expr, Loop, Polynomial, Refusal, Site, Statement

from .extents import Extent
from .guards import Guard, guards_of, without_both_ways
from .intervals import Interval, Intervals, Unbounded, extremes, is_never_negative
from .memory import Datum


def derived_extent(datum: Datum, accesses: Sequence[Access], nest: Loop, site: Site) -> Extent:
    """From its first element, or any below that which the nest touches, to the highest that it touches."""
    try:
        return _Hull(datum, nest, site).extent(accesses)
    except Unbounded as error:
        last = datum.storage.bounds[0][1]
        if (
            site.is_c
            and last
            and (last.value or 1) > 0
            and last.value != 0
            and site.facts.keeps_bound(last, nest)
        ):
            return Extent("0", site.text(last + 1))
        culprit = error.args[0] if error.args else accesses[0]
        example = "[0:n]" if site.is_c else f"({':, ' * (len(datum.storage.bounds) - 1)}1:n)"
        message = f"{site.facts.describe(culprit)} does not tell how much of {datum} the device needs"
        name = datum.spelling if len(datum.steps) == 1 else f"{datum.spelling}...{datum.storage.name}"
        raise Refusal(message, culprit, f"say so with extent('{name}{example}')") from None


class _Hull:
    def __init__(self, datum: Datum, nest: Loop, site: Site) -> None:
        self.datum, self.nest, self.site = datum, nest, site
        self.intervals = Intervals(nest, site)

    def extent(self, accesses: Sequence[Access]) -> Extent:
        site, intervals = self.site, self.intervals
        lowest = self.datum.storage.bounds[0 if site.is_c else -1][0]
        assert lowest
        if not site.is_c and not site.facts.keeps_bound(lowest, self.nest):
            raise Unbounded
        base = intervals.polynomial(lowest.element, self.nest.element)
        if site.is_c and all(Expr(self._subscript(access)).value == 0 for access in accesses):
            return Extent("0", "1")
        found = list(self._intervals(accesses))
        exact = [interval for interval, _ in found if interval.is_exact]
        for interval, access in found:
            if not interval.is_exact and not self._is_within(interval, exact, base):
                raise Unbounded(access)
        if not site.is_c:
            return Extent(site.text(lowest), site.text(self._reach(exact, 1, base - Polynomial(constant=1))))
        ends = [
            replace(interval, highs=[high + Polynomial(constant=1) for high in interval.highs])
            for interval in exact
        ]
        first, end = self._reach(exact, -1, base), self._reach(ends, 1, base)
        return Extent(site.text(first), site.text(site.ranges.simplified(end - first)))

    def _subscript(self, access: Access) -> Element:
        subscripts = access.parts[0].subscripts if access.parts and not access.is_to_unknown_memory else None
        if not subscripts or (
            access.is_hidden and access.reference is None and Expr(subscripts[0]).value != 0
        ):
            raise Unbounded(access)
        return subscripts[0 if self.site.is_c else -1]

    def _intervals(self, accesses: Sequence[Access]) -> Iterator[tuple[Interval, Access]]:
        alike: dict[str, dict[tuple[Guard, ...], Access]] = {}
        for access in accesses:
            paths = alike.setdefault(self.site.key(self.site.text(Expr(self._subscript(access)))), {})
            paths.setdefault(guards_of(access, self.nest, self.site.facts), access)
        for paths in alike.values():
            is_steady = all(self._is_steady(access) for access in paths.values())
            for guards in sorted(
                without_both_ways(paths) if is_steady else paths, key=lambda g: self._rank(g, paths)
            ):
                access = next(access for path, access in paths.items() if path[: len(guards)] == guards)
                try:
                    yield self.intervals.of(self._subscript(access), access.statement, guards), access
                except Unbounded:
                    raise Unbounded(access) from None

    def _rank(self, guards: tuple[Guard, ...], paths: dict[tuple[Guard, ...], Access]) -> int:
        return next(position for position, path in enumerate(paths) if path[: len(guards)] == guards)

    def _is_steady(self, access: Access) -> bool:
        """Whether its subscript has one value wherever it is spelt so in an iteration."""
        facts = self.site.facts
        indices = {facts.symbol(loop.index) for loop in self.nest.loops()}
        reads = facts.reads(Expr(self._subscript(access)), Statement(access.statement))
        varying = {read.symbol for read in reads if facts.changes(self.nest, read)} - indices
        writes = [
            write.symbol for write in facts.accesses(self.nest) if write.writes and write.symbol in varying
        ]
        return len(writes) == len(varying)

    def _implies(self, interval: Interval, other: Interval) -> bool:
        """Whether the other access happens whenever this one does."""
        texts = [set(map(self.site.text, one.tests)) for one in (interval, other)]
        return texts[0] >= texts[1] and all(
            is_never_negative(c, interval.conditions) for c in other.conditions
        )

    def _is_covered(
        self, end: Polynomial, sign: int, interval: Interval, others: Sequence[Interval], base: Polynomial
    ) -> bool:
        rivals = [
            base,
            *(e for o in others if self._implies(interval, o) for e in (o.highs if sign > 0 else o.lows)),
        ]
        return any(is_never_negative((rival - end) * sign, interval.conditions) for rival in rivals)

    def _is_within(self, interval: Interval, exact: Sequence[Interval], base: Polynomial) -> bool:
        lows = interval.lows if self.site.is_c else []
        ends = [*((low, -1) for low in lows), *((high, 1) for high in interval.highs)]
        return all(
            self._is_covered(end, sign, interval, exact, base - Polynomial(constant=sign > 0))
            for end, sign in ends
        )

    def _reach(self, intervals: Sequence[Interval], sign: int, base: Polynomial) -> Expr:
        """The farthest that any of them goes from the base, where it happens at all."""
        pending = [
            replace(interval, lows=[end], highs=[end])
            for interval in intervals
            for end in (interval.highs if sign > 0 else interval.lows)
        ]
        kept: list[Interval] = []
        while pending:
            interval = pending.pop()
            if not self._is_covered(interval.lows[0], sign, interval, [*pending, *kept], base):
                kept.insert(0, interval)
        groups: dict[tuple[object, ...], list[Interval]] = {}
        for interval in kept:
            groups.setdefault((*interval.conditions, *map(self.site.text, interval.tests)), []).append(
                interval
            )
        values = [self._guarded(group, sign, base) for group in groups.values()] or [
            self.intervals.expression(base)
        ]
        if len(values) > 4:
            raise Unbounded
        return self.site.ranges.extreme("max" if sign > 0 else "min", values, self.nest.index)

    def _guarded(self, group: Sequence[Interval], sign: int, base: Polynomial) -> Expr:
        site, intervals, interval = self.site, self.intervals, group[0]
        ends = extremes([*(one.lows[0] for one in group), base], sign, interval.conditions)
        value = intervals.extreme("max" if sign > 0 else "min", ends)
        tests = [*interval.tests, *map(intervals.comparison, interval.conditions)]
        if not tests:
            return value
        holes = {"test": reduce(and_, tests), "value": value, "base": intervals.expression(base)}
        if site.is_c:
            return site.expression("({test} ? {value} : {base})", **holes)
        alike = (site.ranges.in_kind(holes[name], self.nest.index) for name in ("value", "base"))
        return site.intrinsic("merge", *alike, holes["test"])
