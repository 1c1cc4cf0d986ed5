"""Dependences between the iterations of a loop nest, decided exactly by isl where subscripts are affine."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import product
from operator import sub
from typing import NamedTuple

from xevolver.analysis.access import Access
from xevolver.analysis.affine import Instance, Space
from xevolver.analysis.aliasing import Aliasing, Sieve
from xevolver.analysis.flow import LOOPS
from xevolver.analysis.integer_sets import is_satisfiable, variables
from xevolver.analysis.polynomial import TRUE, Polynomial
from xevolver.tree.views import Loop, view
from xevolver.tree.vocabulary import Element

_MOST_BLOCKS = 64
"""Accesses to one variable under more tests than this are taken to run always, or all pairs would differ."""
_RELATIONS = {"<": ">", "=": "=", ">": "<", "!": "!="}
"""From a direction to how the distance compares with zero."""


def _in_sink(text: str) -> str:
    """The sink's variables are `t0`, `t1`, ... No word of a constraint has an `s` in it."""
    return text.replace("s", "t")


@lru_cache(maxsize=1 << 14)
def _gap(in_source: Polynomial, in_sink: Polynomial) -> Polynomial:
    return in_source - in_sink.renamed(_in_sink)


@lru_cache(maxsize=1 << 14)
def _distance(order: Polynomial) -> Polynomial:
    return _gap(order, order) * -1


def _stepping(trips: Polynomial, moved: Polynomial, step: Polynomial | None) -> str:
    """How far an index moves in so many trips, where its step is no constant. It is not zero."""
    cases = [f"{trips} != 0 and {moved} != 0"]
    if step:
        cases = [
            f"{trips * later} > 0 and {step * up} > 0 and {moved * (later * up)} >= {step * up}"
            for later, up in product((1, -1), repeat=2)
        ]
    return f"({' or '.join([f'{trips} = 0 and {moved} = 0', *cases])})"


@dataclass(frozen=True)
class Conflict:
    """When two accesses touch the same memory."""

    domain: tuple[str, ...]
    """When both run."""
    equalities: tuple[str, ...]
    """Of their subscripts."""
    distances: tuple[tuple[Polynomial, int], ...]
    """For each loop around both, how far the sink is after the source, and how far one iteration is."""
    orders: tuple[tuple[Polynomial, ...], tuple[Polynomial, ...]]
    """For each loop around the source, and around the sink, a term that grows from trip to trip."""

    _answers: dict[object, bool] = field(default_factory=dict, compare=False)
    """Many pairs of accesses may share one conflict."""

    def allows(self, directions: Sequence[str], within: int | None) -> bool:
        if (key := (*directions, within)) not in self._answers:
            self._answers[key] = self._allows(directions, within)
        return self._answers[key]

    def _allows(self, directions: Sequence[str], within: int | None) -> bool:
        asked = [
            distance.compared(_RELATIONS[direction])
            for direction, (distance, _) in zip(directions, self.distances, strict=False)
            if direction != "*"
        ]
        if within is not None:
            distance, stride = self.distances[0]
            asked.append(f"{distance} <= {within * stride}")
        # The subscripts alone often decide, and that answer serves statements under other bounds and tests.
        # Next come the constraints without cases, since each of those doubles isl's work.
        # Only the cases of an unknown step go with those, for the loops that are asked about.
        steps = tuple(
            f"({distance} = 0 and "
            for way, (distance, _) in zip(directions, self.distances, strict=False)
            if way != "*"
        )
        convex = [c for c in self.domain if " or " not in c or c.startswith(steps)]
        meeting = [TRUE, *self.equalities, *asked]
        return all(is_satisfiable(" and ".join([*known, *meeting])) for known in ((), convex, self.domain))


