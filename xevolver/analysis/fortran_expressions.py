"""What evaluating a Fortran expression reads and writes, calls included."""

from collections.abc import Sequence
from dataclasses import replace

from xevolver.analysis.access import EVERYTHING, OUTSIDE, Access, Part
from xevolver.analysis.walker import Context, Walker
from xevolver.tree.expr import node as make_node
from xevolver.tree.program import Callee, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import If, Procedure, Statement
from xevolver.tree.vocabulary import BLOCK, COMMENT, NULL, SPECIFICATIONS, SUBSCRIPTED, Element

DESIGNATORS = frozenset({"SgVarRefExp", "SgDotExp", "SgCAFCoExpression", *SUBSCRIPTED})
_NOT_A_NUMBER = frozenset({"pointer", "allocatable", "optional", "associate", "unknown", "procedure"})
_SUMS = ("SgIntVal", "SgAddOp", "SgSubtractOp", "SgMultiplyOp")
_PLAIN = frozenset({"SgExprStatement", "SgIfStmt", "SgFortranDo", *SPECIFICATIONS})


class ExpressionWalker(Walker):
    def __init__(self, context: Context, statement: Element) -> None:
        super().__init__(context, statement)
        self._formulas: list[Element] = []
        """The statement functions being read."""

    def record(self, access: Access) -> None:
        symbol = access.symbol
        if "namelist" in symbol.flags:
            self.unknown(EVERYTHING, f"it uses the namelist {symbol.name}")
        access = replace(access, is_hidden=True) if self._formulas else access
        for found in self._through_association(access) if "associate" in symbol.flags else [access]:
            super().record(found)

    def _through_association(self, access: Access) -> list[Access]:
        """An associate name is another name for its selector, if that is a variable."""
        selector, construct = access.symbol.value, self.program.declaring_element(access.symbol)
        if selector is None or construct is None or selector.tag not in DESIGNATORS or selector.get("paren"):
            return [access]
        named = [a for a in self.context.of_expression(selector, construct) if a.reference is selector]
        if not named:
            return [
                access,
                Access(OUTSIDE, access.writes, self.statement, why="its selector may be a pointer"),
            ]
        *outer, last = (self._as_selected(part, construct) for part in named[0].parts)
        if selector.find(".//SgExprListExp") is None and not named[0].is_hidden:
            last = last._replace(subscripts=access.parts[0].subscripts)
        parts = (*outer, last, *access.parts[1:])
        return [replace(access, symbol=named[0].symbol, parts=parts, is_hidden=True, replaces=False)]

    def _as_selected(self, part: Part, construct: Element) -> Part:
        """With those subscripts that keep their value in the construct: sums of the indices around it."""
        symbol = self.program.symbol
        names = construct.xpath("ancestor::SgFortranDo/SgAssignOp/SgVarRefExp[not(preceding-sibling::*)]")
        indices = {symbol(name.get("name", ""), name) for name in names}

        def is_fixed(piece: Element) -> bool:
            if piece.tag != "SgVarRefExp":
                return piece.tag in _SUMS
            here, there = (symbol(piece.get("name", ""), at) for at in (self.statement, piece))
            return here is there and here in indices

        kept = [s if all(map(is_fixed, s.iter())) else None for s in part.subscripts or ()]
        known = tuple(make_node(NULL) if s is None else s for s in kept)
        return part._replace(subscripts=known if any(s is not None for s in kept) else None)

    def read(self, *expressions: Element) -> None:
        pending = list(expressions)[::-1]
        while pending:
            node = pending.pop()
            if node.tag in DESIGNATORS:
                self.touch(node, writes=False)
            elif node.tag == "SgPointerAssignOp":
                self.read(node[1])
                self.touch(node[0], writes=True, whole=True)
            else:
                if str(node.tag).endswith("Op") and self.program.is_overloaded(node, self.statement):
                    self.unknown(OUTSIDE, "an operator or assignment in it may be a procedure")
                    self.may_define(*node)
                if node.tag == "SgAssignOp":
                    self.read(node[1])
                    self.touch(node[0], writes=True, replaces=self._always_runs(node))
                else:
                    pending += reversed(node)

    def _always_runs(self, assignment: Element) -> bool:
        is_masked = next(self.statement.iterancestors("SgWhereStatement", "SgForAllStatement"), None)
        return is_masked is None and next(assignment.iterancestors()).tag == "SgExprStatement"

    def may_define(self, *operands: Element, whole: bool = True) -> None:
        for operand in operands:
            if operand.tag in DESIGNATORS and not operand.get("paren"):
                self.touch(operand, writes=False, whole=whole)
                if self._callee_in(operand) is None:
                    self.touch(operand, writes=True, whole=whole)
            else:
                self.read(operand)

    def _callee_in(self, designator: Element) -> tuple[Element, Callee] | None:
        """The call that a designator starts with, if it does."""
        first = designator
        while first.tag == "SgDotExp" or (first.tag in SUBSCRIPTED and first[0].tag in SUBSCRIPTED):
            first = first[0]
        callee = self.program.callee(first, self.statement) if first.tag in SUBSCRIPTED else None
        return (first, callee) if callee else None

    def touch(
        self,
        node: Element,
        writes: bool,
        whole: bool = False,
        replaces: bool = False,
        bounds_only: bool = False,
    ) -> None:
        """An access through a designator. With `whole`, it may reach any element."""
        if found := self._callee_in(node):
            call, callee = found
            if not writes or not (callee.origin or self.statement.tag == "SgAllocateStatement"):
                self._call(call, callee)
                self.read(*(outer[1] for outer in node.iter(*SUBSCRIPTED) if outer in call.iterancestors()))
                if writes:
                    self.unknown(OUTSIDE, f"it assigns to the result of {callee.name}")
                return
        # Subscripts that name an implied DO's index or a statement function's dummy mean something else.
        whole = whole or bool(self._formulas) or next(node.iterancestors("SgImpliedDo"), None) is not None
        (base, subscripts), *members = map(self._unsubscripted, _steps(node))
        name = base.get("name", "")
        if base.tag not in ("SgVarRefExp", "SgFunctionRefExp"):
            self.read(base)
        elif not any(self.program.key(name) == self.program.key(d.get("name", "")) for d in self._dummies()):
            symbol = self.program.symbol(name, self.statement)
            if symbol.flags & {"procedure", "external"}:
                self.unknown(OUTSIDE, f"it passes the procedure {name}")
            parts = [Part(symbol.name, subscripts if _is_array(symbol) else None)]
            last = self._add_members(parts, symbol, members, writes)
            path = tuple(part._replace(subscripts=None) if whole else part for part in parts)
            replaces = replaces and node.tag == "SgVarRefExp"
            type_class = self.program.type_class(last) if last else ""
            access = Access(symbol, writes, self.statement, node, path, replaces, type_class=type_class)
            self.record(replace(access, bounds_only=True) if bounds_only else access)

    def _unsubscripted(self, step: Element) -> tuple[Element, tuple[Element, ...] | None]:
        """The name in `a(i)(1:2)[j]` and its first subscripts. All of them are read."""
        subscripts = None
        while step.tag in (*SUBSCRIPTED, "SgCAFCoExpression"):
            self.read(step[1])
            if step.tag == "SgCAFCoExpression":
                self.unknown(OUTSIDE, "it reaches another image")
            else:
                subscripts = tuple(step[1])
            step = step[0]
        return step, subscripts

    def _add_members(
        self,
        parts: list[Part],
        variable: Symbol,
        members: list[tuple[Element, tuple[Element, ...] | None]],
        writes: bool,
    ) -> Symbol | None:
        """Returns the last of them."""
        owner: Symbol | None = variable
        for member, subscripts in members:
            name = self.program.key(member.get("name", ""))
            owner = self.program.member(owner, name) if owner else None
            if subscripts is not None and not writes and (owner is None or "procedure" in owner.flags):
                self.unknown(OUTSIDE, f"{name} may be a procedure")
                self.record(
                    Access(variable, True, self.statement, parts=(Part(variable.name),), why="it is passed")
                )
                self.may_define(*subscripts)
            is_pointer = owner is None or "pointer" in owner.flags
            parts.append(Part(name, subscripts if _is_array(owner) else None, is_pointer, owner is None))
        return owner

    def _dummies(self) -> list[Element]:
        return list(self._formulas[-1][0][1]) if self._formulas else []

    def _call(self, call: Element, callee: Callee) -> None:
        arguments = list(call[1])
        if callee.purity == Purity.INQUIRY and arguments and arguments[0].tag in DESIGNATORS:
            self.touch(arguments.pop(0), writes=False, bounds_only=True)
        if callee.formula is not None or callee.purity in (Purity.INQUIRY, Purity.INTRINSIC):
            self.read(*arguments)
            if callee.formula is not None and callee.formula not in self._formulas:
                self._read_formula(callee.formula)
            return
        if call[0].tag == "SgDotExp":
            self.may_define(call[0][0])
        summary = self.context.summary(callee)
        is_vouched_for = self.program.key(callee.name) in self.context.pure
        is_function = next(call[0].iter("SgFunctionRefExp"), call[0]).get("kind") != "2"
        keeps_arguments = is_function and (is_vouched_for or callee.purity == Purity.PURE)
        results = []
        for position, argument in enumerate(arguments):
            dummy = _dummy_for(callee, argument, position)
            value = argument[0] if argument.tag == "SgActualArgumentExpression" else argument
            # An element passed to an array dummy gives the callee all that follows it.
            whole = dummy is None or dummy.shape is not None
            if not is_function and self._is_result(value, dummy, callee, summary):
                results.append(value)
            elif not keeps_arguments and _may_change(dummy, summary):
                self.may_define(value, whole=whole)
            elif value.tag in DESIGNATORS:
                self.touch(value, writes=False, whole=whole)
            else:
                self.read(value)
        self.side_effects(callee, may_write=callee.purity != Purity.PURE)
        for result in results:
            self.touch(result, writes=True, replaces=True)

    def _is_result(
        self, value: Element, dummy: Symbol | None, callee: Callee, summary: list[Access] | None
    ) -> bool:
        """Whether it is a number that the subroutine is seen to set. Many leave an INTENT(OUT) flag alone."""
        if not dummy or dummy.flags != {"dummy", "out"} or dummy.shape is not None or callee.header is None:
            return False
        if value.tag != "SgVarRefExp" or value.get("paren"):
            return False
        symbol = self.program.symbol(value.get("name", ""), self.statement)
        if not self.program.type_class(symbol) or symbol.shape is not None or symbol.flags & _NOT_A_NUMBER:
            return False
        setters = {a.statement for a in summary or () if a.symbol is dummy and a.replaces and not a.is_hidden}
        return _always_runs_one(Procedure(callee.header).body, setters)

    def _read_formula(self, formula: Element) -> None:
        self._formulas.append(formula)
        self.read(formula[1])
        self._formulas.pop()


