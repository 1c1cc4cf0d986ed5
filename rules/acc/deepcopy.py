from xevolver.api import Refusal, Region, Rewrite, Site, rule

from .data import Sizes
from .dialect import Dialect
from .extents import given_extents
from .memory import Datum, variable
from .residence import Span


@rule("acc deepcopy", encloses=True)
def deepcopy(region: Region, site: Site, *names: str, extent: str = "") -> Rewrite:
    """Keep structures on the device across a region, with all their allocatable and pointer members.

    !$xev acc deepcopy(p)       !$acc enter data copyin(p)
    call push(p)           ->   do k = lbound(p, 1), ubound(p, 1)
                                  !$acc enter data copyin(p(k)%x)
                                ...

    In C, `extent('p[0:n], p[i].x[0:p[i].count]')` gives the sizes that the kernels do not tell.
    """
    span = Span(region.statements, site)
    first = span.statements[0]
    if not names:
        raise Refusal("it needs the name of a variable", first, "write `acc deepcopy(x)`")
    sizes, attaches = Sizes(span, given_extents(extent, first, site)), Dialect(site).can_attach
    used = [
        use.datum
        for use in span.all_uses()
        if use.on_device and use.datum and not use.is_unseen and not use.is_value
    ]
    data: list[Datum] = []
    for root in dict.fromkeys(variable(name, first, site.facts) for name in names):
        if "implicit" in root.root.flags or not span.can_name(root):
            raise Refusal(f"{root} is not a variable that is declared before the region", first)
        for datum in (root, *root.descendants()):
            is_wanted = not site.is_c or datum == root or datum in sizes.given or any(map(datum.holds, used))
            if is_wanted and any("unknown" in step.flags for step in datum.steps):
                raise Refusal(
                    f"it is not known how {datum} lies in memory", first, "-I finds modules and headers"
                )
            if is_wanted and not sizes.is_usable(datum):
                hint = "give it with extent('p[0:n], p[i].x[0:p[i].count]'), and do not change it"
                raise Refusal(f"the size of {datum} is not known, or may change", first, hint)
            data += [datum] * (is_wanted and (attaches or not datum.has_dynamic_members))
    return sizes.around(data, attaches) if data else None
