from xevolver.api import Loop, Refusal, Rewrite, Site, rule

from ..loop.band import depth_of
from ..loop.unroll_jam import require_jammable
from ..loop.work import constant_trips, is_innermost
from .evidence import local_arrays
from .lines import hinted, topics_on
from .reuse import reused_arrays
from .spelling import Compiler, Hint, Kind


@rule("vector jam")
def jam(loop: Loop, compiler: str, site: Site, factor: int = 4) -> Rewrite:
    """Have sx9, aurora or intel unroll and jam an outer loop, if `loop unroll_jam` could.

    do j = 1, m                 !NEC$ outerloop_unroll(4)
      do i = 1, n       ->      do j = 1, m
        y(i) = y(i) + a(i,j)      do i = 1, n
    """
    target = Compiler.named(compiler)
    hint = Hint(Kind.JAM, str(factor))
    if hint.topic in topics_on(loop, site, target) or (site.is_automatic and not _gains(loop, factor, site)):
        return None
    if depth_of(loop) < 2:
        raise Refusal("it has no loop directly inside", loop)
    require_true_jam_hint(loop, factor, site)
    return hinted(loop, [hint], target, site)


def require_true_jam_hint(loop: Loop, factor: int, site: Site) -> None:
    """Unlike `loop unroll_jam`, a compiler gives the copies of the body no arrays of their own."""
    _, renamed = require_jammable(loop, factor, site)
    for write in local_arrays(loop, site):
        is_declared = site.facts.is_local_to(write.symbol, loop)
        is_inside = any(site.facts.is_local_to(write.symbol, one) for one in loop.loops() if one != loop)
        if write.symbol in renamed or (is_declared and not is_inside):
            raise Refusal(f"the copies of its body would share the storage of {write.variable.name}", write)


def _gains(loop: Loop, factor: int, site: Site) -> bool:
    """Whether it is just outside a vector loop, whose copies would share loads."""
    inner = [statement for statement in loop.body if isinstance(statement, Loop) and is_innermost(statement)]
    if depth_of(loop) != 2 or site.facts.directives(loop).lines or site.facts.count_obstacle(loop):
        return False
    trips = constant_trips(loop, site)
    return (trips is None or trips >= factor) and any(reused_arrays(one, loop, site) for one in inner)
