"""The accesses of a program's statements and procedures, each worked out once."""

from collections.abc import Iterable, Iterator
from typing import Any

from xevolver.analysis.access import TEAM, Access
from xevolver.analysis.fortran_statements import FortranWalker
from xevolver.analysis.walker import Walker
from xevolver.tree.program import Callee, Program
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import BLOCK, COMMENT, PRAGMA, PROGRAM_UNITS, UNPARSED, Element

_MOST_CALL_DEPTH = 12
_BINDS_TO_TEAM = regex(
    r"(?i)\s*(?:[!c*]\$)?omp\s*(?:do|for|sections|single|workshare|barrier|master|masked|ordered|loop|scope)"
)


class Accesses:
    def __init__(self, program: Program, pure: frozenset[str], caller: "Accesses | None" = None) -> None:
        """`pure` holds the procedures that the user vouches for."""
        self.program = program
        self.pure = pure
        self._is_kept = not pure and not caller
        self._own: dict[Element, list[Access]] = self.table("accesses")
        self._summaries: dict[Element, list[Access] | None] = (
            caller._summaries if caller else {} if pure else program.memory.summaries()
        )
        self._depth: int = caller._depth + 1 if caller else 0

    def table(self, name: str) -> dict[Element, Any]:
        """For what follows from a statement's accesses."""
        return self.program.memory.table(name) if self._is_kept else {}

    def own(self, statement: Element) -> list[Access]:
        """Those of its own line, and of the conditional lines and directives that hang on it."""
        if statement not in self._own:
            self._own[statement] = self._walker(statement).walk()
        return self._own[statement]

    def inside(self, statements: Iterable[Element]) -> list[Access]:
        """Those of these statements and of all in them."""
        return [access for statement in nested_statements(statements) for access in self.own(statement)]

    def of_expression(self, expression: Element, statement: Element) -> list[Access]:
        return self._walker(statement).walk_expression(expression)

    def _walker(self, statement: Element) -> Walker:
        if not self.program.is_c:
            return FortranWalker(self, statement)
        from xevolver.analysis.c_statements import CWalker  # Fortran need not wait for pycparser to load.

        return CWalker(self, statement)

    def summary(self, callee: Callee) -> list[Access] | None:
        """All that a procedure's body does. None if it cannot be followed."""
        header = callee.header
        if not callee.has_body or callee.program is None or header is None or self._depth > _MOST_CALL_DEPTH:
            return None
        if header not in self._summaries:
            self._summaries[header] = None  # What a recursive call finds.
            body = header.iterfind(f"SgFunctionDefinition/{BLOCK}")
            inner = Accesses(callee.program, self.pure, self)
            lengths = (
                a for length in header.iterfind("SgTypeString/*") for a in inner.of_expression(length, length)
            )
            team = [Access(TEAM, False, header)] * _has_orphaned_directive(header)
            self._summaries[header] = [*lengths, *inner.inside(body), *team]
        return self._summaries[header]


def _has_orphaned_directive(procedure: Element) -> bool:
    lines = (line.get("pragma") or line.text or "" for line in procedure.iter(COMMENT, "SgPragma"))
    return any(map(_BINDS_TO_TEAM.match, lines))


def nested_statements(statements: Iterable[Element]) -> Iterator[Element]:
    """These and all in them, in source order. Comments at the end of a block count, for their `!$` lines."""
    pending = list(statements)[::-1]
    while pending:
        statement = pending.pop()
        if statement.tag == BLOCK:
            pending += reversed(statement)
        elif statement.tag not in PROGRAM_UNITS and statement.tag not in (UNPARSED, PRAGMA):
            yield statement
            pending += statement.iterchildren(BLOCK, "SgElseWhereStatement", reversed=True)
