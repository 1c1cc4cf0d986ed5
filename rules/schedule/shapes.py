"""The cost model: which row of a band goes innermost, which are unrolled and jammed, and how large tiles are.

Each decision is a choice for `xevolver tune`, with the model's own answer first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple, TypeVar

from xevolver.api import Access

from .bands import Row, Vector, between, deepest, direction
from .nest import Nest
from .order import Edges
from .scalars import Temporary
from .units import Reference, Unit

Option = TypeVar("Option", int, str, bool)

_STRIDED = 8
"""What an element that is far from the last one costs, where its neighbour costs 1."""
_SERIAL = 6
"""What it costs that each trip waits for the one before."""
_LONG_TILES = (256, 1024, 512, 128, 64, 2048)
_SHORT_TILES = (48, 24, 8, 96, 192)
_LEAST_TILES = (32, 16, 12, 4, 2, 1)
_FACTORS = (4, 2, 8, 3, 6, 1)
_MOST_JAMMED_REFERENCES = 320


@dataclass(frozen=True)
class Shape:
    """How the points of a tile are run."""

    outer: Sequence[Row]
    jammed: Mapping[Row, int]
    inner: Row


class Subject(NamedTuple):
    nest: Nest
    name: str
    """What its choices' names start with."""
    changing: frozenset[Access]
    """The stores, and the reads of what they may store."""


