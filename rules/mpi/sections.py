"""Fortran's array assignments and reductions, each cut down to one rank's rows."""

from collections.abc import Container, Iterator

from xevolver.api import (
    TRIPLET,
    Access,
    Assignment,
    Element,
    Expr,
    Polynomial,
    Refusal,
    Span,
    Statement,
    Symbol,
    assignment,
)

from ..loop.sections import Section, operands_of
from .calls import ONE, Calls
from .sweeps import ZERO, fetches
from .variables import Variable, Variables

_REDUCTIONS = {"maxval": "max", "minval": "min", "sum": "+", "count": "+", "any": "||", "all": "&&"}
_RESULTS = {"count": "integer", "any": "logical", "all": "logical"}
WHERE = ("SgWhereStatement", "SgElseWhereStatement")


class Operand:
    """An array or section, whose last dimension runs with that of the whole expression."""

    def __init__(self, section: Section, access: Access, variable: Variable) -> None:
        self.element, self.access, self.variable = section.expression.element, access, variable
        self.extent = section.extents[-1]
        self.is_whole = self.element.tag == "SgVarRefExp"
        self.runs_by_row = self.is_whole or self.element[1][-1].tag == TRIPLET


class ArraySweep:
    """An array assignment, a WHERE, or the `argument` of a reduction in a statement."""

    def __init__(self, statement: Statement, variables: Variables, argument: Expr | None = None) -> None:
        self.statement, self.variables, self.site = statement, variables, variables.site
        stores = [] if argument else [inner for inner in statement.walk() if isinstance(inner, Assignment)]
        masks = [] if argument else [where[0] for where in statement.element.iter(*WHERE)]
        self.targets = [store.target for store in stores]
        self.values = [argument] if argument else [store.value for store in stores]
        self.values += (Expr(mask) for mask in masks if mask.tag != "SgNullExpression")
        facts = self.site.facts
        self.accesses = facts.reads(argument, statement) if argument else facts.accesses([statement])
        self.operands: list[Operand] = []
        self.written: dict[Variable, None] = {}
        self.read_by_row: dict[Variable, None] = {}

    def fits(self) -> bool:
        site, statement = self.site, self.statement
        by_reference = {access.reference: access for access in self.accesses}
        try:
            parts = [*self.targets, *(part for v in self.values for part in operands_of(v, statement, site))]
            sections = [
                Section(part, statement, site) for part in parts if part.element.tag != "SgFunctionCallExp"
            ]
        except Refusal:
            return False
        if self.variables.stranger(self.accesses) or not all(
            s.extents for s in sections[: len(self.targets)]
        ):
            return False
        for section in (section for section in sections if section.extents):
            access = by_reference.get(section.expression.element)
            variable = access and self.variables.of(access)
            if not access or not variable or access.is_hidden or section.extents[-1].step.value != 1:
                return False
            self.operands.append(Operand(section, access, variable))
        by_row = [operand for operand in self.operands if operand.runs_by_row]
        self.written = {operand.variable: None for operand in by_row if operand.access.writes}
        self.read_by_row = {operand.variable: None for operand in by_row if not operand.access.writes}
        return bool(by_row) and all(target.runs_by_row for target in self.operands[: len(self.targets)])

    def _integer(self, value: Expr, calls: Calls) -> str:
        return calls.integer(self.site.ranges.linear(value).expression())

    def parallel(
        self, calls: Calls, hoisted: Container[Element | None] = ()
    ) -> tuple[list[Statement], dict[Element, Expr]]:
        """What goes before the statement, and the operands' replacements. `hoisted` code is left out."""
        site, facts = self.site, self.site.facts
        accesses = [access for access in self.accesses if access.reference not in hoisted]
        self.variables.use(accesses)
        lead = next(
            operand for operand in self.operands if operand.runs_by_row and operand.variable.is_divided
        )
        rows, start = facts.rows(self.statement), lead.extent.start
        near: dict[Variable, list[Span]] = {}
        fixed: dict[Variable, list[Span]] = {}
        replacing: dict[Element, Expr] = {}
        alignments: dict[str, None] = {}
        for operand in self.operands:
            gap = site.ranges.linear(operand.extent.start - start)
            replacing[operand.element] = self._narrowed(operand, gap.expression())
            if len(self.targets) > 1 and operand.variable in self.written and operand.is_whole and gap.terms:
                alignments[f"{self._integer(gap.expression(), calls)} == 0"] = None
            elif operand.runs_by_row and operand.variable.is_divided and gap.value != 0:
                base = gap - gap.constant
                offset = Polynomial.of(f"({self._integer(base.expression(), calls)})") if base.terms else ZERO
                offset += Polynomial((), gap.constant)
                near.setdefault(operand.variable, []).append(Span(ONE, offset, offset))
        by_row = {operand.element for operand in self.operands if operand.runs_by_row}
        for read in accesses:
            if (array := self.variables.divided(read)) and not (
                read.reference in by_row and not read.is_hidden
            ):
                if (spans := rows.spans(read, is_relative=False)) is None:
                    hint = "assign that part to a variable first"
                    raise Refusal(f"{facts.describe(read)} may need any rank's rows", read, hint)
                fixed.setdefault(array, []).extend(spans)
        if len(self.targets) > 1 and not self.written.keys().isdisjoint([*near, *fixed]):
            raise Refusal("this WHERE uses more than one row of an array that it assigns", self.statement)
        before = [
            *self._allocation(calls),
            *calls.require(alignments, "the arrays of a WHERE start at different rows", self.statement),
            *fetches("spread", fixed, rows, calls),
            *calls.clip(self._integer(start, calls), self._integer(lead.extent.stop, calls), 1, "0"),
            *fetches("halo", near, rows, calls),
        ]
        return before, replacing

    def _narrowed(self, operand: Operand, gap: Expr) -> Expr:
        site = self.site
        low, high = (Expr.variable(name) + gap for name in ("xev_mpi_from", "xev_mpi_to"))
        source = f"{{array}}({':, ' * (operand.variable.rank - 1)}{{low}}:{{high}})"
        whole = site.expression(source, array=operand.access.variable, low=low, high=high)
        if operand.is_whole:
            return whole
        return Expr(operand.element).with_part(
            operand.element[1].findall(TRIPLET)[-1], Expr(whole.element[1][-1])
        )

    def _allocation(self, calls: Calls) -> list[Statement]:
        """An assignment to a whole allocatable array may be what allocates it, or gives it a new shape."""
        target, *others = self.operands
        is_plain = self.targets and isinstance(self.statement, Assignment)
        if not (is_plain and others and target.is_whole and target.variable.storage == "allocatable"):
            return []
        if any(operand.is_whole and operand.variable is target.variable for operand in others):
            return []
        site, name = self.site, target.variable.name
        shapes = (calls.inquiry("shape", site.text(Expr(operand.element))) for operand in (target, others[0]))
        test = calls.inquiry("all", " == ".join(shapes))
        source = f"if (.not. {calls.inquiry('allocated', name)}) {name} = {{value}}"
        if any(not access.writes and access.symbol is target.access.symbol for access in self.accesses):
            return calls.require([test], f"the assignment changes the shape of {name}", self.statement)
        return site.statements(f"{source}\nif (.not. {test}) {name} = {{value}}", value=self.values[0])


