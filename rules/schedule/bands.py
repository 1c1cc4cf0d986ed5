"""Rows: the directions in which the units' points can be swept without running any too early.

Rows that are each forward for every edge form a band. Its loops may be tiled, and run in any order.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import combinations_with_replacement, count, islice
from operator import add

import islpy as isl

from .nest import Nest, listed, shared_depth
from .order import Edges
from .units import Unit

Vector = tuple[int, ...]
_MOST_SKEWED_UNITS = 12
_MOST_SKEW = 6
_MOST_TRIES = 300
_MOST_SKEWS = 40
_MOST_DELAY = 16


@dataclass(frozen=True, eq=False)
class Row:
    """An affine function of each unit's coordinates."""

    name: str
    factors: Mapping[Unit, Vector]
    constants: Mapping[Unit, int]

    def text(self, unit: Unit, letter: str = "x") -> str:
        terms = (f" + {factor}{letter}{n}" for n, factor in enumerate(self.factors[unit]) if factor)
        return f"({self.constants[unit]}{''.join(terms)})"

    def level_of(self, unit: Unit) -> int | None:
        """The depth of the one level that it follows, if it does."""
        factors = self.factors[unit]
        return factors.index(1) if sum(map(abs, factors)) == sum(factors) == 1 else None

    def plus(self, other: "Row", units: Sequence[Unit]) -> "Row":
        factors = {unit: tuple(map(add, self.factors[unit], other.factors[unit])) for unit in units}
        return Row(self.name, factors, {unit: self.constants[unit] + other.constants[unit] for unit in units})


def deepest(units: Iterable[Unit]) -> Unit:
    return max(
        units,
        key=lambda unit: (unit.depth, unit.points.affine_hull().n_constraint() == 0, len(unit.references)),
    )


def between(
    nest: Nest, edges: Edges, equal: Iterable[Row], row: Row | None = None, relation: str = "="
) -> Edges:
    """Those whose ends are equal in some rows, and stand in that relation in another."""
    asked = [*((one, "=") for one in equal), *([(row, relation)] if row else [])]
    found: Edges = {}
    for (first, second), edge in edges.items():
        constraints = (f"{one.text(first)} {sign} {one.text(second, 'y')}" for one, sign in asked)
        narrowed = edge.intersect(nest.pairs(first.depth, second.depth, *constraints))
        found |= {} if narrowed.is_empty() else {(first, second): narrowed}
    return found


def is_forward(row: Row, edges: Edges, nest: Nest) -> bool:
    return not between(nest, edges, (), row, ">")


@lru_cache(maxsize=1 << 12)
def _solution(
    matrix: tuple[Vector, ...], values: Vector, size: int, is_zero_wanted: bool = True
) -> Vector | None:
    equations = [
        f"{' + '.join(map('{}x{}'.format, row, range(size)))} = {v}"
        for row, v in zip(matrix, values, strict=True)
    ]
    equations += [] if is_zero_wanted else [f"({' or '.join(f'x{n} > 0' for n in range(size))})"]
    point = isl.Set(f"{{ [{listed('x', size)}] : {' and '.join(['0 = 0', *equations])} }}").sample_point()
    if point.is_void():
        return None
    return tuple(point.get_coordinate_val(isl.dim_type.set, n).to_python() for n in range(size))


def step_for(unit: Unit, rows: Sequence[Row], changes: Sequence[int]) -> Vector | None:
    """The move of the unit's coordinates that changes the rows by so much."""
    return _solution(tuple(row.factors[unit] for row in rows), tuple(changes), unit.depth)


def direction(unit: Unit, row: Row, rows: Sequence[Row]) -> Vector | None:
    return step_for(unit, rows, [int(other is row) for other in rows])


def fix(rows: Sequence[Row], units: Iterable[Unit]) -> bool:
    """Whether the rows' values tell each unit's point."""
    matrices = ((tuple(row.factors[unit] for row in rows), unit.depth) for unit in units)
    return not any(_solution(matrix, (0,) * len(rows), size, False) for matrix, size in matrices)


def _adds_to(row: Row, rows: Sequence[Row], unit: Unit) -> bool:
    """Whether it can change while those stay."""
    moves = (step_for(unit, [*rows, row], [0] * len(rows) + [size]) for size in range(1, _MOST_SKEW + 1))
    return any(moves)


def source_row(units: Sequence[Unit], depth: int) -> Row:
    level = units[0].levels[depth]
    factors = {unit: tuple(int(n == depth) for n in range(unit.depth)) for unit in units}
    return Row(level.loop.index.name, factors, dict.fromkeys(units, -level.first))


def source_band(units: Sequence[Unit], known: Sequence[Row], edges: Edges, nest: Nest) -> list[Row]:
    """The next loops that the source has around them all, for as long as they are forward."""
    band: list[Row] = []
    for depth in range(shared_depth([unit.levels for unit in units])):
        row = source_row(units, depth)
        if any(_adds_to(row, [*known, *band], unit) for unit in units):
            if not is_forward(row, edges, nest):
                break
            band.append(row)
    return band