class Model:
    """For some units, and rows that together tell the points of the deepest."""

    def __init__(
        self,
        units: Sequence[Unit],
        fixed: Sequence[Row],
        rows: Sequence[Row],
        edges: Edges,
        dense: Mapping[Temporary, int],
        subject: Subject,
    ) -> None:
        """`dense` gives the level along which a temporary's cells are neighbours, once that is settled."""
        self.units, self.rows, self.nest, self._dense = units, rows, subject.nest, dense
        self._changing = subject.changing
        self.lead = lead = deepest(units)
        self._name = f"{subject.name}.{lead.position + 1}"
        self._all = [*fixed, *rows]
        self._main = [unit for unit in units if unit.body == lead.body]
        self._edges = {pair: edge for pair, edge in edges.items() if set(pair) <= set(self._main)}
        self._directions = {row: direction(lead, row, self._all) for row in rows}
        self._is_skewed = any(row.level_of(lead) is None for row in rows)
        self.by_cost = sorted(rows, key=lambda row: (self._cost(row), -rows.index(row)))

    def choose(self, what: str, *options: Option) -> Option:
        options = tuple(dict.fromkeys(options))
        return options[0] if len(options) == 1 else self.nest.site.choose(f"{self._name} {what}", options)

    def _strides(self, row: Row) -> dict[object, int]:
        """For each element that the deepest units name, and each temporary."""
        along: Vector | None = self._directions[row]
        if along is None:
            return {}
        found: dict[object, int] = {r.key: r.stride(along) for unit in self._main for r in unit.references}
        for temporary in (temporary for unit in self._main for temporary in unit.temporaries):
            moving = [n for n in range(len(temporary.owner)) if along[n]]
            is_dense = all(self._dense.get(temporary, n) == n for n in moving)
            found[temporary] = bool(moving) if is_dense else _STRIDED
            if temporary.elements and not moving:  # It goes along the array, whose copies are interleaved.
                found[temporary] = 1
        return found

    def is_serial(self, row: Row) -> bool:
        return bool(
            between(self.nest, self._edges, (other for other in self.rows if other is not row), row, "<")
        )

    def packable(self, row: Row) -> list[Reference]:
        """Unchanging elements that stride along the row and one other, and that a third row reads again."""
        if self._is_skewed or len(self._main) > 1 or self.lead.part or not all(self._directions.values()):
            return []
        return [
            reference
            for reference in self.lead.references
            if reference.can_be_held and self._changing.isdisjoint(reference.accesses)
            if abs(reference.stride(self._directions[row] or ())) > 1
            and len(self.rows) > len(self.axes_of(reference)) == 2
        ]

    def axes_of(self, reference: Reference) -> list[Row]:
        return [row for row in self.rows if reference.strides[row.level_of(self.lead) or 0]]

    def _cost(self, row: Row) -> float:
        strides = (self._strides(row) | {reference.key: 1 for reference in self.packable(row)}).values()
        if not any(strides):
            return float("inf")
        return (
            sum(abs(s) if abs(s) <= 1 else _STRIDED for s in strides)
            + _SERIAL * self.is_serial(row)
            + len(self.packable(row))
        )

    def _reuse(self, row: Row, inner: Row) -> int:
        """How many loads and stores of the innermost loop the row's next iteration shares."""
        moving = self._strides(inner)
        return sum(
            bool(moving[key]) for key, stride in self._strides(row).items() if not stride and key in moving
        )

    def inner(self) -> Row:
        usable = [row for row in self.by_cost if self._directions[row]] or self.by_cost
        name = self.choose("innermost", *(row.name for row in usable))
        return next(row for row in usable if row.name == name)

    def gains_from_tiles(self, inner: Row) -> bool:
        others = [row for row in self.rows if row is not inner]
        is_crossed = any(abs(stride) > 1 for stride in self._strides(inner).values())
        is_reused = any(self._reuse(row, inner) for row in others)
        return bool(others) and (is_crossed or (len(others) > 1 and (is_reused or self._is_skewed)))

    def tile_size(self, row: Row, is_inner: bool, is_wanted: bool, most: int | None, is_shared: bool) -> int:
        """0 leaves the row whole, unless there is a `most`. A shared tile keeps data for the next loop."""
        sizes = [*_LONG_TILES, *_SHORT_TILES[:1]] if is_inner else [*_SHORT_TILES, *_LONG_TILES[:2]]
        if is_inner and self._is_skewed:  # Its rows start anywhere in a cache line, so their ends are dear.
            sizes.insert(0, _LONG_TILES[1])
        elif not is_inner and (is_shared or self._is_skewed):
            sizes.insert(0, _SHORT_TILES[1 + (len(self.rows) > 3)])
        if most is not None:
            sizes = [size for size in sizes if size <= most] or [s for s in _LEAST_TILES if s <= most] or [1]
        elif not is_shared or is_inner:
            sizes.insert(int(is_wanted) * 2, 0)
        return self.choose(f"tile {row.name}", *sizes)

    def reuse_tile_size(self, row: Row) -> int:
        """For a row along which packed elements are read again, which is what pays for packing them."""
        return self.choose(f"tile {row.name}", *sorted(_SHORT_TILES, reverse=True), 0)

    def shape(self, inner: Row, tiles: Mapping[Row, int], may_jam: bool) -> Shape:
        others = [row for row in self.rows if row is not inner]
        is_serial = self.is_serial(inner)
        usable = (row for row in reversed(others) if self._directions[row] and self._directions[inner])

        def merit(row: Row) -> tuple[int, int, bool]:
            return -self._reuse(row, inner), sum(map(abs, self._directions[row] or ())), self.is_serial(row)

        candidates = sorted(usable, key=merit)[: 2 * may_jam]
        size = sum(len(unit.accesses) + 1 for unit in self._main)
        jammed: dict[Row, int] = {}
        for row in candidates:
            room = _MOST_JAMMED_REFERENCES // (size * prod(jammed.values()))
            fitting = [f for f in _FACTORS if f == 1 or (f <= room and not tiles.get(row, 0) % f)]
            is_wanted = self._reuse(row, inner) or (is_serial and not jammed)
            # A vector loop keeps a register for each copy, and two rows of four would need too many.
            is_first_of_two = not is_serial and not jammed and self._reuse(candidates[-1], inner)
            best = [1] if not is_wanted else [2] * bool(is_first_of_two and row is not candidates[-1])
            factor = self.choose(f"jam {row.name}", *(f for f in best if f in fitting), *fitting)
            jammed |= {row: factor} if factor > 1 else {}
        if len(others) > 1 and self.choose("swap outer", False, True):
            others.reverse()
        # The copies that add to one element go side by side.
        in_block = sorted((row for row in others if row in jammed), key=self.is_serial)
        is_reused = any(self._reuse(row, inner) for row in in_block)
        if is_serial and self._are_chained(in_block, inner) and self.choose("lag", not is_reused, is_reused):
            for row in in_block:
                inner = inner.plus(row, self.units)
        return Shape(
            [row for row in others if row not in jammed], {row: jammed[row] for row in in_block}, inner
        )

    def _are_chained(self, jammed: Sequence[Row], inner: Row) -> bool:
        """Whether a copy would wait for another of its trip. Lagging a trip behind frees it."""
        equal = [row for row in self.rows if row not in jammed]
        return any(between(self.nest, self._edges, equal, row, "<") for row in jammed)
