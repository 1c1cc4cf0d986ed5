from dataclasses import replace

from xevolver.api import Counted, Expr, Loop, Range, Rewrite, Site, rule

from . import checks
from .body import Body


@rule("loop strip_mine")
def strip_mine(loop: Loop, size: int, site: Site) -> Rewrite:
    """Run a loop in strips of so many iterations. Their order stays.

    do i = 1, n              do i_strip = 1, n, 64
      body            ->       do i = i_strip, min(i_strip + 63, n)
                                 body
    """
    facts = site.facts
    checks.require_sane_sizes([size])
    checks.require_movable_body(loop, facts)
    checks.require_plain_directives(loop, facts)
    counted = site.ranges.counted(loop, reach=size)
    strips, points = strips_of(counted, size, "strip", site)
    body = Body(loop, site)
    # Threads share the strips, and a vector directive stays with the iterations.
    is_shared = facts.directives(loop).shares_work
    inner = body.looped(counted, points, is_last=True, directives=not is_shared)
    private = [] if loop.declares_index else [loop.index]
    outer = site.loop_like(loop, strips, [inner], is_shared, private)
    return [counted.before, outer, site.ranges.finishing(counted), body.landing]


def strips_of(
    counted: Counted, size: int, stem: str, site: Site, whole: Range | None = None
) -> tuple[Range, Range]:
    """The range of the strips' starts, and that of one strip. `whole` holds all of a range that varies."""
    range = counted.range
    like = range.index if counted.index_for else counted.loop.index
    first = site.fresh(f"{counted.loop.index.name}_{stem}", like)
    strips = replace(whole or range, index=first, step=Expr.of(size * counted.step))
    start = site.ranges.farthest([first, range.start], range) if whole else first
    stop = site.ranges.nearest([first + (size * counted.step - range.sign), range.stop], range)
    return strips, replace(range, start=start, stop=stop)
