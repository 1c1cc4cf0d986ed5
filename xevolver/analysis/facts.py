"""The questions that a rule may ask about the code around its target."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from math import prod

from xevolver.analysis.access import EVERYTHING, OUTSIDE, UNKNOWN_MEMORY, Access, Part
from xevolver.analysis.accesses import Accesses
from xevolver.analysis.affine import Space
from xevolver.analysis.aliasing import Aliasing, Sieve
from xevolver.analysis.changes import Changes
from xevolver.analysis.conflicts import conflict
from xevolver.analysis.dependence import Dependence, DependenceGroup, Dependences
from xevolver.analysis.flow import Flow, Jump, JumpKind, Point
from xevolver.analysis.members import is_set_before_use
from xevolver.analysis.procedures import ProcedureFacts
from xevolver.analysis.reductions import Reductions
from xevolver.analysis.rows import Rows
from xevolver.analysis.sharing import Sharing, SharingFinder
from xevolver.analysis.surroundings import Surroundings
from xevolver.analysis.thread_state import ThreadState
from xevolver.analysis.work_arrays import WorkArrays
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.expr import Expr, variables_in
from xevolver.tree.program import IntegerType, Program, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import AnyLoop, Loop, Statement
from xevolver.tree.vocabulary import PROCEDURES, Element

_HARMLESS = frozenset(
    """SgVarRefExp SgIntVal SgBoolValExp SgAddOp SgSubtractOp SgMultiplyOp SgMinusOp SgAndOp SgOrOp SgNotOp
    SgEqualityOp SgNotEqualOp SgLessThanOp SgLessOrEqualOp SgGreaterThanOp SgGreaterOrEqualOp SgFloatVal
    SgDoubleVal SgConditionalExp SgExprListExp SgFunctionRefExp""".split()
)


@dataclass(frozen=True)
class Assumptions:
    """What the user's clauses vouch for."""

    independent: bool = False
    reassociate: bool = False
    pure: frozenset[str] = frozenset()
    distinct: frozenset[frozenset[str]] = frozenset()


def _elements(statements: Iterable[Statement]) -> list[Element]:
    return [statement.element for statement in statements]


def _ends(statements: Sequence[Statement]) -> list[Element]:
    return [statements[0].element, statements[-1].element]


