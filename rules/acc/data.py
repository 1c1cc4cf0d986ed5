from xevolver.api import Refusal, Region, Rewrite, Site, rule

from .extents import given_extents
from .memory import Datum
from .neighbours import unfit
from .plan import Unsuitable
from .region import DataRegion
from .residence import resident
from .sizes import Sizes


@rule("acc data", encloses=True)
def data(region: Region, site: Site, *, extent: str = "") -> Rewrite:
    """Keep the arrays of a region's kernels on the device. `extent('x[0:n]')` gives a pointer's size.

    !$xev acc data begin         !$acc data copy(u)
    do step = 1, steps           do step = 1, steps
      call sweep(u)        ->      call sweep(u)
      print *, u(1)                !$acc update self(u)
    end do                         print *, u(1)
    !$xev end                    ...
    """
    scope = DataRegion(region.statements, site)
    sizes = Sizes(scope, given_extents(extent, scope.first, site))
    if scope.unfollowed and not scope.on_device:  # It would do nothing where it was meant to.
        message = "no kernel is seen in the region, and this call cannot be followed"
        raise Refusal(message, scope.unfollowed[0], "give the callees' files among the sources")
    kept = [datum for datum in scope.on_device if _is_worth_keeping(datum, scope)]
    while kept := sizes.usable(kept):
        if not (lost := unfit(kept, sizes)):
            try:
                return resident(kept, sizes, attaches=site.is_c)
            except Unsuitable as error:
                lost = {datum.block for datum in error.data}
        kept = [datum for datum in kept if datum not in lost]
    return None


def _is_worth_keeping(datum: Datum, region: DataRegion) -> bool:
    is_whole = region.site.is_c or (bool(datum.storage.bounds) and not datum.has_dynamic_members)
    is_known = not any("unknown" in step.flags for step in datum.steps)
    has_one_name = not datum.root.flags & {"equivalenced", "associate"}
    is_fit = is_whole and is_known and has_one_name and not datum.is_scalar
    return is_fit and region.can_locate(datum)
