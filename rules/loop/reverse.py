from dataclasses import replace

from xevolver.api import Loop, Rewrite, Site, rule

from . import checks
from .body import Body


@rule("loop reverse")
def reverse(loop: Loop, site: Site) -> Rewrite:
    """Run the iterations backwards, from the last value really taken, if none depends on another.

    do i = 1, n       ->     do i = n, 1, -1
    """
    facts, ranges = site.facts, site.ranges
    checks.require_reorderable(loop, site)
    for dependence in facts.carried(loop):
        raise facts.broken_dependence(dependence, "reversing", "the iterations must be independent")

    counted = ranges.counted(loop, reach=1)
    forwards = counted.range
    last = forwards.stop if abs(counted.step) == 1 else ranges.value_at(forwards, ranges.trips(forwards) - 1)
    backwards = replace(forwards, start=last, stop=forwards.start, step=-forwards.step)
    return [counted.before, Body(loop, site).rest(counted, backwards), ranges.finishing(counted)]