@dataclass(frozen=True)
class Dependence:
    """Two accesses, at least one a write, that may touch the same memory."""

    source: Access
    sink: Access
    loops: Sequence[Loop]
    """The counted loops around both, outermost first."""
    _conflict: Conflict

    def may_have_direction(self, *directions: str, within: int | None = None) -> bool:
        """Whether the sink can be in a later (`<`), the same (`=`), an earlier (`>`), another (`!`) or any
        (`*`) iteration of each loop. `within` bounds how many iterations of the outermost lie between."""
        return self._conflict.allows(directions, within)

    def relation(self, source_depth: int, sink_depth: int) -> str:
        """An isl map between the indices of so many loops around each, negated where the step is negative."""
        conflict = self._conflict
        sources, sinks = conflict.orders[0][:source_depth], conflict.orders[1][:sink_depth]
        named = [f"x{n} = {term}" for n, term in enumerate(sources)]
        named += (f"y{n} = {_in_sink(str(term))}" for n, term in enumerate(sinks))
        constraints = " and ".join([*conflict.domain, *conflict.equalities, *named])
        xs, ys = (", ".join(f"{c}{n}" for n in range(len(t))) for c, t in (("x", sources), ("y", sinks)))
        return f"{{ [{xs}] -> [{ys}] : exists ({variables(constraints)} : {constraints}) }}"


class DependenceGroup(NamedTuple):
    """Accesses among which each source has the same dependence, if any, on each sink."""

    sources: Sequence[Access]
    sinks: Sequence[Access]
    loops: Sequence[Loop]
    conflict: Conflict

    def may_have_direction(self, *directions: str, within: int | None = None) -> bool:
        """See `Dependence.may_have_direction`."""
        return self.conflict.allows(directions, within)

    def between(self, source: Access, sink: Access) -> Dependence:
        return Dependence(source, sink, self.loops, self.conflict)


@dataclass
class _Family:
    """Accesses that differ only in the constants of their subscripts."""

    instance: Instance
    loops: list[Loop]
    subscripts: list[Polynomial | None]
    members: dict[tuple[int, ...], list[Access]]


