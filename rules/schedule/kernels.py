"""Innermost loops: the part of each block where all its copies exist, and what it can keep in scalars."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product

import islpy as isl

from .bands import Row, between, direction, step_for
from .nest import Nest, listed
from .order import Edges, Meetings, components
from .plan import Copy, Piece, Run, Step, sweep
from .scalars import Temporary
from .units import Reference, Unit

Block = tuple[list[Unit], isl.Set]
"""Units, and the counters and values of the innermost row at which only they run, with all their copies."""


class Kernels:
    """The last counters of the pieces are those of the jammed rows' blocks."""

    def __init__(
        self,
        fixed: Sequence[Row],
        jammed: Mapping[Row, int],
        inner: Row,
        edges: Edges,
        meetings: Meetings,
        nest: Nest,
    ) -> None:
        self.jammed, self.inner, self.edges, self.meetings, self.nest = jammed, inner, edges, meetings, nest
        self.rows = [*fixed, *jammed, inner]

    def _trips(self, piece: Piece, offsets: Sequence[int] = ()) -> isl.Map:
        """To the counters and the innermost row's value, from the points at these offsets in their block."""
        first = piece.counters - len(self.jammed)
        placed = (
            f"{row.text(piece.unit)} = {size}c{first + n} + {offset}"
            for n, ((row, size), offset) in enumerate(zip(self.jammed.items(), offsets, strict=False))
        )
        return piece.relation(
            f"{listed('c', piece.counters)}, {self.inner.text(piece.unit)}", self.nest, *placed
        )

    def blocks(self, pieces: Sequence[Piece]) -> Iterator[Block]:
        for body in dict.fromkeys(piece.unit.body for piece in pieces):
            own = [piece for piece in pieces if piece.unit.body == body]
            units = self._in_order([piece.unit for piece in own])
            if not units or not all(
                direction(units[0], row, self.rows) for row in (*self.jammed, self.inner)
            ):
                continue
            # A piece that is jammed is convex, so it holds a block if it holds the corners.
            corners = product(own, product(*((0, size - 1) for size in self.jammed.values())))
            whole, *others = (self._trips(piece, corner).range() for piece, corner in corners)
            for other in others:
                whole = whole.intersect(other)
            if not self.jammed:
                is_all = len(own) == len(pieces) and all(self._trips(p).range().is_equal(whole) for p in own)
                yield from [(units, whole)] * is_all
                continue
            for piece in (piece for piece in pieces if piece not in own):
                whole = whole.subtract(self._trips(piece).range().remove_divs())
            parts = whole.detect_equalities().coalesce().remove_redundancies().get_basic_sets()
            convex = [part for part in parts if not part.dim(isl.dim_type.div)]
            if convex and all(abs(level.step) == 1 for level in units[0].levels):
                yield units, min(convex, key=lambda part: part.affine_hull().n_constraint()).to_set()

    def _in_order(self, units: Sequence[Unit]) -> list[Unit]:
        """As they run at one point of all rows. Empty unless their rows differ only by a shift."""
        edges = {pair: edge for pair, edge in self.edges.items() if set(pair) <= set(units)}
        groups = components(units, between(self.nest, edges, self.rows))
        is_alike = all(row.factors[unit] == row.factors[units[0]] for row in self.rows for unit in units)
        are_shifts = is_alike and all(self._shift(units[0], unit, ()) is not None for unit in units)
        return [unit for [unit] in groups] if are_shifts and len(groups) == len(units) else []

    def _shift(self, lead: Unit, unit: Unit, offsets: Sequence[int]) -> tuple[int, ...] | None:
        added = dict(zip(self.jammed, offsets, strict=False))
        return step_for(
            unit, self.rows, [r.constants[lead] - r.constants[unit] + added.get(r, 0) for r in self.rows]
        )

    def around(
        self, pieces: Sequence[Piece], blocks: Sequence[Block], rest: Callable[[list[Piece]], Step]
    ) -> Step:
        """The loops over the blocks, and between them the `rest` of the points."""
        if not blocks:
            return rest(list(pieces)) if pieces else []
        (units, whole), *others = blocks
        size = whole.dim(isl.dim_type.set)
        sooner = self.nest.pairs(
            size, size, *(f"x{n} = y{n}" for n in range(size - 1)), f"x{size - 1} > y{size - 1}"
        )
        before = whole.apply(sooner).subtract(whole).coalesce()
        after = whole.union(whole.apply(sooner)).coalesce().complement().coalesce()
        sides = [
            self.around(self._within(pieces, side), self._blocks_within(others, side), rest)
            for side in (before, after)
        ]
        return [sides[0], self.loop(pieces, units, whole), sides[1]]

    def _within(self, pieces: Sequence[Piece], region: isl.Set) -> list[Piece]:
        parts = (Piece(p.unit, self._trips(p).intersect_range(region).domain().coalesce()) for p in pieces)
        return [part for part in parts if not part.points.is_empty()]

    @staticmethod
    def _blocks_within(blocks: Sequence[Block], region: isl.Set) -> list[Block]:
        parts = ((units, whole.intersect(region).coalesce()) for units, whole in blocks)
        return [(units, whole) for units, whole in parts if not whole.is_empty()]

    def loop(self, pieces: Sequence[Piece], units: Sequence[Unit], whole: isl.Set) -> Step:
        lead = units[0]
        own = {piece.unit: piece for piece in pieces if piece.unit in units}
        first = self._trips(own[lead], [0] * len(self.jammed)).intersect_range(whole).domain().coalesce()
        offsets = product(*map(range, self.jammed.values()))
        copies = [Copy(unit, self._shift(lead, unit, offset) or ()) for offset in offsets for unit in units]
        loops = {unit: self._loop_of(piece, whole) for unit, piece in own.items()}
        together = {(a, b): loops[a].apply_range(loops[b].reverse()) for a, b in product(units, repeat=2)}
        inside = {pair: self.edges[pair].intersect(together[pair]) for pair in together if pair in self.edges}
        along = direction(lead, self.inner, self.rows) or ()
        temporaries = {
            temporary for unit in units for temporary in unit.temporaries if not temporary.elements
        }
        steady = {temporary for temporary in temporaries if not any(along[: len(temporary.owner)])}
        held: set[Reference | Temporary] = {*self._held(units, along, together), *steady}
        has_loops = any(True for unit in units for statement in unit.statements for _ in statement.loops())
        is_independent = not has_loops and not between(self.nest, inside, (), self.inner, "<")
        piece = Piece(lead, first).inside(self.inner, 1, self.nest)
        return sweep(
            self.inner, 1, lead, piece.counters - 1, Run(piece, copies, frozenset(held), is_independent)
        )

    def _loop_of(self, piece: Piece, whole: isl.Set) -> isl.Map:
        """From the unit's coordinates to the counters, which tell one run of the loop from another."""
        points = self._trips(piece).intersect_range(whole).domain()
        return isl.Map.from_range(points).move_dims(
            isl.dim_type.in_, 0, isl.dim_type.out, 0, piece.unit.depth
        )

    def _held(
        self, units: Sequence[Unit], along: tuple[int, ...], together: Mapping[tuple[Unit, Unit], isl.Map]
    ) -> list[Reference]:
        """The elements that stay the same in the loop, and that it reaches in no other way."""
        references = [reference for unit in units for reference in unit.references]
        homes = {access: reference for reference in references for access in reference.accesses}
        moving = [n for n, step in enumerate(along) if step]
        keys = {r.key for r in references if r.can_be_held and not any(r.strides[n] for n in moving)}
        keys -= {reference.key for reference in references if not reference.can_be_held}
        for pair, same_loop in together.items():
            for first, second, points in self.meetings.get(pair, ()):
                one, other = homes.get(first), homes.get(second)
                if one is None or one.key not in keys:
                    continue
                met = points.intersect(same_loop)
                if other is not None and other.key == one.key:
                    depth = pair[0].depth
                    alike = (f"x{n} = y{n}" for n, stride in enumerate(one.strides) if stride)
                    met = met.subtract(self.nest.pairs(depth, depth, *alike))
                keys -= set() if met.is_empty() else {one.key}
        return [reference for reference in references if reference.key in keys]
