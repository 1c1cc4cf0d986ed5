from math import prod

from xevolver.api import Loop, Refusal, Rewrite, Site, rule

from ..loop.band import Band, depth_of, nested_loops
from ..loop.collapse import collapse
from ..loop.work import constant_trips, is_innermost
from .lines import hints_on
from .spelling import VECTOR_LENGTH, Kind


@rule("vector collapse")
def collapse_short(outer: Loop, site: Site, *, below: int = 32) -> Rewrite:
    """Make one long vector loop of a parallel nest whose innermost loop has fewer than so many trips.

    do j = 1, 20              do ji = 0, 399
      do i = 1, 20     ->       j = 1 + ji/20
        body                    i = 1 + mod(ji, 20)
    """
    loops = nested_loops(outer, depth_of(outer))
    if obstacle := _no_gain(loops, below, site):
        if site.is_automatic:
            return None
        raise Refusal(obstacle, outer)
    carried = ([*"=" * level, "<"] for level in range(len(loops)))
    Band(loops, site).require_none(
        carried, "one vector loop", "`loop collapse` keeps the order", at_once=loops[-1]
    )
    return collapse(outer, site, len(loops))


def _no_gain(loops: list[Loop], below: int, site: Site) -> str:
    inner = [constant_trips(loop, site) or VECTOR_LENGTH for loop in loops[1:]]
    if not inner or not is_innermost(loops[-1]):
        return "it needs nested counted loops, down to an innermost one"
    if inner[-1] >= below or prod(inner) >= VECTOR_LENGTH:
        return "the loops inside are not known to be short"
    claims = {Kind.NO_DEPENDENCE, Kind.NO_HIDDEN_DEPENDENCE}
    for loop in loops:
        directives = site.facts.directives(loop)
        kinds = [hint.kind for hint in hints_on(loop, site)]
        if len(kinds) < len(directives.spellings) or not claims.issuperset(kinds):
            return "its directives may not hold for one longer loop"
    return ""
