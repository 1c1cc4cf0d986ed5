"""Errors that name a place in a user's file: `FILE:LINE:COL: error: cause`, the line, and a way forward."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike
from typing import Protocol, TypeAlias

from xevolver.tree.text import encode
from xevolver.tree.vocabulary import COMMENT, Element

_SHOWN_COLUMNS = 160


@dataclass(frozen=True)
class Location:
    path: str | None = None
    """None stands for the file being worked on."""
    line: int | None = None
    column: int | None = None
    source: str | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.path, self.line, self.line and self.column) if part)

    @staticmethod
    def of_line(line: int, source: str, path: str | None = None) -> "Location":
        """The first word of a source line."""
        source = source.partition("\n")[0]
        return Location(path, line, len(source) - len(source.lstrip()) + 1, source)


class HasElement(Protocol):
    @property
    def element(self) -> Element: ...


Place: TypeAlias = Location | Element | HasElement


def locate(place: Place) -> Location:
    """Where the statement that holds this place stood in its source file."""
    if isinstance(place, Location):
        return place
    element = place if isinstance(place, Element) else place.element
    for node in chain([element], element.iterancestors()):
        line = node.get("line", "")
        if line.isdecimal():
            source = node.text if node.tag == COMMENT else node.get("text")
            return Location.of_line(int(line), source) if source else Location(line=int(line))
    return Location()


class XevError(Exception):
    """Bad input. `at` names the place first, then any others that are involved."""

    def __init__(self, message: str, at: Place | Iterable[Place] = (), hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        several = isinstance(at, Iterable) and not isinstance(at, Element)
        self.places: list[Place] = list(at) if several else [at]  # type: ignore[arg-type,list-item]

    def report(self, path: str | None = None, severity: str = "error") -> str:
        """The message as users see it. `path` names the file for places that do not."""
        locations = [locate(place) for place in self.places] or [Location()]
        first, *others = dict.fromkeys(replace(found, path=found.path or path) for found in locations)
        lines = [f"{str(first) or 'xevolver'}: {severity}: {self.message}", *_excerpt(first)]
        for other in others:
            if other.source:
                lines.append(f"{other}: note: {other.source.strip()[:_SHOWN_COLUMNS]}")
        if self.hint:
            lines.append(f"  hint: {self.hint}")
        return encode("\n".join(lines)).decode("utf-8", "replace")


class Refusal(XevError):
    """A rule's word that it cannot prove the rewrite right. The file then gets no output."""


def _excerpt(location: Location) -> list[str]:
    if not location.source:
        return []
    source = location.source.rstrip()[:_SHOWN_COLUMNS]
    margin = "".join(char if char == "\t" else " " for char in source[: (location.column or 1) - 1])
    return [f"  {source}", f"  {margin}^"]


@contextmanager
def resource_errors() -> Iterator[None]:
    """Report the end of the stack, or of memory, as any other failure."""
    try:
        yield
    except RecursionError:
        hint = "split the deepest expression or construct"
        raise XevError("the code nests too deeply to analyse", Location(line=1), hint) from None
    except MemoryError:
        raise XevError("out of memory", Location(line=1), "split the file, or lower -j") from None


@contextmanager
def errors_in(path: str | PathLike[str]) -> Iterator[None]:
    """For work on a file other than the one in hand: errors that name no file are in this one."""
    try:
        yield
    except XevError as error:
        places = map(locate, error.places or [Location()])
        error.places = [replace(place, path=place.path or str(path)) for place in places]
        raise


@contextmanager
def file_errors(path: str | PathLike[str]) -> Iterator[None]:
    """Report a file that cannot be opened, read or written as an error at that file."""
    try:
        yield
    except OSError as error:
        raise XevError((error.strerror or str(error)).lower(), at=Location(str(path))) from None
