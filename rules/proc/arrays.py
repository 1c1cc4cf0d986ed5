"""Which element of a Fortran actual argument each element of an array dummy is."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from xevolver.api import INDEXED, NULL, TRIPLET, Element, Expr, Linear, Site, duplicate, node


class Axis(NamedTuple):
    """A dimension of the actual argument. Subscript `first + step*n` is its element n, from zero."""

    position: int
    first: Expr
    step: Expr
    extent: Callable[[], Expr]
    start: Expr
    """Which element the dummy starts at."""
    whole: Element | None
    """The triplet that selects it all."""


@dataclass(frozen=True)
class Actual:
    code: Element
    """As it was passed, with subscripts that keep their values."""
    array: Element
    """Without its last subscripts."""
    subscripts: Sequence[Element]
    axes: Sequence[Axis]
    is_contiguous: bool

    def indexed(self, subscripts: Sequence[Element]) -> Element:
        listed = list(self.subscripts)
        for axis, subscript in zip(self.axes, subscripts, strict=True):
            listed[axis.position] = subscript
        return subscripted(self.array, listed)


def subscripted(array: Element, subscripts: Sequence[Element]) -> Element:
    listed = node("SgExprListExp", *map(duplicate, subscripts))
    if array.tag == "SgDotExp":
        return node("SgDotExp", duplicate(array[0]), node(INDEXED, duplicate(array[1]), listed))
    return node(INDEXED, duplicate(array), listed)


def triplet(first: Expr | None = None, last: Expr | None = None, step: Expr | None = None) -> Element:
    ends = (node(NULL) if end is None else end.copy() for end in (first, last))
    return node(TRIPLET, *ends, (step or Expr.of(1)).copy())


class Association:
    def __init__(
        self,
        actual: Actual,
        lower: Sequence[Expr],
        upper: Callable[[int], Expr | None],
        site: Site,
        is_in_bounds: bool,
    ) -> None:
        """`upper` is None for an assumed size, and for each dimension of an assumed shape."""
        self.actual, self.axes, self.lower, self.upper = actual, actual.axes, lower, upper
        self.site, self.is_in_bounds = site, is_in_bounds
        self.is_shaped = False
        """The dummy has an assumed shape."""

    def _linear(self, expression: Expr) -> Linear:
        return Linear.of(expression, self.site.key)

    def extent(self, dimension: int) -> Expr | None:
        last = self.upper(dimension)
        return None if last is None else self._linear(last - self.lower[dimension] + 1).expression()

    @cached_property
    def _matched(self) -> int:
        """How many leading dimensions the two have in common, not counting the last of either."""
        most = min(len(self.lower), len(self.axes)) - 1
        for dimension in range(0 if self.is_shaped else most):
            extent = self.extent(dimension)
            if extent is None or self._linear(extent - self.axes[dimension].extent()).value != 0:
                return dimension
        return most

    def _stays_inside(self, dimension: int) -> bool:
        """Whether a dummy's subscript cannot run past the end of that dimension of the actual."""
        axis, is_last = self.axes[dimension], dimension == len(self.lower) - 1
        if self.is_shaped or dimension > self._matched or dimension == len(self.axes) - 1:
            return True
        if dimension < self._matched:
            return self.is_in_bounds or self._linear(axis.start).value == 0
        if not is_last or self.is_in_bounds:
            return is_last
        extent = self.extent(dimension)
        room = None if extent is None else self._linear(axis.extent() - axis.start - extent).value
        return room is not None and room >= 0

    @property
    def is_direct(self) -> bool:
        """Whether each dimension of the dummy runs along one of the actual."""
        return self._matched == len(self.lower) - 1 and all(map(self._stays_inside, range(len(self.axes))))

    def _subscript(self, axis: Axis, place: Expr) -> Expr:
        if axis.step.value is None:
            return axis.first + axis.step * self._linear(place).expression()
        return (self._linear(axis.first) + self._linear(place) * axis.step.value).expression()

    def element(self, subscripts: Sequence[Expr]) -> Element:
        offsets = [subscript - lower for subscript, lower in zip(subscripts, self.lower, strict=True)]
        while len(offsets) > self._matched + 1:
            outer, extent = offsets.pop(), self.extent(len(offsets) - 1)
            assert extent is not None
            offsets[-1] = offsets[-1] + extent * self._linear(outer).expression()
        offsets += [Expr.of(0)] * (len(self.axes) - len(offsets))
        found: list[Element] = []
        carry: Expr | None = None
        for dimension, (axis, offset) in enumerate(zip(self.axes, offsets, strict=True)):
            place = self._linear(axis.start + offset + (carry or 0)).expression()
            is_last = dimension == len(self.axes) - 1
            if is_last or (carry is None and (self._stays_inside(dimension) or place.value == 0)):
                carry = None
            else:
                place, carry = self.site.intrinsic("mod", place, axis.extent()), place / axis.extent()
            found.append(self._subscript(axis, place).element)
        return self.actual.indexed(found)

    def section(self, subscripts: Sequence[Element]) -> Element | None:
        """Subscripts that may be triplets or vectors. None if the elements are no section of the actual."""
        if not self.is_direct:
            return None
        found = [self._along(dimension, subscript) for dimension, subscript in enumerate(subscripts)]
        found += (self._subscript(axis, axis.start).element for axis in self.axes[len(subscripts) :])
        parts = [part for part in found if part is not None]
        return self.actual.indexed(parts) if len(parts) == len(found) else None

    def _along(self, dimension: int, subscript: Element) -> Element | None:
        axis, lower = self.axes[dimension], self.lower[dimension]

        def moved(index: Expr) -> Expr:
            return self._subscript(axis, axis.start + (index - lower))

        if subscript.tag != TRIPLET:
            return moved(Expr(subscript)).element
        first, last = (None if end.tag == NULL else Expr(end) for end in subscript[:2])
        step = Expr(subscript[2])
        if first is None and last is None and step.value == 1:
            if self.is_shaped:
                return axis.whole
            if dimension < self._matched and self._linear(axis.start).value == 0:
                return triplet() if axis.whole is None else axis.whole  # It is then plainly contiguous.
        last = last or (lower + axis.extent() - 1 if self.is_shaped else self.upper(dimension))
        return None if last is None else triplet(moved(first or lower), moved(last), step * axis.step)

    def whole(self) -> Element | None:
        """Its lower bounds are 1."""
        return self.section([triplet() for _ in self.lower])
