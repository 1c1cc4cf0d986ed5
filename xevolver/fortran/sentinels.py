"""Comment lines that are not comments: directives, conditional statements and cpp lines."""

import re
from dataclasses import dataclass
from functools import lru_cache

from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import CPP_TYPES, CommentType

_SENTINEL = regex(
    r"(?:\s*!|[c*])(?:\$(?P<name>[a-z]+)|(?P<vendor>[a-z]{2,4})\$|(?P<bare>[cv]dir|ocl)\b|(?<=^c)(?P<sx>dir)\s)",
    re.I,
)
_CONDITIONAL = regex(r"(?:\s*!|[c*])\$(?=[\s\d&]|$)|[d](?=[\s\d])", re.I)
_CPP = regex(r"\s*#\s*(\w*)")
_DEAD = regex(r"\s*#\s*if\s+0\s*(?:/\*.*|//.*)?$")
_NOT_DIRECTIVES = frozenset({"id", "header", "log", "revision", "date", "author", "source"})


@dataclass(frozen=True)
class Sentinel:
    """One line of a directive."""

    name: str
    """`xev`, `omp`, `acc`, `dir` and so on, in lower case."""
    prefix: str
    """The line up to the end of the sentinel."""
    body: str


@lru_cache(maxsize=4096)
def sentinel(comment: str) -> Sentinel | None:
    match = _SENTINEL.match(comment)
    if not match:
        return None
    name = match[match.lastgroup or 0].lower()
    # Version-control keywords look like sentinels.
    return None if name in _NOT_DIRECTIVES else Sentinel(name, match[0], comment[match.end() :])


def conditional_code(comment: str) -> str | None:
    """The statement on a `!$` line, or on a fixed-form `D` line."""
    match = _CONDITIONAL.match(comment)
    return comment[match.end() :] if match else None


def cpp_type(line: str) -> CommentType | None:
    match = _CPP.match(line)
    return CPP_TYPES.get(match[1], CommentType.OTHER) if match else None


def opens_dead_text(line: str) -> bool:
    return bool(_DEAD.match(line))


_REMARK = regex(r"""((?:[^!'"`]++|'[^']*'|"[^"]*"|`[^`]*`|[^!])*)(.*)""")


@dataclass
class Joined:
    """A directive with its continuation lines joined."""

    name: str
    spelling: str
    body: str
    remark: str
    lines: list[int]
    """Its positions in the list that it was read from."""


def join_directives(comments: list[str], fixed: bool) -> list[Joined]:
    """The directives among consecutive comment lines."""
    directives: list[Joined] = []
    last_by_name: dict[str, Joined] = {}
    for position, comment in enumerate(comments):
        found = sentinel(comment)
        if not found:
            continue
        piece = found.body.rstrip("\r")
        if (
            fixed
            and 72 < len(comment.rstrip()) <= 80
            and comment[71] == " "
            and comment[72:].strip().isalnum()
        ):
            piece = piece[: 72 - len(found.prefix)]  # A sequence number.
        previous = last_by_name.get(found.name)
        in_column_six = fixed and len(found.prefix) == 5 and piece[:1] not in " \t0"
        if previous and previous.body.rstrip().endswith("&"):
            marked = piece.lstrip().startswith("&")
            piece = previous.body.rstrip()[:-1] + (piece.lstrip()[1:] if marked else piece)
        elif previous and in_column_six:
            piece = previous.body + piece[1:]
        else:
            previous = Joined(found.name, found.prefix.strip()[1:].strip("$"), "", "", [])
            last_by_name[found.name] = previous
            directives.append(previous)
        split = _REMARK.fullmatch(piece)
        assert split
        previous.body, previous.remark = split[1], split[2] or previous.remark
        previous.lines.append(position)
    return directives


def region_word(directive: Joined) -> tuple[str, bool]:
    """What pairs a directive with its END, such as `omp parallel`, and whether it is that END."""
    body = "".join(directive.body.lower().split())
    closes = body.startswith("end") and directive.name != "xev"
    word = re.match(r"parallel|target|teams|do|[a-z]{0,4}", body.removeprefix("end") if closes else body)
    assert word
    return f"{directive.name} {word[0]}", closes
