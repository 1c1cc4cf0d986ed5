"""A function reduced to what it does with pointers: a graph of simple instructions."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path as FilePath

from xevolver.analysis.pointers import memory
from xevolver.analysis.pointers.memory import Contents, Path, Place, Region, State, pointing_to, targets
from xevolver.tree.vocabulary import Element


class Unknowable(Exception):
    """Nothing can be said about the program's pointers."""

    def __init__(self, why: str, path: FilePath | None = None, line: int | None = None) -> None:
        super().__init__(why)
        self.why, self.path, self.line = why, path, line


class Value:
    """An expression without side effects."""

    def of(self, state: State) -> Contents:
        raise NotImplementedError

    def places(self, state: State) -> set[Place]:
        return targets(self.of(state))


@dataclass(frozen=True)
class Fixed(Value):
    contents: Contents

    def of(self, state: State) -> Contents:
        return self.contents


NULL = Fixed(memory.NOTHING)
UNKNOWN = Fixed(memory.UNKNOWN)
"""Also the value of a number, which a cast might make any pointer."""


def address(region: Region, type: Hashable = "") -> Fixed:
    return Fixed(pointing_to([Place(region, (memory.Step(type, 0),))]))


@dataclass(frozen=True)
class Load(Value):
    address: Value

    def of(self, state: State) -> Contents:
        return memory.load(state, self.address.places(state))


@dataclass(frozen=True)
class Moved(Value):
    """So many elements of a type further on."""

    pointer: Value
    type: Hashable
    distance: int | None

    def of(self, state: State) -> Contents:
        return pointing_to(p.seen_as(self.type).moved(self.distance) for p in self.pointer.places(state))


@dataclass(frozen=True)
class Member(Value):
    record: Value
    steps: Path

    def of(self, state: State) -> Contents:
        type = self.steps[0].type
        return pointing_to(p.seen_as(type).within(self.steps) for p in self.record.places(state))


@dataclass(frozen=True)
class Blurred(Value):
    """Anywhere in the same regions."""

    pointer: Value

    def of(self, state: State) -> Contents:
        return pointing_to(place.blurred for place in self.pointer.places(state))


@dataclass(frozen=True)
class Either(Value):
    one: Value
    other: Value

    def of(self, state: State) -> Contents:
        return self.one.of(state) | self.other.of(state)


@dataclass(frozen=True)
class Store:
    address: Value
    value: Value
    replaces: bool = True


@dataclass(frozen=True)
class Overwrite:
    """A store of a number. It makes unknown any pointer that lies there, or that a union might put there."""

    address: Value


@dataclass(frozen=True)
class Escape:
    value: Value


@dataclass(frozen=True)
class Forget:
    regions: frozenset[Region]


@dataclass(frozen=True)
class Allocate:
    result: Value


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple[Value, ...]
    result: Value


Instruction = Store | Overwrite | Escape | Forget | Allocate | Call


@dataclass
class Node:
    instruction: Instruction | None
    statement: Element
    is_threaded: bool
    """Other threads may run meanwhile, and may have copies of variables."""
    following: list[int] = field(default_factory=list)


@dataclass(eq=False)
class Function:
    """Its first node is the entry, and its second the exit."""

    path: FilePath
    name: str
    nodes: list[Node] = field(default_factory=list)
    parameter_count: int = 0
    is_opaque: bool = False
    """Its calls are not followed, and count as those of unseen code."""
    calls: set[str] = field(default_factory=set)
    statics: set[Region] = field(default_factory=set)
    """All that it names."""
    exposed: set[Region] = field(default_factory=set)
    """Those of them that unseen code may reach by name."""
    addressed: set[str] = field(default_factory=set)
    """The functions that it names without calling them."""
    needed: dict[str, Element] = field(default_factory=dict)
    """The functions and variables that some file must define, each with a statement that names it."""

    @cached_property
    def key(self) -> str:
        return f"{self.path}:{self.name}"

    def slot(self, name: int | str) -> Fixed:
        """The address of an argument, by its position, or of the `result`."""
        return address(Region(self.key, ("slot", name)))
