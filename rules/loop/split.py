from dataclasses import replace

from xevolver.api import Expr, Loop, Refusal, Rewrite, Site, rule

from . import checks
from .body import Body


@rule("loop split")
def split(loop: Loop, at: Expr, site: Site) -> Rewrite:
    """Cut the range in two: the second loop starts when the index reaches `at`. The order stays.

    do i = 1, n              do i = 1, min(n + 1, at) - 1
      body            ->       body
    end do                   end do
                             do i = max(min(n + 1, at), 1), n
                               body
                             end do
    """
    facts, ranges = site.facts, site.ranges
    checks.require_copyable_body(loop, facts)
    checks.require_plain_directives(loop, facts)
    if not facts.integer_type(at, loop) or not facts.is_invariant(at, loop):
        raise Refusal(f"{site.text(at)} must be an integer that the loop does not change", loop)
    types = [
        facts.integer_type(value, loop)
        for value in (at, loop.index, *loop.bounds[:2])
        if value.value is None or value.value < 0
    ]
    is_natural = at.value is not None and at.value >= 0
    if not is_natural and len({type is None or type.is_signed for type in types}) > 1:
        raise Refusal(f"{site.text(at)} would be compared as unsigned", loop, "cast it to the index's type")
    if ranges.of(loop).step.value is None:
        raise Refusal("its step is known only at run time", loop)
    counted = ranges.counted(loop, keeps_values=True)
    whole, body = counted.range, Body(loop, site)
    cut = ranges.nearest([whole.stop + whole.sign, site.sealed(at)], whole)
    first = replace(whole, stop=cut - whole.sign)
    loops = [body.looped(counted, first), body.rest(counted, replace(whole, start=ranges.final(first)))]
    return [counted.before, loops, ranges.finishing(counted) if counted.index_for else [], body.landing]
