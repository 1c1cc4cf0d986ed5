"""One statement, with the bodies of the procedures that it calls put before it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from xevolver.api import (
    BLOCK,
    CALL,
    NULL,
    Element,
    Expr,
    Refusal,
    Site,
    Statement,
    duplicate,
    is_inside,
    name_of,
    node,
    parent_of,
    statements_of,
)

from .body import Body
from .c_frame import CFrame, is_typed_alike
from .declarations import c_variable
from .fortran_frame import FortranFrame
from .frame import Caller, Frame, Invocation, Opening, Step
from .rejections import ConstantError
from .room import TESTS, Room
from .state import State
from .syntax import (
    SEQUENCED,
    bare,
    bracketed,
    designator_of,
    names_in,
    shallow,
    type_in,
    views,
    without_layout,
)
from .values import Values


def _is_void(body: Body | None) -> bool:
    return body is not None and body.is_c and type_in(body.element).tag == "SgTypeVoid"


def _statement_for(value: Element | None) -> list[Element]:
    return [] if value is None else [node("SgExprStatement", bare(value))]


def _has_lasting_literal(code: Element) -> bool:
    """Whether a pointer may lead to a compound literal in it, which lasts to the end of its block."""
    return any(
        parent_of(designator_of(literal)).tag == "SgAddressOfOp" or literal.find("*/SgArrayType") is not None
        for literal in code.iter("SgCompoundLiteralExp")
    )


class Lowering:
    def __init__(
        self,
        statement: Statement,
        callees: Mapping[Element, Body],
        caller: Caller,
        state_of: Callable[[Body], State],
        is_in_bounds: bool,
    ) -> None:
        self.statement, self.at, self.callees = statement, statement.element, callees
        self.site: Site = caller.body.site.at(statement)
        self.caller, self.state_of, self.is_in_bounds = caller, state_of, is_in_bounds
        self.is_c = self.site.is_c
        self.before: list[Step] = []
        self.each_trip: list[Step] = []
        """Those of a loop's test."""
        self._test = TESTS.get(str(self.at.tag))
        self._room = Room(statement, self.site, caller.body, callees)
        self.parts: dict[int, Element | None] = {}
        """By position. None for a call that leaves nothing."""
        for position, part in enumerate(self.at):
            if part.tag != BLOCK and self._has_call(part):
                steps = self.each_trip if position == self._test else self.before
                lower = self._for_effect if self._is_unused(part) else self.lowered
                self.parts[position] = lower(part, steps)
        self._require_declared()

    def _is_unused(self, value: Element) -> bool:
        """For a statement's own expression."""
        if self.at.tag == "SgReturnStmt":
            return _is_void(self.caller.body)
        return self.at.tag == "SgExprStatement" and (
            not self._gives_value or _is_void(self.callees.get(value))
        )

    @property
    def _gives_value(self) -> bool:
        """As the last of `({ ... })` does."""
        block = parent_of(self.at)
        return parent_of(block).tag == "SgStatementExpression" and statements_of(block)[-1] is self.at

    def _require_declared(self) -> None:
        """gfortran takes an implicitly typed variable that first appears in a BLOCK to be local to it."""
        if self.is_c or not any(isinstance(step, Opening) for step in (*self.before, *self.each_trip)):
            return
        caller = self.caller.body
        for symbol, uses in caller.uses.items():
            is_first = is_inside(uses[0], self.at) and not is_inside(uses[-1], self.at)
            if is_first and "implicit" in symbol.flags and not caller.is_called(symbol):
                message = f"the copy needs a BLOCK here, which would capture the undeclared {symbol.name}"
                raise Refusal(message, self.at, "declare it")

    def _has_call(self, code: Element) -> bool:
        return any(part in self.callees for part in code.iter())

    def lowered(self, code: Element, steps: list[Step]) -> Element:
        if code in self.callees:
            value = None if _is_void(self.callees[code]) else self._inlined(code, steps, True)
            if value is None:
                raise Refusal("this call has no value", code)
            parent = parent_of(code)
            is_whole = parent.tag in ("SgExprStatement", "SgReturnStmt", "SgAssignInitializer") or (
                parent.tag == "SgAssignOp" and value.tag != "SgCommaOpExp"
            )
            return bare(value) if is_whole and value.tag not in ("SgCommaOpExp", "SgVarRefExp") else value
        if not self._has_call(code):
            return duplicate(code)
        if self.is_c and code.tag in SEQUENCED:
            return self._sequenced(code, steps)
        twin = shallow(code)
        if code.tag == "SgForInitStatement" and code[0].tag == "SgExprStatement":
            twin.extend(_statement_for(self._for_effect(code[0][0], steps)))
        else:
            twin.extend([self.lowered(part, steps) for part in code])
        return twin

    def _for_effect(self, code: Element, steps: list[Step]) -> Element | None:
        """For an expression whose value is not used. None if the steps are all that it does."""
        if code in self.callees:
            return self._inlined(code, steps, False)
        if not self.is_c or not any(_is_void(self.callees.get(part)) for part in code.iter()):
            return self.lowered(code, steps)
        if code.tag == "SgCastExp" and code[-1].tag == "SgTypeVoid":
            return self._for_effect(code[0], steps)
        if code.tag not in SEQUENCED or code[1].tag == NULL:
            return self.lowered(code, steps)
        self._require_operands(code)
        if code.tag == "SgCommaOpExp":
            steps += _statement_for(self._for_effect(code[0], steps))
            return self._for_effect(code[1], steps)
        test, branches = self.lowered(code[0], steps), [list[Step]() for _ in code[1:]]
        for part, branch in zip(code[1:], branches, strict=True):
            branch += _statement_for(self._for_effect(part, branch))
        steps.append(
            self._choice((~Expr(bracketed(test))).element if code.tag == "SgOrOp" else test, branches)
        )
        return None

    def _require_operands(self, code: Element) -> None:
        """For an operation that becomes statements."""
        if any(self.site.sealed(Expr(part)).element is not part for part in code):
            raise Refusal("a macro here may not be one operand", code, "put it in brackets")
        if code.tag != "SgCommaOpExp" and any(map(_has_lasting_literal, code[1:])):
            raise Refusal("a compound literal would not outlive its branch", code, "give it a variable")

    def _choice(self, test: Element, branches: Sequence[Sequence[Step]]) -> Element:
        blocks = (node(BLOCK, *self._nested(branch, is_flat=True)) for branch in branches)
        return node("SgIfStmt", node("SgExprStatement", bare(test)), *blocks)

    def _sequenced(self, code: Element, steps: list[Step]) -> Element:
        """C evaluates the first operand first, and it decides about the others."""
        first = (
            self.lowered(code[0], steps) if code.tag != "SgCommaOpExp" else self._for_effect(code[0], steps)
        )
        if first is None:
            self._require_operands(code)
            return bracketed(self.lowered(code[1], steps))
        branches: list[list[Step]] = [[] for _ in code[1:]]
        later = [self.lowered(part, branch) for part, branch in zip(code[1:], branches, strict=True)]
        if not any(branches):
            return node(str(code.tag), first, *later, **dict(code.attrib))
        self._require_operands(code)
        if code.tag == "SgCommaOpExp":
            steps += [node("SgExprStatement", first), *branches[0]]
            return bracketed(later[0])
        is_choice = code.tag == "SgConditionalExp"
        type = self._type_of(code, later, branches) if len(later) == 1 + is_choice else None
        if type is None or code[1].tag == NULL:
            raise Refusal("the type of this choice is not known", code, "write it as an `if`")
        name = self.site.fresh_name("choice" if is_choice else "holds").name
        steps.append(Opening([c_variable(name, type)]))
        if not is_choice:
            steps.append(Frame.assigned(name, Expr(bracketed(first)).compared("!=", 0).element))
            variable = Expr.variable(name)
            first = (variable if code.tag == "SgAndOp" else ~variable).element
            later = [Expr(bracketed(later[0])).compared("!=", 0).element]
        for branch, value in zip(branches, later, strict=True):
            branch.append(Frame.assigned(name, value))
        steps.append(self._choice(first, branches))
        return Expr.variable(name).element

    def _type_of(self, choice: Element, values: list[Element], branches: list[list[Step]]) -> Element | None:
        """A pointer or a structure has that of a call's result, if the other branch fits it."""
        if spelling := self.site.type_of(Expr(choice)):
            return without_layout(type_in(self.site.statements(f"{spelling} x;")[0].element[0]))
        caller = self.caller.body
        for own, other, value, branch in zip(choice[1:], choice[:0:-1], values, branches, strict=True):
            is_null = Values(caller, {}, {}).of(other) == 0 and caller.program.layers(own, own).levels
            if own in self.callees and (is_null or is_typed_alike(own, caller, other, caller)):
                declared = (step.declarations[0][0] for step in branch if isinstance(step, Opening))
                return next((duplicate(type_in(e)) for e in declared if name_of(e) == name_of(value)), None)
        return None

    def _inlined(self, call: Element, steps: list[Step], is_used: bool) -> Element | None:
        body = self.callees[call]
        invocation = Invocation(
            call,
            self.statement,
            self.site,
            self.caller,
            self.state_of(body),
            self.lowered,
            is_used,
            self.is_in_bounds,
            takes_literals=not self._is_checked_constant(call),
        )
        kind = CFrame if self.is_c else FortranFrame
        declared = len(self.site.undeclared)
        try:
            value = (frame := kind(body, invocation)).run()
        except ConstantError:
            del self.site.undeclared[declared:]
            value = (frame := kind(body, replace(invocation, takes_literals=False))).run()
        if frame.steps:
            self._require_room(call, frame)
        elif name_of(call[0]) in self.caller.body.hidden_in(self.at):
            raise Refusal("a macro here may depend on how this call is spelt", call)
        steps += frame.steps
        return value if is_used else None

    def _is_checked_constant(self, call: Element) -> bool:
        """Whether a Fortran compiler might reject what surrounds it, as in `1/f(0)`, were it a constant."""
        symbols = (self.caller.body.symbol(name) for name in names_in(*call[1:]))
        if self.is_c or not all("parameter" in symbol.flags for symbol in symbols):
            return False
        is_checked = any(
            outer.tag in ("SgDivideOp", "SgExponentiationOp")
            or (outer.tag == CALL and self.site.facts.is_intrinsic_call(Expr(outer)))
            for outer in call.iterancestors()
        )
        return is_checked and not self._room.obstacle(call)

    def _require_room(self, call: Element, frame: Frame) -> None:
        """For statements ahead of the one that holds the call."""
        if cause := self._room.obstacle(call):
            hint = "make the call in a statement of its own"
            raise Refusal(
                f"the statements of {frame.body.name} cannot go before this call: {cause}", call, hint
            )

    # The result.

    def _nested(self, steps: Sequence[Step], is_flat: bool = False) -> list[Element]:
        """Each opening holds all that follows it."""
        result: list[Element] = []
        declared: list[Element] = []
        for step, earlier in reversed(list(zip(steps, [None, *steps], strict=False))):
            if not isinstance(step, Opening):
                result.insert(0, step)
            elif step.declarations[0].tag == "SgAssociateStatement":
                construct = duplicate(step.declarations[0])
                next(construct.iterchildren(BLOCK)).extend(result)
                result = [construct]
            elif self.is_c:
                result[:0] = step.declarations
            else:
                declared[:0] = step.declarations
                if not isinstance(earlier, Opening) or earlier.declarations[0].tag == "SgAssociateStatement":
                    result, declared = [node("XevBlockStatement", node(BLOCK, *declared, *result))], []
        is_scope = self.is_c and not is_flat and any(isinstance(step, Opening) for step in steps)
        return [node(BLOCK, *result)] if is_scope else result

    def rewritten(self, old: Statement) -> list[Statement]:
        """`old` is the statement as the edits inside it have left it."""
        twin = duplicate(old.element)
        for position, part in self.parts.items():
            if part is not None:
                twin.replace(twin[position], duplicate(part))
        if self.each_trip:
            self._test_inside(twin)
        if not self.before and None not in self.parts.values():
            return [Statement(twin, old.element)]
        if twin.tag == "SgIfStmt" and twin.get("then") == "1":
            twin.set("end", "1")
        twin.attrib.pop("joined", None)
        twin.attrib.pop("column", None)
        last = [*map(duplicate, old.pragmas), twin]
        if None in self.parts.values():
            last = [node("SgReturnStmt")] if twin.tag == "SgReturnStmt" else []
        is_lasting = not old.blocks and (self._gives_value or _has_lasting_literal(self.at))
        result = self._nested(
            [*self.before, *last], is_flat=self.site.facts.declares(self.statement) or is_lasting
        )
        if not statements_of(result):
            result += [node("SgNullStatement" if self.is_c else "SgLabelStatement")]
        return views(result)

    def _test_inside(self, loop: Element) -> None:
        """`while (test) body` becomes `while (true) { steps; if (!test) break; body }`.

        In `do ... while`, the body comes first.
        """
        assert self._test is not None
        test, block = loop[self._test], next(loop.iterchildren(BLOCK))
        failed = node("SgExprStatement", (~Expr(bracketed(duplicate(test[0])))).element)
        leave = node("SgIfStmt", failed, node(BLOCK, node("SgBreakStmt"), braces="0"), end="0", then="0")
        test[:] = [Expr.of(1).element if self.is_c else node("SgBoolValExp", value="1")]
        if self.is_c and any(map(self.site.program.declares, statements_of(block))):
            block[:] = [node(BLOCK, *block)]
        place = len(block) if loop.tag == "SgDoWhileStmt" else 0
        block[place:place] = self._nested([*self.each_trip, leave])
        block.attrib.pop("braces", None)
