"""Which rows of an array a statement touches. The row is the subscript that varies slowest in memory."""

from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from xevolver.analysis.access import Access
from xevolver.analysis.polynomial import Polynomial
from xevolver.tree.expr import Expr
from xevolver.tree.program import Program, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Loop, Statement, view
from xevolver.tree.vocabulary import NULL, Element

if TYPE_CHECKING:
    from xevolver.analysis.facts import Facts

_MOST_CHOICES = 32
_MOST_DEPTH = 40
_ARITHMETIC = {
    "SgAddOp": Polynomial.__add__,
    "SgSubtractOp": Polynomial.__sub__,
    "SgMultiplyOp": Polynomial.__mul__,
}


class Span(NamedTuple):
    """Subscripts from `scale*i + low` to `scale*i + high`, where `i` is the index of the statement itself."""

    scale: Polynomial
    low: Polynomial
    high: Polynomial


class _Unknown(Exception):
    pass


class Rows:
    """The polynomials' variables are the source of expressions that the statement does not change."""

    def __init__(self, statement: Statement, facts: "Facts", program: Program) -> None:
        self.statement, self.facts, self.program = statement, facts, program
        self.assumed: dict[Polynomial, None] = {}
        """The spans so far hold only if none of these is negative."""
        self.reads: dict[str, list[Access]] = {}
        """Those of each variable of the polynomials."""
        self._writes: dict[Symbol, list[Access]] = {}
        for access in facts.accesses([statement]):
            if access.writes:
                self._writes.setdefault(access.symbol, []).append(access)
        self._loops = {f"#{number}": loop for number, loop in enumerate(statement.loops())}
        self._indices = {loop.element: name for name, loop in self._loops.items()}

    def subscript(self, access: Access) -> Element | None:
        subscripts = access.subscripts if len(access.parts) == 1 else []
        return subscripts[0 if self.program.is_c else -1] if subscripts else None

    def spans(self, access: Access, is_relative: bool) -> list[Span] | None:
        """They cover all that it may touch. Unless `is_relative`, over every iteration, and with no scale."""
        row, at = self.subscript(access), access.statement
        if row is None:
            return None
        own = self._indices.get(self.statement.element, "") if is_relative else ""
        try:
            if row.tag != "SgSubscriptExpression":
                return [self._span(value, value, own, at) for value in self._values(row, at)]
            if (self.program.constant(row[2], at) or 0) < 1:
                return None
            ends = (
                self._end(end, name, access) for end, name in zip(row, ("lbound", "ubound"), strict=False)
            )
            return [self._span(low, high, own, at) for low, high in product(*ends)]
        except _Unknown:
            return None

    def _end(self, end: Element, inquiry: str, access: Access) -> list[Polynomial]:
        if end.tag != NULL:
            return self._values(end, access.statement)
        arguments = [access.variable, Expr.of(len(access.subscripts))]
        call = self.program.writer.intrinsic(inquiry, arguments, access.statement)
        return [Polynomial.of(self.program.writer.spell(call.element))]

    def text(self, value: Polynomial) -> str:
        terms = [
            (factor, "*".join([str(abs(factor))] * (abs(factor) > 1) + [*names]))
            for names, factor in value.terms
        ]
        terms += [(value.constant, str(abs(value.constant)))] * bool(value.constant or not terms)
        terms.sort(key=lambda term: term[0] < 0)
        return " ".join(f"{'-' if factor < 0 else '+'} {text}" for factor, text in terms).removeprefix("+ ")

    def _span(self, low: Polynomial, high: Polynomial, own: str, at: Element) -> Span:
        (scale, low), (other, high) = (
            _split(self._extreme(value, sign, at, own), own) for value, sign in ((low, -1), (high, 1))
        )
        if scale != other or any(name in self._loops for p in (scale, low, high) for name in p.names):
            raise _Unknown
        return Span(scale, low, high)

    def _around(self, at: Element) -> Iterator[tuple[str, Loop]]:
        """Innermost first."""
        names = (self._indices[outer] for outer in at.iterancestors() if outer in self._indices)
        return ((name, self._loops[name]) for name in names)

    def _extreme(self, value: Polynomial, sign: int, at: Element, kept: str = "") -> Polynomial:
        """The greatest or least that it is in any iteration."""
        for name, loop in self._around(at):
            factor, rest = _split(value, name)
            if name == kept or factor == Polynomial():
                continue
            if self.facts.count_obstacle(loop) or not loop.range.sign or factor.names & self._loops.keys():
                raise _Unknown
            direction = -1 if not factor.terms and factor.constant < 0 else 1
            self._assume(factor * direction)
            bound = loop.stop if sign * direction * loop.range.sign > 0 else loop.start
            ends = self._values(bound.element, loop.element)
            if any(_difference(end, ends[0]) is None for end in ends):
                raise _Unknown
            value = rest + factor * max(ends, key=lambda end: end.constant * sign * direction)
        return value

    def _assume(self, value: Polynomial) -> None:
        if value.names & self._loops.keys() or (not value.terms and value.constant < 0):
            raise _Unknown
        self.assumed.update({value: None} if value.terms else {})

    def _values(self, node: Element, at: Element, depth: int = 0) -> list[Polynomial]:
        """It equals one of these."""
        if depth > _MOST_DEPTH:
            raise _Unknown
        if (constant := self.program.constant(node, at)) is not None:
            return [Polynomial((), constant)]
        expansions = self.program.expander.of_expression(node) or []
        found = [value for form in expansions for value in self._expanded_values(form, at, depth + 1)]
        if not 0 < len(set(found)) <= _MOST_CHOICES:
            raise _Unknown
        return list(dict.fromkeys(found))

    def _expanded_values(self, node: Element, at: Element, depth: int) -> list[Polynomial]:
        def values(*operands: Element) -> list[Polynomial]:
            return [value for operand in operands for value in self._values(operand, at, depth)]

        callee = self.program.callee(node, at) if node.tag == "SgFunctionCallExp" else None
        function = self.program.key(callee.name) if callee and callee.purity == Purity.INTRINSIC else ""
        is_integer = self.program.integer_type(node, at) is not None
        if node.tag in _ARITHMETIC and is_integer:
            return [_ARITHMETIC[str(node.tag)](a, b) for a, b in product(values(node[0]), values(node[1]))]
        if node.tag == "SgMinusOp":
            return [value * -1 for value in values(node[0])]
        if atom := self._atom(node, at):
            return [Polynomial.of(atom)]
        if node.tag == "SgVarRefExp":
            return self._assigned(self.program.symbol(node.get("name", ""), at), at, depth)
        if (
            node.tag == "SgCastExp"
            and (type := self.program.integer_type(node, at))
            and (type.bytes or 0) >= 4
        ):
            return values(node[0])
        if node.tag == "SgConditionalExp":
            return values(*node[1:])
        if (
            function in ("min", "max", "min0", "max0", "merge")
            and node[1].find("SgActualArgumentExpression") is None
        ):
            return values(*node[1][: 2 if function == "merge" else None])
        if node.tag == "SgModOp" or function in ("mod", "modulo"):
            dividend, divisor = map(values, node[1] if function else node)
            return [value for pair in product(dividend, divisor) for value in self._wrapped(*pair, at)]
        raise _Unknown

    def _wrapped(self, value: Polynomial, period: Polynomial, at: Element) -> list[Polynomial]:
        """A remainder, as of `(i + 1 + n) % n`, is a few periods from its dividend."""
        self._assume(self._extreme(value, -1, at) + period)
        self._assume(period * 3 - self._extreme(value, 1, at) - Polynomial((), 1))
        return [value - period * turns for turns in range(-1, 3)]

    def _atom(self, node: Element, at: Element) -> str:
        """Its source as a default integer, or a signed one in C, if it has one value throughout."""
        type = self.program.integer_type(node, at)
        reads = self.facts.reads(Expr(node), Statement(at))
        divisors = (division[1] for division in node.iter("SgDivideOp", "SgModOp"))
        if type is None or not all(self.program.constant(divisor, at) for divisor in divisors):
            return ""
        for read in reads:
            is_array = (read.symbol.shape is not None or read.subscripts) and not read.bounds_only
            if read.writes or read.why or is_array:
                return ""
            writes = (write for own in self._writes.values() for write in own[:1])
            if not read.bounds_only and any(self.facts.may_overlap(read, write) for write in writes):
                return ""
        text = self.program.writer.spell(node)
        text = f"({text})" if str(node.tag).endswith(("Op", "ConditionalExp")) else text
        if self.program.is_c:
            text = text if type.is_signed else f"(long long){text}"
        elif self.program.writer.type_spelling(node, at) != "integer" and node.tag != "SgFunctionCallExp":
            text = self.program.writer.spell(self.program.writer.intrinsic("int", [Expr(node)], at).element)
        self.reads[text] = reads
        return text

    def _assigned(self, symbol: Symbol, at: Element, depth: int) -> list[Polynomial]:
        """A loop's index, or whatever the same iteration has stored in the variable."""
        for name, loop in self._around(at):
            if self.facts.symbol(loop.index) is symbol:
                return [Polynomial.of(name)]
            writes = [w for w in self._writes.get(symbol, ()) if loop.element in w.statement.iterancestors()]
            if writes and not self.facts.reads_old_value(symbol, loop.body):
                stores = [view(write.statement) for write in writes]
                if not self.facts.is_plain_scalar(symbol) or not all(w.replaces for w in writes):
                    break
                if any(
                    store.stored is None or store.element.find(".//SgAssignOp//SgAssignOp") is not None
                    for store in stores
                ):
                    break
                values = [
                    v
                    for s in stores
                    if s.stored
                    for v in self._values(s.stored.element, s.element, depth + 4)
                ]
                outer = {name, *(name for name, _ in self._around(loop.element))}
                if all(value.names & self._loops.keys() <= outer for value in values):
                    return values
                break
        raise _Unknown


def _difference(first: Polynomial, second: Polynomial) -> int | None:
    return None if first.terms != second.terms else first.constant - second.constant


def _split(value: Polynomial, name: str) -> tuple[Polynomial, Polynomial]:
    """The variable's factor, and the rest."""
    if (factor := value.factor_of(name)) is None:
        raise _Unknown
    return factor, value - factor * Polynomial.of(name)
