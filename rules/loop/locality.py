from collections.abc import Callable, Sequence
from functools import cache
from itertools import permutations

from xevolver.api import Access, Loop, Refusal, Rewrite, Site, Statement, Strides, rule

from .band import Band, depth_of, nested_loops
from .reorder import reordered
from .work import is_short

_MOST_LOOPS = 5
_LINE = 8
"""How many contiguous elements cost as much as one that is far from the last."""


@rule("loop locality")
def locality(outer: Loop, site: Site, *, keep_parallel: bool = False) -> Rewrite:
    """Put nested loops in the legal order that walks through memory best.

    do i = 1, n                  do j = 1, m
      do j = 1, m          ->      do i = 1, n
        a(i,j) = b(i,j)              a(i,j) = b(i,j)

    With `keep_parallel`, a parallel outermost loop gives way only to another.
    """
    must_be_parallel = keep_parallel and _is_parallel(outer, site)
    return best_order(
        outer,
        site,
        lambda loops: _costs_as_unrolled(loops, site),
        lambda loop: not must_be_parallel or _is_parallel(loop, site),
    )


def _is_parallel(loop: Loop, site: Site) -> bool:
    try:
        return all(symbol.shape is None for symbol in site.facts.sharing(loop).reductions)
    except Refusal:
        return False


def _costs_as_unrolled(loops: Sequence[Loop], site: Site) -> list[float]:
    """A short loop that is innermost stays there: farther out, it would repeat a sweep of memory."""
    costs = memory_costs(loops, site)
    return [
        -1.0 - n if is_short(loop, site) else cost
        for n, (loop, cost) in enumerate(zip(loops, costs, strict=True))
    ]


def memory_costs(loops: Sequence[Loop], site: Site) -> list[float]:
    """What each of the nested loops would cost as the innermost."""
    accesses = [a for a in site.facts.accesses(loops[-1]) if a.subscripts and not a.bounds_only]
    return [_cost(accesses, Strides(loop, site), site) for loop in loops]


def _cost(accesses: Sequence[Access], strides: Strides, site: Site) -> float:
    costs: dict[tuple[object, ...], float] = {}
    for access in accesses:
        stride = strides.of(access)
        steps = stride.steps[::-1] if site.is_c else stride.steps
        farthest = max((n for n, step in enumerate(steps) if step != "0"), default=0)
        # Adding to one element again and again is a chain that no vector instruction shortens.
        by_kind = {"invariant": 3 * access.writes, "contiguous": 1, "irregular": _LINE}
        costs[access.symbol, access.writes, *steps] = by_kind.get(stride.kind, _LINE + farthest)
    is_idle = all(step == "0" for key in costs for step in key[2:])
    return float("inf") if is_idle else sum(costs.values())


def best_order(
    outer: Loop,
    site: Site,
    costs_of: Callable[[Sequence[Loop]], Sequence[float]],
    may_lead: Callable[[Loop], bool] = lambda loop: True,
) -> list[Statement] | None:
    """The nest in the legal order with the cheapest loops innermost. None if it has that order."""
    loops = nested_loops(outer, min(depth_of(outer), _MOST_LOOPS))
    if len(loops) < 2 or any(map(site.facts.count_obstacle, loops)):
        return None
    costs, present = costs_of(loops), tuple(range(len(loops)))

    def cost(order: tuple[int, ...]) -> list[float]:
        return [costs[depth] for depth in reversed(order)]

    better = sorted((order for order in permutations(present) if cost(order) < cost(present)), key=cost)
    band = cache(lambda end: Band(loops[:end], site))
    refusals = []
    leaders = {depth for depth in {order[0] for order in better} if may_lead(loops[depth])}
    for order in (order for order in better if order[0] in leaders):
        if order[0] == 0 and site.is_automatic:
            return None  # The loops inside get their own turn.
        end = 1 + max(place for place, depth in enumerate(order) if place != depth)
        try:
            return reordered(band(end), order[:end], site)
        except Refusal as refusal:
            refusals.append(refusal)
    if refusals:
        raise refusals[0]
    return None
