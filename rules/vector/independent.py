from xevolver.api import Loop, Refusal, Rewrite, Site, rule

from ..loop import checks
from .evidence import local_arrays
from .lines import hinted, hints_on, topics_on
from .spelling import Compiler, Hint, Kind


@rule("vector independent")
def independent(loop: Loop, compiler: str, site: Site) -> Rewrite:
    """Tell sx9, aurora, intel or gcc that a loop's iterations are independent, if that can be proved.

    do i = 1, n                 !CDIR NODEP
      a(i) = a(n+i)     ->      do i = 1, n
    """
    target, facts = Compiler.named(compiler), site.facts
    hint = Hint(Kind.NO_DEPENDENCE)
    if hint.topic in topics_on(loop, site, target):
        return None
    stores = any(access.writes and access.subscripts for access in facts.accesses(loop))
    if site.is_automatic and (not stores or Hint(Kind.NO_VECTOR) in hints_on(loop, site)):
        return None
    checks.require_no_synchronisation(loop, facts, but_of=loop.loops())
    sharing = facts.sharing(loop)
    for store in sharing.repeated_stores:
        raise Refusal("several iterations may store to one place here", store)
    for symbol in (*sharing.private, *sharing.reductions):
        if symbol.shape is not None:  # A compiler gives each element of a vector its own scalars only.
            raise Refusal(f"the iterations share the array {sharing.names[symbol].name}", loop)
    for symbol in facts.work_records(loop):
        raise Refusal(f"the iterations share the structure {sharing.names[symbol].name}", loop)
    for write in local_arrays(loop, site):
        raise Refusal(f"the iterations share the storage of {write.variable.name}", write)
    return hinted(loop, [hint], target, site)
