"""What a rule may return besides statements: changes to code that is not its target."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from xevolver.tree.expr import Expr
from xevolver.tree.views import Procedure, Statement
from xevolver.tree.vocabulary import Element

if TYPE_CHECKING:
    from xevolver.engine.project import File

Code: TypeAlias = Expr | Statement | Iterable["Code"]


@dataclass(frozen=True)
class Replacement:
    old: Expr | Statement
    new: Code | Callable[[Any], Code]


@dataclass(frozen=True)
class Insertion(Replacement):
    """It leaves `old` as it is."""

    where: str


@dataclass(frozen=True)
class Request:
    """It names its procedure, and holds no tree, so that it can pass between processes."""

    path: Path
    procedure: str
    directive: str


@dataclass(frozen=True)
class Change:
    """One that a builder of the engine's own makes in place, before any code is replaced."""

    make: Callable[[], None]


Edit: TypeAlias = Replacement | Request | Change


def replace(old: Expr | Statement, new: Code | Callable[[Any], Code]) -> Edit:
    """Other code in place of a statement or procedure of any file, or of any part of one.

    Edits are made innermost first. So where others lie inside `old`, give a function: it receives `old`
    as they have left it. An item of a list, such as an argument, may become several or none.
    """
    return Replacement(old, new)


def insert(new: Iterable[Statement], where: Literal["before", "after", "into"], old: Statement) -> Edit:
    """Statements beside one of any file, in the same #if branch, or at the start of a procedure's body.

    Insertions are made before any code is replaced.
    """
    return Insertion(old, list(new), where)


def request(file: "File", procedure: Procedure, directive: str) -> Edit:
    """Have a rule applied to a procedure once the rest of its file is done: once, however many ask."""
    return Request(file.path.resolve(), procedure.full_name, directive)


def flattened(code: object) -> Iterator[Any]:
    if isinstance(code, Statement | Edit):
        yield code
    elif isinstance(code, str | Element) or not hasattr(code, "__iter__"):
        raise TypeError(f"a rule returns statements, not {type(code).__name__}; see Site.statements")
    else:
        for item in code:
            yield from () if item is None else flattened(item)