class Dependences:
    def __init__(self, loops: Sequence[Loop], space: Space, aliasing: Aliasing) -> None:
        """Several loops with one range are taken as a single loop: the first."""
        self.loop = loops[0]
        self.space = space
        self.aliasing = aliasing
        self._roots = {loop.element for loop in loops}
        self._nests = {loop.element: ([self.loop], Instance(space).inside(loop)) for loop in loops}
        self._statements: dict[tuple[Element, bool], Instance] = {}
        self._known_families: dict[tuple[Access, ...], list[_Family]] = {}

    def between(
        self, accesses: Sequence[Access], directions: Sequence[str], within: int | None
    ) -> Iterator[Dependence]:
        """Each ordered pair that may conflict in those directions. The accesses must be `settled`."""
        for group in self.groups(accesses, lambda conflict: conflict.allows(directions, within)):
            yield from (group.between(source, sink) for source in group.sources for sink in group.sinks)

    def groups(
        self, accesses: Sequence[Access], is_wanted: Callable[[Conflict], bool] = lambda conflict: True
    ) -> Iterator[DependenceGroup]:
        kinds: dict[object, list[Access]] = {}
        for access in accesses:
            kinds.setdefault(access.kind, []).append(access)
        firsts = [alike[0] for alike in kinds.values()]
        sieve, families = (
            Sieve(firsts, self.space.program),
            cache(lambda first: self._families(kinds[first.kind])),
        )
        for one in firsts:
            for other in sieve.near(one):
                is_write = one.writes or other.writes
                positions = self.aliasing.overlap(one, other, self.loop.element) if is_write else None
                if positions is not None:
                    for source, sink in product(families(one), families(other)):
                        yield from self._between_families(source, sink, positions, is_wanted)

    def _nest(self, statement: Element) -> tuple[list[Loop], Instance]:
        loop = next(outer for outer in map(view, statement.iterancestors(*LOOPS)) if isinstance(outer, Loop))
        if loop.element not in self._nests:
            loops, instance = self._nest(loop.element)
            self._nests[loop.element] = [*loops, loop], instance.inside(loop)
        return self._nests[loop.element]

    def instance(self, statement: Element, is_guarded: bool = True) -> Instance:
        """A new one, for an execution of this statement."""
        if (key := (statement, is_guarded)) not in self._statements:
            self._statements[key] = self._nest(statement)[1].at(statement, self._roots, is_guarded)
        return Instance(self.space, self._statements[key])

    def _families(self, accesses: list[Access]) -> list[_Family]:
        if (key := tuple(accesses)) not in self._known_families:
            self._known_families[key] = self._find_families(accesses)
        return self._known_families[key]

    def _find_families(self, accesses: list[Access]) -> list[_Family]:
        families: dict[object, _Family] = {}
        is_guarded = len({access.statement.getparent() for access in accesses}) <= _MOST_BLOCKS
        for access in accesses:
            statement = access.statement
            loops, instance = self._nest(statement)[0], self.instance(statement, is_guarded)
            terms = instance.subscripts(access.subscripts, statement)
            varying = [term and replace(term, constant=0) for term in terms]
            key = (loops[-1], *instance.constraints, *varying)
            family = families.setdefault(key, _Family(instance, loops, varying, {}))
            family.members.setdefault(tuple(term.constant if term else 0 for term in terms), []).append(
                access
            )
        return list(families.values())

    def _between_families(
        self,
        source: _Family,
        sink: _Family,
        positions: list[tuple[int, int]],
        is_wanted: Callable[[Conflict], bool],
    ) -> Iterator[DependenceGroup]:
        loops = [one for one, other in zip(source.loops, sink.loops, strict=False) if one == other]
        known, distances = self._domain(source.instance, sink.instance, loops)
        orders = tuple(o for o, _ in source.instance.orders), tuple(o for o, _ in sink.instance.orders)
        pairs = [
            (i, j, _gap(a, b))
            for i, j in positions
            if (a := source.subscripts[i]) and (b := sink.subscripts[j])
        ]
        sinks = [
            (tuple(constants[j] for _, j, _ in pairs), members) for constants, members in sink.members.items()
        ]
        conflicts: dict[tuple[int, ...], Conflict | None] = {}
        for constants, sources in source.members.items():
            own = tuple(constants[i] for i, _, _ in pairs)
            for others, members in sinks:
                offsets = tuple(map(sub, own, others))
                if offsets not in conflicts:
                    gaps = [
                        replace(gap, constant=offset)
                        for (_, _, gap), offset in zip(pairs, offsets, strict=True)
                    ]
                    found = Conflict(known, tuple(gap.zero() for gap in gaps), distances, orders)
                    is_apart = any(gap.constant and not gap.terms for gap in gaps)
                    conflicts[offsets] = None if is_apart or not is_wanted(found) else found
                if conflict := conflicts[offsets]:
                    yield DependenceGroup(sources, members, loops, conflict)

    def _domain(
        self, source: Instance, sink: Instance, loops: list[Loop]
    ) -> tuple[tuple[str, ...], tuple[tuple[Polynomial, int], ...]]:
        constraints = [TRUE, *source.constraints, *map(_in_sink, sink.constraints)]
        distances = tuple((_distance(order), stride) for order, stride in source.orders[: len(loops)])
        for loop, (distance, _), (term, _) in zip(loops, distances, source.orders, strict=False):
            [((order,), _)] = term.terms
            if order in source.unordered and self._has_one_range(loop):
                index, step = source.unordered[order]
                constraints.append(_stepping(distance, _distance(index), step))
        return tuple(constraints), distances

    def _has_one_range(self, loop: Loop) -> bool:
        bounds = (loop.start, loop.step)
        return loop == self.loop or all(self.space.nest.is_invariant(b.element, loop.element) for b in bounds)
