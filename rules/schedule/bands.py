"""Rows: the directions in which the units' points can be swept without running any too early.

Rows that are each forward for every edge form a band. Its loops may be tiled, and run in any order.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, islice
from operator import add

import islpy as isl

from .nest import Nest, listed, shared_depth
from .order import Edges
from .units import Unit

Vector = tuple[int, ...]
_MOST_SKEWED_UNITS = 12
_MOST_SKEW = 6
_MOST_TRIES = 300
_MOST_OPERATIONS = 200_000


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
    """From isl's scheduler."""
    lead = deepest(units)
    band: list[Row] = []
    for factors, constants in _scheduled(units, edges, nest):
        taken = {row.name for row in (*known, *band)}
        names = [level.loop.index.name for level, f in zip(lead.levels, factors[lead], strict=True) if f]
        name = next((name for name in reversed(names) if name not in taken), f"wave{len(taken)}")
        row = Row(name, factors, constants)
        if _adds_to(row, [*known, *band], lead) and is_forward(row, edges, nest):
            band.append(row)
    return band


def _scheduled(
    units: Sequence[Unit], edges: Edges, nest: Nest
) -> Iterable[tuple[dict[Unit, Vector], dict[Unit, int]]]:
    context, names = nest.context, {unit: f"U{n}" for n, unit in enumerate(units)}
    context.set_schedule_max_coefficient(_MOST_SKEW)
    context.set_schedule_max_constant_term(2 * _MOST_SKEW)
    context.set_schedule_maximize_band_depth(1)
    context.set_schedule_whole_component(1)
    context.set_schedule_treat_coalescing(0)
    domain, order = isl.UnionSet("{}", context), isl.UnionMap("{}", context)
    for unit, name in names.items():
        domain = domain.union(isl.UnionSet.from_set(unit.points.set_tuple_name(name)))
    for (first, second), edge in edges.items():
        named = edge.set_tuple_name(isl.dim_type.in_, names[first]).set_tuple_name(
            isl.dim_type.out, names[second]
        )
        order = order.union(isl.UnionMap.from_map(named))
    constraints = isl.ScheduleConstraints.on_domain(domain).set_validity(order).set_proximity(order)
    try:
        with nest.bounded(_MOST_OPERATIONS):
            top = constraints.compute_schedule().get_root().child(0)
    except isl.Error:
        return
    if isl.schedule_node_type(top.get_type()) != isl.schedule_node_type.band:
        return
    band = top.band_get_partial_schedule()
    for member in range(top.band_n_member()):
        found = {unit: _coefficients(band.get_union_pw_aff(member), name) for unit, name in names.items()}
        affine = {unit: function for unit, function in found.items() if function}
        if len(affine) == len(units):
            yield {u: f[:-1] for u, f in affine.items()}, {u: f[-1] for u, f in affine.items()}


def _coefficients(member: isl.UnionPwAff, name: str) -> Vector | None:
    """The factors, and last the constant. None if parameters or divisions take part."""
    parts = member.get_pw_aff_list()
    own = next(p for p in map(parts.get_at, range(len(parts))) if p.domain().get_tuple_name() == name)
    (_, function), *others = own.get_pieces()
    parameters = function.dim(isl.dim_type.param)
    if others or function.dim(isl.dim_type.div) or function.involves_dims(isl.dim_type.param, 0, parameters):
        return None
    values = [
        function.get_coefficient_val(isl.dim_type.in_, n) for n in range(function.dim(isl.dim_type.in_))
    ]
    values.append(function.get_constant_val())
    return tuple(value.to_python() for value in values) if all(value.is_int() for value in values) else None
