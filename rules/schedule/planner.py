"""Choose a new order for a nest, from the outside in.

Units that need not share loops are parted. Those that must are tiled along a band, and each tile is run
with the best row innermost. Each step keeps every edge: a sequence follows the edges between its members,
and a loop runs over a row that is forward for the edges that no outer loop carries.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from math import prod

from xevolver.api import Refusal

from . import bands
from .bands import Row, deepest
from .kernels import Kernels
from .nest import Nest, listed, shared_depth
from .order import Edges, Meetings, components, edges_of
from .plan import Axis, Copy, Piece, Plan, Run, Step, in_storage_order, sweep
from .scalars import Temporary
from .shapes import Model, Shape, Subject
from .units import Reference, Unit
from .work_arrays import MOST_COPIES

_MOST_CELLS = 8192
"""For all temporaries of a tile, and again for all that is packed. They lie on the stack."""


@dataclass(frozen=True)
class Place:
    """What is still to be ordered inside some of the new loops."""

    pieces: Sequence[Piece]
    edges: Edges
    fixed: Sequence[Row] = ()
    open: Sequence[Row] = ()
    """Forward rows whose tile loops, if they have any, are outside."""
    tiles: Mapping[Row, int] = field(default_factory=dict)
    axes: Mapping[Temporary, Sequence[Axis]] = field(default_factory=dict)
    shape: Shape | None = None
    counters: Mapping[Row, int] = field(default_factory=dict)
    """Those of the tile loops."""

    @property
    def units(self) -> list[Unit]:
        return [piece.unit for piece in self.pieces]

    def with_only(self, pieces: Sequence[Piece]) -> "Place":
        units = {piece.unit for piece in pieces}
        return replace(
            self, pieces=pieces, edges={p: edge for p, edge in self.edges.items() if set(p) <= units}
        )


class Planner:
    def __init__(
        self, units: Sequence[Unit], meetings: Meetings, nest: Nest, name: str, is_bold: bool
    ) -> None:
        """Unless it `is_bold`, it neither skews nor jams, which is what makes plans fail or grow."""
        units = [unit for unit in units if not unit.points.is_empty()]
        self.units, self.meetings, self.nest, self.name, self.is_bold = units, meetings, nest, name, is_bold
        users = [temporary for unit in units for temporary in unit.temporaries]
        self._shared = {
            temporary: own
            for temporary in users
            if len(own := [unit for unit in units if temporary in unit.temporaries]) > 1
            or own[0].levels != temporary.owner
        }
        self._cells: dict[Temporary, Sequence[Axis]] = {}
        met = (meeting.first for found in meetings.values() for meeting in found)
        stores = (access for unit in units for access in unit.accesses if access.writes)
        self._subject = Subject(nest, name, frozenset((*met, *stores)))
        self._packs: dict[Reference, Sequence[Axis]] = {}
        self._is_changed = any(unit.part for unit in units)

    def plan(self) -> Plan | None:
        """None if it is the source's order."""
        pieces = [Piece(unit, unit.points) for unit in self.units]
        steps = self._steps(Place(pieces, edges_of(self.units, self.meetings, self.nest))) if pieces else []
        return Plan(steps, self._cells, self._packs) if self._is_changed else None

    def _steps(self, place: Place) -> Step:
        units, known = place.units, [*place.fixed, *place.open]
        if bands.fix(place.fixed, units):
            return self._at_one_point(place)
        free, bound = self._groups(place), self._groups(place, self._waiting(place))
        band = [] if place.shape else bands.source_band(units, known, place.edges, self.nest)
        if len(bound) > 1 and not band and not place.shape:
            return self._parted(place, _by_source_loop(bound))
        if len(bound) > 1 and not (band and self._is_better_fused(place, bound)):
            return self._parted(place, bound)
        if len(free) > 1 and band:
            return self._tiled(place, band, is_shared=True)
        if place.shape:
            return self._points(place, place.shape)
        if not bands.fix([*known, *band], units):
            band = self._skewed(place) or band
        if bands.fix([*known, *band], units):
            return self._tiled(place, band)
        if len(band) > 1 and self._waiting(place):
            return self._tiled(place, band, is_shared=True)
        rows, best = [*place.open, *band], self._best_level(place)
        if not rows:
            raise Refusal("no loop order keeps its dependences", self.nest.root)
        row = next((row for row in rows if row.level_of(deepest(units)) != best), rows[0])
        return self._loop(replace(place, open=rows), rows[0] if self._waiting(place) else row)

    # Sequences.

    def _at_one_point(self, place: Place) -> Step:
        groups = components(place.units, place.edges)
        if any(len(group) > 1 for group in groups) or self._waiting(place):
            raise Refusal("no order of its statements keeps their dependences", self.nest.root)
        pieces = {piece.unit: piece for piece in place.pieces}
        return [Run(pieces[unit], [Copy(unit, (0,) * unit.depth)]) for [unit] in groups]

    def _waiting(self, place: Place) -> list[Temporary]:
        """Those whose cells do not yet tell their iterations apart. Their users cannot be parted."""
        present = dict.fromkeys(t for unit in place.units for t in unit.temporaries if t in self._shared)
        return [t for t in present if len({axis.level for axis in place.axes.get(t, ())}) < len(t.owner)]

    def _groups(self, place: Place, binding: Sequence[Temporary] = ()) -> list[list[Unit]]:
        links = {link for t in binding for pair in pairwise(self._shared[t]) for link in (pair, pair[::-1])}
        groups: list[list[Unit]] = []
        for group in components(place.units, {*place.edges, *links}):
            is_one_body = groups and len({unit.body for unit in (*groups[-1], *group)}) == 1
            if is_one_body and not self._choose(group[0], "fission", False, True):
                groups[-1] += group
            else:
                groups.append(group)
        return groups

    def _parted(self, place: Place, groups: Sequence[Sequence[Unit]]) -> Step:
        return [
            self._steps(place.with_only([p for p in place.pieces if p.unit in group])) for group in groups
        ]

    def _is_better_fused(self, place: Place, groups: Sequence[Sequence[Unit]]) -> bool:
        """It is if several of them stream through one array."""
        lead = deepest(place.units)
        moving = [n for n in range(lead.depth) if all(row.level_of(lead) != n for row in place.fixed)]
        streamed = [
            {
                reference.accesses[0].symbol
                for unit in group
                for reference in unit.references
                if unit.depth == lead.depth and all(reference.strides[n] for n in moving[-2:])
            }
            for group in groups
        ]
        is_shared = len(moving) > 1 and sum(map(len, streamed)) > len(set().union(*streamed))
        return self._choose(lead, f"fuse {len(place.fixed) + len(place.open) + 1}", is_shared, not is_shared)

    def _choose(self, unit: Unit, what: str, *options: bool) -> bool:
        answer = self.nest.site.choose(f"{self.name}.{unit.position + 1} {what}", options)
        self._is_changed |= answer != options[0]
        return answer

    # Loops.

    def _skewed(self, place: Place) -> list[Row]:
        known = [*place.fixed, *place.open]
        band = bands.whole_band(place.units, known, place.edges, self.nest) if self.is_bold else []
        return (
            band if band and self._choose(deepest(place.units), f"skew {len(known) + 1}", True, False) else []
        )

    def _model(self, place: Place, units: Sequence[Unit], fixed: Sequence[Row], rows: Sequence[Row]) -> Model:
        dense = {
            t: in_storage_order(axes)[-1].level for t, axes in place.axes.items() if in_storage_order(axes)
        }
        return Model(units, fixed, rows, place.edges, dense, self._subject)

    def _best_level(self, place: Place) -> int | None:
        """The one that the deepest unit would like innermost."""
        lead = deepest(place.units)
        body = [unit for unit in place.units if unit.body == lead.body]
        own = [bands.source_row(body, depth) for depth in range(lead.depth)]
        taken = {row.level_of(lead) for row in place.fixed}
        fixed, rows = ([row for n, row in enumerate(own) if (n in taken) == flag] for flag in (True, False))
        return self._model(place, body, fixed, rows).by_cost[0].level_of(lead) if rows else None

    def _tiled(self, place: Place, band: Sequence[Row], is_shared: bool = False) -> Step:
        waiting, lead = self._waiting(place), deepest(place.units)
        band = sorted(band, key=lambda row: -sum(self._owning_level(row, t) is not None for t in waiting))
        model = self._model(place, place.units, place.fixed, [*place.open, *band])
        best = self._best_level(place)
        inner = (
            next((row for row in band if row.level_of(lead) == best), None) if is_shared else model.inner()
        )
        packed = self._packed(place, model, inner) if inner and not is_shared and not waiting else []
        tiles = dict(place.tiles)
        inner_first = sorted(band, key=lambda row: row is not inner)
        if packed:
            tiles |= _packed_sizes(tiles, inner_first, model, inner, packed)
        else:
            tiles |= self._sizes(place, inner_first, model, inner, is_shared)
        self._is_changed |= not is_shared and any(tiles[row] for row in band)
        shape = None if inner is None or is_shared else model.shape(inner, tiles, self.is_bold)
        inside = replace(place, open=model.rows, tiles=tiles, shape=shape)
        packs = {
            reference: sorted(model.axes_of(reference), key=lambda row: row is inner) for reference in packed
        }
        return self._tile_loops(inside, [row for row in band if tiles[row]], packs)

    def _sizes(
        self, place: Place, rows: Sequence[Row], model: Model, inner: Row | None, is_shared: bool
    ) -> dict[Row, int]:
        """The rows that temporaries need cells along share the room for those."""
        waiting, sizes = self._waiting(place), {}
        owning = [row for row in rows if any(self._owning_level(row, t) is not None for t in waiting)]
        used = max((prod(axis.size for axis in place.axes.get(t, ())) for t in waiting), default=1)
        room = _MOST_CELLS // (used * max(len(waiting), 1))
        has_arrays = any(temporary.elements for temporary in waiting)
        room = min(room, MOST_COPIES[self.nest.site.is_c] // used) if has_arrays else room
        is_wanted = not is_shared and inner is not None and model.gains_from_tiles(inner)
        for row in rows:
            later = len(owning) - owning.index(row) - 1 if row in owning and not has_arrays else 0
            most = room // 8**later if row in owning else None
            is_alone = len(model.rows) == 1 and not is_shared and most is None
            sizes[row] = 0 if is_alone else model.tile_size(row, row is inner, is_wanted, most, is_shared)
            room //= sizes[row] if row in owning else 1
        return sizes

    def _packed(self, place: Place, model: Model, inner: Row) -> list[Reference]:
        """Those to copy, a tile at a time, so that the innermost loop finds them side by side."""
        packable = model.packable(inner)
        rows = {row for reference in packable for row in model.axes_of(reference)}
        fits = 0 < prod(place.tiles.get(row, 2) for row in rows) * len(packable) <= _MOST_CELLS // 4
        return packable if fits and model.choose("pack", True, False) else []

    def _tile_loops(
        self, place: Place, rows: Sequence[Row], packs: Mapping[Reference, Sequence[Row]]
    ) -> Step:
        if not rows:
            return [*(self._packing(place, *pack) for pack in packs.items()), self._steps(place)]
        row, counter = rows[0], place.pieces[0].counters
        inside = replace(
            self._inside(place, row, place.tiles[row]), counters={**place.counters, row: counter}
        )
        return sweep(
            row,
            place.tiles[row],
            deepest(place.units),
            counter,
            self._tile_loops(inside, rows[1:], packs),
            "tile",
        )

    def _packing(self, place: Place, reference: Reference, rows: Sequence[Row]) -> Step:
        """The loops that copy just those elements which the tile reads."""
        [piece] = (piece for piece in place.pieces if reference in piece.unit.references)
        unit, first = piece.unit, piece.counters
        axes = (
            Axis(r.level_of(unit) or 0, r.constants[unit], place.counters[r], place.tiles[r]) for r in rows
        )
        self._packs[reference] = list(axes)
        kept = ", ".join(f"x{n}" if stride else "0" for n, stride in enumerate(reference.strides))
        piece = Piece(unit, piece.relation(f"{kept}, {listed('c', first)}", self.nest).range().coalesce())
        piece = piece.inside(rows[1], 1, self.nest).inside(rows[0], 1, self.nest)
        run = Run(piece, [], fills=[reference])
        return sweep(rows[1], 1, unit, first, sweep(rows[0], 1, unit, first + 1, run))

    def _inside(self, place: Place, row: Row, size: int) -> Place:
        axes = dict(place.axes)
        for temporary in self._waiting(place):
            level, user = self._owning_level(row, temporary), self._shared[temporary][0]
            if level is None:
                raise Refusal(f"{temporary.symbol.name} would need too many copies", self.nest.root)
            others = (axis for axis in axes.get(temporary, ()) if axis.level != level)
            axes[temporary] = [*others, Axis(level, row.constants[user], place.pieces[0].counters, size)]
            self._cells[temporary] = axes[temporary]
        return replace(
            place, pieces=[piece.inside(row, size, self.nest) for piece in place.pieces], axes=axes
        )

    def _owning_level(self, row: Row, temporary: Temporary) -> int | None:
        """The level that the row follows, if the temporary has one value for each of its iterations."""
        (level, _), *others = {(row.level_of(unit), row.constants[unit]) for unit in self._shared[temporary]}
        return None if others or level is None or level >= len(temporary.owner) else level

    def _note(self, place: Place, row: Row) -> None:
        self._is_changed |= any(row.level_of(unit) != len(place.fixed) for unit in place.units)

    def _loop(self, place: Place, row: Row) -> Step:
        self._note(place, row)
        inside = replace(
            self._inside(place, row, 1),
            edges=bands.between(self.nest, place.edges, [row]),
            fixed=[*place.fixed, row],
            open=[other for other in place.open if other is not row],
        )
        return sweep(row, 1, deepest(place.units), place.pieces[0].counters, self._steps(inside))

    def _points(self, place: Place, shape: Shape) -> Step:
        if shape.outer:
            return self._loop(replace(place, shape=replace(shape, outer=shape.outer[1:])), shape.outer[0])
        if self._waiting(place):
            return self._loop(
                replace(place, shape=Shape(list(shape.jammed)[1:], {}, shape.inner)),
                [*shape.jammed, shape.inner][0],
            )
        kernels = Kernels(place.fixed, shape.jammed, shape.inner, place.edges, self.meetings, self.nest)
        if not shape.jammed:
            self._note(place, shape.inner)
            block = next(kernels.blocks(place.pieces), None)
            return kernels.loop(place.pieces, *block) if block else self._loop(place, shape.inner)
        inside, unjammed = place, Shape(list(shape.jammed), {}, shape.inner)
        for row, size in shape.jammed.items():
            inside = self._inside(inside, row, size)
        blocks = list(kernels.blocks(inside.pieces))
        if not blocks:
            return self._points(place, unjammed)
        self._is_changed = True
        step = kernels.around(
            inside.pieces, blocks, lambda rest: self._steps(replace(inside.with_only(rest), shape=unjammed))
        )
        for counter, (row, size) in reversed(list(enumerate(shape.jammed.items(), place.pieces[0].counters))):
            step = sweep(row, size, deepest(place.units), counter, step, "block")
        return step


def _packed_sizes(
    known: Mapping[Row, int],
    rows: Sequence[Row],
    model: Model,
    inner: Row | None,
    packed: Sequence[Reference],
) -> dict[Row, int]:
    """The axes of what is packed share the room for it."""
    sizes, axes = dict(known), {row for reference in packed for row in model.axes_of(reference)}
    for row in rows:
        others = prod(sizes.get(other, 16) for other in axes - {row})
        most = _MOST_CELLS // (len(packed) * others)
        is_axis = row in axes
        sizes[row] = (
            model.tile_size(row, row is inner, True, most, False) if is_axis else model.reuse_tile_size(row)
        )
    return sizes


def _by_source_loop(groups: Sequence[Sequence[Unit]]) -> Sequence[Sequence[Unit]]:
    """Join the neighbours that lie in one further loop of the source, which they may want to share."""
    depth = shared_depth([unit.levels for group in groups for unit in group])

    def loop(group: Sequence[Unit]) -> object:
        is_in_one = shared_depth([unit.levels for unit in group]) > depth
        return group[0].levels[depth] if is_in_one else group[0]

    return [[unit for group in run for unit in group] for _, run in groupby(groups, key=loop)]
