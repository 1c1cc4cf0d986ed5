"""A new order or padding of dimensions, and the directive's words for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from xevolver.api import Element, Refusal, Statement

Item = TypeVar("Item")
Order = tuple[int, ...]
"""For each new dimension, the old one that it is, counting from 0."""
VOUCH = "if they are the same, add the clause same_shape"


@dataclass(frozen=True)
class Change:
    order: Order
    pads: tuple[int, ...]

    @property
    def rank(self) -> int:
        return len(self.order)

    def permuted(self, items: Sequence[Item]) -> list[Item]:
        return [items[old] for old in self.order]

    def __str__(self) -> str:
        if any(self.pads):
            return f"pad({','.join(map(str, self.pads))})"
        return f"permute({','.join(str(old + 1) for old in self.order)})"

    def noted(self, declaration: Element) -> Element:
        """Marks the new declaration of an array that has had to follow another."""
        declaration.set("followed", f"{declaration.get('followed', '')} {self}".strip())
        return declaration

    def is_made(self, declaration: Element, name: str) -> bool:
        """Whether an earlier directive, on an array that shares its layout, has made this very change."""
        made = declaration.get("followed", "").split()
        other = next((change for change in made if change[:3] == str(self)[:3]), None)
        if other and str(self) not in made:
            message = f"{name} shares its layout with an array that has been given {other}"
            raise Refusal(message, declaration, "give both the same layout")
        return other is not None


def split(arguments: Sequence[Any], target: Statement) -> tuple[list[str], list[int]]:
    """The arrays that a directive names, if any, and its numbers."""
    numbers = [argument for argument in arguments if type(argument) is int]
    words = [getattr(argument, "text", argument) for argument in arguments[: len(arguments) - len(numbers)]]
    if not all(isinstance(word, str) and word.strip() for word in words):
        raise Refusal("it takes the names of arrays, and then integers", target)
    return words, numbers
