from dataclasses import replace
from itertools import combinations

from xevolver.api import Expr, Loop, Range, Refusal, Rewrite, Site, rule

from .band import Band, depth_of, nested_loops


@rule("loop untile")
def untile(outer: Loop, site: Site) -> Rewrite:
    """Turn a tiled or strip-mined nest back into the plain one, if no dependence is reversed.

    do jt = 1, m, 8
      do it = 1, n, 64                         do j = 1, m
        do j = jt, min(jt + 7, m)       ->       do i = 1, n
          do i = it, min(it + 63, n)               body
            body
    """
    loops = nested_loops(outer, depth_of(outer))
    ranges = [site.ranges.of(loop) for loop in loops]
    for count in range(1, len(loops) // 2 + 1):
        pairs = list(zip(ranges[:count], ranges[count : 2 * count], strict=True))
        merged = [found for tiles, points in pairs if (found := _merged(tiles, points, site))]
        if len(merged) == count:
            break
    else:
        raise Refusal("these are not tile loops followed by as many loops over one tile", outer)

    band = Band(loops[: 2 * count], site)
    inner = band.innermost
    for depth, symbol in enumerate(band.indices[:count]):
        is_named = any(access.symbol is symbol for access in site.facts.accesses(inner))
        is_used = is_named or site.facts.hidden_use(symbol, inner)
        if is_used or any(band.depends_on(bound, depth) for r in merged for bound in (r.start, r.stop)):
            raise Refusal(f"the tile index {symbol.name} is used for more than bounding its tile", inner)
    if not band.is_perfect or any(site.facts.directives(loop).lines for loop in band.loops[:-1]):
        raise Refusal("statements or directives stand between the loops", outer)
    # Tiles along one loop come in the order of their points, so only the points need be compared.
    for first, second in combinations(range(count), 2):
        points = [*"=" * first, ">", *"*" * (second - first - 1), "<"]
        band.require_none(
            [[*"=" * (first + 1), *"*" * (count - first - 1), *points]], "untiling", "keep the tiles"
        )
    if any(site.facts.is_read_after(index, outer) for index in band.indices):
        raise Refusal("the value that the nest leaves in an index may be read later", outer)
    nest = band.body()
    for loop, whole in reversed(list(zip(band.loops[count:], merged, strict=True))):
        nest = [site.loop_like(loop, whole, nest, keeps_name=True)]
    return nest


def _merged(tiles: Range, points: Range, site: Site) -> Range | None:
    """The range that these tiles cover exactly."""
    ranges, sign = site.ranges, points.sign
    stride, step = tiles.step.value, points.step.value
    if not stride or not step or stride % step or tiles.sign != sign:
        return None
    first = ranges.linear(tiles.index)
    starts = ranges.operands("max" if sign > 0 else "min", points.start)
    stops = ranges.operands("min" if sign > 0 else "max", points.stop)
    own_starts = [s for s in starts if (s - first).value != 0]
    ends = [
        s
        for s in stops
        if ((s - first).value or 0) * sign not in range(abs(stride - step), abs(stride))
        or (s - first).value is None
    ]
    if len(own_starts) == len(starts) or len(ends) == len(stops) or (own_starts and abs(step) > 1):
        return None
    if not ends:
        ends = [ranges.linear(ranges.final(tiles)) - sign]
    stop = ranges.nearest([end.expression() for end in ends], points)
    if not any(_reaches(tiles, end.expression(), site) for end in ends):
        stop = ranges.nearest([stop, ranges.final(tiles) - sign], points)
    return replace(
        points, start=ranges.farthest([tiles.start, *(s.expression() for s in own_starts)], points), stop=stop
    )


def _reaches(tiles: Range, end: Expr, site: Site) -> bool:
    """Whether a tile starts within a stride of this end, or beyond."""
    gap = (site.ranges.linear(tiles.stop) - site.ranges.linear(end)).value
    return gap is not None and gap * tiles.sign >= 0
