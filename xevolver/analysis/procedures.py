"""The questions about whole procedures, their calls and their variables. `Facts` answers them too."""

from collections.abc import Iterator
from functools import cached_property

from xevolver.analysis.access import Access
from xevolver.analysis.accesses import Accesses
from xevolver.analysis.aliasing import Aliasing
from xevolver.analysis.flow import Flow, is_inside
from xevolver.analysis.storage import Storage, storage_of
from xevolver.tree.cpp import in_source_order
from xevolver.tree.expansion import Expansions, LooseCode
from xevolver.tree.expr import Expr, variables_in
from xevolver.tree.program import Program, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Procedure, Statement, directives_before
from xevolver.tree.vocabulary import BODIES, COMMENT, PRAGMA, PROCEDURES, PROGRAM_UNITS, Element


class ProcedureFacts:
    _program: Program
    _accesses: Accesses
    _aliasing: Aliasing
    _flow: Flow

    # One statement's own line.

    def own_accesses(self, statement: Statement) -> list[Access]:
        """Without those of the statements inside it."""
        return self._accesses.own(statement.element)

    def _own_code(self, statement: Statement) -> Iterator[Element]:
        """Its expressions, with macros expanded and with the statement functions that it calls."""
        element = statement.element
        expansions = self._program.expander.of_statement(element)
        own = [child for child in element if child.tag not in (*BODIES, COMMENT, PRAGMA)]
        pending = list(expansions.lines) if isinstance(expansions, Expansions) else own
        for code in pending if element.tag not in PROGRAM_UNITS else ():
            yield code
            callees = (self._program.callee(call, element) for call in code.iter("SgFunctionCallExp"))
            pending += {c.formula[1] for c in callees if c and c.formula is not None} - set(pending)

    def procedure_calls(self, statement: Statement) -> list[Expr]:
        """Those of its own line and its macros, but for intrinsic and statement functions."""
        heads = (
            "SgFunctionCallExp",
            *["SgPntrArrRefExp"] * (not self._program.is_c and not statement.declares),
        )
        found = []
        for call in dict.fromkeys(call for code in self._own_code(statement) for call in code.iter(*heads)):
            parent = call.getparent()
            is_member = parent is not None and parent.tag == "SgDotExp" and parent[0] is not call
            callee = None if is_member else self._program.callee(call, statement.element)
            if callee and callee.formula is None and callee.purity not in (Purity.INTRINSIC, Purity.INQUIRY):
                found.append(Expr(call))
        return found

    def called_names(self, statement: Statement) -> list[str]:
        """The functions and subroutines that its own line and its macros call, intrinsic ones too."""
        calls = (call for code in self._own_code(statement) for call in code.iter("SgFunctionCallExp"))
        return [call[0].get("name", "") for call in calls]

    def is_library_call(self, call: Expr, statement: Statement) -> bool:
        """Of the language's own library, which touches no variable but its arguments."""
        return self._program.is_standard(call.element[0].get("name", ""), statement.element)

    def may_be_address(self, expression: Expr, statement: Statement) -> bool:
        return self._program.may_be_address(expression.element, statement.element)

    def names_in(self, statement: Statement) -> list[str]:
        """The variables and constants of its own line and its macros."""
        names = (name.get("name", "") for code in self._own_code(statement) for name in variables_in(code))
        return list(dict.fromkeys(names))

    def jump_targets(self, statement: Statement) -> list[Element]:
        """The statements and constructs to whose start or end it may jump. A return gives the procedure."""
        return [target for target, _ in self._flow.destinations(statement.element)]

    def may_hide_jump(self, statement: Statement) -> bool:
        element = statement.element
        texts = (self._program.loose_code(element), self._program.expander.of_statement(element))
        may_return = any(isinstance(text, LooseCode) and text.may_return for text in texts)
        return may_return or self._flow.hidden_jump(element) is not None

    def threading_lines(self, code: Statement) -> list[str]:
        """The OpenMP and OpenACC directives before it and in it, as `acc routine seq` and so on."""
        lines = [*directives_before(code.element), *in_source_order([code.element])]
        return self._program.threading_in(
            [line for line in dict.fromkeys(lines) if line.tag in (COMMENT, PRAGMA)]
        )

    # Variables.

    def symbol_at(self, name: str, statement: Statement) -> Symbol:
        return self._program.symbol(name, statement.element)

    def storage(self, symbol: Symbol) -> Storage:
        return storage_of(symbol, self._program)

    def procedure_of(self, statement: Statement) -> Procedure:
        return Procedure(next(statement.element.iterancestors(*PROCEDURES)))

    def home_of(self, symbol: Symbol) -> Procedure | None:
        """The procedure or module that declares it. None at the top of a C file."""
        home = self._program.declaring_element(symbol)
        units = () if home is None else (home, *home.iterancestors())
        return next((Procedure(unit) for unit in units if unit.tag in PROGRAM_UNITS), None)

    def outlives_call(self, symbol: Symbol, procedure: Procedure) -> bool:
        """Whether it is a variable, or an array of constants, that a call of the procedure does not bring."""
        if symbol.flags & {"procedure", "type", "intrinsic"} or (
            self._program.is_named_constant(symbol) and symbol.shape is None
        ):
            return False
        home = self._program.declaring_element(symbol)
        is_local = home is not None and (home is procedure.element or is_inside(home, procedure.element))
        return not is_local or symbol.common is not None or self._program.keeps_value(symbol)

    def is_same_variable(self, first: Symbol, second: Symbol) -> bool:
        """For symbols of different files, or of two readings of one file."""
        homes = [self.home_of(symbol) for symbol in (first, second)]
        names = [home and self._program.key(home.full_name) for home in homes]
        is_global = all("global" in symbol.flags for symbol in (first, second))
        is_common = first.common is not None and first.common == second.common
        is_alike = not self._program.is_c and homes[0] is not None and names[0] == names[1]
        is_alike &= all(  # A BLOCK or an ASSOCIATE may hide its unit's variable.
            home and self._program.declaring_element(symbol) is home.element
            for symbol, home in zip((first, second), homes, strict=True)
        )
        return first.name == second.name and (is_global or is_common or is_alike)

    def is_private(self, symbol: Symbol) -> bool:
        """Whether its module keeps it from a USE statement."""
        return not self._program.is_exported(symbol)

    @cached_property
    def _writes(self) -> list[Access]:
        return list({a.kind: a for a in self._accesses.inside([self._flow.body]) if a.writes}.values())

    def keeps_bound(self, bound: Expr, statement: Statement) -> bool:
        """Whether a bound of a declaration, evaluated at the statement, has the value that it had there."""
        program, home = self._program, bound.element
        if any(
            program.symbol(n.get("name", ""), home) is not self.symbol_at(n.get("name", ""), statement)
            for n in variables_in(home)
            if home.getroottree().getroot() is program.root
        ):
            return False
        reads = self._accesses.of_expression(home, statement.element)
        is_own = all(self.home_of(read.symbol) == self.procedure_of(statement) for read in reads)
        return is_own and not any(
            self._aliasing.overlap(write, read) is not None for read in reads for write in self._writes
        )
