"""The one home of loop arithmetic: trip counts, steps and final index values, in either language.

Formulas are written with exclusive ends, which stay between a loop's first and final value. So they
neither overflow nor wrap where the loop itself does not. A loop for which that is not enough is first
restated over a wide counter.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from xevolver.analysis.facts import Facts
from xevolver.analysis.flow import JumpKind
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.expr import Expr, variables_in
from xevolver.tree.linear import Linear
from xevolver.tree.program import IntegerType, Program
from xevolver.tree.range import Range
from xevolver.tree.views import Loop, Statement, assignment, branch, view
from xevolver.tree.vocabulary import Element

_HUGE = frozenset({"huge", "INT_MAX", "INT_MIN", "UINT_MAX"})
_ARITHMETIC = ("SgAddOp", "SgSubtractOp", "SgMultiplyOp", "SgMinusOp")
_MODEST = 1024
"""A step or a constant bound that leaves room in any type of four bytes or more."""


@dataclass
class Counted:
    """A loop's iterations as a range with a literal step and bounds that stay as they are."""

    loop: Loop
    range: Range
    before: list[Statement] = field(default_factory=list)
    """They save the bounds."""
    index_for: Callable[[Expr], Expr] | None = None
    """If the range has a counter of its own, the index's value for each of the counter's."""

    @property
    def step(self) -> int:
        return self.range.step.value or 0

    @property
    def assigned(self) -> list[Expr]:
        """The index, if it is now assigned in the body and not declared there."""
        return [self.loop.index] if self.index_for and not self.loop.declares_index else []

    def entering(self, value: Expr | None = None) -> list[Statement]:
        """What starts an iteration, so that the index has its value."""
        return [self.loop.setting_index(self.index_for(value or self.range.index))] if self.index_for else []