class Facts(ProcedureFacts, Surroundings):
    """What cannot be proved counts as unsafe: each answer errs towards a refusal."""

    def __init__(self, program: Program, at: Element, assumed: Assumptions) -> None:
        self._assumed = assumed
        self._accesses = Accesses(program, assumed.pure)
        self._aliasing = Aliasing(program, assumed.distinct)
        super().__init__(program, Flow(self._accesses, self._aliasing, at))
        self._thread_state = ThreadState(self, program)
        self._known_changes: dict[tuple[Element, ...], Changes] = {}
        self._known_dependences: dict[tuple[Element, ...], Dependences] = {}
        self._jumps: dict[Element, list[Jump]] = {}
        self._in_body: dict[Element, list[Access]] = {}
        self._samples: dict[Element, Sieve] = {}

    @staticmethod
    def around(program: Program, at: Element, assumed: Assumptions) -> "Facts":
        """All rules that are tried on a procedure share one, until one of them changes the tree."""
        question = Facts, next(at.iterancestors(*PROCEDURES), None), assumed
        return program.memory.answer(question, at, lambda: Facts(program, at, assumed))

    def _changes(self, *loops: AnyLoop) -> Changes:
        key = tuple(_elements(loops))
        if key not in self._known_changes:
            self._known_changes[key] = Changes(key, self._accesses, self._aliasing, self._flow)
        return self._known_changes[key]

    # Variables and expressions.

    def symbol(self, variable: Expr) -> Symbol:
        """The entity that a name in the tree refers to."""
        return self._program.symbol(variable.name, variable.element)

    def member(self, owner: Symbol | None, name: str) -> Symbol | None:
        return owner and self._program.member(owner, name)

    def is_intrinsic_call(self, call: Expr) -> bool:
        callee = self._program.callee(call.element, call.element)
        return callee is not None and callee.purity in (Purity.INTRINSIC, Purity.INQUIRY)

    def is_elemental_call(self, call: Expr) -> bool:
        """Of a pure function of the program's own that works on each element of an array."""
        callee = self._program.callee(call.element, call.element)
        is_pure = callee is not None and callee.purity == Purity.PURE
        return bool(is_pure and callee and callee.header is not None and callee.header.get("elemental"))

    def integer_type(self, expression: Expr, statement: Statement) -> IntegerType | None:
        return self._program.integer_type(expression.element, statement.element)

    def constant(self, expression: Expr, statement: Statement) -> int | None:
        """An integer's value, if that is the same in every build."""
        return self._program.constant(expression.element, statement.element)

    def element_count(self, array: Symbol) -> int | None:
        """None if it is not a constant, and 0 if the program cannot tell it either."""
        assert array.shape is not None
        if self._program.is_c:
            extents = [Expr(level[1]) for level in array.shape.iter("SgArrayType") if len(level) > 1]
        else:
            ends = ((d[0], d[1]) if d.tag == "SgSubscriptExpression" else (None, d) for d in array.shape)
            extents = [Expr(high) if low is None else Expr(high) - Expr(low) + 1 for low, high in ends]
        at = array.shape if array.shape.getroottree().getroot() is self._program.root else None
        values = [
            extent.value if at is None else self._program.constant(extent.element, at) for extent in extents
        ]
        if not extents or array.shape.find(".//SgAsteriskShapeExp") is not None:
            return 0
        return None if None in values else max(prod(value or 0 for value in values), 1)

    def calls(self, statement: Statement) -> list[Expr]:
        """The calls in it, of intrinsic functions too."""
        found = statement.element.iter("SgFunctionCallExp")
        return [
            Expr(c) for c in found if not self._program.expander.used_by(c[0]) and self._program.callee(c, c)
        ]

    def accesses(self, code: AnyLoop | Iterable[Statement]) -> list[Access]:
        """Every read and write in a loop's body, or in some statements."""
        if not isinstance(code, AnyLoop):
            return self._accesses.inside(_elements(code))
        if code.element not in self._in_body:
            self._in_body[code.element] = self._accesses.inside([code.block])
        return list(self._in_body[code.element])

    def _one_of_each_kind(self, loop: AnyLoop) -> Sieve:
        if loop.element not in self._samples:
            firsts: dict[object, Access] = {}
            for access in self.accesses(loop):
                firsts.setdefault((access.kind, access.is_hidden), access)
            self._samples[loop.element] = Sieve(list(firsts.values()), self._program)
        return self._samples[loop.element]

    def reads(self, expression: Expr, statement: Statement) -> list[Access]:
        """The accesses of an expression that stands in the statement."""
        return self._accesses.of_expression(expression.element, statement.element)

    def may_overlap(self, first: Access, second: Access) -> bool:
        """Whatever their subscripts."""
        return self._aliasing.overlap(first, second) is not None

    def describe(self, access: Access) -> str:
        verb = "write" if access.writes else "read"
        if access.reference is not None:
            return f"the {verb} of {self._program.writer.spell(access.reference)}"
        what = "a statement" if access.symbol in UNKNOWN_MEMORY else f"a {verb} of {access.symbol.name}"
        return f"{what} ({access.why})"

    def changes(self, loop: AnyLoop, read: Access) -> bool:
        """Whether running the loop may change what this access reads."""
        return self._changes(loop).affects(read)

    def is_invariant(self, expression: Expr, loop: AnyLoop, statement: Statement | None = None) -> bool:
        """Whether it has no side effect, and one value throughout the loop. It stands in the statement."""
        at = (statement or loop).element
        is_fixed = self._changes(loop).is_invariant(expression.element, at)
        return is_fixed and self.means_the_same(expression, at, loop.element)

    def means_the_same(self, expression: Expr, here: Element, there: Element) -> bool:
        """Whether its names stand for the same things in both places, so that it can move between them."""
        program = self._program
        expansions = program.expander.of_expression(expression.element) or [expression.element]
        names = {
            name.get("name", "")
            for expansion in expansions
            for name in (*variables_in(expansion), *expansion.iter("SgFunctionRefExp"))
        }
        return all(program.symbol(name, here) is program.symbol(name, there) for name in names)

    def is_captured(self, value: Expr, index: Symbol, loop: AnyLoop) -> bool:
        """Whether a declaration in the body would capture the value, were it written for the index."""
        places = (use for use in self.uses(index, loop.body))
        return not all(self.means_the_same(value, loop.element, place) for place in places)

    def may_fail(self, expression: Expr, statement: Statement) -> bool:
        """Whether evaluating it where the program did not could trap, or touch memory that is not there."""
        program, at = self._program, statement.element
        expansions = program.expander.of_expression(expression.element)
        for node in (node for expansion in expansions or () for node in expansion.iter()):
            is_safe_division = node.tag in ("SgDivideOp", "SgModOp") and program.constant(node[1], at)
            if node.tag not in _HARMLESS and not is_safe_division and not program.extreme_operands(node, at):
                return True
        absent = {"optional", "pointer", "allocatable", "unknown"}
        return expansions is None or any(
            read.symbol.flags & absent for read in self.reads(expression, statement)
        )

    def has_macros(self, statement: Statement) -> bool:
        """Whether its own line uses a macro that is not a plain number."""
        return self._program.expander.of_statement(statement.element) is not None

    def count_obstacle(self, loop: Loop) -> str:
        """Why the header does not tell which values the index takes. Empty if it does."""
        return self._changes(loop).count_obstacle(loop)

    def is_local_to(self, symbol: Symbol, loop: AnyLoop) -> bool:
        """Whether it is declared in the loop's body, so that each iteration has its own."""
        return self._changes(loop).is_local(symbol)

    def is_plain_scalar(self, symbol: Symbol) -> bool:
        """Whether it holds one value that has no other name."""
        return symbol.shape is None and self._is_plain(symbol)

    def _is_plain(self, symbol: Symbol) -> bool:
        is_special = symbol in UNKNOWN_MEMORY or "optional" in symbol.flags
        is_reallocated = "allocatable" in symbol.flags and symbol.shape is None
        return not is_special and not is_reallocated and not self._aliasing.has_other_names(symbol)

    def hidden_use(self, symbol: Symbol, loop: AnyLoop) -> Access | None:
        """An access to the variable in the body that replacing its name there would miss."""
        type_class = self._program.type_class(symbol)
        probe = Access(symbol, True, loop.element, parts=(Part(symbol.name),), type_class=type_class)
        for access in self._one_of_each_kind(loop).near(probe):
            is_plain = access.symbol is symbol and not access.is_hidden
            if not is_plain and self.may_overlap(probe, access):
                return access
        return None

    def is_vouched_for(self, access: Access) -> bool:
        """Whether the user has taken responsibility for an access to unknown memory."""
        return self._assumed.independent and access.symbol in (OUTSIDE, EVERYTHING)

    def is_rebound(self, index: Symbol, loop: AnyLoop) -> bool:
        """Whether the body uses the index's name where only a variable can stand."""
        for access in self.accesses(loop):
            holder = None if access.reference is None else access.reference.getparent()
            is_argument = holder is not None and holder.tag in ("SgExprListExp", "SgActualArgumentExpression")
            if access.symbol is index and access.writes and not is_argument:
                return True
        holders = loop.block.iter("XevLocality", "SgPointerAssignOp", "SgAddressOfOp", "SgSizeOfOp")
        addressed = [
            c[1]
            for c in loop.block.iter("SgFunctionCallExp")
            if c[0].get("name", "").lower() in ("loc", "c_loc")
        ]
        names = (name for holder in (*holders, *addressed) for name in holder.iterchildren("SgVarRefExp"))
        return any(self.symbol(Expr(name)) is index for name in names)

    def uses(self, symbol: Symbol, statements: Iterable[Statement]) -> Iterator[Element]:
        """Each place where the variable is named, or declared."""
        return iter(self.uses_of([symbol], statements)[symbol])

    def uses_of(
        self, symbols: Iterable[Symbol], statements: Iterable[Statement]
    ) -> dict[Symbol, list[Element]]:
        """As `uses`, for several at once."""
        found: dict[Symbol, list[Element]] = {symbol: [] for symbol in symbols}
        for statement in statements:
            for name in (*variables_in(statement.element), *statement.element.iter("SgInitializedName")):
                if (symbol := self._program.symbol(name.get("name", ""), name)) in found:
                    found[symbol].append(name)
        return found

    def declares(self, statement: Statement) -> bool:
        """As `Statement.declares`, but with macros expanded."""
        return self._program.declares(statement.element)

    def declared_by(self, statement: Statement) -> list[Symbol]:
        """What a declaration among executable statements declares."""
        names = statement.element.iterchildren("SgInitializedName")
        return [self._program.symbol(name.get("name", ""), name) for name in names]

    def kept_variable(self, loop: AnyLoop) -> Symbol | None:
        """One that is declared in the body but keeps its value between iterations."""
        symbols = (self._program.symbol(e.get("name", ""), e) for e in loop.block.iter("SgInitializedName"))
        return next(filter(self._program.keeps_value, symbols), None)

    # Control flow.

    def jumps(self, loop: AnyLoop) -> list[Jump]:
        if loop.element not in self._jumps:
            self._jumps[loop.element] = list(self._flow.jumps(loop.element))
        return self._jumps[loop.element]

    def require_movable_body(self, loop: AnyLoop, allowed: Collection[JumpKind]) -> None:
        """Refuse half an #if, and any other kind of jump."""
        if (line := self.preprocessor_obstacle(loop)) is not None:
            hint = "keep each #if whole inside or outside the loop"
            raise Refusal("this preprocessor line cannot be moved with the body", line, hint)
        for jump in self.jumps(loop):
            if jump.kind not in allowed:
                raise Refusal(
                    f"this statement {jump.kind.value}" + f": {jump.why}" * bool(jump.why), jump.element
                )
        if not loop.body and self.accesses(loop):
            raise Refusal("its body is there only in some builds", loop)

    def is_jumped_to(self, statement: Statement) -> bool:
        return self._flow.is_jumped_to(statement.element)

    def jumps_between(self, statements: Sequence[Statement]) -> Iterator[tuple[int, int]]:
        """The positions of each statement that holds a jump, and of the one that holds its label."""
        positions = {statement.element: position for position, statement in enumerate(statements)}
        for position, statement in enumerate(statements):
            for inner in statement.walk():
                for target, _ in self._flow.destinations(inner.element):
                    holders = (
                        positions[node] for node in (target, *target.iterancestors()) if node in positions
                    )
                    yield position, next(holders, position)

    def reads_old_value(self, symbol: Symbol, statements: Sequence[Statement]) -> bool:
        """Whether these consecutive statements may read the variable before they set it."""
        return bool(statements) and self._flow.reads_old_value(symbol, _ends(statements))

    def always_sets(self, symbol: Symbol, statements: Sequence[Statement]) -> bool:
        return bool(statements) and self._flow.always_sets(symbol, _ends(statements))

    def is_read_after(self, symbol: Symbol, statement: Statement) -> bool:
        return self._flow.is_read_from(symbol, (statement.element, Point.END))

    def is_read_after_jumps(self, symbol: Symbol, loop: AnyLoop) -> bool:
        """Whether the value that it has when a jump leaves the loop may be read."""
        leaving = (j for j in self.jumps(loop) if j.kind in (JumpKind.LEAVE, JumpKind.ESCAPE))
        return any(self._flow.is_read_after_jump(symbol, jump.element) for jump in leaving)

    # Dependences.

    def _dependences(self, *loops: Loop) -> Dependences:
        if (key := tuple(_elements(loops))) not in self._known_dependences:
            self._known_dependences[key] = Dependences(loops, Space(self._changes(*loops)), self._aliasing)
        return self._known_dependences[key]

    def work_arrays(self, loop: Loop, nest: Loop) -> set[Symbol]:
        """Arrays that each iteration fills before it reads them, and that nothing reads after the nest."""
        by_array: dict[Symbol, list[Access]] = {}
        for access in self.accesses(loop) if not any(self.jumps(inner) for inner in loop.loops()) else ():
            if access.symbol.shape is not None and self._is_plain(access.symbol):
                is_dropped = access.writes and self._flow.is_conditional(access.statement, loop.element)
                by_array.setdefault(access.symbol, []).extend([] if is_dropped else [access])
        candidates = [
            array
            for array, accesses in by_array.items()
            if accesses and accesses[0].writes and not self.hidden_use(array, loop)
            if not self._flow.is_read_from(array, (nest.element, Point.END), ignoring=loop.element)
        ]
        finder = WorkArrays(loop, self._dependences(loop), self._program, self) if candidates else None
        return {array for array in candidates if finder and finder.is_filled_first(by_array[array])}

    def work_records(self, loop: Loop) -> set[Symbol]:
        """Structures whose members each iteration sets before it reads them, and that carry nothing out."""
        written = {a.symbol for a in self.accesses(loop) if a.writes and len(a.parts) > 1}
        found, end = set(), (loop.element, Point.END)
        for record in (s for s in written if self.is_plain_scalar(s) and not self.is_local_to(s, loop)):
            is_read_outside = self._flow.is_read_from(record, end, ignoring=loop.element)
            if is_read_outside and self._flow.is_read_from(record, end, ignoring=self._flow.body):
                continue
            uses = self._accesses.inside([self._flow.body]) if is_read_outside else self.accesses(loop)
            if not self.hidden_use(record, loop) and is_set_before_use(record, loop, uses, self):
                found.add(record)
        return found

    def private_scalars(self, loop: Loop, pieces: Sequence[Sequence[Statement]]) -> set[Symbol]:
        """Those that each of these runs of statements sets before it reads them."""
        written = {access.symbol for access in self.accesses(loop) if access.replaces}
        return {symbol for symbol in written if self.is_private_scalar(symbol, loop, pieces)}

    def is_private_scalar(self, symbol: Symbol, loop: Loop, pieces: Sequence[Sequence[Statement]]) -> bool:
        if not self.is_plain_scalar(symbol) or any(self.reads_old_value(symbol, piece) for piece in pieces):
            return False
        hidden = self.hidden_use(symbol, loop)
        return not hidden or hidden.symbol is symbol

    def dead_temporaries(self, loop: Loop) -> set[Symbol]:
        """The variables that carry nothing from one iteration to the next, or out of the loop."""
        scalars = self.private_scalars(loop, [loop.body])
        return {s for s in scalars if not self.is_read_after(s, loop)} | self.work_arrays(loop, loop)

    def reduction_operators(self, *loops: Loop, reassociate: bool = False) -> dict[Symbol, str]:
        """Scalars and arrays that are only accumulated into, where the order does not matter."""
        accesses = [access for loop in loops for access in self.accesses(loop)]
        finder = Reductions(accesses, self._program, reassociate or self._assumed.reassociate, reassociate)
        written = dict.fromkeys(access.symbol for access in accesses if access.writes)
        return {
            symbol: operator
            for symbol in written
            if not symbol.flags & {"pointer", "optional"} and (operator := finder.operator(symbol))
            if not any(self.hidden_use(symbol, loop) for loop in loops)
            if finder.suits_start(symbol, operator, loops[0], self)
        }

    def reductions(self, *loops: Loop) -> set[Symbol]:
        """The scalars among those."""
        return {symbol for symbol in self.reduction_operators(*loops) if symbol.shape is None}

    def sharing(self, loop: Loop, reassociate: bool = False) -> Sharing:
        """How iterations that run at the same time must share the variables. Refuses if they cannot."""
        return SharingFinder(loop, self, self._program).find(reassociate)

    def thread_obstacle(self, statement: Statement) -> str:
        """Why it needs this thread's rounding mode, floating-point flags or `errno`. Empty if it does not."""
        return "" if self._assumed.independent else self._thread_state.obstacle(statement)

    def may_change_arithmetic(self, loop: AnyLoop) -> bool:
        """Whether a call in it may set the rounding mode, or read the floating-point flags."""
        return not self._assumed.independent and self._thread_state.may_change(self.accesses(loop))

    def is_set_alike(self, symbol: Symbol, loop: Loop) -> bool:
        """Whether either every iteration sets the scalar, or none."""
        is_always = self.always_sets(symbol, loop.body)
        return is_always or SharingFinder(loop, self, self._program).is_set_alike(symbol, loop)

    def rows(self, statement: Statement) -> Rows:
        """Which rows of arrays its accesses touch."""
        return Rows(statement, self, self._program)

    @property
    def may_reassociate(self) -> bool:
        return self._assumed.reassociate

    def broken_dependence(self, dependence: Dependence, action: str, hint: str) -> Refusal:
        source, sink = dependence.source, dependence.sink
        message = (
            f"{action} could run {self.describe(sink)} before {self.describe(source)}, which it depends on"
        )
        return conflict(sink, source, message, hint)

    def dependences(
        self,
        loop: Loop,
        *directions: str,
        within: int | None = None,
        ignoring: Collection[Symbol] = (),
        among: Iterable[Statement] | None = None,
        fused_with: Loop | None = None,
        reducing: bool = True,
    ) -> Iterator[Dependence]:
        """Each ordered pair of accesses in the body, or `among` its statements, that may conflict so.

        See `Dependence.may_have_direction`. Left out are variables declared in the body and, if
        `reducing`, the reductions. `fused_with` adds the body of a loop over the same range.
        """
        if self._assumed.independent:
            return iter(())
        loops = [loop, *([fused_with] if fused_with else [])]
        return self._dependences(*loops).between(
            self._ordered(loops, ignoring, among, reducing), directions, within
        )

    def dependence_groups(self, loop: Loop, ignoring: Collection[Symbol] = ()) -> Iterator[DependenceGroup]:
        """As `dependences`, for a rule that needs all: many pairs at once, and no direction tried."""
        if self._assumed.independent:
            return iter(())
        return self._dependences(loop).groups(self._ordered([loop], ignoring, None, reducing=True))

    def _ordered(
        self,
        loops: list[Loop],
        ignoring: Collection[Symbol],
        among: Iterable[Statement] | None,
        reducing: bool,
    ) -> list[Access]:
        """The accesses whose order matters."""
        changes = self._changes(*loops)
        free = {*ignoring, *(self.reductions(*loops) if reducing else ())}
        accesses = (
            self.accesses(among) if among is not None else [a for one in loops for a in self.accesses(one)]
        )
        return [
            changes.settled(access)
            for access in self._thread_state.with_hidden_order(accesses)
            if access.is_indirect
            or "pointer" in access.symbol.flags
            or not (access.symbol in free or changes.is_local(access.symbol))
        ]

    def carried(self, loop: Loop) -> Iterator[Dependence]:
        """Those that keep its iterations in order, though each has its own temporaries."""
        return self.dependences(loop, "<", ignoring=self.dead_temporaries(loop) | self.work_records(loop))

    def conflicts(self, loop: Loop, accesses: Iterable[Access]) -> Iterator[Dependence]:
        """Each ordered pair of these that may touch the same memory, whatever the user has forced."""
        ordered = self._thread_state.with_hidden_order(list(accesses))
        settled = list(map(self._changes(loop).settled, ordered))
        return self._dependences(loop).between(settled, (), None)
