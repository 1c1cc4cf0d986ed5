"""Whether the statements of a procedure can go ahead of the statement that calls it."""

import re
from collections.abc import Container, Iterator

from xevolver.api import (
    BLOCK,
    CALL,
    ENTITY,
    AnyLoop,
    Element,
    Expr,
    JumpKind,
    Site,
    Statement,
    is_inside,
    name_of,
    statements_of,
)

from .body import Body
from .syntax import LOOPS, SEQUENCED, names_in

TESTS = {"SgWhileStmt": 0, "SgForStatement": 1, "SgDoWhileStmt": 1}
"""The position of the part that each trip evaluates."""
_EVALUATED_FIRST = frozenset(
    """SgExprStatement SgIfStmt SgSwitchStatement SgReturnStmt SgFortranDo SgPrintStatement SgWriteStatement
    SgAllocateStatement SgVariableDeclaration SgWhileStmt SgForStatement SgDoWhileStmt""".split()
)
_NOT_ONCE = ("SgImpliedDo", "SgSizeOfOp", "SgTypeOfType", "SgStatementExpression", "SgArrayType")


class Room:
    def __init__(self, statement: Statement, site: Site, caller: Body, callees: Container[Element]) -> None:
        """`callees` has the calls that are inlined."""
        self.statement, self.at, self.site, self.is_c = statement, statement.element, site, site.is_c
        self.caller, self.callees = caller, callees

    def obstacle(self, call: Element) -> str:
        return self._misplaced(call) or self._overtaken(call)

    def _misplaced(self, call: Element) -> str:
        at, facts = self.at, self.site.facts
        around = [outer for outer in call.iterancestors() if is_inside(outer, at)]
        is_advance = at.tag == "SgForStatement" and is_inside(call, at[2])
        if (
            at.tag not in _EVALUATED_FIRST
            or is_advance
            or any(outer.tag in _NOT_ONCE or "Generic" in str(outer.tag) for outer in around)
        ):
            return "it is not evaluated once, at the start of its statement"
        jumps = facts.jumps(AnyLoop(at)) if at.tag == "SgDoWhileStmt" else ()
        if any(jump.kind in (JumpKind.NEXT, JumpKind.UNKNOWN) for jump in jumps):
            return "a `continue` may skip the end of the loop's body"
        if any(outer.tag == CALL and self.site.program.expander.used_by(outer[0]) for outer in around):
            return "it is an argument of a macro"
        own = [part for part in statements_of(at) if part.tag != BLOCK]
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
        is_loop_test = at.tag in TESTS and is_inside(call, at[TESTS[str(at.tag)]])
        if is_governed or (is_loop_test and at.tag == "SgForStatement" and self.statement.pragmas):
            return "a directive governs its statement"
        if at.tag in LOOPS and self._is_collapsed():
            return "a directive needs the loops around it to be one nest"
        declared = {name_of(entity) for part in own for entity in part.iter(ENTITY)}
        if not is_loop_test and declared.intersection(map(name_of, names_in(call))):
            return "its statement declares one of its arguments"
        if at.tag == "SgExprStatement" and not self.is_c and len(at[0]):
            target = next(at[0][0].iter("SgVarRefExp", "SgFunctionRefExp"))
            if "statement function" in self.caller.symbol(target).flags and at[0].tag == "SgAssignOp":
                return "it is in a statement function"
        return ""

    def _is_collapsed(self) -> bool:
        for depth, outer in enumerate(self.at.iterancestors(*LOOPS), 2):
            for line in self.site.program.loop_directives(outer).spellings:
                for count in re.findall(r"(?i)\b(?:collapse|ordered|tile|sizes)\s*\(([^)]*)", line):
                    if "," in count or not count.strip().isdecimal() or int(count) >= depth:
                        return True
        return False

    def _overtaken(self, call: Element) -> str:
        facts = self.site.facts
        for other in self._ahead_of(call):
            own = facts.reads(Expr(call), self.statement)
            for access in facts.reads(other, self.statement):
                if any((a.writes or access.writes) and facts.may_overlap(a, access) for a in own):
                    return f"`{self.site.text(other)}` comes first, and they may affect each other"
        return ""

    def _ahead_of(self, call: Element) -> Iterator[Expr]:
        """What stays in its statement, and would be evaluated after it rather than before."""
        for declaration in call.xpath("ancestor::SgVariableDeclaration[1][parent::SgForInitStatement]"):
            yield from map(Expr, declaration.xpath("preceding-sibling::*/*/SgAssignInitializer/*"))
        listed = (
            "ancestor-or-self::*[parent::*/parent::SgPrintStatement or parent::*/parent::SgWriteStatement]"
        )
        for item in call.xpath(f"{listed}/preceding-sibling::*"):
            if not any(part in self.callees for part in item.iter()):
                yield Expr(item)
        # The language leaves the order of calls open, but a program may rely on its compiler's.
        for other in self.site.facts.procedure_calls(self.statement):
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
            if order[0] is not call and not (self.is_c and common.tag in SEQUENCED):
                yield other
