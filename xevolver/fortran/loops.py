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
        if step == 0:
            raise Refusal("the step is zero", loop)
        start, stop = loop.start.value, loop.stop.value
        trips = (stop - start + step) // step if step and start is not None and stop is not None else None
        if trips is not None and trips < size:
            return None
        if not step or not self._has_room(loop, step, size):
            return self._in_wide_integers(loop, size, step, fresh)
        before: list[Statement] = []
        bounds, typed = [], []
        for bound, stem in ((loop.start, "first"), (loop.stop, "last")):
            saved = fresh(f"{loop.index.name}_{stem}", loop.index) if bound.element in unstable else None
            before += [assignment(saved, bound)] if saved else []
            bounds.append(saved or bound)
            typed.append(saved or self.in_kind(bound, loop.index))
        first, last = bounds
        if trips is not None and start is not None:
            end = start + trips // size * size * step
            groups_stop, rest = (self._literal(value, loop.index) for value in (end - step, end))
        else:
            groups_stop, rest = self._division(typed[0], typed[1], step, size)
        has_rest = trips is None or trips % size or needs.true_index
        leftover = Range(loop.index, rest, last, loop.step) if has_rest else None
        counter = fresh(f"{loop.index.name}_group", loop.index) if needs.true_index else loop.index
        before += [assignment(loop.index, first)] if needs.true_index else []
        groups = Range.of(counter, first, groups_stop, size * step)
        return Grouping(groups, leftover, Expr.of(step), before, needs.true_index)

    def _division(self, low: Expr, high: Expr, step: int, size: int) -> tuple[Expr, Expr]:
        """Where the whole groups stop, and where the rest starts.

        Both go from the end clamped to the start, since -huge may mark an empty range.
        """
        reach = self.intrinsic("max" if step > 0 else "min", high, low)
        span = reach - low + step if step > 0 else low - reach - step
        stride = abs(size * step)
        covered = Expr.operation("SgMultiplyOp", span / stride, stride)
        return reach - (size - 1) * step, low + covered if step > 0 else low - covered

    def _literal(self, value: int, index: Expr) -> Expr:
        return Expr.of(value) if abs(value) < 2**31 else self.in_kind(Expr.of(value), index)

    def _has_room(self, loop: Loop, step: int, size: int) -> bool:
        """Whether the index's own type holds a group's step, and a bound one group short of the start."""
        if not all(map(self._is_available, _INTRINSICS)):
            return False
        known_bytes = integer_bytes(self.scope.symbol(loop.index.name), self.scope)
        limit = (1 << (8 * min(known_bytes or 1, 4) - 1)) - 1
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
