"""The decisions that a rule leaves to tuning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

Value: TypeAlias = int | str | bool
Option = TypeVar("Option", bound=Value)


@dataclass(frozen=True)
class Choice:
    options: tuple[Value, ...]
    value: Value


@dataclass
class Choices:
    """Answers a rule's questions, and remembers them."""

    given: Mapping[str, Value] = field(default_factory=dict)
    asked: dict[str, Choice] = field(default_factory=dict)

    def choose(self, name: str, options: Sequence[Option]) -> Option:
        if not options or not all(isinstance(option, int | str) for option in options):
            raise ValueError(f"the options of {name!r} must be one or more integers, strings or booleans")
        given = self.given.get(name)
        value = next((option for option in options if is_same(option, given)), options[0])
        self.asked[name] = Choice(tuple(options), value)
        return value


def is_same(one: object, other: object) -> bool:
    """In Python, True equals 1."""
    return one == other and isinstance(one, bool) == isinstance(other, bool)
