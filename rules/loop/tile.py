from dataclasses import replace
from itertools import combinations

from xevolver.api import Expr, Linear, Loop, Range, Refusal, Rewrite, Site, rule

from . import checks
from .band import Band, nested_loops
from .strip_mine import strip_mine, strips_of


@rule("loop tile")
def tile(outer: Loop, site: Site, *sizes: int) -> Rewrite:
    """Run a nest in tiles, one size for each loop from the outermost, if the loops may run in any order.

    do j = 1, m              do j_tile = 1, m, 8
      do i = 1, n              do i_tile = 1, n, 64
        body          ->         do j = j_tile, min(j_tile + 7, m)
                                   do i = i_tile, min(i_tile + 63, n)
                                     body
    """
    checks.require_sane_sizes(sizes)
    if len(sizes) == 1:
        return strip_mine(outer, sizes[0], site)
    band = Band(nested_loops(outer, len(sizes)), site)
    wrong = ([*"=" * a, "<", *"*" * (b - a - 1), ">"] for a, b in combinations(range(len(sizes)), 2))
    band.require_none(wrong, "tiling", "`loop skew(1)` before it may help")

    counted = [site.ranges.counted(loop, reach=size) for loop, size in zip(band.loops, sizes, strict=True)]
    if not band.is_rectangular and any(one.index_for or one.before for one in counted):
        raise Refusal(
            "a nest that is not rectangular needs constant steps and indices that subscript arrays", outer
        )
    boxes: list[Range] = []
    for depth in range(len(sizes)):
        boxes.append(_box(band, depth, boxes, site))
    strips = [
        strips_of(one, size, "tile", site, boxes[depth] if band.varies(depth) else None)
        for depth, (one, size) in enumerate(zip(counted, sizes, strict=True))
    ]
    # Threads share the outermost tiles. Any other directive stays with its own iterations.
    is_shared = site.facts.directives(outer).shares_work
    assigned = [index for one in counted for index in one.assigned]
    nest = band.body([statement for one in counted for statement in one.entering()])
    for loop, (_, points) in reversed(list(zip(band.loops, strips, strict=True))):
        nest = [site.loop_like(loop, points, nest, loop != outer or not is_shared, assigned, keeps_name=True)]
    private = band.private_indices(band.ranges)
    for loop, (tiles, _) in reversed(list(zip(band.loops, strips, strict=True))):
        nest = [site.loop_like(loop, tiles, nest, loop == outer and is_shared, private)]
    return band.around([*(statement for one in counted for statement in one.before), *nest])


def _box(band: Band, depth: int, outer_boxes: list[Range], site: Site) -> Range:
    """A range that holds this loop's for every value of the indices around it."""
    own, ranges = band.ranges[depth], site.ranges
    if not band.varies(depth):
        return own
    unfit = Refusal("its range depends on an outer index in a way that tiles cannot cover", band.loops[depth])
    if abs(own.step.value or 0) != 1:
        raise unfit

    def widest(bound: Linear, sign: int) -> Expr:
        for position, box in enumerate(outer_boxes):
            index = ranges.linear(box.index)
            factor = bound.factor_of(index)
            end = box.stop if factor * sign * box.sign > 0 else box.start
            bound = bound + (ranges.linear(end) - index) * factor
            if any(band.depends_on(atom, position) for atom in bound.atoms):
                raise unfit
        return bound.expression()

    low, high = (own.start, own.stop)[:: own.sign]
    lowest = ranges.extreme("max", [widest(bound, -1) for bound in ranges.operands("max", low)], own.index)
    highest = ranges.extreme("min", [widest(bound, 1) for bound in ranges.operands("min", high)], own.index)
    start, stop = (lowest, highest)[:: own.sign]
    return replace(own, start=start, stop=stop)
