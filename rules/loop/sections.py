"""Fortran array sections, taken apart into their elements."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from xevolver.api import NULL, TRIPLET, Expr, Range, Refusal, Site, Statement, Symbol

_ELEMENTAL = frozenset(
    """abs acos acosh aimag aint alog alog10 amax1 amin1 anint asin asinh atan atan2 atanh btest ceiling cmplx
    conjg cos cosh dabs datan dble dcos dexp dim dlog dmax1 dmin1 dsign dsin dsqrt erf erfc exp float floor
    gamma hypot iabs iand ieor int ior ishft log log10 max max0 merge min min0 mod modulo nint not real sign
    sin sinh sngl sqrt tan tanh""".split()
)
_REDUCTIONS = frozenset("maxval minval norm2 product sum".split())
_SCALAR_INQUIRIES = frozenset("epsilon huge kind len size tiny".split())


def operands_of(value: Expr, statement: Statement, site: Site) -> Iterator[Expr]:
    """The variables of an expression that works element by element, and its reductions to a scalar."""
    pending = [value.element]
    while pending:
        node = pending.pop()
        name = site.key(node[0].get("name", "")) if node.tag == "SgFunctionCallExp" else ""
        is_intrinsic = name and site.facts.is_intrinsic_call(Expr(node))
        is_reduction = is_intrinsic and name in _REDUCTIONS and len(node[1]) == 1
        if is_reduction or node.tag in ("SgVarRefExp", "SgPntrArrRefExp", "SgDotExp"):
            yield Expr(node)
        elif is_intrinsic and name in ("lbound", "ubound") and len(node[1]) == 2 and Expr(node[1][1]).value:
            continue
        elif name in _ELEMENTAL if is_intrinsic else name and site.facts.is_elemental_call(Expr(node)):
            pending += node[1]
        elif str(node.tag).endswith(("Op", "Val", "ValExp", "ArgumentExpression")):
            pending += node
        elif not (is_intrinsic and name in _SCALAR_INQUIRIES):
            raise Refusal(f"{site.text(Expr(node))} does not work element by element", statement)


class Section:
    """A designator. One with no `extents` is a scalar."""

    def __init__(self, expression: Expr, statement: Statement, site: Site) -> None:
        self.expression = expression
        self.statement = statement
        self.site = site
        self.extents: list[Range] = []
        self.may_be_reallocated = self.needs_wide_index = False
        self._subscripts: list[Expr | Range] = []
        self._part = expression.element
        symbol: Symbol | None = None
        for depth, part in enumerate(self._parts(expression)):
            name = part.element[0] if part.element.tag == "SgPntrArrRefExp" else part.element
            symbol = (
                site.facts.member(symbol, name.get("name", "")) if depth else site.facts.symbol(Expr(name))
            )
            if (
                symbol is None
                or not name.get("name")
                or symbol.flags & {"unknown", "associate", "conflicting"}
            ):
                raise Refusal(f"the shape of {site.text(expression)} is not known", statement)
            if symbol.shape is not None:
                self._read_subscripts(part, depth, symbol)

    @staticmethod
    def _parts(designator: Expr) -> list[Expr]:
        element = designator.element
        return (
            [*Section._parts(Expr(element[0])), Expr(element[1])]
            if element.tag == "SgDotExp"
            else [designator]
        )

    def _read_subscripts(self, part: Expr, depth: int, symbol: Symbol) -> None:
        assert symbol.shape is not None
        site, is_whole = self.site, part.element.tag == "SgVarRefExp"
        array = part if is_whole else Expr(part.element[0])
        if depth:
            array = Expr.operation("SgDotExp", Expr(next(part.element.iterancestors())[0]), array)
        subscripts: list[Expr | Range] = []
        for n, (declared, given) in enumerate(
            zip_longest(symbol.shape, [] if is_whole else part.element[1]), 1
        ):
            if given is not None and given.tag != TRIPLET:
                if not site.facts.integer_type(Expr(given), self.statement):
                    raise Refusal(f"{site.text(Expr(given))} may be a vector subscript", self.statement)
                subscripts.append(Expr(given))
                continue
            low = declared[0] if declared.tag == TRIPLET else None
            is_deferred = bool(symbol.flags & {"allocatable", "pointer"})
            first = Expr.of(1) if low is None or low.tag == NULL else Expr(low)
            bounds = [
                first if first.value is not None and not is_deferred else site.intrinsic("lbound", array, n),
                site.intrinsic("ubound", array, n),
                Expr.of(1),
            ]
            for position, bound in enumerate([] if given is None else given):
                bounds[position] = bounds[position] if bound.tag == NULL else Expr(bound)
                self.needs_wide_index |= site.type_of(bounds[position]) not in ("integer", None)
            subscripts.append(Range(array, bounds[0], bounds[1], bounds[2]))
        if extents := [subscript for subscript in subscripts if isinstance(subscript, Range)]:
            self.extents, self._subscripts, self._part = extents, subscripts, part.element
            self.may_be_reallocated = is_whole and "allocatable" in symbol.flags

    def element_at(self, loops: Sequence[Range]) -> Expr:
        """The element that goes with the current values of the loops over another section."""
        if len(loops) != len(self.extents):
            raise Refusal(
                f"{self.site.text(self.expression)} has another rank than the left side", self.statement
            )
        ranges, values = self.site.ranges, []
        remaining = iter(loops)
        for subscript in self._subscripts:
            if isinstance(subscript, Range):
                loop = next(remaining)
                passed = loop.index - loop.start
                is_abreast = (ranges.linear(subscript.step) - ranges.linear(loop.step)).value == 0
                offset = passed if is_abreast else passed / loop.step * subscript.step
                subscript = ranges.linear(subscript.start + offset).expression()
            values.append(subscript)
        name = self._part if self._part.tag == "SgVarRefExp" else self._part[0]
        element = Expr.operation("SgPntrArrRefExp", Expr(name), Expr.operation("SgExprListExp", *values))
        return self.expression.with_part(self._part, element)

    def lead_over(self, target: "Section") -> list[int] | None:
        """How many elements it is ahead of the stored one, in each dimension. None if the two never meet."""
        site, linear = self.site, self.site.ranges.linear
        unknown = Refusal(
            f"{site.text(self.expression)} may overlap the left side in an unknown way", self.statement
        )
        if site.key(site.text(self.extents[0].index)) != site.key(site.text(target.extents[0].index)):
            raise unknown
        pairs = list(zip(self._subscripts, target._subscripts, strict=True))
        if any(
            isinstance(a, Expr) and isinstance(b, Expr) and (linear(a) - linear(b)).value for a, b in pairs
        ):
            return None
        leads = []
        for own, other in pairs:
            if (
                isinstance(own, Range)
                and isinstance(other, Range)
                and own.step.value
                and own.step.value == other.step.value
            ):
                gap = (linear(own.start) - linear(other.start)).value
                if gap is None:
                    raise unknown
                leads.append(gap * own.sign)
            elif isinstance(own, Range) or isinstance(other, Range):
                raise unknown
        return leads
