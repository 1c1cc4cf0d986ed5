from collections.abc import Sequence

from xevolver.api import Loop, Refusal, Rewrite, Site, Strides, rule

from ..loop.locality import best_order, memory_costs
from ..loop.work import constant_trips
from .lines import hints_on
from .spelling import VECTOR_LENGTH

_START_UP = 128
"""How many elements a vector instruction could have done in the time that it takes to start."""
_SCALAR = 32
"""How many times slower a loop is if it does not vectorise."""


@rule("vector order")
def order(outer: Loop, site: Site) -> Rewrite:
    """Put innermost the loop that makes the best vectors: parallel, long, and with stride one.

    do j = 1, n                          do i = 2, n
      do i = 2, n                ->        do j = 1, n
        a(i,j) = a(i-1,j) + 1                a(i,j) = a(i-1,j) + 1
    """
    if site.is_automatic and any(site.facts.directives(loop).lines for loop in outer.loops()):
        return None  # Its author has chosen this order.
    tuned = next((loop for loop in outer.loops() if hints_on(loop, site)), None)
    if tuned:
        raise Refusal("the hints on this loop may not hold in another order", tuned, "remove them")
    return best_order(outer, site, lambda loops: _costs(loops, site))


def _costs(loops: Sequence[Loop], site: Site) -> list[float]:
    """Loops that are no better than the innermost all cost the same, and so keep their order."""
    lengths = [min(constant_trips(loop, site) or VECTOR_LENGTH, VECTOR_LENGTH) for loop in loops]
    is_serial = _is_serial(loops, len(loops) - 1, site)
    kinds = {stride.kind for stride in Strides(loops[-1], site).all()}
    if not is_serial and lengths[-1] == max(lengths) and kinds - {"invariant"} == {"contiguous"}:
        return [0] * len(loops)
    memory = memory_costs(loops, site)
    costs = [cost * (1 + _START_UP / length) for cost, length in zip(memory, lengths, strict=True)]
    present = max(memory[-1] * _SCALAR, costs[-1]) if is_serial else costs[-1]
    others = (
        cost if cost < present and not _is_serial(loops, depth, site) else float("inf")
        for depth, cost in enumerate(costs[:-1])
    )
    return [*others, present]


def _is_serial(loops: Sequence[Loop], depth: int, site: Site) -> bool:
    """Whether that loop would carry a dependence as the innermost."""
    facts, body = site.facts, loops[-1].body
    directions = ["<" if n == depth else "=" for n in range(len(loops))]
    private = facts.private_scalars(loops[-1], [body])
    return any(facts.dependences(loops[0], *directions, ignoring=private, among=body))
