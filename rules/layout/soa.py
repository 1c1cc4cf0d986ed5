"""`layout soa`."""

from typing import Any

from xevolver.api import Refusal, Rewrite, Site, Statement, rule

from .change import split
from .splitting import still_whole


@rule("layout soa", whole_program=True)
def soa(target: Statement, site: Site, *arrays: Any) -> Rewrite:
    """Split an array of structures into one array for each field, in every file.

    !$xev layout soa(p)
    type(point) :: p(n)   ->    real :: p_x(n)
                                real :: p_y(n)
    p(i)%x = p(j)%y             p_x(i) = p_y(j)
    """
    paths, numbers = split(arrays, target)
    if numbers:
        raise Refusal("it takes only the names of arrays", target)
    if site.is_c:
        from .c.names import CNames
        from .c.structures import Structures as InC

        in_c = CNames(site)
        return list(InC(in_c).edits(still_whole(paths, target, in_c), target.element))
    from .fortran.storage import FortranNames
    from .fortran.structures import Structures

    names = FortranNames(site)
    return list(Structures(names).edits(still_whole(paths, target, names), target.element))
