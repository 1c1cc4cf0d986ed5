"""Which runs of the units must come before which."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import product
from typing import NamedTuple

import islpy as isl

from xevolver.api import Access

from .nest import Nest, shared_depth
from .units import Unit

Edges = dict[tuple[Unit, Unit], isl.Map]
"""For two units, the points of the first that must precede points of the second."""


class Meeting(NamedTuple):
    """The points at which two accesses, one of them a write, touch the same memory."""

    first: Access
    second: Access
    points: isl.Map


Meetings = dict[tuple[Unit, Unit], list[Meeting]]


def meetings_of(units: Sequence[Unit], nest: Nest) -> Meetings:
    @cache
    def relation(text: str) -> isl.Map:
        return isl.Map(text, nest.context).detect_equalities().coalesce()

    homes = {access.statement: unit for unit in units for access in unit.accesses}
    found: Meetings = {}
    for conflict in nest.facts.conflicts(nest.root, (access for unit in units for access in unit.accesses)):
        first, second = homes[conflict.source.statement], homes[conflict.sink.statement]
        points = relation(conflict.relation(first.depth, second.depth))
        for work in (work for work in first.temporaries if work.symbol is conflict.source.symbol):
            same = (f"x{n} = y{n}" for n in range(len(work.owner)))
            points = points.intersect(nest.pairs(first.depth, second.depth, *same))
        found.setdefault((first, second), []).append(Meeting(conflict.source, conflict.sink, points))
    return found


def edges_of(units: Sequence[Unit], meetings: Meetings, nest: Nest) -> Edges:
    edges: Edges = {}
    for first, second in product(units, repeat=2):
        distinct = {id(meeting.points): meeting.points for meeting in meetings.get((first, second), ())}
        relations = list(distinct.values())
        for temporary in (temporary for temporary in first.temporaries if not temporary.elements):
            if temporary in second.temporaries and _is_written(temporary.symbol, (first, second), nest):
                same = (f"x{n} = y{n}" for n in range(len(temporary.owner)))
                relations.append(nest.pairs(first.depth, second.depth, *same))
        if relations:
            edge = _precedes(first, second, nest).intersect(union(relations))
            edge = edge.intersect_domain(first.points).intersect_range(second.points).coalesce()
            edges |= {} if edge.is_empty() else {(first, second): edge}
    return edges


def union(relations: Sequence[isl.Map]) -> isl.Map:
    whole = relations[0]
    for relation in relations[1:]:
        whole = whole.union(relation)
    return whole.coalesce()


def _is_written(symbol: object, units: Collection[Unit], nest: Nest) -> bool:
    return any(
        a.writes and a.symbol is symbol for unit in units for a in nest.facts.accesses(unit.statements)
    )


def _precedes(first: Unit, second: Unit, nest: Nest) -> isl.Map:
    """In the source."""
    depth = shared_depth([first.levels, second.levels])
    cases = [[*(f"x{n} = y{n}" for n in range(level)), f"x{level} < y{level}"] for level in range(depth)]
    cases += [[f"x{n} = y{n}" for n in range(depth)]] * (first.position < second.position)
    return union([nest.pairs(first.depth, second.depth, *case) for case in cases])


def cut_at_turning_points(
    units: Sequence[Unit], meetings: Meetings, nest: Nest
) -> tuple[list[Unit], Meetings]:
    """Divide an innermost loop at the one trip that overwrites an element which all its trips read.

    Before and after that trip, the iterations are independent.
    """
    parts = {unit: list(_parts(unit, units, meetings, nest)) or [unit] for unit in units}
    divided = {
        pair: found
        for (first, second), found in meetings.items()
        for pair in product(parts[first], parts[second])
    }
    return [part for unit in units for part in parts[unit]], divided


def _parts(unit: Unit, units: Sequence[Unit], meetings: Meetings, nest: Nest) -> Iterator[Unit]:
    if unit.temporaries or sum(unit.levels[-1] in other.levels for other in units) > 1:
        return
    last = unit.depth - 1
    in_one_loop = nest.pairs(unit.depth, unit.depth, *(f"x{n} = y{n}" for n in range(last)))
    in_one_loop = in_one_loop.intersect_domain(unit.points).intersect_range(unit.points)
    fixed = {access for one in unit.references if not one.strides[last] for access in one.accesses}
    moving = {access for one in unit.references for access in one.accesses} - fixed
    for write, read, points in meetings.get((unit, unit), ()):
        if not (write.writes and write in moving and read in fixed and not read.writes):
            continue
        turning = points.intersect(in_one_loop).domain().coalesce()
        later = in_one_loop.intersect(nest.pairs(unit.depth, unit.depth, f"x{last} < y{last}"))
        after, before = turning.apply(later).coalesce(), turning.apply(later.reverse()).coalesce()
        pieces = before, turning, after
        is_whole = before.union(turning).union(after).is_equal(unit.points) and before.is_disjoint(after)
        if is_whole and turning.is_disjoint(after) and all(piece.n_basic_set() == 1 for piece in pieces):
            yield from (replace(unit, points=piece, part=part) for part, piece in enumerate(pieces, 1))
            return


def components(units: Sequence[Unit], links: Collection[tuple[Unit, Unit]]) -> list[list[Unit]]:
    """Groups that depend on each other both ways, as near to the source's order as the links allow."""
    reached = {unit: {unit} | {other for other in units if (unit, other) in links} for unit in units}
    for middle, unit in product(units, repeat=2):
        if middle in reached[unit]:
            reached[unit] |= reached[middle]
    pending, groups = list(units), []
    while pending:
        ready = next(u for u in pending if all(o in reached[u] for o in pending if u in reached[o]))
        groups.append([unit for unit in pending if ready in reached[unit]])
        pending = [unit for unit in pending if unit not in groups[-1]]
    return groups
