"""Laying out a function's instructions, with their branches and loops."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from xevolver.analysis.pointers.code import (
    NULL,
    UNKNOWN,
    Escape,
    Fixed,
    Forget,
    Function,
    Instruction,
    Load,
    Node,
    Store,
    Value,
    address,
)
from xevolver.analysis.pointers.memory import Region
from xevolver.tree.vocabulary import Element

ENTRY, EXIT = 0, 1


class Graph:
    def __init__(self, function: Function, at: Element) -> None:
        self.function = function
        self.at = at
        """The statement of the tree that is being laid out."""
        self.is_threaded = False
        self._temporaries: list[Region] = []
        self.open = [self.label()]
        """The nodes that the next one follows."""
        self.label()

    def label(self, instruction: Instruction | None = None) -> int:
        self.function.nodes.append(Node(instruction, self.at, self.is_threaded))
        return len(self.function.nodes) - 1

    def may_jump(self, label: int) -> None:
        for number in self.open:
            self.function.nodes[number].following.append(label)

    def jump(self, label: int) -> None:
        self.may_jump(label)
        self.open = []

    def place(self, label: int) -> int:
        self.may_jump(label)
        self.open = [label]
        return label

    def emit(self, instruction: Instruction | None = None) -> int:
        return self.place(self.label(instruction))

    def one_of(self, ways: Iterable[Callable[[], object]]) -> None:
        start, ends = self.open, []
        for way in ways:
            self.open = start
            way()
            ends += self.open
        self.open = list(dict.fromkeys(ends))

    def maybe(self, way: Callable[[], object]) -> None:
        self.one_of([way, lambda: None])

    def in_any_order(self, ways: Iterable[Callable[[], object]]) -> None:
        """And each any number of times."""
        head = self.emit()
        self.one_of(ways)
        self.jump(head)
        self.open = [head]

    def escape(self, value: Value) -> None:
        if value not in (NULL, UNKNOWN):
            self.emit(Escape(value))

    def temporary(self) -> Value:
        """The address of one that lasts to the end of the full expression."""
        self._temporaries.append(Region(self.function.key, self.emit()))
        return address(self._temporaries[-1])

    def kept(self, value: Value) -> Value:
        """As it is now, whatever is stored later."""
        if isinstance(value, Fixed):
            return value
        temporary = self.temporary()
        self.emit(Store(temporary, value))
        return Load(temporary)

    @contextmanager
    def full_expression(self) -> Iterator[None]:
        count = len(self._temporaries)
        yield
        if self._temporaries[count:]:
            self.emit(Forget(frozenset(self._temporaries[count:])))
            del self._temporaries[count:]
