"""Subscripts, loop ranges and conditions as constraints for isl. What is not polynomial is left free."""

from collections.abc import Collection, Sequence
from itertools import islice
from typing import Protocol

from xevolver.analysis.polynomial import Polynomial
from xevolver.tree.expr import is_subscript
from xevolver.tree.program import Program, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Loop
from xevolver.tree.vocabulary import BLOCK, NULL, Element

_COMPARISONS = {
    "SgEqualityOp": ("=", "!="),
    "SgNotEqualOp": ("!=", "="),
    "SgLessThanOp": ("<", ">="),
    "SgLessOrEqualOp": ("<=", ">"),
    "SgGreaterThanOp": (">", "<="),
    "SgGreaterOrEqualOp": (">=", "<"),
}
"""The relation when the test holds, and when it does not."""
_MACRO_USES = ("SgVarRefExp", "SgFunctionCallExp")
_ADDRESS_BYTES = 8
_MOST_NODES = 200
_MOST_GUARDS = 6


def _is_small(expression: Element) -> bool:
    return next(islice(expression.iter(), _MOST_NODES, None), None) is None


class Nest(Protocol):
    """What is known of the loop nest under study."""

    program: Program

    @property
    def has_plain_flow(self) -> bool:
        """Whether a statement under an IF runs only when its test holds."""

    def is_invariant(self, expression: Element, at: Element) -> bool: ...

    def is_counted(self, loop: Loop) -> bool: ...

    def definition(self, symbol: Symbol, at: Element) -> Element | None: ...


class Space:
    """The parameters of one loop nest: integers that keep their value throughout it."""

    def __init__(self, nest: Nest) -> None:
        self.nest = nest
        self.program = nest.program
        self._parameters: dict[tuple[object, ...], Polynomial | None] = {}

    def parameter(self, expression: Element, at: Element) -> Polynomial | None:
        """None if the expression may change."""
        key = tuple(
            (
                node.tag,
                len(node),
                node.get("value"),
                (name := node.get("name")) and self.program.symbol(name, at),
            )
            for node in expression.iter()
        )
        if key not in self._parameters:
            name = f"p{len(self._parameters)}"
            self._parameters[key] = Polynomial.of(name) if self.nest.is_invariant(expression, at) else None
        return self._parameters[key]


