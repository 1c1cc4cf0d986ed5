"""One read or write of memory."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from xevolver.tree.expr import Expr
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import Element

OUTSIDE = Symbol("whatever a procedure can reach")
EVERYTHING = Symbol("any variable")
FILES = Symbol("input and output")
ANY_TARGET = Symbol("whatever a pointer points to", {"pointer"})
TEAM = Symbol("the team of threads")
"""A callee reads it if it has a directive that binds to its caller's parallel region."""
UNKNOWN_MEMORY = (OUTSIDE, EVERYTHING, FILES, ANY_TARGET, TEAM)


class Part(NamedTuple):
    """One step of `a(i)%b(j)`."""

    name: str
    subscripts: tuple[Element, ...] | None = None
    """None stands for the whole array, or for any element."""
    is_pointer: bool = False
    """A component that is, or may be, a pointer."""
    is_unknown: bool = False


@dataclass(eq=False)
class Access:
    symbol: Symbol
    writes: bool
    statement: Element
    reference: Element | None = None
    """The expression that names the memory, if there is one."""
    parts: tuple[Part, ...] = ()
    replaces: bool = False
    """It gives the whole variable a new value."""
    is_hidden: bool = False
    """It happens in a macro, a callee or text, where substitution cannot reach it."""
    bounds_only: bool = False
    why: str = ""
    """Where it comes from, if no expression shows that."""
    type_class: str = ""
    follows_write: bool = False
    """A read of what the same line has just stored."""

    @classmethod
    def anywhere(cls, statement: Element) -> "Access":
        """A read of whatever a pointer may reach."""
        return cls(ANY_TARGET, False, statement, is_hidden=True)

    @property
    def is_to_unknown_memory(self) -> bool:
        return self.symbol in UNKNOWN_MEMORY

    @property
    def is_input_or_output(self) -> bool:
        return self.symbol is FILES

    @property
    def element(self) -> Element:
        """The nearest thing to it in the tree."""
        is_there = self.reference is not None and self.statement in self.reference.iterancestors()
        return self.reference if self.reference is not None and is_there else self.statement

    @property
    def variable(self) -> Expr:
        """The variable's name, as it is spelt there."""
        named = None if self.reference is None else next(self.reference.iter("SgVarRefExp"), None)
        return Expr.variable(self.symbol.name if named is None else named.get("name", ""))

    @property
    def subscripts(self) -> list[Element]:
        return [subscript for part in self.parts for subscript in part.subscripts or ()]

    @property
    def is_indirect(self) -> bool:
        return any(part.is_pointer for part in self.parts)

    @cached_property
    def kind(self) -> tuple[object, ...]:
        """Accesses of one kind differ only in their subscripts, so they may overlap with the same others."""
        path = tuple((part.name, part.is_pointer, len(part.subscripts or ())) for part in self.parts)
        return self.symbol, self.writes, self.bounds_only, self.type_class, path
