"""Which procedure calls which, in all the files of one language."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from xevolver.tree.expansion import Expansions
from xevolver.tree.expr import Expr, is_member
from xevolver.tree.program import Program
from xevolver.tree.views import Procedure, Statement, statement_of, view
from xevolver.tree.vocabulary import BODIES, CALL, COMMENT, NAMES, PRAGMA, PROCEDURES, SUBSCRIPTED, Element

if TYPE_CHECKING:
    from xevolver.engine.project import Project


@dataclass(frozen=True)
class CallEdge:
    caller: Procedure | None
    """None for a call outside any procedure."""
    statement: Statement
    call: Expr
    """One from a macro's expansion stands in no file's tree."""
    callees: tuple[Procedure, ...]
    """Several if #if branches or files give a choice."""
    is_indirect: bool
    """Through a pointer, a dummy procedure, a binding or a generic name."""
    is_expanded: bool
    """Its statement uses macros, so this is the call as the compiler sees it."""

    @property
    def is_unseen(self) -> bool:
        """It names a procedure that has no source."""
        return not self.callees and not self.is_indirect


class CallGraph:
    """Calls of intrinsics are left out."""

    def __init__(self, project: "Project") -> None:
        self._project = project
        self.procedures = [procedure for file in project.files for procedure in file.procedures()]
        self.edges: list[CallEdge] = []
        self.address_taken: set[Procedure] = set()
        """Named other than in a call, so that an indirect or unseen call may reach them."""
        self.opaque: list[Statement] = []
        """Statements with text that is not understood, and so may hold further calls."""
        self._from: dict[Procedure | None, list[CallEdge]] = defaultdict(list)
        self._to: dict[Procedure, list[CallEdge]] = defaultdict(list)
        for file in project.files:
            for element in list(file.code.element.iterdescendants()):
                if element.tag in (COMMENT, PRAGMA):
                    self._read_text(element, file.program)
                elif statement_of(element) is element and element.tag not in PROCEDURES:
                    self._read(view(element), file.program)

    def callees(self, procedure: Procedure) -> list[Procedure]:
        return list(dict.fromkeys(callee for edge in self._from[procedure] for callee in edge.callees))

    def callers(self, procedure: Procedure) -> list[Procedure]:
        return list(dict.fromkeys(edge.caller for edge in self._to[procedure] if edge.caller))

    @cached_property
    def components(self) -> list[list[Procedure]]:
        """The strongly connected components of the direct calls, callees before their callers."""
        finished: list[Procedure] = []
        seen: set[Procedure] = set()
        pending = [(procedure, False) for procedure in self.procedures]
        while pending:  # Kosaraju's algorithm, on the reversed graph first.
            procedure, is_done = pending.pop()
            if is_done:
                finished.append(procedure)
            elif procedure not in seen:
                seen.add(procedure)
                pending += [(procedure, True), *((caller, False) for caller in self.callers(procedure))]
        components = []
        for start in (procedure for procedure in reversed(finished) if procedure in seen):
            seen.remove(start)
            components.append([start])
            for member in components[-1]:
                components[-1] += (found := [callee for callee in self.callees(member) if callee in seen])
                seen.difference_update(found)
        return components

    def _read_text(self, element: Element, program: Program) -> None:
        loose = program.loose_code(element)
        if loose and not loose.is_directive:
            self.opaque.append(view(statement_of(element)))
            self.address_taken.update(p for name in loose.names for p in self._project.procedures(name))

    def _read(self, statement: Statement, program: Program) -> None:
        at = statement.element
        self._read_text(at, program)
        expansions = program.expander.of_statement(at)
        is_expanded = isinstance(expansions, Expansions)
        lines = expansions.lines if isinstance(expansions, Expansions) else [at]
        caller = next(map(Procedure, at.iterancestors(*PROCEDURES)), None)
        for part in (part for line in lines for part in _parts(line, whole=is_expanded)):
            if part.tag in SUBSCRIPTED and (part.tag == CALL or self._project.may_be_call(part)):
                self._add(caller, statement, Expr(part), program, is_expanded)
            elif part.tag in ("XevBinding", "SgInterfaceBody"):
                self.address_taken.update(
                    self._project.procedures(part.get("target") or part.get("name", ""))
                )
            elif part.tag in NAMES and _is_value(part):
                name = part.get("name", "")
                if not program.is_c or self._project.procedures(name):  # A USE statement may rename one.
                    self.address_taken.update(self._project.procedures_meant(name, statement))

    def _add(
        self, caller: Procedure | None, statement: Statement, call: Expr, program: Program, is_expanded: bool
    ) -> None:
        callees = self._project.callees(call, statement)
        callee = program.callee(call.element, statement.element)
        if callees is None or callee is None or callee.formula is not None:
            return
        head = call.element[0]
        flags = program.symbol(head.get("name", ""), statement.element).flags
        is_variable = (
            not flags & {"parameter", "unknown"} if program.is_c else flags & {"dummy", "pointer", "generic"}
        )
        is_indirect = not callees and (head.tag not in NAMES or bool(is_variable))
        self.edges.append(CallEdge(caller, statement, call, tuple(callees), is_indirect, is_expanded))
        self._from[caller].append(self.edges[-1])
        for procedure in callees:
            self._to[procedure].append(self.edges[-1])


def _parts(element: Element, whole: bool) -> Iterator[Element]:
    """Unless `whole`, without the statements inside."""
    pending = [element]
    while pending:
        part = pending.pop()
        yield part
        for child in reversed(part):
            is_statement = child.tag in BODIES - {"SgInterfaceBody"} or statement_of(child) is child
            if whole or not is_statement or child.tag == "SgInterfaceBody":
                pending.append(child)


def _is_value(name: Element) -> bool:
    parent = name.getparent()
    is_called = parent is not None and parent.tag in SUBSCRIPTED and parent[0] is name
    is_listed = parent is not None and parent.tag == "SgAttributeSpecificationStatement"
    return not (is_called or is_listed or is_member(name))
