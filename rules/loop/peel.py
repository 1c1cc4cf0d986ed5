from dataclasses import replace

from xevolver.api import Loop, Rewrite, Site, Statement, rule

from . import checks
from .body import Body
from .guards import guard


@rule("loop peel")
def peel(loop: Loop, count: int, site: Site) -> Rewrite:
    """Take the first iterations out of the loop, or with a negative count the last. The order stays.

    do i = 1, n              if (1 <= n) then
      a(i) = b(i)     ->       a(1) = b(1)
    end do                   end if
                             do i = 2, n
                               a(i) = b(i)
                             end do
    """
    facts, ranges = site.facts, site.ranges
    checks.require_sane_factor(loop, abs(count) or 1)
    checks.require_copyable_body(loop, facts)
    checks.require_unshared(loop, facts)
    if count == 0 or not loop.body:
        return None
    counted = ranges.counted(loop, reach=abs(count), own_counter=checks.is_index_seen(loop, facts))
    whole, step, body = counted.range, counted.step, Body(loop, site)
    if count > 0:
        first, rest = whole.start, replace(whole, start=ranges.value_at(whole, count))
    else:
        last = whole.stop if abs(step) == 1 else ranges.value_at(whole, ranges.trips(whole) - 1)
        first, rest = last + (count + 1) * step, replace(whole, stop=whole.stop + count * step)

    peeled: list[Statement] = []
    for n in range(abs(count)):
        value = first + n * step
        is_there = ranges.is_entered(replace(whole, start=value) if count > 0 else replace(whole, stop=value))
        iteration = (
            guard(is_there, body.iteration(counted, value, remarks=n == 0)) if is_there is not False else []
        )
        peeled += (statement.as_leftover() for statement in iteration)
    finishing = ranges.finishing(counted)
    main = body.looped(counted, rest, is_last=True) if finishing or count < 0 else body.rest(counted, rest)
    return [counted.before, [peeled, main] if count > 0 else [main, peeled], finishing, body.landing]
