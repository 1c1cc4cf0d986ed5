"""What analysis and rules need to know of a file's language. Each front end implements it."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from xevolver.tree.diagnostics import Location
from xevolver.tree.expansion import Expander, LooseCode
from xevolver.tree.memory import Memory
from xevolver.tree.parallel import LoopDirectives
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Procedure, view
from xevolver.tree.vocabulary import Element
from xevolver.tree.writer import Writer


class Purity(Enum):
    INQUIRY = auto()
    """Looks only at its first argument's type or bounds."""
    INTRINSIC = auto()
    """Reads its arguments and nothing else."""
    PURE = auto()
    """Changes nothing but its arguments."""
    UNKNOWN = auto()


@dataclass
class Callee:
    name: str
    purity: Purity
    program: "Program | None" = None
    header: Element | None = None
    """Its definition, or its interface, in that program."""
    has_body: bool = False
    formula: Element | None = None
    """A statement function's defining assignment."""
    origin: str = ""
    """The missing file that would say more."""


class IntegerType(NamedTuple):
    bytes: int | None
    """The least that it can have, if that is known."""
    is_signed: bool = True


class Layers(NamedTuple):
    """A C type, with its typedefs seen through."""

    levels: str = ""
    """`*` for each pointer and `[` for each dimension, outermost first."""
    record: Element | None = None
    """The definition of the structure or union that they lead to."""


class Use(NamedTuple):
    """Of a word, somewhere in the whole program."""

    word: str
    location: Location
    program: "Program | None" = None
    element: Element | None = None
    """The name that is the word, or a macro that has it. None in a file that cannot be parsed."""


class Program(ABC):
    """One source file's tree, with the files that it refers to."""

    root: Element
    writer: Writer
    expander: Expander
    is_c: bool
    """C tests a loop's bounds on every trip, lets the body change the index, and falls through cases."""
    project: Callable[[], Any]
    """Makes the engine's `Project`, as it is seen from this file."""
    uses_of: Callable[[tuple[str, ...]], list[Use]]
    """Finds some rare words in all the program's files."""
    preview: "Callable[[Path, str], tuple[Program, Procedure] | None] | None" = None
    """Finds a file's procedure as it will be once its directives are applied. None if they all are."""
    memory: Memory

    @abstractmethod
    def parse(self, unparsed: Element) -> None:
        """Make a procedure that was left as text a tree. It stays the same object."""

    def public_tree(self) -> Element:
        """The root, in the form that stylesheets expect. The program is of no further use."""
        return self.root

    # Names and types.

    @abstractmethod
    def key(self, name: str) -> str:
        """Names with equal keys are the same name."""

    @abstractmethod
    def symbol(self, name: str, at: Element) -> Symbol: ...

    @abstractmethod
    def member(self, owner: Symbol, name: str) -> Symbol | None: ...

    def layers(self, expression_or_type: Element, at: Element) -> Layers:
        return Layers()

    def array_sizes(self, declaration: Element) -> list[Element]:
        """The sizes in a C declaration's types, with those that its typedefs bring."""
        return []

    def has_const_part(self, type: Element, at: Element) -> bool:
        """Whether C forbids assigning to an object of this type, as it or a member is `const`."""
        return False

    def scalar_type(self, symbol: Symbol) -> Element | None:
        """The type that a Fortran declaration or IMPLICIT rule gives it."""
        return symbol.type

    @abstractmethod
    def integer_type(self, expression: Element, at: Element) -> IntegerType | None:
        """None unless it is known to be a scalar integer."""

    def declares(self, statement: Element) -> bool:
        """Whether it is, or may be, a declaration that later statements of its list can use."""
        return view(statement).declares

    @abstractmethod
    def missing_fact(self, expression: Element, at: Element) -> str:
        """The missing file that would tell the type of a name in it, if there is one."""

    @abstractmethod
    def extreme_operands(self, expression: Element, at: Element) -> tuple[str, list[Element]] | None:
        """`min` or `max` and the operands, if that is what the expression computes."""

    @property
    def has_strict_aliasing(self) -> bool:
        """Whether no pointer makes two type classes share memory."""
        return True

    @abstractmethod
    def type_class(self, symbol: Symbol) -> str:
        """`integer`, `real`, `pointer` or nothing."""

    @abstractmethod
    def constant(self, expression: Element, at: Element) -> int | None:
        """Its value, if that is the same in every build."""

    @abstractmethod
    def declaring_element(self, symbol: Symbol) -> Element | None:
        """The procedure or block that the symbol is local to."""

    @abstractmethod
    def is_shared(self, symbol: Symbol) -> bool:
        """Whether another procedure can reach it by name."""

    @abstractmethod
    def linkage(self, symbol: Symbol) -> str:
        """A name that is the same for one global variable in every file's tree. Empty for any other."""

    def is_exported(self, symbol: Symbol) -> bool:
        """Whether its module lets others use it."""
        return True

    def may_be_address(self, expression: Element, at: Element) -> bool:
        """Of the program's own memory, and so neither a literal nor a stream."""
        return False

    def may_extend(self, symbol: Symbol, common: str | None) -> bool:
        """Whether an equivalenced variable may lie in that COMMON block."""
        return False

    def is_in_namelist(self, symbol: Symbol, at: Element) -> bool:
        """OpenMP and OpenACC do not let such a variable be private."""
        return False

    def overlaid_arrays(self, symbol: Symbol) -> list[Symbol]:
        """Those that an EQUIVALENCE may join it to, directly or through a COMMON block."""
        return []

    @abstractmethod
    def keeps_value(self, symbol: Symbol) -> bool:
        """Whether a local variable keeps its value from one call to the next."""

    def is_named_constant(self, symbol: Symbol) -> bool:
        return "parameter" in symbol.flags

    @abstractmethod
    def may_be_macro(self, symbol: Symbol) -> bool:
        """Whether a missing header could make the name stand for other code."""

    # What code does.

    @abstractmethod
    def callee(self, call: Element, at: Element) -> Callee | None:
        """None if what looks like a call is an array element, or the other way round."""

    @abstractmethod
    def is_external(self, call: Element, at: Element) -> bool:
        """Whether the linker finds the procedure, by the name that the call gives."""

    @abstractmethod
    def is_standard(self, name: str, at: Element) -> bool:
        """Whether a procedure's name is the system's, and not one of the program's own."""

    @abstractmethod
    def is_overloaded(self, operation: Element, at: Element) -> bool: ...

    @abstractmethod
    def loose_code(self, element: Element) -> LooseCode | None:
        """For a comment line or a statement that is kept as text."""

    @abstractmethod
    def jump_targets(self, statement: Element) -> list[tuple[Element, bool]]:
        """The statements with the labels that it names, and whether the label is on their END."""

    @abstractmethod
    def enclosing_target(self, jump: Element) -> Element | None:
        """The construct that an EXIT or CYCLE belongs to."""

    @abstractmethod
    def loop_directives(self, loop: Element) -> LoopDirectives: ...

    @abstractmethod
    def threading_around(self, statement: Element) -> list[str]:
        """See `Facts.threading_around`."""

    @abstractmethod
    def threading_in(self, lines: list[Element]) -> list[str]:
        """The spellings of the OpenMP and OpenACC directives among comments and pragmas."""

    @abstractmethod
    def is_synchronising(self, comment: Element) -> bool:
        """Whether the comment or pragma is an OpenMP or OpenACC directive."""
