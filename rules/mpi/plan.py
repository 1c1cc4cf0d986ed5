"""Who runs each statement of the region: each rank its own rows, every rank, or rank 0 alone."""

from collections.abc import Iterator, Sequence
from functools import partial

from xevolver.api import (
    Access,
    AnyLoop,
    Assignment,
    Call,
    Edit,
    Element,
    Expr,
    If,
    Loop,
    Polynomial,
    Refusal,
    Statement,
    Symbol,
    branch,
    replace,
)

from .calls import ALL_ROWS, ONE, Calls
from .pointers import swap_at
from .sections import ArraySweep, call_of, reduced, reductions_in
from .sweeps import Edge, Sweep, fetches
from .variables import Variable, Variables

_CASES = ("SgCaseOptionStmt", "SgDefaultOptionStmt")
_CONTROL = ("SgBasicBlock", "SgSwitchStatement", *_CASES)
_FORMS = "docs/mpi.md lists the loops and assignments that can be divided"


def _after(before: Sequence[Statement], statement: Statement) -> list[Statement]:
    return [*before, statement]


class Plan:
    def __init__(self, region: Sequence[Statement], variables: Variables, calls: Calls) -> None:
        self.variables, self.calls = variables, calls
        self.site, self.facts = variables.site, variables.site.facts
        self.sweeps: dict[Element, Sweep | ArraySweep] = {}
        self.swaps: dict[Element, list[Variable]] = {}
        self.edits: list[Edit] = []
        self.whole: list[Statement] = []
        """Those that were not taken apart."""
        self._alone: list[Statement] = []
        self._root_tests: list[If] = []
        self._find_sweeps(region)
        self.top_rank = max(
            (array.rank for sweep in self.sweeps.values() for array in sweep.written), default=0
        )
        self._choose_arrays(region)
        self.width = self._common_width()
        self._shared = self._run_by_all()
        self._plan(region)
        self.edits += map(self._for_rank_zero, self._alone)
        self.edits += (edit for test in self._root_tests for edit in self._tested_by_rank_zero(test))

    # What is divided.

    def _find_sweeps(self, statements: Sequence[Statement]) -> None:
        for position, statement in enumerate(statements):
            if statement.element not in self.swaps:
                count, arrays = swap_at(statements[position : position + 8], self.variables)
                self.swaps.update({part.element: arrays for part in statements[position : position + count]})
            sweep: Sweep | ArraySweep | None = None
            if isinstance(statement, Loop):
                sweep = Sweep(statement, self.variables)
            elif isinstance(statement, Assignment) and not self.site.is_c:
                sweep = ArraySweep(statement, statement.value, self.variables)
            fits = sweep is not None and sweep.fits()
            if sweep and fits:
                self.sweeps[statement.element] = sweep
            if not (sweep and fits and sweep.written) and self._is_control(statement):
                for block in statement.blocks:
                    self._find_sweeps(block)

    @staticmethod
    def _is_control(statement: Statement) -> bool:
        is_concurrent = statement.element.tag == "SgForAllStatement"
        return (
            isinstance(statement, AnyLoop | If) and not is_concurrent
        ) or statement.element.tag in _CONTROL

    def _copied(self, statement: Statement) -> list[Variable]:
        """The target and the source of a memcpy between whole arrays."""
        if not (self.site.is_c and isinstance(statement, Call) and statement.name in ("memcpy", "memmove")):
            return []
        arrays = [self.variables.named(argument, statement) for argument in statement.arguments[:2]]
        return [array for array in arrays if array] if all(arrays) and len(set(arrays)) == 2 else []

    def _choose_arrays(self, region: Sequence[Statement]) -> None:
        """The largest that sweeps write, and all that are computed from those or change places with them."""
        copies = (self._copied(inner) for statement in region for inner in statement.walk())
        groups = [(arrays, arrays) for arrays in (*self.swaps.values(), *copies)]
        groups += (([*s.written, *s.read_by_row], [*s.written]) for s in self.sweeps.values())
        pending = [a for sweep in self.sweeps.values() for a in sweep.written if a.rank == self.top_rank]
        followers: dict[Variable, list[Variable]] = {}
        for causes, effects in groups:
            for cause in causes:
                followers.setdefault(cause, []).extend(effects)
        while pending:
            array = pending.pop()
            array.is_divided = True
            pending += followers.pop(array, [])
        self.sweeps = {
            element: sweep
            for element, sweep in self.sweeps.items()
            if any(array.is_divided for array in sweep.written or sweep.read_by_row)
        }

    def _common_width(self) -> tuple[Polynomial, Sweep] | None:
        """The length of a row of flattened arrays."""
        flat = [s for s in self.sweeps.values() if isinstance(s, Sweep) and s.written and s.lead.scale != ONE]
        for sweep in flat:
            if sweep.lead.scale != flat[0].lead.scale:
                raise Refusal(
                    "these loops take rows of different lengths", [sweep.statement, flat[0].statement]
                )
        return (flat[0].lead.scale, flat[0]) if flat else None

    def _run_by_all(self) -> set[Element]:
        """The constructs that every rank must go through, since they hold a sweep or one end of a jump."""
        shared = {outer for element in (*self.sweeps, *self.swaps) for outer in element.iterancestors()}
        for jump, landing in self.variables.main.jumps():
            shared |= {jump, *jump.iterancestors()} ^ set(landing.iterancestors())
        return shared

    # Statements.

    def _plan(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            element = statement.element
            if element in self.swaps:
                self.variables.common.update(dict.fromkeys(self.swaps[element]))
            elif element in self.sweeps:
                self._divide(self.sweeps[element])
            elif (
                isinstance(statement, If)
                or element.tag in _CASES
                or (element in self._shared and self._is_control(statement))
            ):
                self._header(statement)
                for block in statement.blocks:
                    self._plan(block)
                continue
            elif (arrays := self._copied(statement)) and isinstance(statement, Call) and arrays[0].is_divided:
                self.variables.common.update(dict.fromkeys(arrays))
                self._require_same_everywhere(self.facts.reads(statement.arguments[2], statement))
                self.edits.append(
                    replace(statement, self.calls.copy(arrays[0], arrays[1], statement.arguments[2]))
                )
            elif not self._reduce(statement, statement.stored):
                self._undivided(statement)
            self.whole.append(statement)

    def _divide(self, sweep: Sweep | ArraySweep) -> None:
        statement = sweep.statement
        if isinstance(sweep, ArraySweep):
            before, replacing = sweep.parallel(self.calls)
            self.edits += (replace(Expr(old), new) for old, new in replacing.items())
            self.edits.append(replace(statement, partial(_after, before)))
            return
        try:
            self.edits.append(replace(statement, sweep.parallel(self.calls, self.top_rank)))
        except Refusal:
            is_one_row = self.width and sweep.lead.scale == ONE
            if not is_one_row or not self._run_everywhere(statement, []):
                raise

    def _is_same_everywhere(self, accesses: list[Access]) -> bool:
        return not self.variables.stranger(accesses) and not any(map(self.variables.divided, accesses))

    def _require_same_everywhere(self, accesses: list[Access]) -> None:
        self.variables.use(accesses)
        for access in filter(self.variables.divided, accesses):
            hint = "assign it to a variable first"
            raise Refusal(f"only one rank has the value for {self.facts.describe(access)}", access, hint)

    def _own_line(self, statement: Statement) -> list[Access]:
        return [
            access for access in self.facts.accesses([statement]) if access.statement is statement.element
        ]

    def _header(self, statement: Statement) -> None:
        if not isinstance(statement, If) or self._is_same_everywhere(self._own_line(statement)):
            self._require_same_everywhere(self._own_line(statement))
        elif not self._reduce(statement, statement.condition):
            self._root_tests.append(statement)

    def _reduce(self, statement: Statement, value: Expr | None) -> bool:
        """Work out the array reductions in its line first, if the rest is then the same on every rank."""
        found = list(reductions_in(value, statement, self.variables)) if value else []
        inside = {node for reduction in found for node in call_of(reduction).iter()}
        rest = [access for access in self._own_line(statement) if access.reference not in inside]
        if not found or not self._is_same_everywhere(rest):
            return False
        self.variables.use(rest)
        before: list[Statement] = []
        for reduction in found:
            statements, result = reduced(reduction, self.calls)
            before += statements
            self.edits.append(replace(Expr(call_of(reduction)), result))
        self.edits.append(replace(statement, partial(_after, before)))
        return True

    def _run_everywhere(self, statement: Statement, obstacles: list[Access]) -> bool:
        accesses = self.facts.accesses([statement])
        if self.variables.stranger(accesses) or any(
            s.element.tag == "SgReturnStmt" for s in statement.walk()
        ):
            return False
        edge = Edge(statement, self.variables, self.top_rank, self.width is not None)
        if edge.obstacle:
            obstacles.append(edge.obstacle)
            return False
        self.variables.use(accesses)
        if before := edge.preparation(self.calls):
            self.edits.append(replace(statement, partial(_after, before)))
        return True

    def _is_grid(self, access: Access) -> bool:
        array = self.variables.of(access)
        return bool(array and (array.is_divided or array.rank == self.top_rank > 1))

    def _undivided(self, statement: Statement) -> None:
        obstacles: list[Access] = []
        accesses = self.facts.accesses([statement])
        if statement.element in self._shared and statement.blocks:
            raise Refusal("the ranks cannot go through this construct together", statement, _FORMS)
        if statement.element in self._shared:
            self._require_same_everywhere(accesses)
        elif not self._run_everywhere(statement, obstacles):
            stranger = self.variables.stranger(accesses)
            for write in (access for access in accesses if access.writes and self._is_grid(access)):
                if stranger is None or (Statement(write.statement).stored and not write.why):
                    cause = self.facts.describe(stranger or next(iter(obstacles), write))
                    hint = "inline the procedure" if isinstance(statement, Call) else _FORMS
                    raise Refusal(
                        f"the ranks cannot share this work, because of {cause}",
                        [*obstacles, stranger or write],
                        hint,
                    )
            self._alone.append(statement)

    # Rank 0.

    def _collected(self, statement: Statement, accesses: list[Access]) -> list[Statement]:
        """All of an array that may change, since rank 0's copy then replaces the others."""
        rows, whole = self.facts.rows(statement), []
        needs = {}
        for array in (variable for variable in self.variables.common if variable.is_divided):
            uses = self.variables.touching(array, accesses)
            found = [
                rows.spans(use, False) if self.variables.of(use) is array and not use.writes else None
                for use in uses
            ]
            is_known = all(
                self.variables.of(read) in self.variables.common
                for reads in rows.reads.values()
                for read in reads
            )
            if all(found) and is_known and not rows.assumed:
                needs[array] = [span for spans in found for span in spans or ()]
            elif uses:
                whole += self.calls.fetch("collect", self._visible(array, statement), ALL_ROWS)
        return [*fetches("collect", needs, rows, self.calls), *whole]

    def _visible(self, variable: Variable, statement: Statement) -> Variable:
        if not self.variables.is_visible(variable, statement):
            raise Refusal(
                f"this statement may use {variable.name}, which another declaration hides", statement
            )
        return variable

    def _rejoined(self, statement: Statement, accesses: list[Access]) -> list[Statement]:
        writes = [access for access in accesses if access.writes]
        changed = [v for v in self.variables.common if self.variables.touching(v, writes)]
        declared = self.facts.declared_by(statement)
        shares = (
            self.calls.share(v, False) for v in changed if v.symbol in declared or self._visible(v, statement)
        )
        return [*self.calls.call("rejoin"), *(line for lines in shares for line in lines)]

    def _for_rank_zero(self, statement: Statement) -> Edit:
        accesses, site = self.facts.accesses([statement]), self.site
        for call in (s for s in statement.walk() if isinstance(s, Call) and site.is_c and s.name == "free"):
            raise Refusal("memory cannot be freed here", call, "end the region before this statement")
        before, after = self._collected(statement, accesses), self._rejoined(statement, accesses)
        if not (site.is_c and self.facts.declares(statement)):
            return replace(statement, [*before, branch(self.calls.alone, [statement]), *after])
        value = statement.stored
        is_const = any(
            "const" in v.symbol.flags
            for v in self.variables.common
            if v.symbol in self.facts.declared_by(statement)
        )
        if (
            value is None
            or is_const
            or len(self.variables.main.declared_with(statement)) > 1
            or not site.type_of(value)
        ):
            raise Refusal(
                "only rank 0 can work out this declaration",
                statement,
                "assign the value in a statement of its own",
            )
        own = site.expression("{alone} ? {value} : 0", alone=self.calls.alone, value=site.sealed(value))
        return replace(statement, [*before, *site.copy([statement], replacing={value.element: own}), *after])

    def _tested_by_rank_zero(self, statement: If) -> Iterator[Edit]:
        site, accesses = self.site, self._own_line(statement)
        end = ";" * site.is_c
        flag = Variable("xev_mpi_flag", Symbol("xev_mpi_flag"), "fixed")
        test = branch(statement.condition, site.statements(f"xev_mpi_flag = 1{end}"))
        before = [
            *self._collected(statement, accesses),
            *site.statements(f"xev_mpi_flag = 0{end}"),
            branch(self.calls.alone, [test]),
            *self._rejoined(statement, accesses),
            *self.calls.pass_on("share", [flag]),
        ]
        yield replace(statement.condition, site.expression("xev_mpi_flag > 0"))
        yield replace(statement, partial(_after, before))
