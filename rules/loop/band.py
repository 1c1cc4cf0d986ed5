"""Nested loops whose iterations are about to be reordered, with the checks that all such rules share."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from xevolver.api import (
    Dependence,
    Expr,
    JumpKind,
    Loop,
    Range,
    Refusal,
    Site,
    Statement,
    Symbol,
    assignment,
)

from . import checks
from .body import Body
from .guards import guard
from .pieces import spans
from .work import without_terminal


def depth_of(loop: Loop) -> int:
    """How many counted loops nest directly in each other here."""
    return 1 + max((depth_of(inner) for inner in loop.body if isinstance(inner, Loop)), default=0)


def nested_loops(outer: Loop, depth: int, prefers: Callable[[Loop], int] = depth_of) -> list[Loop]:
    """Of several loops in one body, the deepest is taken."""
    loops = [outer]
    while len(loops) < depth:
        inner = [statement for statement in loops[-1].body if isinstance(statement, Loop)]
        if not inner:
            raise Refusal(
                f"it needs {depth} nested counted loops, and this one has none directly inside", loops[-1]
            )
        loops.append(max(inner, key=lambda loop: (not loop.is_leftover, prefers(loop))))
    return loops


class Band:
    """Statements between the loops go into loops of their own, before and after the new nest."""

    def __init__(
        self, loops: Sequence[Loop], site: Site, allowed: Collection[JumpKind] = (JumpKind.NEXT,)
    ) -> None:
        self.loops = list(loops)
        self.outer, self.innermost = loops[0], loops[-1]
        self.site = site
        self.facts = facts = site.facts
        self.ranges = [site.ranges.of(loop) for loop in loops]
        self.indices = [facts.symbol(loop.index) for loop in loops]
        self.leading: list[list[Statement]] = []
        self.trailing: list[list[Statement]] = []
        self._first_dependence: dict[object, Dependence | None] = {}
        checks.require_movable_body(self.innermost, facts, allowed)
        checks.require_no_synchronisation(self.outer, facts, but_of=self.outer.loops())
        for loop, inner in pairwise(loops):
            self._divide(loop, inner, allowed)
        for position, loop in enumerate(loops):
            checks.require_plain_directives(loop, facts)
            self._require_known_range(loop, self.indices[:position])

    def _divide(self, loop: Loop, inner: Loop, allowed: Collection[JumpKind]) -> None:
        facts, body = self.facts, loop.body
        position = body.index(inner)
        checks.require_movable_body(loop, facts, {JumpKind.STOP} & set(allowed))
        if facts.has_conditional_lines(inner) or facts.is_conditional(inner, loop):
            raise Refusal("lines around this loop are compiled only in some builds", inner)
        if any(first <= position <= last and first != last for first, last in spans(loop, facts)):
            raise Refusal("a declaration or a jump ties this loop to the statements around it", inner)
        self.leading.append(body[:position])
        self.trailing.append(without_terminal(loop)[position + 1 :])

    def _require_known_range(self, loop: Loop, outer_indices: list[Symbol]) -> None:
        for bound in loop.bounds:
            for read in self.facts.reads(bound, loop):
                if read.writes or (self.facts.changes(self.outer, read) and read.symbol not in outer_indices):
                    raise Refusal(f"the bound {self.site.text(bound)} may change within the nest", loop)

    @property
    def is_perfect(self) -> bool:
        return not any(self.leading) and not any(self.trailing)

    def depends_on(self, expression: Expr, position: int) -> bool:
        """Whether a bound reads the index of that loop."""
        return any(
            read.symbol is self.indices[position] for read in self.facts.reads(expression, self.innermost)
        )

    def varies(self, position: int) -> bool:
        own = self.ranges[position]
        return any(self.depends_on(b, n) for b in (own.start, own.stop, own.step) for n in range(position))

    @cached_property
    def is_rectangular(self) -> bool:
        return not any(map(self.varies, range(len(self.loops))))

    @cached_property
    def private(self) -> set[Symbol]:
        """The variables that carry nothing from one iteration to another."""
        facts, body = self.facts, self.innermost.body
        pieces = [body, *self.leading, *self.trailing]
        scalars = facts.private_scalars(self.outer, pieces[1:])
        scalars -= {s for s in scalars if s not in self.indices and facts.reads_old_value(s, body)}
        # In a rectangle the last iteration stays last, and so leaves the same values.
        keeps_last = self.is_rectangular and self.is_perfect and not facts.jumps(self.innermost)
        kept = {s for s in scalars if s in self.indices or (keeps_last and facts.always_sets(s, body))}
        dead = {symbol for symbol in scalars - kept if not facts.is_read_after(symbol, self.outer)}
        if not self.is_perfect:
            return kept | dead
        return (
            kept | dead | facts.work_arrays(self.innermost, self.outer) | facts.work_records(self.innermost)
        )

    def require_none(
        self, directions: Iterable[Sequence[str]], action: str, hint: str, at_once: Loop | None = None
    ) -> None:
        """No dependence in the innermost body may have one of these directions.

        If iterations will run `at_once` under that loop's directives, they share each work array or structure
        that those do not list.
        """
        private = self.private
        if at_once:
            listed = self.facts.directives(at_once).private
            records = self.facts.work_records(self.innermost)
            private = {
                s for s in private if (s.shape is None and s not in records) or s.name.lower() in listed
            }
        for wrong in directions:
            if (key := (at_once, *wrong)) not in self._first_dependence:
                found = self.facts.dependences(
                    self.outer, *wrong, ignoring=private, among=self.innermost.body
                )
                self._first_dependence[key] = next(found, None)
            if dependence := self._first_dependence[key]:
                raise self.facts.broken_dependence(dependence, action, hint)

    def require_parallel_where_claimed(self, order: Sequence[int]) -> None:
        """Directives keep their places, so the loop that moves to one must carry no dependence."""
        for place, moved in enumerate(order):
            if self.facts.directives(self.loops[place]).claims_independence and list(
                order[: place + 1]
            ) != list(range(place + 1)):
                wrong = ["!" if n == moved else "=" if n in order[:place] else "*" for n in range(len(order))]
                hint = "remove the directive, or keep that loop where it is"
                self.require_none([wrong], "its directive", hint, at_once=self.loops[place])

    def _require_distributable(self) -> None:
        pieces = [*self.leading, self.innermost.body, *reversed(self.trailing)]
        rank = {s.element: n for n, piece in enumerate(pieces) for top in piece for s in top.walk()}
        for loop in self.loops[:-1]:
            if self.facts.directives(loop).has_no_barrier:
                raise Refusal("its directive has no barrier, so the loop cannot become two", loop)
            for dependence in self.facts.dependences(loop, "<", ignoring=self.private):
                source, sink = (
                    rank.get(a.statement, len(self.leading)) for a in (dependence.source, dependence.sink)
                )
                if source > sink:
                    action = "moving the statements between the loops into loops of their own"
                    raise self.facts.broken_dependence(dependence, action, "make the nest perfect first")

    def body(self, first: Sequence[Statement] = ()) -> list[Statement]:
        return Body(self.innermost, self.site).copy(first=first, ends_iteration=True, is_only_copy=True)

    def around(self, nest: Sequence[Statement]) -> list[Statement]:
        """The new nest, guarded if need be, with the rest of the old one and the indices' final values."""
        facts = self.facts
        is_live = [facts.is_read_after(index, self.outer) for index in self.indices]
        if any(is_live[1:]) and not (self.is_rectangular and self.is_perfect):
            name = self.loops[is_live.index(True, 1)].index.name
            raise Refusal(f"the value that this nest leaves in {name} may be read later", self.outer)
        if not self.is_perfect:
            self._require_distributable()
        # The new nest must not evaluate a bound, or set an index, that the old one would not have reached.
        fragile = [
            n
            for n, loop in enumerate(self.loops)
            if is_live[n] or any(facts.may_fail(b, loop) for b in loop.bounds)
        ]
        # Nor may it count through a range that has wrapped round.
        vast = [n for n, loop in enumerate(self.loops) if self.site.ranges.may_be_vast(loop)]
        guarded = list(nest)
        for position in reversed(range(max([0, *fragile, *vast]))):
            if self.varies(position) and position >= max(fragile, default=0):
                continue
            if self.varies(position):
                raise Refusal(
                    "this loop's bounds may not be defined where the new nest needs them",
                    self.loops[fragile[-1]],
                )
            guarded = guard(self.site.ranges.is_entered(self.ranges[position]), guarded)
        return [
            *self._own_loops(self.leading),
            *guarded,
            *reversed(self._own_loops(self.trailing)),
            *self._finals(is_live),
        ]

    def _own_loops(self, pieces: list[list[Statement]]) -> list[Statement]:
        nests = []
        for level, piece in enumerate(pieces):
            statements = self.site.copy(piece, is_only_copy=True)
            for loop in reversed(self.loops[: level + 1]) if piece else ():
                statements = [self.site.loop_like(loop, None, statements)]
            nests += [statement.as_leftover() for statement in statements]
        return nests

    def _finals(self, is_live: list[bool]) -> list[Statement]:
        statements: list[Statement] = []
        for own, live in zip(reversed(self.ranges), reversed(is_live), strict=True):
            statements = guard(self.site.ranges.is_entered(own), statements) if statements else []
            statements += [assignment(own.index, self.site.ranges.final(own))] if live else []
        return statements

    def private_indices(self, inside: Iterable[Range]) -> list[Expr]:
        """What a directive around these loops must be told is private."""
        declared = {loop.index.name for loop in self.loops if loop.declares_index}
        own = {loop.index.name for loop in self.loops}
        return [one.index for one in inside if one.index.name in own - declared]
