"""The arithmetic of DO loops: trip counts, steps and final index values, free of overflow."""

from xevolver.fortran.scopes import Scope
from xevolver.fortran.types import (
    DEFAULT_KIND,
    constant_value,
    integer_bytes,
    integer_kind,
    is_free_for_intrinsic,
    kind_of,
)
from xevolver.fortran.write.neighbours import is_upper_case
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.expr import Expr, node, variables_in
from xevolver.tree.program import FreshNames, Grouping, Needs
from xevolver.tree.views import Loop, Range, Statement, assignment
from xevolver.tree.vocabulary import Element

_WIDE = "integer(selected_int_kind(18))"
_INTRINSICS = ("max", "min", "int", "kind")


class Arithmetic:
    """Integer expressions for one place in a program."""

    def __init__(self, scope: Scope, at: Element) -> None:
        self.scope = scope
        self.at = at

    def _is_available(self, name: str) -> bool:
        unit = self.scope.unit
        return is_free_for_intrinsic(name, self.scope) and not (
            unit.mentions(name) and _is_variable(name, unit)
        )

    def intrinsic(self, name: str, *arguments: Expr) -> Expr:
        if not self._is_available(name):
            raise Refusal(
                f"the new code needs the intrinsic {name}, which a name here hides", self.at, "rename it"
            )
        return Expr.call(name.upper() if is_upper_case(self.at) else name, *arguments)

    def in_kind(self, value: Expr, variable: Expr) -> Expr:
        kind = kind_of(self.scope.symbol(variable.name), self.scope)
        base, constant = value.offset()
        base_kind = None if base is None else integer_kind(base.element, self.scope)
        if kind is not None and (base is None or base_kind == kind.lower()) and not kind.startswith("("):
            size = integer_bytes(self.scope.symbol(variable.name), self.scope) or 0
            if kind == DEFAULT_KIND or (base and (not constant or size > 4)):
                return value
            literal = Expr(node("SgIntVal", value=f"{abs(constant)}_{kind}"))
            if base is None:
                return literal if constant >= 0 else -literal
            return Expr.operation("SgAddOp" if constant > 0 else "SgSubtractOp", base, literal)
        if kind == DEFAULT_KIND:
            return self.intrinsic("int", value)
        return self.intrinsic("int", value, self.intrinsic("kind", variable))

    def group(self, loop: Loop, size: int, needs: Needs, fresh: FreshNames) -> Grouping | None:
        index = self.scope.symbol(loop.index.name)
        if self.scope.type_of(index) is not None and kind_of(index, self.scope) is None:
            raise Refusal(f"the index {loop.index.name} is not an integer", loop)
        unstable = [bound.element for bound in needs.unstable]
        step = None if loop.step.element in unstable else constant_value(loop.step.element, self.scope)
        start, stop = loop.start.value, loop.stop.value
        if step == 0:
            raise Refusal("the step is zero", loop)
        if step and start is not None and stop is not None and (stop - start + step) // step < size:
            return None
        if not step or not self._has_room(loop, step, size):
            return self._in_wide_integers(loop, size, step, fresh)
        before: list[Statement] = []

        def stable(bound: Expr, stem: str) -> Expr:
            if bound.element not in unstable:
                return bound
            before.append(assignment(fresh(f"{loop.index.name}_{stem}", loop.index), bound))
            return before[-1].target  # type: ignore[attr-defined,no-any-return]

        first, last = stable(loop.start, "first"), stable(loop.stop, "last")
        if start is not None and stop is not None:
            end = start + (stop - start + step) // step // size * size * step
            groups_stop, leftover_start = Expr.of(end - step), Expr.of(end)
            if not needs.true_index and (stop - end + step) // step == 0:
                return Grouping(Range.of(loop.index, first, last, size * step), None, Expr.of(step))
            groups_stop, leftover_start = (
                self._literal(bound, loop.index) for bound in (groups_stop, leftover_start)
            )
        else:
            # Taking the span from `last` alone would overflow where -huge marks an empty range.
            low, high = (self._converted(bound, loop.index, before) for bound in (first, last))
            reach = self.intrinsic("max" if step > 0 else "min", high, low)
            groups_stop, leftover_start = reach - (size - 1) * step, loop.index
            if needs.closed_start:
                # With a long step, `reach - low + step` would count a trip of an empty loop.
                span = (
                    reach - low + step if abs(step) == 1 else self._clamped_span(high, low, step, loop.index)
                )
                leftover_start = low + Expr.operation("SgMultiplyOp", span / (size * step), size * step)
        leftover = Range(loop.index, leftover_start, last, loop.step)
        if not needs.true_index:
            return Grouping(
                Range.of(loop.index, first, groups_stop, size * step), leftover, Expr.of(step), before
            )
        before.append(assignment(loop.index, first))
        groups = Range.of(fresh(f"{loop.index.name}_group", loop.index), first, groups_stop, size * step)
        return Grouping(groups, leftover, Expr.of(step), before, advances_index=True)

    def _literal(self, value: Expr, index: Expr) -> Expr:
        return value if abs(value.value or 0) < 2**31 else self.in_kind(value, index)

    def _converted(self, bound: Expr, index: Expr, saved: list[Statement]) -> Expr:
        """A bound as the loop sees it. One that was saved has the index's type already."""
        return bound if any(bound.element is s.element[0][0] for s in saved) else self.in_kind(bound, index)

    def _clamped_span(self, high: Expr, low: Expr, step: int, index: Expr) -> Expr:
        before_first = self.in_kind(low - step, index) if low.name or low.value is not None else low - step
        return self.intrinsic("max" if step > 0 else "min", high, before_first) - low + step

    def _has_room(self, loop: Loop, step: int, size: int) -> bool:
        """Whether the index's own type holds a group's step, and a bound one group short of the start."""
        if not all(map(self._is_available, _INTRINSICS)):
            return False
        known_bytes = integer_bytes(self.scope.symbol(loop.index.name), self.scope)
        limit = 2 ** (8 * min(known_bytes or 1, 4) - 1) - 1
        start = constant_value(loop.start.element, self.scope)
        if start is not None:
            return abs(start) + abs(size * step) <= limit
        # An index that subscripts an array is nowhere near the end of its type.
        return (
            (known_bytes or 4) >= 4 and abs(size * step) <= min(limit, 2**20) and self._subscripts_array(loop)
        )

    def _subscripts_array(self, loop: Loop) -> bool:
        for use in variables_in(loop.block):
            holder = next(use.iterancestors())
            if holder.tag in ("SgAddOp", "SgSubtractOp") and Expr(holder[1]).value is not None:
                holder = next(holder.iterancestors())
            is_index = use.get("name", "").lower() == loop.index.name.lower()
            if (
                is_index
                and holder.tag == "SgExprListExp"
                and next(holder.iterancestors()).tag == "SgPntrArrRefExp"
            ):
                return True
        return False

    def _in_wide_integers(self, loop: Loop, size: int, step: int | None, fresh: FreshNames) -> Grouping:
        """For a step known only at run time, or a range that may reach the end of the index's type."""
        name = loop.index.name
        last = fresh(f"{name}_last", _WIDE)
        before: list[Statement] = [assignment(last, loop.stop)]
        if step and abs(size * step) < 2**31:
            stride = Expr.of(step)
        else:
            stride = fresh(f"{name}_step", _WIDE)
            before.append(assignment(stride, loop.step))
        before.append(assignment(loop.index, loop.start))
        groups = Range(fresh(f"{name}_group", _WIDE), loop.index, last - (size - 1) * stride, size * stride)
        return Grouping(
            groups, Range(loop.index, loop.index, last, stride), stride, before, advances_index=True
        )


def _is_variable(name: str, unit: Scope) -> bool:
    """An implicitly typed variable hides an intrinsic too."""
    uses = (use for use in variables_in(unit.element) if use.get("name", "").lower() == name)
    return any(next(use.iterancestors()).tag != "SgPntrArrRefExp" for use in uses)
