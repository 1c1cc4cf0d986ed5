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
    """Answers the questions of one directive's rules, and remembers them."""

    given: Mapping[str, Value] = field(default_factory=dict)
    asked: dict[str, Choice] = field(default_factory=dict)
    _askers: int = 0
    _has_asked: bool = False

    def for_next_rule(self) -> "Choices":
        """A directive may run several rules, or one on several loops. Later ones' names end in `#2`, `#3`."""
        self._has_asked = False
        return self

    def choose(self, name: str, options: Sequence[Option]) -> Option:
        if not options or not all(isinstance(option, int | str) for option in options):
            raise ValueError(f"the options of {name!r} must be one or more integers, strings or booleans")
        self._askers += not self._has_asked
        self._has_asked = True
        name += f" #{self._askers}" * (self._askers > 1)
        given = self.given.get(name)
        value = next((option for option in options if is_same(option, given)), options[0])
        self.asked[name] = Choice(tuple(options), value)
        return value


def is_same(one: object, other: object) -> bool:
    """In Python, True equals 1."""
    return one == other and isinstance(one, bool) == isinstance(other, bool)
