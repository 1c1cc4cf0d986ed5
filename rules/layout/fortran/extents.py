"""Whether an array has the very shape that a procedure declares for it."""

from xevolver.api import NULL, TRIPLET, Element, Expr, Refusal, Symbol, parent_of

from ..change import VOUCH
from ..names import Passing
from ..values import Unknown, Value, Values, are_equal, atom, constant, total, unanimous
from .entities import subscripts_of, whole_designator
from .forms import Side, has_explicit_shape, in_order
from .storage import FortranNames
from .ties import Kind, Tie, is_allocated, is_reallocated, ties_of


def require_same_shape(tie: Tie, dimensions: range, names: FortranNames) -> None:
    dummy, passing = tie.target.entity, tie.passing
    assert dummy.shape is not None
    assert passing is not None
    side = next(filter(None, map(names.side, names.leaves(tie.source))), None)
    for dimension in dimensions:

        def test(values: Values, is_literal: bool, dimension: int = dimension) -> bool:
            extents = _Extents(values, names, passing.call if is_literal else None)
            declared = extents.between(dummy.shape[dimension], passing)  # type: ignore[index]
            return side is not None and declared == extents.of(side, dimension)

        if not any(are_equal(names, passing.call, lambda v: test(v, literal)) for literal in (True, False)):  # noqa: B023
            source = names.text(tie.source)
            message = (
                f"{source} is passed as {dummy.name}, whose dimension {dimension + 1} may have another extent"
            )
            raise Refusal(message, [tie.source, dummy.shape], f"declare {dummy.name} with (:), or, {VOUCH}")


class _Extents:
    def __init__(self, values: Values, names: FortranNames, call: Element | None) -> None:
        """In the `call`, an array's extent stands for itself: `f(a, size(a, 1))` needs no more."""
        self.values = values
        self.names = names
        self.call = call
        self._open: set[Symbol] = set()
        values.inquiry = self._asked

    def _asked(self, call: Element, passing: Passing | None) -> Value | None:
        if self.names.intrinsic(call) != "size" or passing:
            return None
        side, given = self.names.side(in_order(call)[0]), self.names.dimension(call)
        dimension = None if given is None else self.names.program(call).constant(given, call)
        if side is None or dimension is None or not 0 < dimension <= len(side.kept):
            raise Unknown
        return self.of(side, dimension - 1)

    def between(self, dimension: Element, passing: Passing | None = None) -> Value:
        lower, upper = self.names.bounds(dimension)
        first = constant(1) if lower.value == 1 else self.values.of(lower.element, passing)
        return total((1, self.values.of(upper, passing)), (-1, first), (1, constant(1)))

    def of(self, side: Side, position: int) -> Value:
        dimension = side.kept[position]
        subscripts = None if side.name is None else subscripts_of(side.name)
        if subscripts is not None:
            given = subscripts[dimension]
            if (
                given.tag != TRIPLET
                or Expr(given[2]).value != 1
                or (given[0].tag == NULL) != (given[1].tag == NULL)
            ):
                raise Unknown
            if given[0].tag != NULL:
                return self.between(given)
        if side.name is not None and any(outer is self.call for outer in side.name.iterancestors()):
            path = whole_designator(side.name)
            return atom(side.entity, dimension, self.names.text(path[0]) if path.tag == "SgDotExp" else "")
        return unanimous(self._given(side.entity, dimension))

    def _given(self, entity: Symbol, dimension: int) -> list[Value]:
        """Every extent that it may have."""
        if has_explicit_shape(entity):
            assert entity.shape is not None
            return [self.between(entity.shape[dimension])]
        is_dynamic = bool(entity.flags & {"allocatable", "pointer"})
        if self.values.within is not None and not self.values.is_local(entity):
            if is_dynamic or self.names.home(entity) is not self.values.within:
                raise Unknown
            return [atom(entity, dimension)]
        if entity in self._open:
            return []
        self._open.add(entity)
        try:
            return self._allocated(entity, dimension) + self._taken(entity, dimension)
        finally:
            self._open.remove(entity)

    def _allocated(self, entity: Symbol, dimension: int) -> list[Value]:
        found = []
        for use in self.names.references(entity):
            whole, shape = whole_designator(use), subscripts_of(use)
            side = self.names.side(whole)
            if is_allocated(whole) and shape is not None and self.names.parts(whole)[0] is use:
                found.append(self.between(shape[dimension]))
            elif (
                parent_of(whole).tag == "SgAssignOp"
                and parent_of(whole)[0] is whole
                and side
                and is_reallocated(side)
            ):
                found += self._from(parent_of(whole)[1], dimension) if side.name is use else []
        return found

    def _taken(self, entity: Symbol, dimension: int) -> list[Value]:
        """From the arrays that it is tied to."""
        found = []
        for tie in ties_of(entity, self.names):
            if tie.target.entity is entity and tie.kind != Kind.LOCKSTEP:
                found += self._from(tie.source, dimension)
            elif tie.kind == Kind.ARGUMENT and tie.target.entity.flags & {"allocatable", "pointer"}:
                found += self._given(tie.target.entity, dimension)
        return found

    def _from(self, source: Element, dimension: int) -> list[Value]:
        if self.names.rank(source) == 0:
            return []
        side = next(filter(None, map(self.names.side, self.names.leaves(source))), None)
        if side is None or dimension >= len(side.kept):
            raise Unknown
        return self._given(side.entity, dimension) if side.is_whole else [self.of(side, dimension)]