def _steps(designator: Element) -> list[Element]:
    steps = []
    while designator.tag == "SgDotExp":
        designator, member = designator[:2]
        steps.append(member)
    return [designator, *reversed(steps)]


def _is_array(symbol: Symbol | None) -> bool:
    """Brackets after anything else hold a substring."""
    return symbol is None or symbol.shape is not None or bool(symbol.flags & {"unknown", "associate"})


def _dummy_for(callee: Callee, argument: Element, position: int) -> Symbol | None:
    body = None if callee.header is None else callee.header.find(f"SgFunctionDefinition/{BLOCK}")
    if callee.program is None or callee.header is None or body is None:
        return None
    dummies = callee.header.findall("SgFunctionParameterList/*")
    named = [argument] if argument.tag == "SgActualArgumentExpression" else dummies[position : position + 1]
    return callee.program.symbol(named[0].get("name", ""), body) if named else None


def _always_runs_one(statements: Sequence[Statement], wanted: set[Element]) -> bool:
    """Only statements that cannot jump, and that no #if may drop, are passed over."""
    for statement in statements:
        lines = statement.element.iter(COMMENT)
        if any((line.text or "").lstrip().startswith("#") for line in lines):
            return False
        if statement.element in wanted:
            return True
        if isinstance(statement, If) and all(
            _always_runs_one(branch, wanted) for branch in (statement.then, statement.otherwise)
        ):
            return True
        if any(inner.element.tag not in _PLAIN for inner in statement.walk()):
            return False
        if statement.element.find(".//SgLabelRefExp") is not None:
            return False
    return False


def _may_change(dummy: Symbol | None, summary: list[Access] | None) -> bool:
    if dummy is None or "pointer" in dummy.flags:
        return True
    if dummy.flags & {"in", "value"} and not dummy.flags & {"varies", "conflicting"}:
        return False
    if summary is None or dummy.flags & {"target", "out"}:
        return True
    return any(access.writes and access.symbol in (dummy, EVERYTHING) for access in summary)
