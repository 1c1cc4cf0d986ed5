"""A new order for a nest, as a tree of loops and sequences."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import islpy as isl

from .bands import Row, Vector
from .nest import Nest, listed
from .scalars import Temporary
from .units import Reference, Unit


@dataclass(frozen=True)
class Piece:
    """Some points of a unit. After its coordinates, each has the counters `cn` of the new loops around it."""

    unit: Unit
    points: isl.Set

    @property
    def counters(self) -> int:
        return self.points.dim(isl.dim_type.set) - self.unit.depth

    def relation(self, image: str, nest: Nest, *constraints: str) -> isl.Map:
        """From its points to a list of terms in them."""
        own = ", ".join(filter(None, (listed("x", self.unit.depth), listed("c", self.counters))))
        text = f"{{ [{own}] -> [{image.strip(', ')}] : {' and '.join(['0 = 0', *constraints])} }}"
        return isl.Map(text, nest.context).intersect_domain(self.points)

    def inside(self, row: Row, size: int, nest: Nest) -> "Piece":
        """With a counter for the row's values, taken so many at a time."""
        value, kept = row.text(self.unit), f"{listed('x', self.unit.depth)}, {listed('c', self.counters)}"
        added = self.relation(f"{kept.strip(', ')}, new", nest, f"{size}new <= {value} < {size}new + {size}")
        return Piece(self.unit, added.range())


class Copy(NamedTuple):
    unit: Unit
    shift: Vector
    """From the coordinates of the piece that it runs with."""


@dataclass(frozen=True)
class Run:
    """What is done at each point of a piece."""

    piece: Piece
    copies: Sequence[Copy]
    held: frozenset[Reference | Temporary] = frozenset()
    """What may stay in a scalar throughout the loop directly around it."""
    is_independent: bool = False
    """That loop carries no dependence."""
    fills: Sequence[Reference] = ()
    """Those whose elements it packs, instead of running copies."""


@dataclass(frozen=True)
class Sweep:
    """A loop. Its variable is `sign*(size*counter - offset)`, so that it reads like the source's index."""

    name: str
    counter: int
    size: int
    offset: int
    sign: int
    body: "Step"


Step: TypeAlias = Run | Sweep | list["Step"]


class Axis(NamedTuple):
    """A dimension of a temporary's cells: how far a level's coordinate is into its tile."""

    level: int
    constant: int
    counter: int
    size: int


def in_storage_order(axes: Sequence[Axis]) -> list[Axis]:
    """The longest is last, since that is the one that the innermost loop runs along."""
    return sorted((axis for axis in axes if axis.size > 1), key=lambda axis: axis.size)


@dataclass
class Plan:
    steps: Step
    cells: Mapping[Temporary, Sequence[Axis]]
    packs: Mapping[Reference, Sequence[Axis]]
    """Elements that are read from a copy of their tile, in which the last axis is dense."""


def sweep(row: Row, size: int, lead: Unit, counter: int, body: Step, role: str = "") -> Sweep:
    level = row.level_of(lead)
    sign, offset = (1, 0) if level is None else (lead.levels[level].sign, row.constants[lead])
    return Sweep(f"{row.name}_{role or 'at'}", counter, size, offset, sign, body)


def runs_of(step: Step) -> Iterator[Run]:
    if isinstance(step, Run):
        yield step
    else:
        for inner in [step.body] if isinstance(step, Sweep) else step:
            yield from runs_of(inner)
