from xevolver.api import Loop, Rewrite, Site, rule

from .band import Band, nested_loops
from .reorder import reordered


@rule("loop interchange")
def interchange(outer: Loop, site: Site) -> Rewrite:
    """Swap a loop with the one inside it, if no dependence is reversed. The nest may be triangular.

    do j = 1, m              do i = 1, n
      do i = 1, n     ->       do j = 1, m
        body                     body

    Statements between the two loops get loops of their own.
    """
    return reordered(Band(nested_loops(outer, 2), site), [1, 0], site)
