"""The runs of statements that are ordered as one, and the array elements that they name."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import islpy as isl

from xevolver.api import Access, Expr, Statement, Strides

from ..loop.scalar_replace import is_holdable, may_be_skipped
from .nest import Leaf, Levels, Nest, statements_of
from .scalars import Scalars, Temporary

_MOST_APART = 4
"""A longer run of statements stays in one piece."""
_FAR = 1009
"""Stands for the length of a row."""


@dataclass(frozen=True, eq=False)
class Reference:
    """The accesses of a unit that are spelt alike."""

    key: str
    accesses: list[Access]
    strides: tuple[int, ...]
    """How far it moves along each level. Only 0, 1 and -1 are exact."""
    can_be_held: bool
    """It depends on nothing that changes but the indices, and each run of the unit touches it."""

    @property
    def writes(self) -> bool:
        return any(access.writes for access in self.accesses)

    def stride(self, direction: tuple[int, ...]) -> int:
        return sum(stride * step for stride, step in zip(self.strides, direction, strict=True))


@dataclass(frozen=True, eq=False)
class Unit:
    position: int
    levels: Levels
    statements: list[Statement]
    points: isl.Set
    accesses: list[Access]
    """Those that order it."""
    references: list[Reference]
    temporaries: list[Temporary] = field(default_factory=list)
    part: int = 0
    """Units that differ only in this divide the points of one run of statements."""

    @property
    def depth(self) -> int:
        return len(self.levels)

    @property
    def body(self) -> tuple[Levels, int]:
        """Equal for units that run at the same points."""
        return self.levels, self.part


def units_of(nest: Nest, scalars: Scalars) -> list[Unit]:
    units: list[Unit] = []
    for leaves in _runs(nest, scalars):
        statements, levels = statements_of(leaves), leaves[0].levels
        accesses = nest.facts.accesses(statements)
        if accesses or any(s.comments or not nest.facts.declares(s) for s in statements):
            temporaries = [t for t in scalars.temporaries if not set(leaves).isdisjoint(t.leaves)]
            shared = [access for access in accesses if not scalars.is_private(access)]
            copied = {temporary.symbol for temporary in temporaries}
            references = _references([a for a in shared if a.symbol not in copied], statements, levels, nest)
            units.append(
                Unit(len(units), levels, statements, nest.points(levels), shared, references, temporaries)
            )
    return units


def _runs(nest: Nest, scalars: Scalars) -> Iterator[list[Leaf]]:
    continued = {leaf for tie in scalars.ties for leaf in tie[1:]}
    for _, neighbours in groupby(nest.leaves, key=lambda leaf: leaf.levels):
        runs: list[list[Leaf]] = []
        for leaf in neighbours:
            if leaf in continued:
                runs[-1].append(leaf)
            else:
                runs.append([leaf])
        yield from runs if len(runs) <= _MOST_APART else [[leaf for run in runs for leaf in run]]


def _references(
    accesses: list[Access], statements: list[Statement], levels: Levels, nest: Nest
) -> list[Reference]:
    site = nest.site
    alike: dict[str, list[Access]] = {}
    for access in accesses:
        if access.reference is not None and access.subscripts and not access.bounds_only:
            alike.setdefault(site.key(site.text(Expr(access.reference))).replace(" ", ""), []).append(access)
    indices = {level.index for level in levels}
    strides = [Strides(level.loop, site) for level in levels]
    certain = {statement.element for statement in statements if not statement.blocks}
    references = []
    for key, uses in alike.items():
        steps = [along.of(uses[0]).steps for along in strides]
        can_be_held = (
            all(None not in own for own in steps)
            and all(is_holdable(use, nest.root, site, but_for=indices) for use in uses)
            and any(use.statement in certain and not may_be_skipped(use) for use in uses)
        )
        moves = tuple(_stride(own[::-1] if site.is_c else own) for own in steps)
        references.append(Reference(key, uses, moves, can_be_held))
    return references


def _stride(steps: list[str | None]) -> int:
    """From what a trip adds to each subscript, the fastest first."""
    known = [int(step) if step and step.lstrip("-").isdecimal() else _FAR - 12 for step in steps]
    return sum(step * _FAR**place for place, step in enumerate(known)) or _FAR * any(known)
