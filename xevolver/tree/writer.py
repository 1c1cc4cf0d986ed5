"""How new code is made in a file's language. Each front end implements it."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from xevolver.tree.expr import Expr
from xevolver.tree.memory import Memory
from xevolver.tree.views import Loop, Statement
from xevolver.tree.vocabulary import Element


class Fresh(NamedTuple):
    """A variable that a rule has asked for."""

    name: str
    type: str
    length: int = 0
    """An array's number of elements, of which the first is 0 in either language."""


class Writer(ABC):
    """`at` is the statement of the tree where the new code will stand."""

    wide_type: str
    """A signed integer type of 64 bits."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._first_untaken: dict[str, int] = {}

    @abstractmethod
    def reserve(self, words: Iterable[str]) -> None:
        """No fresh name will be one of these."""

    def _numbered(self, stem: str, taken: Container[str]) -> Iterator[str]:
        """`stem`, `stem2` and so on, but for those that are taken, which stay so."""
        for number in count(self._first_untaken.setdefault(stem, 1)):
            if (name := stem + str(number) * (number > 1)) not in taken:
                yield name
            elif number == self._first_untaken[stem]:
                self._first_untaken[stem] += 1

    @abstractmethod
    def source(self, original: bytes) -> bytes:
        """The whole file, which was read from these bytes."""

    @abstractmethod
    def spell(self, element: Element) -> str:
        """An expression, or a statement's own line."""

    @abstractmethod
    def snippet(self, source: str, holes: Mapping[str, Element | list[Element]], at: Element) -> Element:
        """A block of the statements in the source."""

    @abstractmethod
    def units(self, source: str) -> Element:
        """A block of what stands outside procedures: modules, functions and global declarations."""

    @abstractmethod
    def expression(self, source: str, holes: Mapping[str, Element], at: Element) -> Element: ...

    @abstractmethod
    def string(self, text: str) -> Element: ...

    # Integers.

    @abstractmethod
    def in_kind(self, value: Expr, variable: Expr, at: Element) -> Expr:
        """An integer expression in the variable's own type. It is the same object if it has that type."""

    @abstractmethod
    def intrinsic(self, name: str, arguments: Sequence[Expr], at: Element) -> Expr:
        """A call of one of the language's own functions. It refuses if another name hides that."""

    @abstractmethod
    def extreme(self, name: str, values: Sequence[Expr], like: Expr, at: Element) -> Expr:
        """The `min` or `max` of integers that the variable `like` can hold."""

    @abstractmethod
    def remainder(self, dividend: Expr, divisor: Expr, like: Expr, at: Element) -> Expr: ...

    # Variables.

    @abstractmethod
    def type_spelling(self, expression: Element, at: Element) -> str | None:
        """A type that holds the scalar's value exactly."""

    @abstractmethod
    def fresh_name(self, stem: str, at: Element) -> str: ...

    @abstractmethod
    def announce(self, fresh: Fresh, at: Element) -> None:
        """Let later questions about the new name be answered before it is declared."""

    @abstractmethod
    def declare(self, names: Sequence[Fresh], at: Element) -> bool:
        """Declare them in the procedure. False if they need a block of their own instead."""

    @abstractmethod
    def local_block(self, names: Sequence[Fresh], block: Element, at: Element) -> Element:
        """A block that holds the statements of this one, with the names declared around them."""

    @abstractmethod
    def scoped(self, block: Element) -> Element:
        """A block that may be spliced in beside other code, since what it declares stays its own."""

    def is_lone_body(self, statement: Element) -> bool:
        """Whether a pragma, or a header beyond an #if, governs it and would miss a second statement."""
        return False

    # Jumps and directives.

    @abstractmethod
    def landing(self, at: Element) -> tuple[Element, Element]:
        """A jump, and the statement that it lands on."""

    @abstractmethod
    def relabel(self, block: Element, at: Element, is_only_copy: bool) -> None:
        """Give a copy of some statements labels and names of its own."""

    @abstractmethod
    def disown(self, loop: Element, keeps_name: bool) -> None:
        """Take the labels, and the name, from a copy of a loop."""

    @abstractmethod
    def settle(self, old: Sequence[Element], block: Element) -> None:
        """Add to the block that replaces some statements what the rest of the procedure needs of them."""

    @abstractmethod
    def with_directives(self, loop: Loop, own: Loop, model: Loop | None, private: Sequence[str]) -> Loop:
        """A copy of the loop `own`, with the directives of `model` instead and these names made private."""

    @abstractmethod
    def directed(
        self, statement: Statement, before: Sequence[str], after: Sequence[str], replacing: bool
    ) -> Statement:
        """See `Site.directed`."""

    @abstractmethod
    def bottom_tested(self, condition: Expr, block: Element) -> Statement:
        """A loop that runs the block, and then again while the condition holds."""
