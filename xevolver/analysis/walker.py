"""Collecting one statement's accesses: the part that does not depend on the language's syntax."""

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Protocol

from xevolver.analysis.access import ANY_TARGET, EVERYTHING, OUTSIDE, Access, Part
from xevolver.tree.expansion import LooseCode
from xevolver.tree.program import Callee, Program
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import directives_before
from xevolver.tree.vocabulary import COMMENT, Element


class Context(Protocol):
    program: Program
    pure: frozenset[str]

    def of_expression(self, expression: Element, statement: Element) -> list[Access]: ...

    def summary(self, callee: Callee) -> list[Access] | None: ...


class Walker(ABC):
    """What cannot be seen counts as both read and written."""

    def __init__(self, context: Context, statement: Element) -> None:
        self.context = context
        self.program = context.program
        self.statement = statement
        self.found: list[Access] = []
        self._hidden: set[Symbol] = set()
        self._replaced: set[Symbol] = set()

    @abstractmethod
    def read(self, *expressions: Element) -> None: ...

    @abstractmethod
    def line(self, line: Element) -> None:
        """A statement, without those inside it."""

    def _texts(self, *nodes: Element) -> None:
        for loose in filter(None, map(self.program.loose_code, nodes)):
            self.loose(loose)

    def lines_around(self) -> None:
        self._texts(*self.statement.iterchildren(COMMENT), *directives_before(self.statement))

    def walk(self) -> list[Access]:
        statement = self.statement
        self._texts(statement)
        self.lines_around()
        expansions = self.program.expander.of_statement(statement)
        if isinstance(expansions, LooseCode):
            self.loose(expansions)
            return self.found
        self._hidden = (
            {self.program.symbol(name, statement) for name in expansions.names} if expansions else set()
        )
        lines = expansions.lines if expansions else [statement]
        replaced = []
        for line in lines:
            self._replaced = set()
            self.line(line)
            replaced.append(self._replaced)
        doubtful = set.union(*replaced) - set.intersection(*replaced)  # Only some builds set these.
        return [replace(a, replaces=False) if a.symbol in doubtful else a for a in self.found]

    def walk_expression(self, expression: Element) -> list[Access]:
        expansions = self.program.expander.of_expression(expression)
        if expansions is None:
            self.unknown(EVERYTHING, "a macro in it is not an expression")
        self.read(*expansions or ())
        return self.found

    def unknown(self, memory: Symbol, why: str, writes: bool = True) -> None:
        self.found.append(Access(memory, writes, self.statement, is_hidden=True, why=why))

    def record(self, access: Access) -> None:
        symbol = access.symbol
        if self.program.is_named_constant(symbol):
            return
        if self.program.may_be_macro(symbol):
            self.unknown(EVERYTHING, f"{symbol.name} may be a macro in {symbol.origin}, which was not found")
        if symbol.flags & {"volatile", "asynchronous"}:
            self.unknown(OUTSIDE, f"{symbol.name} is volatile")
        if symbol in self._hidden:
            access = replace(access, is_hidden=True)
        if not access.writes and symbol in self._replaced:
            access = replace(access, follows_write=True)
        self._replaced.update([symbol] * access.replaces)
        self.found.append(access)

    def loose(self, loose: LooseCode) -> None:
        for name in sorted(loose.names):
            symbol = self.program.symbol(name, self.statement)
            if loose.is_directive and "unknown" in symbol.flags:
                continue  # Most words of a directive are its own keywords.
            for writes in (False,) if loose.is_directive else (False, True):
                parts = (Part(symbol.name),)
                self.record(
                    Access(symbol, writes, self.statement, None, parts, is_hidden=True, why=loose.why)
                )
        if not loose.is_directive:
            self.unknown(EVERYTHING if loose.names_everything else OUTSIDE, loose.why)

    def side_effects(self, callee: Callee, may_write: bool = True) -> None:
        """What a callee does to anything but its own variables and its arguments."""
        if self.program.key(callee.name) in self.context.pure:
            return
        summary = self.context.summary(callee)
        if summary is not None:
            self._summarised(callee, summary)
        elif callee.origin:
            is_macro = self.program.may_be_macro(self.program.symbol(callee.name, self.statement))
            why = f"{callee.name} may come from {callee.origin}, which was not found"
            self.unknown(EVERYTHING if is_macro else OUTSIDE, why)
        else:
            self.unknown(OUTSIDE, f"it calls {callee.name}", may_write)

    def _summarised(self, callee: Callee, summary: list[Access]) -> None:
        assert callee.program
        effects: dict[tuple[Symbol, bool, bool], None] = {}
        for access in summary:
            symbol = access.symbol
            symbol = ANY_TARGET if symbol.holder else symbol
            home = callee.program.declaring_element(symbol)
            is_local = home is not None and callee.header in (home, *home.iterancestors())
            if is_local and (access.is_indirect or symbol.flags & {"pointer", "cray", "equivalenced"}):
                effects[OUTSIDE, access.writes, False] = None
            if not is_local or symbol.common is not None or callee.program.keeps_value(symbol):
                effects[symbol, access.writes, access.is_indirect] = None
        for symbol, writes, is_indirect in effects:
            parts = (Part(symbol.name), *[Part("", None, True, True)] * is_indirect)
            why = f"it calls {callee.name}"
            self.found.append(Access(symbol, writes, self.statement, None, parts, is_hidden=True, why=why))
