"""One statement, with the bodies of the procedures that it calls put before it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from xevolver.api import Element, Expr, Refusal, Site, Statement, node, view

from .body import Body
from .c_frame import CFrame
from .copier import ConstantError
from .fortran_frame import FortranFrame
from .frame import Caller, Frame, Invocation, Opening, Step
from .state import State
from .syntax import (
    BLOCK,
    CALL,
    ENTITY,
    NULL,
    bare,
    bracketed,
    code_in,
    copy_of,
    is_inside,
    name_of,
    names_in,
    parent_of,
    shallow,
    views,
)

_EVALUATED_FIRST = frozenset(
    """SgExprStatement SgIfStmt SgSwitchStatement SgReturnStmt SgFortranDo SgPrintStatement SgWriteStatement
    SgAllocateStatement SgVariableDeclaration SgWhileStmt SgForStatement""".split()
)
_NOT_ONCE = ("SgImpliedDo", "SgSizeOfOp", "SgTypeOfType", "SgStatementExpression", "SgArrayType")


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
        self._test = {"SgWhileStmt": 0, "SgForStatement": 1}.get(str(self.at.tag))
        self.parts: dict[int, Element | None] = {}
        """By position. None for a call that leaves nothing."""
        for position, part in enumerate(self.at):
            if part.tag != BLOCK and self._has_call(part):
                steps = self.each_trip if position == self._test else self.before
                is_call = self.at.tag == "SgExprStatement" and part in callees
                self.parts[position] = (
                    self._inlined(part, steps, False) if is_call else self.lowered(part, steps)
                )

        self._require_declared()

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
            value = self._inlined(code, steps, True)
            if value is None:
                raise Refusal("this call has no value", code)
            parent = parent_of(code)
            is_whole = parent.tag in ("SgExprStatement", "SgReturnStmt", "SgAssignInitializer") or (
                parent.tag == "SgAssignOp" and value.tag != "SgCommaOpExp"
            )
            return bare(value) if is_whole and value.tag not in ("SgCommaOpExp", "SgVarRefExp") else value
        if not self._has_call(code):
            return copy_of(code)
        if self.is_c and code.tag in ("SgAndOp", "SgOrOp", "SgConditionalExp", "SgCommaOpExp"):
            return self._sequenced(code, steps)
        twin = shallow(code)
        twin.extend([self.lowered(part, steps) for part in code])
        return twin

    def _sequenced(self, code: Element, steps: list[Step]) -> Element:
        """C evaluates the first operand first, and it decides about the others."""
        first = self.lowered(code[0], steps)
        branches: list[list[Step]] = [[] for _ in code[1:]]
        later = [self.lowered(part, branch) for part, branch in zip(code[1:], branches, strict=True)]
        if not any(branches):
            return node(str(code.tag), first, *later, **dict(code.attrib))
        if any(self.site.sealed(Expr(part)).element is not part for part in code):
            raise Refusal("a macro here may not be one operand", code, "put it in brackets")
        if code.tag == "SgCommaOpExp":
            steps += [node("SgExprStatement", first), *branches[0]]
            return bracketed(later[0])
        is_choice = code.tag == "SgConditionalExp"
        type = self.site.type_of(Expr(code)) if len(later) == 1 + is_choice and code[1].tag != NULL else None
        if type is None:
            raise Refusal("the type of this choice is not known", code, "write it as an `if`")
        name = self.site.fresh_name("choice" if is_choice else "holds").name
        steps.append(Opening([copy_of(self.site.statements(f"{type} {name};")[0].element)]))
        if not is_choice:
            steps.append(Frame.assigned(name, Expr(bracketed(first)).compared("!=", 0).element))
            variable = Expr.variable(name)
            first = (variable if code.tag == "SgAndOp" else ~variable).element
            later = [Expr(bracketed(later[0])).compared("!=", 0).element]
        blocks = (
            node(BLOCK, *self._nested([*branch, Frame.assigned(name, value)], is_flat=True))
            for branch, value in zip(branches, later, strict=True)
        )
        steps.append(node("SgIfStmt", node("SgExprStatement", bare(first)), *blocks))
        return Expr.variable(name).element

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
        return is_checked and not (self._obstacle(call) or self._overtaken(call))

    def _require_room(self, call: Element, frame: Frame) -> None:
        """For statements ahead of the one that holds the call."""
        if cause := self._obstacle(call) or self._overtaken(call):
            hint = "make the call in a statement of its own"
            raise Refusal(
                f"the statements of {frame.body.name} cannot go before this call: {cause}", call, hint
            )

    def _obstacle(self, call: Element) -> str:
        at, facts = self.at, self.site.facts
        around = [outer for outer in call.iterancestors() if is_inside(outer, at)]
        is_advance = at.tag == "SgForStatement" and is_inside(call, at[2])
        if (
            at.tag not in _EVALUATED_FIRST
            or is_advance
            or any(outer.tag in _NOT_ONCE or "Generic" in str(outer.tag) for outer in around)
        ):
            return "it is not evaluated once, at the start of its statement"
        if any(outer.tag == CALL and self.site.program.expander.used_by(outer[0]) for outer in around):
            return "it is an argument of a macro"
        own = [part for part in code_in(at) if part.tag != BLOCK]
        if self.is_c and any(self.site.sealed(Expr(part)).element is not part for part in own):
            texts = self.site.program.expander.texts(self.site.text(self.statement))
            if any(mark in text for text in texts for mark in ("&&", "||", "?")):
                return "a macro may decide whether it is evaluated"
        masks = (
            o for o in at.iterancestors("SgWhereStatement", "SgForAllStatement") if o.get("concurrent") != "1"
        )
        if next(masks, None) is not None or (not self.is_c and facts.is_in_workshare(self.statement)):
            return "it is in a WHERE, a FORALL or a WORKSHARE"
        lines = facts.threading_lines(self.statement)
        is_governed = at.tag == "SgExprStatement" and any(" atomic" in line for line in lines)
        is_loop_test = self._test is not None and is_inside(call, at[self._test])
        if is_governed or (is_loop_test and at.tag == "SgForStatement" and self.statement.pragmas):
            return "a directive governs its statement"
        declared = {name_of(entity) for part in own for entity in part.iter(ENTITY)}
        if not is_loop_test and declared.intersection(map(name_of, names_in(call))):
            return "its statement declares one of its arguments"
        if at.tag == "SgExprStatement" and not self.is_c and len(at[0]):
            target = next(at[0][0].iter("SgVarRefExp", "SgFunctionRefExp"))
            if "statement function" in self.caller.body.symbol(target).flags and at[0].tag == "SgAssignOp":
                return "it is in a statement function"
        return ""

    def _overtaken(self, call: Element) -> str:
        """The language leaves the order open, but a program may have come to rely on its compiler's."""
        facts = self.site.facts
        for other in facts.procedure_calls(self.statement):
            element = other.element
            is_written = is_inside(element, self.at)
            if (
                element in self.callees
                or not is_written
                or is_inside(call, element)
                or is_inside(element, call)
            ):
                continue
            common = next(outer for outer in element.iterancestors() if is_inside(call, outer))
            order = [part for part in common.iter() if part is element or part is call]
            if order[0] is call or (
                self.is_c and common.tag in ("SgAndOp", "SgOrOp", "SgConditionalExp", "SgCommaOpExp")
            ):
                continue
            own = facts.reads(Expr(call), self.statement)
            for access in facts.reads(other, self.statement):
                if any((a.writes or access.writes) and facts.may_overlap(a, access) for a in own):
                    return f"`{self.site.text(other)}` comes first, and they may affect each other"
        return ""

    # The result.

    def _nested(self, steps: Sequence[Step], is_flat: bool = False) -> list[Element]:
        """Each opening holds all that follows it."""
        result: list[Element] = []
        declared: list[Element] = []
        for step, earlier in reversed(list(zip(steps, [None, *steps], strict=False))):
            if not isinstance(step, Opening):
                result.insert(0, step)
            elif step.declarations[0].tag == "SgAssociateStatement":
                construct = copy_of(step.declarations[0])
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
        twin = copy_of(old.element)
        for position, part in self.parts.items():
            if part is not None:
                twin.replace(twin[position], copy_of(part))
        if self.each_trip:
            self._test_inside(twin)
        if not self.before and None not in self.parts.values():
            return [Statement(twin, old.element)]
        if twin.tag == "SgIfStmt" and twin.get("then") == "1":
            twin.set("end", "1")
        twin.attrib.pop("joined", None)
        twin.attrib.pop("column", None)
        last = [] if None in self.parts.values() else [*map(copy_of, old.pragmas), twin]
        result = self._nested([*self.before, *last], is_flat=old.declares)
        if not code_in(result):
            result += [node("SgNullStatement" if self.is_c else "SgLabelStatement")]
        return views(result)

    def _test_inside(self, loop: Element) -> None:
        """`while (test) body` becomes `while (true) { steps; if (!test) break; body }`."""
        assert self._test is not None
        test, block = loop[self._test], next(loop.iterchildren(BLOCK))
        failed = node("SgExprStatement", (~Expr(bracketed(copy_of(test[0])))).element)
        leave = node("SgIfStmt", failed, node(BLOCK, node("SgBreakStmt"), braces="0"), end="0", then="0")
        test[:] = [Expr.of(1).element if self.is_c else node("SgBoolValExp", value="1")]
        if self.is_c and any(view(statement).declares for statement in code_in(block)):
            block[:] = [node(BLOCK, *block)]
        block[:0] = self._nested([*self.each_trip, leave])
        block.attrib.pop("braces", None)
