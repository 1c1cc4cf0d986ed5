from collections.abc import Iterator

from xevolver.api import Refusal, Region, Rewrite, Site, rule

from .dialect import Dialect
from .extents import given_extents
from .memory import Datum, variable
from .neighbours import unfit
from .region import DataRegion
from .residence import resident
from .sizes import Sizes


@rule("acc deepcopy", encloses=True)
def deepcopy(region: Region, site: Site, *names: str, extent: str = "") -> Rewrite:
    """Keep structures on the device across a region, with all their allocatable and pointer members.

    !$xev acc deepcopy(p)       !$acc enter data copyin(p)
    call push(p)           ->   do k = lbound(p, 1), ubound(p, 1)
                                  !$acc enter data copyin(p(k)%x)
                                ...

    In C, `extent('p[0:n], p[i].x[0:p[i].count]')` gives the sizes that the kernels do not tell.
    """
    scope = DataRegion(region.statements, site)
    if not names:
        raise Refusal("it needs the name of a variable", scope.first, "write `acc deepcopy(x)`")
    sizes, attaches = Sizes(scope, given_extents(extent, scope.first, site)), Dialect(site).can_attach
    roots = dict.fromkeys(variable(name, scope.first, site.facts) for name in names)
    kept = [d for root in roots for d in _wanted(root, sizes) if attaches or not d.has_dynamic_members]
    while lost := unfit(kept, sizes):
        kept = sizes.usable([datum for datum in kept if not any(one.holds(datum) for one in lost)])
    return resident(kept, sizes, attaches) if kept else None


def _wanted(root: Datum, sizes: Sizes) -> Iterator[Datum]:
    """In C, only the members that have a size or that kernels use."""
    region, first = sizes.region, sizes.region.first
    if "implicit" in root.root.flags or not region.can_name(root):
        raise Refusal(f"{root} is not a variable that is declared before the region", first)
    for datum in (root, *root.descendants()):
        if sizes.site.is_c and not (datum == root or datum in sizes.given or datum in region.on_device):
            continue
        if any("unknown" in step.flags for step in datum.steps):
            raise Refusal(
                f"it is not known how {datum} lies in memory", first, "-I finds modules and headers"
            )
        if not sizes.is_usable(datum):
            hint = "give it with extent('p[0:n], p[i].x[0:p[i].count]'), and do not change it"
            raise Refusal(f"the size of {datum} is not known, or may change", first, hint)
        yield datum
