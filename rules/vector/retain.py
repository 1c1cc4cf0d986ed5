from xevolver.api import Loop, Refusal, Rewrite, Site, rule

from .lines import hinted, topics_on
from .reuse import reused_arrays
from .spelling import Compiler, Hint, Kind


@rule("vector retain")
def retain(loop: Loop, compiler: str, site: Site, *, most: int = 4) -> Rewrite:
    """Have sx9 or aurora keep in its cache the arrays that the loop around this one will read again.

    do j = 1, m                       do j = 1, m
      do i = 1, n             ->        !CDIR ON_ADB(x)
        a(i,j) = x(i)*y(j)              do i = 1, n
    """
    target, outer = Compiler.named(compiler), loop.enclosing_loop
    is_counted = isinstance(outer, Loop) and not any(map(site.facts.count_obstacle, (loop, outer)))
    reads = reused_arrays(loop, outer, site) if is_counted and isinstance(outer, Loop) else []
    # The hint takes only a plain name, which must be in scope before the loop.
    plain = (read for read in reads if len(read.parts) == 1)
    named = (r for r in plain if site.facts.means_the_same(r.variable, r.statement, loop.element))
    hints = [Hint(Kind.RETAIN, read.variable.name) for read in named][:most]
    if not hints and not site.is_automatic:
        raise Refusal("no loop around it reads any of its arrays again", loop)
    is_chosen = any(kind is Kind.RETAIN for kind, _ in topics_on(loop, site, target))
    return hinted(loop, hints, target, site) if hints and not is_chosen else None
