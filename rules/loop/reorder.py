"""Put the loops of a nest in another order, working out new bounds where one depends on another."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from xevolver.api import Expr, Linear, Range, Refusal, Site, Statement

from .band import Band


def reversing_directions(order: Sequence[int]) -> Iterator[list[str]]:
    """The dependences that run forwards in the old order of the loops, and backwards in the new."""
    for leader, overtaker in product(range(len(order)), repeat=2):
        ahead = order[: order.index(overtaker)]
        if leader < overtaker and leader not in ahead:
            signs = dict.fromkeys((*range(leader), *ahead), "=") | {leader: "<", overtaker: ">"}
            yield [signs.get(n, "*") for n in range(len(order))]


def reordered(band: Band, order: Sequence[int], site: Site) -> list[Statement]:
    """`order` holds the loops' old depths, new outermost first."""
    hint = "`loop skew(1)` before it may help"
    band.require_none(reversing_directions(order), "the new order", hint)
    band.require_parallel_where_claimed(order)
    ranges = dict(enumerate(band.ranges))
    current = list(range(len(order)))
    for place, wanted in enumerate(order):
        for position in range(current.index(wanted), place, -1):
            outer, inner = current[position - 1 : position + 1]
            ranges[inner], ranges[outer] = _swapped(ranges[outer], ranges[inner], band, outer, inner, site)
            current[position - 1 : position + 1] = inner, outer
    nest = band.body()
    for place, depth in reversed(list(enumerate(order))):
        changed = None if ranges[depth] is band.ranges[depth] else ranges[depth]
        private = band.private_indices(ranges[n] for n in order[place + 1 :] if n <= place)
        nest = [site.loop_like(band.loops[depth], changed, nest, band.loops[place], private, keeps_name=True)]
    return band.around(nest)


def _swapped(
    outer: Range, inner: Range, band: Band, depth: int, inner_depth: int, site: Site
) -> tuple[Range, Range]:
    """By Fourier-Motzkin elimination, if the inner range depends on the outer index."""
    if not any(band.depends_on(bound, depth) for bound in (inner.start, inner.stop, inner.step)):
        return inner, outer
    loop = band.loops[inner_depth]
    unfit = Refusal(f"its range depends on {outer.index.name} in a way that cannot be turned round", loop)
    has_room = all(site.ranges.has_room(band.loops[n], reach=1) for n in (depth, inner_depth))
    if not has_room or any(abs(range.step.value or 0) != 1 for range in (outer, inner)):
        raise unfit
    j, i = (site.ranges.linear(range.index) for range in (outer, inner))
    constraints = [*constraints_of(outer, site), *constraints_of(inner, site)]
    others = (atom for constraint in constraints for atom in (constraint - j * constraint.factor_of(j)).atoms)
    if any(band.depends_on(atom, depth) for atom in others):
        raise unfit
    lower, upper = ([c for c in constraints if c.factor_of(j) * sign > 0] for sign in (1, -1))
    projected = [c for c in constraints if not c.factor_of(j)]
    projected += (a * -b.factor_of(j) + b * a.factor_of(j) for a, b in product(lower, upper))
    if not all(any(c.factor_of(i) * sign > 0 for c in projected) for sign in (1, -1)):
        raise unfit
    return _bounded(inner, projected, site), _bounded(outer, constraints, site)


def constraints_of(range: Range, site: Site) -> list[Linear]:
    """Sums that are not negative within the range."""
    low, high = (range.start, range.stop)[:: range.sign]
    index = site.ranges.linear(range.index)
    lows, highs = site.ranges.operands("max", low), site.ranges.operands("min", high)
    return [*(index - bound for bound in lows), *(bound - index for bound in highs)]


def _bounded(range: Range, constraints: list[Linear], site: Site) -> Range:
    index = site.ranges.linear(range.index)
    lows: list[Expr] = []
    highs: list[Expr] = []
    for constraint in constraints:
        factor = constraint.factor_of(index)
        rest = constraint - index * factor
        if factor > 0:
            lows.append(site.ranges.floor(rest * -1 + (factor - 1), factor, range.index))
        elif factor < 0:
            highs.append(site.ranges.floor(rest, -factor, range.index))
    ends = site.ranges.extreme("max", lows, range.index), site.ranges.extreme("min", highs, range.index)
    start, stop = ends[:: range.sign]
    return replace(range, start=start, stop=stop)
