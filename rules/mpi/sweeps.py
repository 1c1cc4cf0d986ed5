"""Loops over rows. Each rank fetches the rows that it lacks, and runs the iterations that write its own."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace as changed
from functools import cached_property

from xevolver.api import Access, Expr, JumpKind, Loop, Polynomial, Refusal, Rows, Span, Statement, Symbol

from .calls import ALL_ROWS, ONE, Calls
from .variables import Variable, Variables

ZERO = Polynomial()
_STARTS = {"+": "0", "*": "1"}
"""Where all ranks but the first start from, if the old value must count only once."""
_FEW_ROWS = 4
_FOLDED = ("+", "*", "min", "max", "&&", "||")


def _is_thin(span: Span) -> bool:
    return span.low.terms == span.high.terms and span.high.constant - span.low.constant < _FEW_ROWS


def merged(spans: Iterable[Span]) -> list[Span]:
    """Those that are a constant apart become one."""
    found: dict[object, Span] = {}
    for span in spans:
        key: object = span.scale, span.low.terms, span.high.terms
        known = found.get(key, span)
        gap = max(span.low.constant - known.high.constant, known.low.constant - span.high.constant)
        if span.low.terms == span.high.terms and gap > _FEW_ROWS:
            key, known = span, span
        low, high = (
            min(span.low, known.low, key=lambda p: p.constant),
            max(span.high, known.high, key=lambda p: p.constant),
        )
        found[key] = Span(span.scale, low, high)
    return list(found.values())


def fetches(name: str, needs: dict[Variable, list[Span]], rows: Rows, calls: Calls) -> list[Statement]:
    pairs = ((array, span) for array, spans in needs.items() for span in merged(spans))
    return [
        s
        for array, span in pairs
        for s in calls.fetch(name, array, (rows.text(span.low), rows.text(span.high)))
    ]


def checks(rows: Rows, calls: Calls) -> list[Statement]:
    tests = (f"{rows.text(value)} >= 0" for value in rows.assumed)
    return calls.require(tests, "a stride is negative, or a subscript wraps round too often", rows.statement)


class Edge:
    """A statement that every rank runs whole, such as a boundary condition. It reads few divided rows."""

    def __init__(self, statement: Statement, variables: Variables, top_rank: int, is_flat: bool) -> None:
        facts = variables.site.facts
        self.rows = facts.rows(statement)
        self.needs: dict[Variable, list[Span]] = {}
        self.whole: dict[Variable, None] = {}
        self.obstacle: Access | None = None
        accesses = facts.accesses([statement])
        targets = {a.statement: a for a in accesses if a.writes and variables.divided(a)}
        is_line = is_flat and sum(1 for loop in statement.loops() if any(list(loop.loops())[1:])) == 0
        for read in accesses:
            if read.writes or not (array := variables.divided(read)):
                continue
            if not is_flat and self._stays_in_row(read, targets.get(read.statement), variables):
                continue
            spans = self.rows.spans(read, is_relative=False)
            if spans and (is_line or array.rank < top_rank or all(map(_is_thin, spans))):
                self.needs.setdefault(array, []).extend(spans)
            elif array.rank < top_rank:
                self.whole[array] = None
            else:
                self.obstacle = self.obstacle or read

    def _stays_in_row(self, read: Access, write: Access | None, variables: Variables) -> bool:
        """Other ranks then spoil only rows that they do not keep. Stale integers could be divisors."""
        if write is None or write.symbol is not read.symbol or read.type_class != "real":
            return False
        own, other = self.rows.subscript(read), self.rows.subscript(write)
        site, statement = variables.site, Statement(read.statement)
        if own is None or other is None or own.tag == "SgSubscriptExpression" or statement.stored is None:
            return False
        is_only_write = sum(access.writes for access in site.facts.accesses([statement])) == 1
        return is_only_write and site.key(site.text(Statement(own))) == site.key(site.text(Statement(other)))

    def preparation(self, calls: Calls) -> list[Statement]:
        whole = (s for array in self.whole for s in calls.fetch("spread", array, ALL_ROWS))
        return [*checks(self.rows, calls), *fetches("spread", self.needs, self.rows, calls), *whole]


class Sweep:
    """A loop that may be one."""

    def __init__(self, loop: Loop, variables: Variables) -> None:
        self.statement, self.variables = loop, variables
        self.site, self.facts = variables.site, variables.site.facts
        self.rows = self.facts.rows(loop)
        self.accesses = self.facts.accesses([loop])
        self.written: dict[Variable, list[Span]] = {}
        self.read_by_row: dict[Variable, list[Span]] = {}
        self._in_row: list[Span] = []

    @cached_property
    def _work_arrays(self) -> set[Symbol]:
        return self.facts.work_arrays(self.statement, self.statement)

    @cached_property
    def _loose_operators(self) -> dict[Symbol, str]:
        return self.facts.reduction_operators(self.statement, reassociate=True)

    def _is_own(self, access: Access) -> bool:
        """Whether each iteration might have its own."""
        symbol = access.symbol
        return (
            self.facts.is_local_to(symbol, self.statement)
            and not symbol.holder
            and "save" not in symbol.flags
        )

    def _is_by_row(self, spans: list[Span] | None) -> bool:
        if not spans or len(spans) > 1 or spans[0].scale == ZERO:
            return False
        scale, low, high = spans[0]
        return low == high if scale == ONE else self.site.is_c and bool(scale.terms or scale.constant > 0)

    def fits(self) -> bool:
        """Whether each iteration writes a row of its own, and nothing in it is for rank 0 alone."""
        loop, facts = self.statement, self.facts
        if facts.count_obstacle(loop) or any(jump.kind != JumpKind.NEXT for jump in facts.jumps(loop)):
            return False
        for access in self.accesses:
            array = self.variables.of(access)
            if array is None and access.writes and not self._is_own(access):
                return False
            if (
                array is None
                or not array.rank
                or self._is_own(access)
                or not self.variables.is_value(access, array)
            ):
                continue
            spans = self.rows.spans(access, is_relative=True)
            if spans and self._is_by_row(spans):
                (self.written if access.writes else self.read_by_row).setdefault(array, []).extend(spans)
            elif access.writes and access.symbol not in self._work_arrays:
                return False
        return len({(span.scale, self._home(span)) for spans in self.written.values() for span in spans}) < 2

    @staticmethod
    def _home(span: Span) -> Polynomial:
        """Where the row that it lies in starts."""
        width, low = span.scale, span.low
        if width == ONE:
            return low
        leading, factor = max(width.terms, key=lambda term: len(term[0]), default=((), width.constant))
        rows = ZERO
        for names, count in low.terms:
            others = tuple((Counter(names) - Counter(leading)).elements())
            if len(others) + len(leading) == len(names) and not (others and count % factor):
                rows += Polynomial(((others, 1),)) * (count // factor)
        rest = low - width * rows
        if not width.terms:
            return width * (rows + ONE * (rest.constant // factor))
        return width * (rows - ONE * (not rest.terms and rest.constant < 0))

    @property
    def lead(self) -> Span:
        """The access whose row decides who runs an iteration."""
        divided = (spans for array, spans in self.read_by_row.items() if array.is_divided)
        return next(iter(self.written.values() or divided))[0]

    def parallel(
        self, calls: Calls, top_rank: int, width: Polynomial
    ) -> tuple[list[Statement], Loop, list[Statement]]:
        """What goes before it, the loop itself, and what goes after. Blocks start at multiples of `width`."""
        loop, site, rows = self.statement, self.site, self.rows
        range = site.ranges.of(loop)
        if (range.step.value or 0) < 1:
            raise Refusal("the loop over the rows must count upwards, by a constant step", loop)
        for bound in loop.bounds:
            if not self.facts.is_invariant(bound, loop):
                raise Refusal(f"the loop may change its bound {site.text(bound)}", loop)
        lasting = [access for access in self.accesses if not self._is_own(access)]
        self.variables.use(lasting)
        for write in (access for access in lasting if access.writes):
            if (variable := self.variables.of(write)) and not self.variables.is_visible(variable, loop):
                hint = "declare it before the region"
                raise Refusal(f"{variable.name} keeps its value between iterations", write, hint)
        scale, home = self.lead.scale, self._home(self.lead)
        near, fixed, whole = self._needs(scale, home, top_rank, scale in (ONE, width))
        last = site.text(range.stop)
        if (
            site.is_c
            and range.stop.offset()[1]
            and not getattr(self.facts.integer_type(loop.bounds[1], loop), "is_signed", True)
        ):
            base, offset = range.stop.offset()
            last = f"(long long)({site.text(base or Expr.of(0))}) + {offset}".replace("+ -", "- ")
        before = [
            *checks(rows, calls),
            *self._row_checks(home, calls),
            *fetches("spread", fixed, rows, calls),
            *(s for array in whole for s in calls.fetch("spread", array, ALL_ROWS)),
            *calls.clip(
                calls.integer(range.start),
                last if site.is_c else calls.integer(range.stop),
                range.step.value or 1,
                rows.text(home),
                rows.text(scale),
            ),
            *fetches("halo", near, rows, calls),
        ]
        starts, ends = self._scalars(calls)
        if site.ranges.leaves_index(loop):
            ends += site.statements(
                "{i} = {last}" + ";" * site.is_c, i=loop.index, last=site.ranges.final(range)
            )
        own = changed(range, start=site.expression("xev_mpi_from"), stop=site.expression("xev_mpi_to"))
        return [*before, *starts], loop.replaced(own), ends

    def _row_checks(self, home: Polynomial, calls: Calls) -> list[Statement]:
        """In a flattened array, the program alone knows that the columns fit in a row."""
        spans = [
            span for spans in (*self.written.values(), self._in_row) for span in spans if span.scale != ONE
        ]
        margins = (m for s in spans for m in (s.low - home, home + s.scale - ONE - s.high))
        tests = dict.fromkeys(f"{self.rows.text(m)} >= 0" for m in margins if m.terms or m.constant < 0)
        return calls.require(tests, "the columns do not fit in a row", self.statement)

    def _needs(
        self, scale: Polynomial, home: Polynomial, top_rank: int, is_aligned: bool
    ) -> tuple[dict[Variable, list[Span]], dict[Variable, list[Span]], dict[Variable, None]]:
        """Rows near an iteration's own, rows that all read, and arrays that all read anywhere."""
        near: dict[Variable, list[Span]] = {}
        fixed: dict[Variable, list[Span]] = {}
        whole: dict[Variable, None] = {}
        for read in self.accesses:
            if read.writes or not (array := self.variables.divided(read)) or self._is_scratch(read, array):
                continue
            spans = self.rows.spans(read, is_relative=True) or []
            is_small = array.rank < top_rank or scale != ONE
            if not spans or not all(
                s.scale == scale or (s.scale == ZERO and (is_small or _is_thin(s))) for s in spans
            ):
                has_one_per_row = spans and scale != ONE and all(s.scale == ONE for s in spans)
                if array.rank >= top_rank and not has_one_per_row:
                    index, which = self.statement.index.name, "first" if self.site.is_c else "last"
                    hint = f"the {which} subscript must be {index} plus an offset, or fixed"
                    raise Refusal(f"{self.facts.describe(read)} may need any rank's rows", read, hint)
                whole[array], spans = None, []
            for span in spans:
                margins = span.low - home, home + scale - ONE - span.high
                is_own = span in self.written.get(array, ()) or all(
                    not m.terms and m.constant >= 0 for m in margins
                )
                is_likely = span.scale == scale != ONE and all(m.terms or m.constant >= 0 for m in margins)
                if array in self.written and is_likely and self._home(span) == home:
                    self._in_row.append(span)
                elif span.scale == ZERO or not (is_own and is_aligned):
                    (fixed if span.scale == ZERO else near).setdefault(array, []).append(span)
        self._require_old_values({*near, *fixed, *whole})
        return near, fixed, whole

    def _is_scratch(self, access: Access, array: Variable) -> bool:
        return array not in self.written and access.symbol in self._work_arrays

    def _require_old_values(self, fetched: set[Variable]) -> None:
        """Other ranks' rows are as they were before the loop."""
        arrays = fetched & self.written.keys()
        others = {access.symbol for access in self.accesses if self.variables.divided(access) not in arrays}
        for dependence in self.facts.dependences(self.statement, "<", ignoring=others) if arrays else ():
            source, sink = dependence.source, dependence.sink
            if (
                source.writes
                and not sink.writes
                and self.variables.divided(source) is self.variables.divided(sink) is not None
            ):
                hint = "write the new values to a second array; for a red-black sweep, add `force`"
                raise self.facts.broken_dependence(dependence, "dividing the rows", hint)

    def _operator(self, symbol: Symbol, operators: dict[Symbol, str]) -> str:
        """That of a reduction. A flag that is only ever given one constant has that constant."""
        if operators.get(symbol) in _FOLDED:
            return operators[symbol]
        uses = [access for access in self.accesses if access.symbol is symbol]
        tests = (use.reference.getparent() for use in uses if use.reference is not None)
        is_strict = not any(test is not None and "OrEqual" in str(test.tag) for test in tests)
        if is_strict and (extreme := self._loose_operators.get(symbol)) in ("min", "max"):
            return extreme  # Of 0.0 and -0.0 the first stays, as the ranks are folded in order.
        stored = (
            Statement(use.statement).stored if use.replaces and not use.is_hidden else None for use in uses
        )
        values = {self.site.text(value).lower() if value else "" for value in stored}
        value = values.pop() if len(values) == 1 else ""
        return {".true.": "||", ".false.": "&&"}.get(
            value, value if value.isdecimal() and uses[0].type_class == "integer" else ""
        )

    def _scalars(self, calls: Calls) -> tuple[list[Statement], list[Statement]]:
        """What gives each its serial value on every rank."""
        loop, facts = self.statement, self.facts
        private, operators = facts.private_scalars(loop, [loop.body]), facts.reduction_operators(loop)
        starts: list[Statement] = []
        folds: list[Statement] = []
        last: list[Variable] = []
        ordered: list[Variable] = []
        for variable in dict.fromkeys(
            self.variables.of(a) for a in facts.accesses(loop) if a.writes and not self._is_own(a)
        ):
            assert variable
            symbol = variable.symbol
            if variable.rank or variable.storage == "pointer":
                continue
            if symbol in private and not facts.is_read_after(symbol, loop):
                continue
            if symbol in private and facts.is_set_alike(symbol, loop):
                last.append(variable)
                variable.needs_old_value = True
            elif (operator := self._operator(symbol, operators)) and (
                type := self.variables.main.type_of(variable.name, loop)
            ):
                starts += (
                    calls.elsewhere(f"{variable.name} = {_STARTS[operator]}") if operator in _STARTS else []
                )
                is_real = any(use.type_class == "real" for use in variable.samples.values())
                folds += calls.fold(variable, operator, type, is_real)
            else:
                ordered.append(variable)
        ends = [*calls.pass_on("give", ordered), *calls.pass_on("last", [*ordered, *last]), *folds]
        return [*starts, *calls.pass_on("take", ordered)], ends
