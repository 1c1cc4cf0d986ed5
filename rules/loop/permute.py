from xevolver.api import Loop, Refusal, Rewrite, Site, rule

from .band import Band, nested_loops
from .reorder import reordered


@rule("loop permute")
def permute(outer: Loop, site: Site, *order: str | int) -> Rewrite:
    """Put nested loops in a new order, outermost first: by their indices, or their old depths from 1.

    permute(k,i,j):  do i = 1, l              do k = 1, n
                       do j = 1, m     ->       do i = 1, l
                         do k = 1, n              do j = 1, m
    """
    wanted = [site.key(str(item)) for item in order]

    def named_in(loop: Loop) -> int:
        return len({site.key(inner.index.name) for inner in loop.loops()} & set(wanted))

    loops = nested_loops(outer, len(order), named_in)
    names = [site.key(loop.index.name) for loop in loops]
    known = names if any(isinstance(item, str) for item in order) else [str(n + 1) for n in range(len(order))]
    if sorted(wanted) != sorted(known):
        raise Refusal(f"the order must name each of the outermost loops once: {', '.join(names)}", outer)
    if wanted == known:
        return None
    return reordered(Band(loops, site), [known.index(name) for name in wanted], site)
