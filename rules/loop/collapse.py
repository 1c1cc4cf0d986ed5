from functools import reduce
from operator import mul

from xevolver.api import Expr, JumpKind, Loop, Range, Refusal, Rewrite, Site, Statement, assignment, rule

from . import checks
from .band import Band, nested_loops


@rule("loop collapse")
def collapse(outer: Loop, site: Site, depth: int = 2) -> Rewrite:
    """Make one loop of so many rectangular nested ones. The order stays, and the count is 64 bits wide.

    do j = 1, m              do ji = 0, j_trips*i_trips - 1
      do i = 1, n     ->       j = 1 + ji/i_trips
        body                   i = 1 + mod(ji, i_trips)
                               body
    """
    facts, ranges = site.facts, site.ranges
    checks.require_sane_sizes([depth])
    if depth == 1:
        return None
    band = Band(nested_loops(outer, depth), site, allowed={JumpKind.NEXT, JumpKind.STOP})
    if not band.is_rectangular:
        raise Refusal("an inner range depends on an outer index", band.innermost)
    for loop in band.loops[1:]:
        if facts.directives(loop).shares_work:
            raise Refusal("threads share this inner loop alone", loop)
    directed = next((loop for loop in band.loops if facts.directives(loop).lines), None)
    if directed:
        carried = ([*"=" * level, "<"] for level in range(depth))
        band.require_none(carried, "the directive on the one loop", "remove the directive", at_once=directed)

    counted = [ranges.counted(loop) for loop in band.loops]
    counts = [site.fresh(f"{loop.index.name}_trips", site.wide_integer) for loop in band.loops]
    counter = site.fresh("".join(loop.index.name[0] for loop in band.loops) + "_all", site.wide_integer)
    before: list[Statement] = []
    first: list[Statement] = []
    for level, one in enumerate(counted):
        before += [*one.before, assignment(counts[level], ranges.trips(one.range))]
        position = reduce(Expr.__truediv__, counts[level + 1 :], counter)
        position = ranges.remainder(position, counts[level], counter) if level else position
        value = ranges.value_at(one.range, position)
        first += one.entering(value) or [one.loop.setting_index(value)]
    whole = Range.of(counter, 0, reduce(mul, counts) - 1)
    private = band.private_indices(band.ranges)
    return band.around([*before, site.loop_like(outer, whole, band.body(first), directed or False, private)])
