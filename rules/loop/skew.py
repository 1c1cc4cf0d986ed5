from dataclasses import replace

from xevolver.api import Loop, Refusal, Rewrite, Site, rule

from . import checks
from .band import nested_loops
from .body import Body

_MAX_FACTOR = 16
"""An index is taken to be far enough from the ends of its type for small multiples only."""


@rule("loop skew")
def skew(outer: Loop, factor: int, site: Site) -> Rewrite:
    """Shift the inner loop's range by a multiple of the outer index. The order stays.

    do j = 1, m                 do j = 1, m
      do i = 1, n        ->       do i = j + 1, n + j
        a(i,j) = ...                a(i-j,j) = ...

    It makes dependences such as (1,-1) fit for `interchange` and `tile`.
    """
    facts, ranges = site.facts, site.ranges
    if abs(factor) > _MAX_FACTOR:
        raise Refusal(f"the factor must be from -{_MAX_FACTOR} to {_MAX_FACTOR}")
    inner = nested_loops(outer, 2)[1]
    checks.require_movable_body(inner, facts)
    checks.require_plain_directives(inner, facts)
    if factor == 0:
        return None
    if not ranges.holds_multiple(inner, outer, abs(factor)):
        raise Refusal(
            f"a multiple of {outer.index.name} may not fit {inner.index.name}, or may wrap round", outer
        )
    is_hidden = facts.is_captured(outer.index, facts.symbol(inner.index), inner)
    if site.key(inner.index.name) == site.key(outer.index.name):
        raise Refusal("its index hides that of the outer loop", inner)
    counted = ranges.counted(inner, abs(factor), own_counter=is_hidden or checks.is_index_seen(inner, facts))
    shift = ranges.linear(outer.index) * factor
    start, stop = (
        (ranges.linear(end) + shift).expression() for end in (counted.range.start, counted.range.stop)
    )
    skewed = replace(counted.range, start=start, stop=stop)
    value = (ranges.linear(skewed.index) - shift).expression()

    body = Body(inner, site, stays_one_loop=not ranges.leaves_index(inner))
    values = {} if counted.index_for else {facts.symbol(inner.index): value}
    statements = body.copy(values, first=counted.entering(value), ends_iteration=True, is_only_copy=True)
    new = site.loop_like(inner, skewed, statements, private=counted.assigned, keeps_name=True)
    replacement = [*counted.before, new, *ranges.finishing(counted), *body.landing]
    return outer.with_body(s for old in outer.body for s in (replacement if old == inner else [old]))
