"""The questions that a rule may ask about the code around its target."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from xevolver.analysis.access import EVERYTHING, OUTSIDE, UNKNOWN_MEMORY, Access, Part
from xevolver.analysis.accesses import Accesses
from xevolver.analysis.affine import Space
from xevolver.analysis.aliasing import Aliasing
from xevolver.analysis.dependence import Dependence, Dependences
from xevolver.analysis.flow import Flow, Jump, is_inside
from xevolver.analysis.reductions import reductions
from xevolver.tree.cpp import comment_type, in_source_order, unbalanced_line
from xevolver.tree.expr import Expr, variables_in
from xevolver.tree.program import LoopDirectives, Program
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import AnyLoop, Loop, Statement, statement_of
from xevolver.tree.vocabulary import COMMENT, CommentType, Element


@dataclass(frozen=True)
class Assumptions:
    """What the user's clauses vouch for."""

    independent: bool = False
    reassociate: bool = False
    pure: frozenset[str] = frozenset()
    distinct: frozenset[frozenset[str]] = frozenset()


def _elements(statements: Iterable[Statement]) -> list[Element]:
    return [statement.element for statement in statements]


class Facts:
    """What cannot be proved counts as unsafe: each answer errs towards a refusal."""

    def __init__(self, program: Program, at: Element, assumed: Assumptions) -> None:
        self._program = program
        self._assumed = assumed
        self._accesses = Accesses(program, assumed.pure)
        self._aliasing = Aliasing(program, assumed.distinct)
        self._flow = Flow(self._accesses, self._aliasing, at)
        self._directives: dict[Element, LoopDirectives] = {}
        self._writes: dict[Element, list[Access]] = {}

    # Variables.

    def symbol(self, variable: Expr) -> Symbol:
        """The entity that a name in the tree refers to."""
        return self._program.symbol(variable.name, variable.element)

    def accesses(self, code: AnyLoop | Iterable[Statement]) -> list[Access]:
        """Every read and write in a loop's body, or in some statements."""
        return self._accesses.inside([code.block] if isinstance(code, AnyLoop) else _elements(code))

    def reads(self, expression: Expr, statement: Statement) -> list[Access]:
        return self._accesses.of_expression(expression.element, statement.element)

    def describe(self, access: Access) -> str:
        verb = "write" if access.writes else "read"
        if access.reference is not None:
            return f"the {verb} of {self._program.spell(access.reference)}"
        what = "a statement" if access.symbol in UNKNOWN_MEMORY else f"a {verb} of {access.symbol.name}"
        return f"{what} ({access.why})"

    def _written(self, loop: AnyLoop) -> list[Access]:
        """One write of each kind."""
        if loop.element not in self._writes:
            writes = {a.kind: a for a in self._accesses.inside([loop.element]) if a.writes}
            self._writes[loop.element] = list(writes.values())
        return self._writes[loop.element]

    def changes(self, loop: AnyLoop, read: Access) -> bool:
        """Whether running the loop may change what this access reads."""
        return self.is_local_to(read.symbol, loop) or any(
            self._aliasing.overlap(write, read) is not None for write in self._written(loop)
        )

    def is_invariant(self, expression: Expr, loop: AnyLoop) -> bool:
        """Whether it has no side effect and one value throughout the loop, where it stands."""
        return expression.value is not None or self._is_invariant(
            expression.element, statement_of(expression.element), loop
        )

    def _is_invariant(self, expression: Element, statement: Element, loop: AnyLoop) -> bool:
        if self.has_macros(Statement(statement)) and is_inside(expression, statement):
            return False
        reads = self._accesses.of_expression(expression, statement)
        return not any(read.writes or self.changes(loop, read) for read in reads)

    def has_macros(self, statement: Statement) -> bool:
        """Whether its own line uses a macro that is not a plain number."""
        return self._program.expansions(statement.element) is not None

    def is_local_to(self, symbol: Symbol, loop: AnyLoop) -> bool:
        """Whether it is declared inside the loop, so that each iteration has its own."""
        home = self._program.declaring_element(symbol)
        return home is not None and is_inside(home, loop.element) and not self._program.keeps_value(symbol)

    def is_plain_scalar(self, symbol: Symbol) -> bool:
        """Whether it holds one value that has no other name."""
        is_special = symbol in UNKNOWN_MEMORY or bool(symbol.flags & {"allocatable", "optional"})
        return not is_special and symbol.shape is None and not self._aliasing.has_other_names(symbol)

    def hidden_use(self, symbol: Symbol, loop: AnyLoop) -> Access | None:
        """An access to the variable in the body that replacing its name there would miss."""
        probe = Access(symbol, True, loop.element, parts=(Part(symbol.name),))
        for access in self.accesses(loop):
            is_plain = access.symbol is symbol and not access.is_hidden
            if not is_plain and self._aliasing.overlap(probe, access) is not None:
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
        named = (name for holder in loop.block.iter("XevLocality", "SgPointerAssignOp") for name in holder)
        return any(self._program.key(name.get("name", "")) == index.name for name in named)

    def uses(self, symbol: Symbol, statements: Iterable[Statement]) -> Iterator[Element]:
        """Each place where the variable is named."""
        for statement in statements:
            for name in variables_in(statement.element):
                spelling = name.get("name", "")
                if (
                    self._program.key(spelling) == symbol.name
                    and self._program.symbol(spelling, name) is symbol
                ):
                    yield name

    def kept_variable(self, loop: AnyLoop) -> Symbol | None:
        """One that is declared in the body but keeps its value between iterations."""
        for entity in loop.block.iter("SgInitializedName"):
            symbol = self._program.symbol(entity.get("name", ""), entity)
            if self._program.keeps_value(symbol):
                return symbol
        return None

    # Control flow.

    def jumps(self, loop: AnyLoop) -> list[Jump]:
        return list(self._flow.jumps(loop.element))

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
        return bool(statements) and self._flow.reads_old_value(symbol, _elements(statements))

    def always_sets(self, symbol: Symbol, statements: Sequence[Statement]) -> bool:
        return bool(statements) and self._flow.always_sets(symbol, _elements(statements))

    def is_read_after(self, symbol: Symbol, statement: Statement) -> bool:
        return self._flow.is_read_after(symbol, statement.element)

    # Lines that are not statements.

    def preprocessor_obstacle(self, loop: AnyLoop) -> Element | None:
        """A cpp line that keeps the body from being copied: a definition, or half an #if."""
        lines = [line for line in in_source_order([loop.block]) if line.tag == COMMENT]
        defining = (line for line in lines if comment_type(line) in (CommentType.DEFINE, CommentType.UNDEF))
        return next(defining, unbalanced_line(lines))

    def is_conditional(self, statement: Statement, loop: AnyLoop) -> bool:
        """Whether an #if inside the loop decides if the statement is there."""
        return self._flow.is_conditional(statement.element, loop.element)

    def has_conditional_lines(self, loop: AnyLoop) -> bool:
        """Whether code that is only text, such as a `!$` line, adjoins the loop's header or its end."""
        holders = (loop.element, loop.block, next(loop.element.iterancestors()))
        lines = (
            self._program.loose_code(line) for holder in holders for line in holder.iterchildren(COMMENT)
        )
        return any(loose and not loose.is_directive for loose in lines)

    def directives(self, loop: AnyLoop) -> LoopDirectives:
        if loop.element not in self._directives:
            self._directives[loop.element] = self._program.loop_directives(loop.element)
        return self._directives[loop.element]

    def synchronisation(self, loop: AnyLoop) -> list[Element]:
        """The OpenMP and OpenACC lines in the body."""
        return [line for line in loop.block.iter(COMMENT) if self._program.is_synchronising(line)]

    # Dependences.

    def _is_private(self, access: Access, loop: Loop) -> bool:
        is_indirect = access.is_indirect or "pointer" in access.symbol.flags
        return self.is_local_to(access.symbol, loop) and not is_indirect

    def dependences(
        self, loop: Loop, *directions: str, within: int | None = None, ignoring: Collection[Symbol] = ()
    ) -> Iterator[Dependence]:
        """Each ordered pair of accesses in the body that may conflict in these directions.

        See `Dependence.may_have_direction`. Left out are variables declared in the body, and sums whose order
        does not matter.
        """
        if self._assumed.independent:
            return iter(())
        accesses = self.accesses(loop)
        free = {*ignoring, *reductions(accesses, self._program, self._assumed.reassociate)}
        free = {symbol for symbol in free if symbol in ignoring or self.hidden_use(symbol, loop) is None}
        kept = [a for a in accesses if a.symbol not in free and not self._is_private(a, loop)]
        space = Space(
            self._program,
            lambda expression, at: self._is_invariant(expression, at, loop),
            not any(self._flow.hidden_jump(statement.element) for statement in loop.walk()),
        )
        return Dependences(loop, space, self._aliasing).between(kept, directions, within)