class Ranges:
    def __init__(
        self, program: Program, facts: Facts, at: Element, fresh: Callable[[str, Expr | str], Expr]
    ) -> None:
        self._program = program
        self._facts = facts
        self._at = at
        self._fresh = fresh

    # Expressions.

    def linear(self, expression: Expr) -> Linear:
        return Linear.of(expression, self._program.key)

    def simplified(self, expression: Expr) -> Expr:
        folded = self.linear(expression).expression()
        is_shorter = sum(1 for _ in folded.element.iter()) < sum(1 for _ in expression.element.iter())
        return folded if is_shorter else expression

    def operands(self, name: str, expression: Expr) -> list[Linear]:
        """Sums whose `min` or `max` the expression is."""
        linear = self.linear(expression)
        for key, (atom, factor) in linear.terms.items():
            found = (
                None if atom.element.get("sealed") else self._program.extreme_operands(atom.element, self._at)
            )
            if found and (found[0] == name) == (factor > 0):
                rest = linear - Linear({key: (atom, factor)})
                return [
                    s
                    for e in found[1]
                    for s in self.operands(name, (rest + self.linear(Expr(e)) * factor).expression())
                ]
        return [linear]

    def extreme(self, name: str, values: Sequence[Expr], like: Expr) -> Expr:
        """The `min` or `max`, without operands that are known to lose."""
        sign = 1 if name == "max" else -1
        kept: list[Expr] = []
        for value in values:
            gaps = [(self.linear(value) - self.linear(other)).value for other in kept]
            if all(gap is None or gap * sign > 0 for gap in gaps):
                kept = [*(other for other, gap in zip(kept, gaps, strict=True) if gap is None), value]
        if len(kept) == 1:
            return kept[0]
        # C compares `n`, not `n - 1`, which may wrap.
        # Fortran reads better with `max(n, 0)` than `max(n+1, 1)`.
        offsets = [value.offset()[1] for value in kept if value.value is None]
        literals = [value.value for value in kept if value.value is not None]
        shift = min(offsets, default=0)
        if not (shift < 0 and self._program.is_c) and not (shift == 1 and min(literals, default=0) > 0):
            shift = 0
        return self._program.writer.extreme(name, [value - shift for value in kept], like, self._at) + shift

    def in_kind(self, value: Expr, like: Expr) -> Expr:
        """An integer in the type of that variable."""
        return self._program.writer.in_kind(value, like, self._at)

    def nearest(self, values: Sequence[Expr], range: Range) -> Expr:
        """Whichever of these a loop over the range meets first."""
        return self.extreme("min" if range.sign > 0 else "max", values, range.index)

    def farthest(self, values: Sequence[Expr], range: Range) -> Expr:
        return self.extreme("max" if range.sign > 0 else "min", values, range.index)

    def remainder(self, dividend: Expr, divisor: Expr, like: Expr) -> Expr:
        return self._program.writer.remainder(dividend, divisor, like, self._at)

    def floor(self, dividend: Linear, divisor: int, like: Expr) -> Expr:
        """The quotient rounded down, where the language's own division rounds towards zero."""
        if dividend.value is not None or divisor == 1:
            return dividend.expression() if divisor == 1 else Expr.of(dividend.constant // divisor)
        value = dividend.expression()
        # The second quotient is -1 if the remainder is negative, and otherwise 0.
        return value / divisor + (self.remainder(value, Expr.of(divisor), like) - (divisor - 1)) / divisor

    # Ranges.

    def of(self, loop: Loop) -> Range:
        """Its own range, with a named constant step worked out, and brackets that macros need."""
        if obstacle := self._facts.count_obstacle(loop):
            raise Refusal(f"this is not a counted loop: {obstacle}", loop)
        start, limit, amount = (self._program.expander.sealed(bound) for bound in loop.bounds)
        if self._program.is_c:
            start, amount = self._as_first(start, loop), self._as_stored(amount, loop)
            limit = self._as_compared(limit, loop)
        range = loop.range_of([start, limit, amount])
        step = self._program.constant(range.step.element, loop.element)
        if step == 0:
            raise Refusal("the step is zero", loop)
        return range if step is None else replace(range, step=Expr.of(step))

    def _as_stored(self, value: Expr, loop: Loop) -> Expr:
        """C converts a start or a step to the index's type: `int i = size - 1` is -1 for a size of 0."""
        own, wanted = self._types(value, loop)
        if value.value is not None or not own or not wanted:
            return value
        is_kept = own.is_signed == wanted.is_signed and (own.bytes or 0) <= (wanted.bytes or 0)
        wraps_earlier = not own.is_signed and own != wanted and value.element.tag in _ARITHMETIC
        return (
            value
            if is_kept and not wraps_earlier
            else self._program.writer.in_kind(value, loop.index, loop.block)
        )

    def _as_first(self, start: Expr, loop: Loop) -> Expr:
        """Arithmetic is done in `int` at least, and a smaller index gets what fits."""
        own, index = self._types(start, loop)
        value, writer = self._program.constant(start.element, loop.element), self._program.writer
        if not index or (index.bytes or 4) >= 4 or own == index or (value is not None and 0 <= value < 128):
            return self._kept_whole(self._as_stored(start, loop), loop)
        type = writer.type_spelling(loop.index.element, loop.block)
        return Expr(writer.expression(f"({type}){{start}}", {"start": start.element}, loop.block))

    def _as_compared(self, limit: Expr, loop: Loop) -> Expr:
        """An unsigned index takes a negative limit for a huge one, which a falling loop is below at once."""
        own, index = self._types(limit, loop)
        is_converted = own and index and not index.is_signed and (index.bytes or 4) >= max(own.bytes or 4, 4)
        if is_converted and loop.range.sign < 0 and limit.value is None:
            limit = self._program.writer.in_kind(limit, loop.index, loop.block)
        return self._kept_whole(limit, loop)

    def _kept_whole(self, bound: Expr, loop: Loop) -> Expr:
        """Without signs, `i < n + 1` is not `i <= n` for an `n` of -1, nor `i > n - 1` `i >= n` for 0.

        A slanted bound must stay linear, and an unsigned outer index is below its limit.
        """
        base, constant = bound.offset()
        if base is None or not constant or self._is_signed(loop):
            return bound
        around = (s for s in map(view, loop.element.iterancestors()) if isinstance(s, Loop))
        is_slanted = any(outer.index.name == base.name and not self._is_signed(outer) for outer in around)
        return bound if is_slanted and constant > 0 else bound.sealed()

    def _types(self, value: Expr, loop: Loop) -> list[IntegerType | None]:
        """Its own, and the index's."""
        return [self._program.integer_type(e.element, loop.block) for e in (value, loop.index)]

    def is_entered(self, range: Range) -> Expr | bool:
        """The test that it has any iteration, or the answer."""
        if not range.sign:
            rising, falling = (replace(range, rises=rises).admits(range.start) for rises in (True, False))
            return (range.step.compared(">", 0) & rising) | (range.step.compared("<", 0) & falling)
        gap = (self.linear(range.stop) - self.linear(range.start)).value
        return range.admits(range.start) if gap is None else gap * range.sign >= 0

    def needs_entry_test(self, loop: Loop) -> bool:
        """Whether a directive could make a C loop run, or trap, that has no trips.

        OpenMP and OpenACC convert the limit to the index's type, and divide by the step.
        """
        if not self._program.is_c:
            return False
        range = self.of(loop)
        limit, index = self._types(loop.bounds[1], loop)
        if range.step.value is None or not limit or not index or (index.bytes or 4) < 4:
            return True
        is_wider = (limit.bytes or 4) > (index.bytes or 4) and range.stop.value is None
        # GCC's OpenACC takes the distance between unsigned ends for a signed number.
        may_be_far = not index.is_signed and (range.sign < 0 or range.start.value is None)
        return may_be_far or (is_wider and (range.sign < 0 or limit.is_signed))

    def may_be_vast(self, loop: Loop) -> bool:
        """Whether a bound that would leave a signed index no trips gives this one nearly all its values."""
        types = (self._types(bound, loop)[0] for bound in loop.bounds[:2] if bound.value is None)
        is_computed = any(bound.element.tag in _ARITHMETIC for bound in loop.bounds[:2])
        return not self._is_signed(loop) and (is_computed or any(type and type.is_signed for type in types))

    def _extent(self, range: Range) -> Expr:
        """How far the index may go, which is zero for an empty range."""
        reach = self.farthest([range.stop + range.sign, range.start], range)
        return self.simplified(reach - range.start if range.sign > 0 else range.start - reach)

    def trips(self, range: Range) -> Expr:
        stride = abs(range.step.value or 0)
        return (self._extent(range) + (stride - 1)) / stride

    def value_at(self, range: Range, trips: Expr | int) -> Expr:
        """The index after so many iterations."""
        return (self.linear(range.start) + self.linear(Expr.of(trips)) * (range.step.value or 0)).expression()

    def final(self, range: Range) -> Expr:
        """The index after the loop."""
        if range.step.value is None:
            span = range.stop - range.start + range.step
            if self._program.is_c and range.sign:  # With no trips, the step may be zero, or the span wrap.
                is_entered = range.admits(range.start)
                stride = range.step * range.sign
                trips = self.simplified((range.stop - range.start) * range.sign) / stride + 1
                end = range.start + trips * range.step
                choice = Expr.operation("SgConditionalExp", is_entered, end, range.start)
                choice.element.set("paren", "1")
                return choice
            return (
                range.start + self.extreme("max", [span / range.step, Expr.of(0)], range.index) * range.step
            )
        return self.value_at(range, self.trips(range))

    def groups(self, counted: Counted, size: int) -> tuple[Range | None, Range | None]:
        """Its iterations in whole groups, and those left over. None stands for none."""
        return self.divided(counted.range, size, counted.loop, has_counter=counted.index_for is not None)

    def divided(
        self, range: Range, size: int, loop: Loop, has_counter: bool = False
    ) -> tuple[Range | None, Range | None]:
        step, sign = range.step.value or 0, range.sign
        is_signed = has_counter or self._is_signed(loop)
        is_simple = step == 1 and range.start.value in ((0, 1) if is_signed else (0,))
        # From 0 or 1 a negative count does no harm, but to the index's final value.
        if is_simple and not self.leaves_index(loop):
            whole = (range.stop + 1 - range.start) / size
        else:
            whole = (self._extent(range) + (abs(step) - 1)) / (abs(step) * size)
        end = self.value_at(range, size * whole)
        stop = end - (step if end.value is not None else sign)
        if is_signed and not is_simple and end.value is None:
            stop = self.farthest([range.stop, range.start], range) - (size - 1) * step
        main, rest = replace(range, stop=stop, step=Expr.of(size * step)), replace(range, start=end)
        has_groups = whole.value is None or whole.value > 0
        return (main if has_groups else None), (None if self.is_entered(rest) is False else rest)

    # Loops.

    def leaves_index(self, loop: Loop) -> bool:
        """Whether the value that the loop leaves in its index may be read."""
        return self._facts.is_read_after(self._facts.symbol(loop.index), loop)

    def finishing(self, counted: Counted) -> list[Statement]:
        """What leaves the index as the loop would have."""
        if not self.leaves_index(counted.loop):
            return []
        final = self.final(counted.range)
        return [assignment(counted.loop.index, counted.index_for(final) if counted.index_for else final)]

    def _is_signed(self, loop: Loop) -> bool:
        types = (self._facts.integer_type(e, loop) for e in (loop.index, loop.bounds[1]))
        return all(type is None or type.is_signed for type in types)

    def has_room(self, loop: Loop, reach: int = 0, stride: int = 1) -> bool:
        """Whether its type holds `stride` steps, its trip count, and values `reach` steps past its ends."""
        range, size = self.of(loop), self._index_bytes(loop)
        margin = abs(range.step.value or 0) * max(reach, stride)
        if not margin or (reach and not self._is_signed(loop)):
            return False
        ends = [self._program.constant(end.element, loop.element) for end in (range.start, range.stop)]
        if ends[0] is not None and ends[1] is not None:
            return abs(ends[0]) + abs(ends[1]) + margin < 1 << (8 * min(size, 4) - 1)
        # C may compare the index with a limit that it cannot hold, in a loop that has no trips.
        limit = (
            self._program.integer_type(loop.bounds[1].element, loop.element) if self._program.is_c else None
        )
        is_limit_wider = limit is not None and ends[1] is None and (limit.bytes or 0) > size
        if size < 4 or margin > _MODEST**2 or (reach and is_limit_wider):
            return False
        low = ends[range.sign < 0]
        is_anchored = low is not None and abs(low) <= _MODEST and abs(range.step.value or 0) <= _MODEST
        is_anchored = is_anchored and (not reach or (margin <= _MODEST and self._runs_whole_nest(loop)))
        is_endless = any(
            self._program.key(n.get("name", "")) in _HUGE for b in loop.bounds for n in b.element.iter()
        )
        return not is_endless and (size >= 8 or is_anchored or self._subscripts_array(loop))

    def holds_multiple(self, loop: Loop, other: Loop, factor: int) -> bool:
        """Whether a small multiple of another loop's index may be added to this one's range."""
        range = self.of(other)
        ends = [self._program.constant(end.element, other.element) for end in (range.start, range.stop)]
        is_modest = all(abs(end or 0) * factor < 1 << 30 for end in ends)
        is_narrow = None not in ends or self._index_bytes(other) <= max(self._index_bytes(loop), 4)
        return is_modest and is_narrow and self.has_room(other, reach=factor)

    def _index_bytes(self, loop: Loop) -> int:
        type = self._program.integer_type(loop.index.element, loop.index.element)
        return (type.bytes if type else None) or 4

    def _runs_whole_nest(self, loop: Loop) -> bool:
        """Such a loop, as one over time steps, would have to run for ages to use up its type."""
        is_left = any(jump.kind != JumpKind.NEXT for jump in self._facts.jumps(loop))
        return not is_left and any(isinstance(statement, Loop) for statement in loop.body)

    def _subscripts_array(self, loop: Loop) -> bool:
        """An index that subscripts an array is far from its type's ends, unless its start is taken off."""
        key = self._program.key
        indices = {key(loop.index.name)}
        offsets = {key(name.get("name", "")) for name in variables_in(loop.bounds[0].element)}

        @cache
        def varying() -> set[str]:
            return {
                access.symbol.name for access in self._facts.accesses([_outermost(loop)]) if access.replaces
            }

        for access in self._facts.accesses(loop):
            for subscript in access.subscripts:
                names = {key(name.get("name", "")) for name in variables_in(subscript)}
                atoms = self.linear(Expr(subscript)).atoms
                is_term = any(
                    key(atom.name) in indices or atom.element.tag == "SgMultiplyOp" for atom in atoms
                )
                taken_off = names & offsets if len(names) > 1 else set()
                if names & indices and is_term and (not taken_off or taken_off <= varying()):
                    return True
        return False

    def counted(
        self,
        loop: Loop,
        reach: int = 0,
        stride: int = 1,
        own_counter: bool = False,
        keeps_values: bool = False,
    ) -> Counted:
        """`reach` and `stride` are as for `has_room`. With `own_counter`, the range does not use the index.

        With `keeps_values`, it takes the values that the index does.
        """
        range, name = self.of(loop), loop.index.name
        has_room = self.has_room(loop, 0 if keeps_values else reach, stride)
        if keeps_values and not has_room and not self._is_signed(loop):
            raise Refusal(f"{name} is unsigned, and its range may be too wide to compute with", loop)
        is_wide = not has_room and self._is_signed(loop)
        before: list[Statement] = []

        def kept(bound: Expr, typed: Expr, stem: str) -> Expr:
            is_stable = self._facts.is_invariant(typed, loop)
            if bound.value is not None or (is_stable and not is_wide):
                return bound
            saved = self._fresh(f"{name}_{stem}", self._program.writer.wide_type if is_wide else loop.index)
            before.append(assignment(saved, bound))
            return saved

        stems = ("first", "last", "step")
        start, stop, step = map(kept, (range.start, range.stop, range.step), loop.bounds, stems)
        range = replace(range, start=start, stop=stop, step=step)
        if has_room and not own_counter:
            return Counted(loop, range, before)
        counter = self._fresh(f"{name}_count", loop.index if has_room else self._program.writer.wide_type)
        if has_room or (is_wide and abs(step.value or 2**31) * max(reach, stride) < 2**31):
            return Counted(loop, replace(range, index=counter), before, lambda value: value)
        return self._from_zero(loop, range, counter, before)

    def _from_zero(self, loop: Loop, range: Range, counter: Expr, before: list[Statement]) -> Counted:
        """For a step known only at run time, or an unsigned index."""
        trips = self._fresh(f"{loop.index.name}_trips", self._program.writer.wide_type)
        span, step = range.stop - range.start, range.step
        if range.sign < 0:
            span, step = range.start - range.stop, -range.step
        count = assignment(trips, self.simplified(span) / step + 1)
        is_entered = self.is_entered(range)
        if isinstance(is_entered, bool):
            before.append(count if is_entered else assignment(trips, 0))
        elif self._program.is_c:
            before += assignment(trips, 0), branch(is_entered, [count])
        else:
            before.append(assignment(trips, self.extreme("max", [(span + step) / step, Expr.of(0)], trips)))
        return Counted(loop, Range.of(counter, 0, trips - 1), before, lambda n: range.start + n * range.step)


def _outermost(loop: Loop) -> Statement:
    return Statement([loop.element, *loop.element.iterancestors("SgFortranDo", "SgForStatement")][-1])
