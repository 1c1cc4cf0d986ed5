from xevolver.api import Loop, Project, Refusal, Rewrite, Site, rule

from ..loop import checks
from ..loop.work import operations
from ..omp.clauses import own_directive
from .callees import Callees
from .kernel import Kernel
from .schedule import Scheduler

_WORTH_A_KERNEL = 32


@rule("acc parallel", requests_anywhere=True)
def parallel(loop: Loop, site: Site, project: Project, *, extent: str = "") -> Rewrite:
    """Run a loop nest on the device. `extent('x[0:n]')` gives what the subscripts do not tell.

    do j = 2, m - 1          !$acc parallel loop gang vector collapse(2) copyin(a) copy(b)
      do i = 2, n - 1   ->   do j = 2, m - 1
        b(i,j) = a(i-1,j)      ...
    """
    facts = site.facts
    if site.is_automatic and (operations(loop, site) or _WORTH_A_KERNEL) < _WORTH_A_KERNEL:
        return None
    for construct in facts.threading_around(loop):
        what = "a pure procedure or a DO CONCURRENT" if construct == "pure" else f"`{construct}`"
        raise Refusal(f"the loop is in {what}", loop)
    own_directive(loop, site, wanted=None)
    checks.require_no_synchronisation(loop, facts)
    sharing = facts.sharing(loop, reassociate=not site.is_automatic)
    scheduler = Scheduler(loop, sharing, site)
    schedule = scheduler.schedule()
    if site.is_automatic and scheduler.leaves_device_idle(schedule):
        return None
    if site.is_automatic:
        scheduler.require_more_than_a_line()
    requests = Callees(loop, site, project).requests()
    extents = ", ".join(filter(None, [*site.clauses_around("extent"), extent]))
    return [Kernel(schedule, sharing, site).build(extents), requests]
