"""What analysis and rules need to know of a file's language. Each front end implements it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Protocol

from xevolver.tree.expr import Expr
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Loop, Range, Statement
from xevolver.tree.vocabulary import Element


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


@dataclass
class LooseCode:
    """Code that is in the tree only as text."""

    names: set[str]
    may_jump: bool
    why: str
    is_directive: bool = False
    """It only reads the variables that it names."""
    names_everything: bool = False
    """Its text is not to be had."""


@dataclass
class Expansions:
    """What a statement's own line becomes under each choice of macro definitions."""

    lines: list[Element]
    names: set[str]
    """The variables that the macros' own text names, where substitution cannot reach them."""


@dataclass
class Fresh:
    """A variable that a rule has asked for. `type` is an expression of that type, or the type's spelling."""

    name: str
    type: Expr | str


class FreshNames(Protocol):
    def __call__(self, stem: str, type: Expr | str) -> Expr: ...


@dataclass
class Needs:
    """What a loop's body demands of a header that takes its iterations in groups."""

    unstable: Sequence[Expr] = ()
    """Bounds that must be evaluated once."""
    true_index: bool = False
    """The index variable itself must hold each iteration's value."""


@dataclass
class Grouping:
    """A loop's iterations as whole groups, and then the ones left over."""

    groups: Range
    leftover: Range | None
    step: Expr
    before: list[Statement] = field(default_factory=list)
    advances_index: bool = False
    """The groups have an index of their own, and their body must step the loop's."""


@dataclass
class LoopDirectives:
    """The directives of other tools that belong to a loop, and go with each loop made of it."""

    lines: list[Element] = field(default_factory=list)
    shares_work: bool = False
    claims_independence: bool = False
    names: set[str] = field(default_factory=set)
    copied: set[str] = field(default_factory=set)
    """Variables that each loop would copy in afresh."""
    obstacle: str = ""
    """Why the loop cannot become two."""


class Program(ABC):
    """One source file's tree, with the files that it refers to."""

    root: Element

    # Names and types.

    @abstractmethod
    def key(self, name: str) -> str:
        """Names with equal keys are the same name."""

    @abstractmethod
    def symbol(self, name: str, at: Element) -> Symbol: ...

    @abstractmethod
    def member(self, owner: Symbol, name: str) -> Symbol | None: ...

    @abstractmethod
    def is_integer(self, expression: Element, at: Element) -> bool | None:
        """Whether it is a scalar integer. None if that is unknown."""

    @abstractmethod
    def numeric_class(self, symbol: Symbol) -> str:
        """`integer`, `real`, or nothing."""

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

    @abstractmethod
    def keeps_value(self, symbol: Symbol) -> bool:
        """Whether a local variable keeps its value from one call to the next."""

    @abstractmethod
    def may_be_macro(self, symbol: Symbol) -> bool:
        """Whether a missing header could make the name stand for other code."""

    # What code does.

    @abstractmethod
    def callee(self, call: Element, at: Element) -> Callee | None:
        """None if what looks like a call is an array element, or the other way round."""

    @abstractmethod
    def is_overloaded(self, operation: Element, at: Element) -> bool: ...

    @abstractmethod
    def expansions(self, statement: Element) -> Expansions | LooseCode | None:
        """None if the statement's own line has no macros but plain numbers."""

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
    def is_synchronising(self, comment: Element) -> bool:
        """Whether the line is an OpenMP or OpenACC directive."""

    # New code.

    @abstractmethod
    def spell(self, element: Element) -> str:
        """An expression, or a statement's own line, for messages."""

    @abstractmethod
    def snippet(self, source: str, holes: Mapping[str, Element | list[Element]], at: Element) -> Element:
        """A block of the statements in the source."""

    @abstractmethod
    def expression(self, source: str, holes: Mapping[str, Element], at: Element) -> Element: ...

    @abstractmethod
    def string(self, text: str) -> Element: ...

    @abstractmethod
    def fresh_name(self, stem: str, at: Element) -> str: ...

    @abstractmethod
    def declare(self, names: Sequence[Fresh], at: Element) -> bool:
        """Declare them in the procedure. False if they need a block of their own instead."""

    @abstractmethod
    def local_block(self, names: Sequence[Fresh], block: Element, at: Element) -> Element: ...

    @abstractmethod
    def landing(self, at: Element) -> tuple[Element, Element]:
        """A jump, and the statement that it lands on."""

    @abstractmethod
    def relabel(self, block: Element, at: Element) -> None:
        """Give a copy of some statements labels and names of its own."""

    @abstractmethod
    def disown(self, loop: Element) -> None:
        """Take the label and name from a copy of a loop."""

    @abstractmethod
    def move_label(self, old: Element, new: list[Element]) -> None:
        """Make a jump to the old statement arrive at the first of those that replace it."""

    @abstractmethod
    def in_kind(self, value: Expr, variable: Expr, at: Element) -> Expr:
        """An integer expression in the variable's own type."""

    @abstractmethod
    def group(self, loop: Loop, size: int, needs: Needs, fresh: FreshNames) -> Grouping | None:
        """None if the loop is known to make fewer trips than that."""

    @abstractmethod
    def write(self) -> bytes: ...