def whole_band(units: Sequence[Unit], known: Sequence[Row], edges: Edges, nest: Nest) -> list[Row]:
    """Forward rows that, with the known ones, tell every point. Empty if none are found."""
    if len(units) > _MOST_SKEWED_UNITS or not edges:
        return []
    bands = (find(units, known, edges, nest) for find in (_aligned_band, _skewed_band))
    return next((band for band in bands if fix([*known, *band], units)), [])


def _aligned_band(units: Sequence[Unit], known: Sequence[Row], edges: Edges, nest: Nest) -> list[Row]:
    """The deepest unit's own loops, into which the others are sunk."""
    lead = deepest(units)
    band: list[Row] = []
    for depth in range(lead.depth):
        row = source_row([lead], depth)
        if _adds_to(row, [*known, *band], lead):
            others = sorted(
                (u for u in units if u is not lead), key=lambda u: -shared_depth([u.levels, lead.levels])
            )
            band += islice(_widened(row, others, [*known, *band], edges, nest, count()), 1)
    return band


def _widened(
    row: Row, others: Sequence[Unit], known: Sequence[Row], edges: Edges, nest: Nest, tries: Iterator[int]
) -> Iterator[Row]:
    """Each way to keep the row forward while the others follow one of their levels, or stay put."""
    newest = list(row.factors)[-1]
    own = {pair: edge for pair, edge in edges.items() if newest in pair and set(pair) <= set(row.factors)}
    if next(tries) > _MOST_TRIES or not is_forward(row, own, nest):
        return
    if not others:
        yield row
        return
    unit, lead = others[0], next(iter(row.factors))
    level = lead.levels[row.level_of(lead) or 0]
    depths = [n for n, one in enumerate(unit.levels) if one is level] or range(-1, unit.depth)
    factors = [tuple(int(n == depth) for n in range(unit.depth)) for depth in depths]
    rows = [
        Row(row.name, {**row.factors, unit: one}, {**row.constants, unit: row.constants[lead] * any(one)})
        for one in factors
    ]
    for wider in sorted(rows, key=lambda wider: not _adds_to(wider, known, unit)):
        yield from _widened(wider, others[1:], known, edges, nest, tries)


def _skewed_band(units: Sequence[Unit], known: Sequence[Row], edges: Edges, nest: Nest) -> list[Row]:
    """The deepest unit's own loops, each with as few of the rows before it added as make it forward."""
    lead = deepest(units)
    band: list[Row] = []
    for depth in range(lead.depth):
        plain = _counterparts(units, lead, depth, nest)
        if not _adds_to(plain, [*known, *band], lead):
            continue
        moving = [row for row in (*known, *band) if between(nest, edges, (), row, "<")]
        additions = (one for n in range(_MOST_SKEW + 1) for one in combinations_with_replacement(moving, n))
        skewed = (reduce(lambda row, other: row.plus(other, units), added, plain) for added in additions)
        row = next(filter(None, (_shifted(row, edges, nest) for row in islice(skewed, _MOST_SKEWS))), None)
        if row is None:
            break
        band.append(row)
    return band


def _counterparts(units: Sequence[Unit], lead: Unit, depth: int, nest: Nest) -> Row:
    """Each unit follows its level at that depth, or if it has fewer, one whose index has that name."""
    own = source_row([lead], depth)
    factors = {}
    for unit in units:
        names = [nest.site.key(level.loop.index.name) for level in unit.levels]
        matches = (
            n == depth if unit.depth == lead.depth else name == nest.site.key(own.name)
            for n, name in enumerate(names)
        )
        factors[unit] = tuple(map(int, matches))
    return Row(own.name, factors, {unit: own.constants[lead] * any(factors[unit]) for unit in units})


def _shifted(row: Row, edges: Edges, nest: Nest) -> Row | None:
    """With each unit delayed by the least constant that makes it forward, if there are such."""
    lags: dict[tuple[Unit, Unit], int] = {}
    for (first, second), edge in edges.items():
        ends = f"[[{listed('x', first.depth)}] -> [{listed('y', second.depth)}]]"
        ahead = isl.Map(f"{{ {ends} -> [{row.text(first)} - {row.text(second, 'y')}] }}", nest.context)
        most = edge.wrap().apply(ahead).project_out_all_params().dim_max_val(0)
        if not most.is_int():
            return None
        lags[first, second] = most.to_python()
    delays = dict.fromkeys(row.factors, 0)
    for _ in range(len(delays) + 1):
        late = {pair: lag for pair, lag in lags.items() if delays[pair[1]] < delays[pair[0]] + lag}
        if not late:
            constants = {unit: row.constants[unit] + delay for unit, delay in delays.items()}
            return Row(row.name, row.factors, constants) if max(delays.values()) <= _MOST_DELAY else None
        for (first, second), lag in late.items():
            delays[second] = max(delays[second], delays[first] + lag)
    return None