class Instance:
    """One execution of a statement: variables `s0`, `s1`, ... for its loops, and their constraints."""

    def __init__(self, space: Space, outer: "Instance | None" = None) -> None:
        self.space = space
        self.program = space.program
        self.indices: dict[Symbol, tuple[Element, Polynomial]] = dict(outer.indices) if outer else {}
        self.constraints: list[str] = list(outer.constraints) if outer else []
        self.orders: list[tuple[Polynomial, int]] = list(outer.orders) if outer else []
        """For each loop, a term that grows from each iteration to the next, and by how much."""
        self.unordered: dict[str, tuple[Polynomial, Polynomial | None]] = (
            dict(outer.unordered) if outer else {}
        )
        """Where the step is no constant the order is a variable of its own. This gives the index for it, and
        the step if that is a parameter."""
        self._variables: int = outer._variables if outer else 0

    def _free(self) -> Polynomial:
        self._variables += 1
        return Polynomial.of(f"s{self._variables - 1}")

    def _require(self, left: Polynomial | None, relation: str, right: Polynomial | None) -> None:
        if left and right:
            self.constraints.append((left - right).compared(relation))

    def inside(self, loop: Loop) -> "Instance":
        inner = Instance(self.space, self)
        inner._enter(loop)
        return inner

    def _enter(self, loop: Loop) -> None:
        at = loop.element
        index = self._free()
        if not self.space.nest.is_counted(loop):
            self.orders.append((index, 1))
            return
        range = loop.range_of([self.program.expander.sealed(bound) for bound in loop.bounds])
        # A bound is a scalar whatever its type, so an unchanging one is at least a parameter.
        start, stop = (
            self.term(bound.element, at) or self.space.parameter(bound.element, at)
            for bound in (range.start, range.stop)
        )
        step = self.program.constant(range.step.element, at)
        if step:
            self.orders.append((index * (1 if step > 0 else -1), abs(step)))
            self._range(index, start, stop, step)
        else:
            is_signed = self._is_signed(range.step.element, at) and self._is_signed(
                loop.index.element, loop.block
            )
            stride = self.term(range.step.element, at) if is_signed else None
            if stride and not (stride.is_affine and all(name.startswith("p") for name in stride.names)):
                stride = None
            self.orders.append((self._free(), 1))
            self.unordered[f"s{self._variables - 1}"] = index, stride
            if stride and start and start.is_affine:
                gone = index - start
                self.constraints.append(f"({stride} >= 0 and {gone} >= 0 or {stride} < 0 and {gone} <= 0)")
        self.indices[self.program.symbol(loop.index.name, at)] = at, index

    def _range(self, value: Polynomial, start: Polynomial | None, stop: Polynomial | None, step: int) -> None:
        self._require(value, ">=" if step > 0 else "<=", start)
        self._require(value, "<=" if step > 0 else ">=", stop)
        if start and start.is_affine and abs(step) > 1:
            self._require(value, "=", start + self._free() * step)

    def at(self, statement: Element, outermost: Collection[Element], is_guarded: bool = True) -> "Instance":
        """This for the statement, and if `is_guarded` with the conditions under which it runs."""
        guarded = Instance(self.space, self)
        for name in statement.xpath("ancestor-or-self::SgForAllStatement/*[1]/SgAssignOp/*[1]/@name"):
            guarded.indices.pop(self.program.symbol(name, statement), None)
        tests: list[tuple[Element, Element, bool]] = []
        for inner in statement.iterancestors() if is_guarded and self.space.nest.has_plain_flow else ():
            outer = next(inner.iterancestors())
            if outer in outermost or len(tests) == _MOST_GUARDS:
                break
            if (
                outer.tag == "SgIfStmt"
                and inner.tag == BLOCK
                and self.program.expander.of_statement(outer) is None
            ):
                tests.append((outer[0][0], outer, inner is outer[1]))
        for test, construct, holds in tests:
            if _is_small(test):
                guarded._condition(test, construct, holds)
        return guarded

    def _condition(self, test: Element, at: Element, holds: bool) -> None:
        if test.tag == "SgNotOp":
            self._condition(test[0], at, not holds)
        elif test.tag == ("SgAndOp" if holds else "SgOrOp"):
            for operand in test:
                self._condition(operand, at, holds)
        elif test.tag in _COMPARISONS and all(self._is_signed(operand, at) for operand in test):
            relation = _COMPARISONS[str(test.tag)][not holds]
            self._require(self.term(test[0], at), relation, self.term(test[1], at))

    def _is_signed(self, expression: Element, at: Element) -> bool:
        """Unsigned arithmetic wraps, and so says nothing of the numbers that it is made of."""
        type = self.program.integer_type(expression, at)
        return type is not None and type.is_signed

    def may_fall_outside(self, value: Polynomial, low: Polynomial, high: Polynomial) -> str:
        outside = f"({(value - low).compared('<')} or {(value - high).compared('>')})"
        return " and ".join([*self.constraints, outside])

    def subscripts(self, subscripts: Sequence[Element], at: Element) -> list[Polynomial | None]:
        return [
            self._section(s, at) if s.tag == "SgSubscriptExpression" else self.term(s, at) for s in subscripts
        ]

    def _section(self, triplet: Element, at: Element) -> Polynomial | None:
        step = 1 if triplet[2].tag == NULL else self.program.constant(triplet[2], at)
        if not step:
            return None
        element = self._free()
        self._range(element, self.term(triplet[0], at), self.term(triplet[1], at), step)
        return element

    def term(self, expression: Element, at: Element) -> Polynomial | None:
        return self._term(expression, at) if expression.tag != NULL and _is_small(expression) else None

    def _term(self, node: Element, at: Element) -> Polynomial | None:
        if (node.get("sealed") or node.tag in _MACRO_USES) and self.program.expander.used_by(node):
            expansions = self.program.expander.of_expression(node) or []
            if len(expansions) == 1 and not self.program.expander.used_by(expansions[0]):
                return self.term(expansions[0], at)
            return self.space.parameter(node, at) if self.program.integer_type(node, at) else None
        value = self.program.constant(node, at)
        if value is not None:
            return Polynomial(constant=value)
        symbol = self.program.symbol(node.get("name", ""), at) if node.tag == "SgVarRefExp" else None
        if symbol in self.indices and self.indices[symbol][0] in at.iterancestors():
            return self.indices[symbol][1]
        if symbol and (statement := self.space.nest.definition(symbol, at)) is not None:
            # Only if the value is not cut down on the way into the variable.
            stored = statement.xpath("SgAssignOp/*[2] | SgInitializedName/SgAssignInitializer/*")
            type = self.program.integer_type(node, at)
            if stored and type and (type.bytes or 4) >= 4 and (term := self.term(stored[0], statement)):
                return term
        if term := self._operation(node, at):
            return term
        return self.space.parameter(node, at) if self.program.integer_type(node, at) else None

    def _operation(self, node: Element, at: Element) -> Polynomial | None:
        if extreme := self.program.extreme_operands(node, at):
            return self._intrinsic(extreme[0], extreme[1], at)
        if node.tag == "SgCastExp":
            return self._term(node[0], at) if self._keeps_value(node, at) else None
        if node.tag in ("SgModOp", "SgDivideOp") and self._may_have_wrapped(node, at):
            return None
        if node.tag == "SgModOp":
            return self._intrinsic("mod", list(node), at)
        if node.tag == "SgFunctionCallExp":
            callee = self.program.callee(node, at)
            is_intrinsic = callee is not None and callee.purity == Purity.INTRINSIC
            return (
                self._intrinsic(self.program.key(node[0].get("name", "")), list(node[1]), at)
                if is_intrinsic
                else None
            )
        if node.tag not in ("SgAddOp", "SgSubtractOp", "SgMinusOp", "SgMultiplyOp", "SgDivideOp"):
            return None
        left, right = [Polynomial(), *(self._term(operand, at) for operand in node)][-2:]
        if not left or not right:
            return None
        if node.tag == "SgDivideOp":
            return self._quotient(left, right)
        if node.tag == "SgMultiplyOp":
            return left * right if len(left.terms) * len(right.terms) <= _MOST_GUARDS else None
        return left + right if node.tag == "SgAddOp" else left - right

    def _keeps_value(self, cast: Element, at: Element) -> bool:
        """In a subscript, an integer as wide as an address also wraps as addresses do."""
        new, old = (self.program.integer_type(expression, at) for expression in (cast, cast[0]))
        if not (new and old and new.bytes and old.bytes):
            return False
        is_wider = new.bytes > old.bytes if new.is_signed > old.is_signed else new.bytes >= old.bytes
        is_address_sized = new.bytes >= _ADDRESS_BYTES and is_subscript(cast)
        return is_address_sized or (is_wider and new.is_signed >= old.is_signed)

    def _may_have_wrapped(self, division: Element, at: Element) -> bool:
        """Whether the dividend of an unsigned division may be other than the number that it spells."""
        if not self.program.is_c or self._is_signed(division, at):
            return False
        dividend = division[0]
        is_variable = dividend.tag == "SgVarRefExp" and not self.program.expander.used_by(dividend)
        is_index = is_variable and self.program.symbol(dividend.get("name", ""), at) in self.indices
        return not is_index or self._is_signed(dividend, at)

    def _intrinsic(self, name: str, arguments: list[Element], at: Element) -> Polynomial | None:
        if name == "int":
            return self._term(arguments[0], at)
        found = [self._term(argument, at) for argument in arguments] if name in ("mod", "min", "max") else []
        terms = [term for term in found if term and term.is_affine]
        if len(terms) < max(2, len(found)):
            return None
        if name == "mod":
            quotient = self._quotient(terms[0], terms[1])
            return quotient and terms[0] - terms[1] * quotient
        result = self._free()
        for term in terms:
            self._require(result, "<=" if name == "min" else ">=", term)
        self.constraints.append(f"({' or '.join((result - term).zero() for term in terms)})")
        return result

    def _quotient(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial | None:
        """Integer division rounds towards zero."""
        if divisor.terms or not divisor.constant or not dividend.is_affine:
            return None
        result, size = self._free(), abs(divisor.constant)
        rest = dividend - result * divisor.constant
        cases = f"{dividend} >= 0 and 0 <= {rest} < {size} or {dividend} < 0 and {-size} < {rest} <= 0"
        self.constraints.append(f"({cases})")
        return result
