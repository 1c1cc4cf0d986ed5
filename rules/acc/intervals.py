"""The lowest and highest value that a subscript takes in a nest, and when it takes any.

Subscripts, bounds and tests become polynomials in the loop indices and in what the nest leaves unchanged.
The indices are then eliminated, innermost first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import add, mul

from xevolver.api import Element, Expr, Loop, Polynomial, Site, Statement, Symbol

from .guards import Guard, only_value

_ONE = Polynomial(constant=1)
_MOST_CORNERS = 8
_AT_LEAST_ZERO = {
    "SgLessThanOp": (-1, 1),
    "SgLessOrEqualOp": (-1, 0),
    "SgGreaterThanOp": (1, 1),
    "SgGreaterOrEqualOp": (1, 0),
}
"""The comparison holds if sign * (left - right) - gap is not negative."""


class Unbounded(Exception):
    pass


@dataclass
class Interval:
    lows: list[Polynomial]
    highs: list[Polynomial]
    conditions: list[Polynomial] = field(default_factory=list)
    """The access happens if none of these is negative, and the `tests` hold."""
    tests: list[Expr] = field(default_factory=list)
    is_exact: bool = True
    """Otherwise it may reach less far, so the interval need not lie within the array."""


def _with(polynomial: Polynomial, name: str, value: Polynomial) -> Polynomial:
    products = (
        reduce(mul, (value if own == name else Polynomial.of(own) for own in monomial), _ONE * factor)
        for monomial, factor in polynomial.terms
    )
    return reduce(add, products, Polynomial(constant=polynomial.constant))


def _slope(polynomial: Polynomial, name: str) -> Polynomial:
    if (factor := polynomial.factor_of(name)) is None:
        raise Unbounded
    return factor


def is_never_negative(value: Polynomial, conditions: Sequence[Polynomial]) -> bool:
    """Given that none of the conditions is negative."""
    least: dict[str, int] = {}
    for condition in conditions:
        if len(condition.terms) == 1 and len(condition.terms[0][0]) == 1 and condition.terms[0][1] == 1:
            name = condition.terms[0][0][0]
            least[name] = max(least.get(name, -condition.constant), -condition.constant)
    for rest in (value, *(value - condition for condition in conditions)):
        for name in rest.names & least.keys():
            rest = _with(rest, name, Polynomial.of(name) + _ONE * least[name])
        if rest.names <= least.keys() and rest.constant >= 0 and all(factor > 0 for _, factor in rest.terms):
            return True
    return False


def extremes(values: Sequence[Polynomial], sign: int, conditions: Sequence[Polynomial]) -> list[Polynomial]:
    """Without those that are known to lose. The sign is 1 for the greatest."""
    kept: list[Polynomial] = []
    for value in values:
        if not any(is_never_negative((other - value) * sign, conditions) for other in kept):
            kept = [
                *(other for other in kept if not is_never_negative((value - other) * sign, conditions)),
                value,
            ]
    return kept


class Intervals:
    def __init__(self, nest: Loop, site: Site) -> None:
        self.nest, self.site, self.facts = nest, site, site.facts
        self._atoms: dict[str, Expr] = {}
        self._indices: dict[Symbol, str] = {}
        self._remainders: dict[str, tuple[Polynomial, Polynomial]] = {}
        self._is_wide = False

    def atom(self, expression: Expr) -> Polynomial:
        name = self.site.key(self.site.text(expression))
        self._atoms.setdefault(name, self.site.sealed(expression))
        return Polynomial.of(name)

    def polynomial(self, node: Element, at: Element) -> Polynomial:
        facts, expression, statement = self.facts, Expr(node), Statement(at)
        type = facts.integer_type(expression, statement)
        self._is_wide |= type is not None and (type.bytes or 4) > 4
        if expression.value is not None:
            return Polynomial(constant=expression.value)
        is_open = not node.get("sealed") and (
            node.tag != "SgCastExp" or (type is not None and (type.bytes or 0) >= 4)
        )
        if is_open and node.tag in ("SgAddOp", "SgSubtractOp", "SgMultiplyOp", "SgMinusOp", "SgCastExp"):
            operands = node[:1] if node.tag == "SgCastExp" else node
            left, right = [Polynomial(), *(self.polynomial(operand, at) for operand in operands)][-2:]
            return (
                left * right
                if node.tag == "SgMultiplyOp"
                else left + right * (1 if node.tag in ("SgAddOp", "SgCastExp") else -1)
            )
        if expression.name and (symbol := facts.symbol_at(expression.name, statement)) in self._indices:
            return Polynomial.of(self._indices[symbol])
        if type and facts.is_invariant(expression, self.nest, statement):
            return self.atom(expression)
        if expression.name and (found := only_value(expression, at, facts.accesses(self.nest), facts)):
            return self.polynomial(found[0].element, found[1])
        if node.tag != "SgModOp":
            raise Unbounded
        name = f"%{len(self._remainders)}"
        self._remainders[name] = self.polynomial(node[0], at), self.polynomial(node[1], at)
        return Polynomial.of(name)

    def of(self, subscript: Element, at: Element, guards: Sequence[Guard]) -> Interval:
        """Raises Unbounded if the subscript depends on data."""
        self._indices, self._remainders = {}, {}
        interval = Interval([], [])
        excluded: list[Polynomial] = []
        for guard in guards:
            if guard.loop:
                self._enter(guard.loop, interval)
            elif guard.test is None:
                interval.is_exact = False
            else:
                self._assume(guard.test, guard.holds, guard.at, interval, excluded)
        if subscript.tag == "SgSubscriptExpression":
            if Expr(subscript[2]).value != 1:
                raise Unbounded
            interval.lows, interval.highs = ([self.polynomial(end, at)] for end in subscript[:2])
            interval.conditions.append(interval.highs[0] - interval.lows[0])
        else:
            interval.lows, interval.highs = ([self.polynomial(subscript, at)] for _ in range(2))
        for name, (dividend, divisor) in reversed(self._remainders.items()):
            if not is_never_negative(dividend, interval.conditions):
                raise Unbounded
            interval.conditions += [Polynomial.of(name), divisor - _ONE - Polynomial.of(name)]
            interval.is_exact &= name not in interval.lows[0].names | interval.highs[0].names
        for name in reversed([*self._indices.values(), *self._remainders]):
            self._eliminate(name, interval, excluded)
        interval.conditions = extremes([c for c in interval.conditions if c.terms or c.constant < 0], -1, [])
        interval.is_exact &= not excluded
        return interval

    def _enter(self, loop: Loop, interval: Interval) -> None:
        range = self.site.ranges.of(loop)
        name = f"#{len(self._indices)}"
        try:
            first, last = (self.polynomial(end.element, loop.element) for end in (range.start, range.stop))
        except Unbounded:
            interval.is_exact = False
            return
        step = range.step.value
        if not step:
            interval.is_exact = False
            return
        interval.conditions.append((last - first) * range.sign)
        if abs(step) > 1 and self._varies(last - first):
            interval.is_exact = False
        elif abs(step) > 1:
            gap = (last - first) * range.sign
            steps = (
                self.atom(self.expression(gap) / abs(step))
                if gap.terms
                else _ONE * (gap.constant // abs(step))
            )
            last = first + steps * step
        self._indices[self.facts.symbol(loop.index)] = name
        interval.conditions += [
            (Polynomial.of(name) - first) * range.sign,
            (last - Polynomial.of(name)) * range.sign,
        ]

    def _varies(self, polynomial: Polynomial) -> bool:
        return not polynomial.names <= self._atoms.keys()

    def _assume(
        self, test: Element, holds: bool, at: Element, interval: Interval, excluded: list[Polynomial]
    ) -> None:
        tag = str(test.tag)
        if self.facts.is_invariant(Expr(test), self.nest, Statement(at)):
            interval.tests.append(self.site.sealed(Expr(test)) if holds else ~self.site.sealed(Expr(test)))
        elif tag == "SgNotOp" or tag == ("SgAndOp" if holds else "SgOrOp"):
            for operand in test:
                self._assume(operand, holds != (tag == "SgNotOp"), at, interval, excluded)
        elif tag in (*_AT_LEAST_ZERO, "SgEqualityOp", "SgNotEqualOp") and not self._may_wrap(test, at):
            try:
                gap = self.polynomial(test[0], at) - self.polynomial(test[1], at)
            except Unbounded:
                interval.is_exact = False
                return
            if tag in _AT_LEAST_ZERO:
                condition = gap * _AT_LEAST_ZERO[tag][0] - _ONE * _AT_LEAST_ZERO[tag][1]
                interval.conditions.append(condition if holds else condition * -1 - _ONE)
            elif holds == (tag == "SgEqualityOp"):
                interval.conditions += [gap, gap * -1]
            else:
                excluded.append(gap)
        else:
            interval.is_exact = False

    def _may_wrap(self, comparison: Element, at: Element) -> bool:
        """Unsigned, `i - 1 < n` also tests that i is not zero."""
        types = [self.facts.integer_type(Expr(side), Statement(at)) for side in comparison]
        is_unsigned = any(type and not type.is_signed for type in types)
        subtracted = (node[0] for node in comparison.iter("SgSubtractOp"))
        return is_unsigned and not all(
            self.facts.is_invariant(Expr(n), self.nest, Statement(at)) for n in subtracted
        )

    def _eliminate(self, name: str, interval: Interval, excluded: list[Polynomial]) -> None:
        index = Polynomial.of(name)
        ends: dict[int, list[Polynomial]] = {1: [], -1: []}
        others = [condition for condition in interval.conditions if name not in condition.names]
        for condition in (condition for condition in interval.conditions if name in condition.names):
            slope = _slope(condition, name)
            if slope.terms or abs(slope.constant) != 1:
                interval.is_exact = False
            else:
                ends[slope.constant].append(index - condition * slope.constant)
        limits = []
        for sign, candidates in ends.items():
            candidates = extremes(candidates, sign, others)
            while missed := [
                gap for gap in excluded for end in candidates[:1] if gap in (index - end, end - index)
            ]:
                excluded.remove(missed[0])
                candidates[0] += _ONE * sign
            limits.append(candidates)
        interval.conditions = [*others, *(last - first for first in limits[0] for last in limits[1])]
        first, last = self._tightest(limits[0], "max", interval), self._tightest(limits[1], "min", interval)
        for sign, corners in ((-1, interval.lows), (1, interval.highs)):
            moved: list[Polynomial] = []
            for corner in corners:
                slope = _slope(corner, name) * sign
                rises, falls = (is_never_negative(slope * way, interval.conditions) for way in (1, -1))
                moved += (
                    _with(corner, name, end)
                    for end in ([last] if rises else [first] if falls else [first, last])
                )
            corners[:] = dict.fromkeys(moved)
            if len(corners) > _MOST_CORNERS * 4:
                raise Unbounded

    def _tightest(self, limits: list[Polynomial], which: str, interval: Interval) -> Polynomial:
        if len(limits) > 1 and not any(map(self._varies, limits)):
            return self.atom(self.extreme(which, limits))
        interval.is_exact &= len(limits) == 1
        return limits[0]

    def extreme(self, which: str, values: Sequence[Polynomial]) -> Expr:
        if len(values) > _MOST_CORNERS:
            raise Unbounded
        return self.site.ranges.extreme(which, [self.expression(value) for value in values], self.nest.index)

    def expression(self, polynomial: Polynomial) -> Expr:
        total = Expr.of(0)
        for monomial, factor in sorted(polynomial.terms, key=lambda term: (term[1] < 0, -len(term[0]))):
            first, *others = (self._atoms[name] for name in monomial)
            if others and self._is_wide and self.site.is_c:
                first = self.site.expression(f"({self.site.wide_integer}){{first}}", first=first)
            product = abs(factor) * reduce(mul, others, first)
            total = total + product if factor > 0 else total - product
        return total + polynomial.constant

    def comparison(self, condition: Polynomial) -> Expr:
        """That it is not negative, with no subtraction, which might wrap."""
        terms = [tuple((m, f * sign) for m, f in condition.terms if f * sign > 0) for sign in (1, -1)]
        gap = condition.constant + (condition.constant < 0)
        left, right = (
            self.expression(Polynomial(t, max(gap * s, 0))) for t, s in zip(terms, (1, -1), strict=True)
        )
        return left.compared(">" if condition.constant < 0 else ">=", right)
