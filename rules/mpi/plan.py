"""Who runs each statement of the region: each rank its own rows, every rank, or rank 0 alone."""

from collections.abc import Sequence
from functools import partial

from xevolver.api import (
    CASES,
    Access,
    AnyLoop,
    Assignment,
    Call,
    Edit,
    Element,
    Expr,
    Facts,
    If,
    Loop,
    Polynomial,
    Refusal,
    Statement,
    replace,
)

from .calls import ONE, Calls
from .pointers import swap_at
from .rank_zero import RankZero
from .sections import WHERE, ArraySweep, call_of, reduced, reductions_in
from .sweeps import Edge, Sweep
from .variables import Variable, Variables

_CONTROL = ("SgBasicBlock", "SgSwitchStatement", *CASES)
_FORMS = "docs/mpi.md lists the loops and assignments that can be divided"


def _after(before: Sequence[Statement], statement: Statement) -> list[Statement]:
    return [*before, statement]


def _parts(reductions: list[ArraySweep]) -> set[Element]:
    return {node for reduction in reductions for node in call_of(reduction).iter()}


def _has_only_variables(block: Statement, facts: Facts) -> bool:
    """The main program declares the reductions' parts, and cannot name a BLOCK's own kinds."""
    own = block.blocks[0]
    declared = (symbol for statement in own for symbol in facts.declared_by(statement))
    is_importing = any(statement.element.tag == "SgUseStatement" for statement in own)
    return not is_importing and not any("parameter" in symbol.flags for symbol in declared)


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
        rank_zero = RankZero(variables, calls)
        self.edits += map(rank_zero.runs, self._alone)
        self.edits += (edit for test in self._root_tests for edit in rank_zero.tests(test))

    # What is divided.

    def _find_sweeps(self, statements: Sequence[Statement]) -> None:
        for position, statement in enumerate(statements):
            if statement.element not in self.swaps:
                count, arrays = swap_at(statements[position : position + 8], self.variables)
                self.swaps.update({part.element: arrays for part in statements[position : position + count]})
            sweep: Sweep | ArraySweep | None = None
            if isinstance(statement, Loop):
                sweep = Sweep(statement, self.variables)
            elif (isinstance(statement, Assignment) or statement.element.tag in WHERE) and not self.site.is_c:
                sweep = ArraySweep(statement, self.variables)
            fits = sweep is not None and sweep.fits()
            if sweep and fits:
                self.sweeps[statement.element] = sweep
            if not (sweep and fits and sweep.written) and self._is_control(statement):
                for block in statement.blocks:
                    self._find_sweeps(block)

    def _is_control(self, statement: Statement) -> bool:
        if statement.element.tag == "XevBlockStatement":
            return _has_only_variables(statement, self.facts)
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
        groups = [(arrays, arrays) for arrays in self.swaps.values()]
        groups += ((arrays, arrays[:1]) for arrays in copies)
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
                or element.tag in CASES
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
            value = statement.stored
            found = list(reductions_in(value, statement, self.variables)) if value else []
            hoisted = self._hoisted(found)
            before, replacing = sweep.parallel(self.calls, _parts(found))
            self.edits += (replace(Expr(old), new) for old, new in replacing.items())
            self.edits.append(replace(statement, partial(_after, [*hoisted, *before])))
            return
        width = self.width[0] if self.width else ONE
        try:
            self.edits.append(replace(statement, sweep.parallel(self.calls, self.top_rank, width)))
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

    def _header(self, statement: Statement) -> None:
        if not isinstance(statement, If) or self._is_same_everywhere(self.variables.own_line(statement)):
            self._require_same_everywhere(self.variables.own_line(statement))
        elif not self._reduce(statement, statement.condition):
            self._root_tests.append(statement)

    def _reduce(self, statement: Statement, value: Expr | None) -> bool:
        """Work out the array reductions in its line first, if the rest is then the same on every rank."""
        found = list(reductions_in(value, statement, self.variables)) if value else []
        inside = _parts(found)
        rest = [access for access in self.variables.own_line(statement) if access.reference not in inside]
        if not found or not self._is_same_everywhere(rest):
            return False
        self.variables.use(rest)
        self.edits.append(replace(statement, partial(_after, self._hoisted(found))))
        return True

    def _hoisted(self, reductions: list[ArraySweep]) -> list[Statement]:
        before: list[Statement] = []
        for reduction in reductions:
            statements, result = reduced(reduction, self.calls)
            before += statements
            self.edits.append(replace(Expr(call_of(reduction)), result))
        return before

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
        if not self.site.is_c and statement.element.tag == "SgVariableDeclaration":
            sizes = statement.element.xpath(".//SgArrayType/SgExprListExp/* | .//SgTypeString/*")
            self._require_same_everywhere(
                [a for size in sizes for a in self.facts.reads(Expr(size), statement)]
            )
        elif statement.element in self._shared or (not self.site.is_c and statement.declares):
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
