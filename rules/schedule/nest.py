"""A loop nest as levels, whose ranges are affine, and the statements that run at their points.

The loop at depth n has the coordinate `xn`: its index, negated if it counts down. So every level rises.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import islpy as isl

from xevolver.api import Expr, Linear, Loop, Refusal, Site, Statement, Symbol

from ..loop import checks
from ..loop.band import depth_of
from ..loop.work import is_short

_MOST_LEVELS = 8
_NOTHING = ("SgLabelStatement", "SgNullStatement")


def listed(letter: str, count: int) -> str:
    return ", ".join(f"{letter}{n}" for n in range(count))


@dataclass(frozen=True, eq=False)
class Level:
    loop: Loop
    index: Symbol
    step: int
    first: int
    """Its first coordinate if that is a literal, and otherwise 0."""
    constraints: tuple[str, ...]

    @property
    def sign(self) -> int:
        return 1 if self.step > 0 else -1


Levels = tuple[Level, ...]


@dataclass(frozen=True, eq=False)
class Leaf:
    """A statement that is moved whole."""

    statement: Statement
    levels: Levels


@dataclass
class Parameter:
    """An integer in the bounds that keeps its value throughout the nest."""

    name: str
    value: Expr
    places: list[Levels] = field(default_factory=list)
    """The levels around each header that reads it."""
    is_unbounded: bool = False
    """It is in a lower bound, and as wide as the new counters: an empty range may have it at their limit."""


class Nest:
    def __init__(self, root: Loop, site: Site, context: isl.Context) -> None:
        self.root, self.site, self.facts, self.context = root, site, site.facts, context
        self.parameters: dict[object, Parameter] = {}
        self.leaves: list[Leaf] = []
        self.levels: list[Level] = []
        checks.require_no_synchronisation(root, self.facts)
        self._enter((self._level(root, ()),))
        depth = max((len(leaf.levels) for leaf in self.leaves), default=0)
        for leaf in self.leaves:
            hidden = (depth_of(loop) for loop in leaf.statement.loops() if not is_short(loop, site))
            if len(leaf.levels) + max(hidden, default=0) > depth:
                raise Refusal("most of the work is in loops that cannot be moved out of this", leaf.statement)
        if depth < 2:
            raise Refusal("there is only one loop to order", root)

    def points(self, levels: Levels, *constraints: str) -> isl.Set:
        names = ", ".join(parameter.name for parameter in self.parameters.values())
        known = " and ".join(["0 = 0", *(c for level in levels for c in level.constraints), *constraints])
        return isl.Set(f"[{names}] -> {{ [{listed('x', len(levels))}] : {known} }}", self.context)

    def pairs(self, first: int, second: int, *constraints: str) -> isl.Map:
        """From so many coordinates `xn` to so many `yn`."""
        known = " and ".join(["0 = 0", *constraints])
        return isl.Map(f"{{ [{listed('x', first)}] -> [{listed('y', second)}] : {known} }}", self.context)

    def _enter(self, levels: Levels) -> None:
        self.levels.append(levels[-1])
        for statement in levels[-1].loop.body:
            if level := self._inner_level(statement, levels):
                self._enter((*levels, level))
            elif (
                statement.element.tag not in _NOTHING
                or statement.comments
                or self.facts.accesses([statement])
            ):
                self.leaves.append(Leaf(statement, levels))

    def _inner_level(self, statement: Statement, around: Levels) -> Level | None:
        if not isinstance(statement, Loop) or is_short(statement, self.site) or len(around) == _MOST_LEVELS:
            return None
        try:
            return self._level(statement, around)
        except Refusal:
            return None

    def _level(self, loop: Loop, around: Levels) -> Level:
        facts, ranges = self.facts, self.site.ranges
        self._require_plain(loop)
        range = ranges.of(loop)
        step, sign = range.step.value, range.sign
        if not step:
            raise Refusal("its step is known only at run time", loop)
        start, stop = range.start, range.stop
        types = [facts.integer_type(part, loop.body[0]) for part in (loop.index, *loop.bounds[:2])]
        if any(type is None or (type.bytes or 4) < 4 for type in types[: 1 + 2 * self.site.is_c]):
            raise Refusal("its index may not hold the values of its bounds", loop)
        if not all(type is None or type.is_signed for type in types):
            start, stop = self._unsigned_ends(loop, start, stop, step)
        read: dict[object, Parameter] = {}
        own = f"{sign}x{len(around)}"
        low, high = (start, stop)[::sign]
        constraints = [
            f"{own} {relation} {self._affine(bound, loop, around, read)}"
            for relation, bounds in (
                (">=", ranges.operands("max", low)),
                ("<=", ranges.operands("min", high)),
            )
            for bound in bounds
        ]
        if abs(step) > 1:
            first = self._affine(ranges.linear(start), loop, around, read)
            constraints.append(f"({own} - ({first})) mod {abs(step)} = 0")
        for key, parameter in read.items():
            self.parameters.setdefault(key, parameter).places.append(around)
            type = facts.integer_type(parameter.value, loop)
            is_low = any(key in bound.terms for bound in ranges.operands("max", low))
            parameter.is_unbounded |= is_low and type is not None and (type.bytes or 8) >= 8
        return Level(loop, facts.symbol(loop.index), step, sign * (start.value or 0), tuple(constraints))

    def _require_plain(self, loop: Loop) -> None:
        facts, body = self.facts, loop.body
        checks.require_copyable_body(loop, facts, allowed=())
        if not body or facts.directives(loop).lines or facts.has_conditional_lines(loop):
            raise Refusal("it has directives or conditional lines of its own", loop)
        if checks.is_index_seen(loop, facts):
            raise Refusal(f"{loop.index.name} is also read where its name does not show", loop)
        is_tied = any(source != target for source, target in facts.jumps_between(body))
        if is_tied or any(
            facts.is_conditional(s, loop) or facts.preprocessor_obstacle([s]) is not None for s in body
        ):
            raise Refusal("a jump or an #if ties its statements together", loop)

    def _unsigned_ends(self, loop: Loop, start: Expr, stop: Expr, step: int) -> tuple[Expr, Expr]:
        """A difference may wrap round, so it has to be worked out as the program does."""

        def is_sum(end: Expr, least: int = 0) -> bool:
            linear = self.site.ranges.linear(end)
            return linear.constant >= least and all(factor > 0 for _, factor in linear.terms.values())

        def whole(bound: Expr) -> Expr:
            return bound if is_sum(bound) else bound.sealed()

        if step > 0 and is_sum(start) and is_sum(loop.bounds[1]):
            return start, stop
        if step > 0 and is_sum(start):
            return start, loop.range_of([start, whole(self.site.sealed(loop.bounds[1])), loop.bounds[2]]).stop
        if step == -1 and is_sum(stop, least=1):
            return whole(start), stop
        raise Refusal("its unsigned index may wrap round", loop)

    def _affine(self, bound: Linear, loop: Loop, around: Levels, read: dict[object, Parameter]) -> str:
        facts, terms = self.facts, [str(bound.constant)]
        for key, (atom, factor) in bound.terms.items():
            symbols = [access.symbol for access in facts.reads(atom, loop)]
            depth = next(
                (n for n, level in enumerate(around) if atom.name and symbols == [level.index]), None
            )
            if depth is not None:
                terms.append(f"{factor * around[depth].sign}x{depth}")
            elif facts.is_invariant(atom, self.root, loop) and facts.integer_type(atom, loop):
                if key not in read:
                    unknown = len(self.parameters.keys() | read.keys())
                    read[key] = self.parameters.get(key) or Parameter(f"n{unknown}", atom)
                terms.append(f"{factor}{read[key].name}")
            else:
                raise Refusal(f"its bound {self.site.text(atom)} changes within the nest", loop)
        return " + ".join(terms)


def statements_of(leaves: Iterable[Leaf]) -> list[Statement]:
    return [leaf.statement for leaf in leaves]


def shared_depth(nests: Sequence[Levels]) -> int:
    """How many levels they all have in common."""
    return sum(len(set(column)) == 1 for column in zip(*nests, strict=False))