def reductions_in(value: Expr, statement: Statement, variables: Variables) -> Iterator[ArraySweep]:
    """The arguments of MAXVAL, SUM and the like, if they run over divided rows."""
    site = variables.site
    for call in value.element.iter("SgFunctionCallExp") if not site.is_c else ():
        is_known = site.key(call[0].get("name", "")) in _REDUCTIONS and site.facts.is_intrinsic_call(
            Expr(call)
        )
        outer = (site.key(c[0].get("name", "")) for c in call.iterancestors("SgFunctionCallExp"))
        is_outermost = (
            not any(name in _REDUCTIONS for name in outer)
            and next(call.iterancestors("SgImpliedDo"), None) is None
        )
        if is_known and is_outermost and len(call[1]) == 1 and call[1][0].tag != "SgActualArgumentExpression":
            sweep = ArraySweep(statement, variables, Expr(call[1][0]))
            if (
                sweep.fits()
                and any(array.is_divided for array in sweep.read_by_row)
                and _result_type(call, variables)
            ):
                yield sweep


def _result_type(call: Element, variables: Variables) -> str | None:
    site = variables.site
    return _RESULTS.get(site.key(call[0].get("name", ""))) or site.type_of(Expr(call))


def call_of(reduction: ArraySweep) -> Element:
    return next(reduction.values[0].element.iterancestors("SgFunctionCallExp"))


def reduced(reduction: ArraySweep, calls: Calls) -> tuple[list[Statement], Expr]:
    """Statements that leave the reduction's result in a variable on every rank, and that variable."""
    site, call = reduction.site, call_of(reduction)
    name, type = site.key(call[0].get("name", "")), _result_type(call, reduction.variables) or ""
    before, replacing = reduction.parallel(calls)
    own = _with(Expr(call), replacing)
    result = calls.fresh(f"total_{name}", type)
    total = Variable(result.name, Symbol(result.name), "fixed")
    is_real = not type.lower().startswith(("integer", "logical"))
    if name != "sum" or not is_real or site.facts.may_reassociate:
        fill = calls.pass_on("fill", [total]) if is_real and name != "sum" else []
        fold = calls.fold(total, _REDUCTIONS[name], type, is_real)
        return [*before, assignment(result, own), *fill, *fold], result
    ordered = site.statements(
        "{total} = {sum}([{total}, {terms}])",
        total=result,
        sum=call[0].get("name", ""),
        terms=Expr(own.element[1][0]),
    )
    turns = [
        *calls.pass_on("take", [total]),
        *ordered,
        *calls.pass_on("give", [total]),
        *calls.pass_on("last", [total]),
    ]
    return [*before, assignment(result, 0), *turns], result


def _with(expression: Expr, replacing: dict[Element, Expr]) -> Expr:
    copy = expression.copy()
    for old, twin in list(zip(expression.element.iter(), copy.iter(), strict=True)):
        if old in replacing:
            next(twin.iterancestors()).replace(twin, replacing[old].copy())
    return Expr(copy)
