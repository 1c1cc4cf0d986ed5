"""Patterns for Fortran's tokens, and splitting that honours strings and brackets."""

import re
from collections.abc import Iterator

from xevolver.tree.text import width

NAME = r"[A-Za-z_][\w$]*"
STRING = r"""'[^']*+(?:''[^']*+)*+'|"[^"]*+(?:""[^"]*+)*+\""""
DOTTED = r"\.[A-Za-z]+\."
# `1.eq.2` holds no real literal, so a point that starts an operator is left alone.
NUMBER = r"(?:\d+(?:\.(?![A-Za-z]+\.)\d*)?|\.\d+)(?:[EeDdQq][+-]?\d+)?(?:_\w+)?"
HOLLERITH_KIND = "xev_h"
"""Inside a statement's code, `3Habc` is spelt `xev_h_'abc'`, so that only the scanner has to count."""

KEYWORD_VALUE = re.compile(rf"({NAME})\s*=(?![=>])(.*)", re.S)
TYPE_WORDS = "integer,real,double precision,double complex,complex,logical,character,byte".split(",")

_PREFIX = re.compile(
    r"(pure|impure|elemental|recursive|non_recursive|simple|module|attributes|type|class|"
    + "|".join(word.replace(" ", r"\s*") for word in TYPE_WORDS)
    + r")\s*(?:\*\s*\d*\s*)?",
    re.I,
)
_STRINGS = re.compile(f"({STRING})")
_NAMES = re.compile(rf"{STRING}|{DOTTED}|{NUMBER}|({NAME})")
_FLAT_GROUP = re.compile(r"""\([^()\[\]'"]*+\)""")
# `re` skips ahead quickly only if every alternative starts with a literal.
_BRACKETS = re.compile(rf"{_FLAT_GROUP.pattern}|{STRING}|\(|\)|\[|\]")
_BRACKETS_AND_SEPARATORS = re.compile(rf"{_BRACKETS.pattern}|,|:")
_NESTING = {"(": 1, "[": 1, ")": -1, "]": -1}


def quote(text: str, mark: str = "'") -> str:
    return mark + text.replace(mark, mark * 2) + mark


def unquote(literal: str) -> str:
    return literal[1:-1].replace(literal[0] * 2, literal[0])


def as_typed(token: str) -> str:
    """A token as it stands in a source file."""
    if token.startswith(HOLLERITH_KIND + "_'"):
        text = unquote(token[len(HOLLERITH_KIND) + 1 :])
        return f"{width(text)}H{text}"
    return token


def _respaced(code: str, blank: str) -> str:
    parts = _STRINGS.split(code)
    parts[::2] = [re.sub(r"\s+", blank, part) for part in parts[::2]]
    return "".join(parts)


def squeeze(code: str) -> str:
    """The code without the blanks outside its strings."""
    return _respaced(code, "") if "'" in code or '"' in code else "".join(code.split())


def single_spaced(code: str) -> str:
    return _respaced(code, " ")


def names_in(code: str) -> set[str]:
    """The words outside strings, in lower case."""
    return {name.lower() for name in _NAMES.findall(code) if name}


def group_end(code: str, start: int) -> int:
    """The position after the bracket that closes the one at `start`, or 0 if none does."""
    if flat := _FLAT_GROUP.match(code, start):
        return flat.end()
    return next(groups(code, start), (0, 0))[1]


def groups(code: str, start: int = 0) -> Iterator[tuple[int, int]]:
    """The span of each outermost bracketed group."""
    depth = 0
    for match in _BRACKETS.finditer(code, start):
        token = match[0]
        if depth == 0:
            start = match.start()
        depth += _NESTING.get(token, 0)
        if depth == 0 and token[-1] in ")]":
            yield start, match.end()


def take_group(code: str, opener: str = "(") -> tuple[str | None, str]:
    """What the leading bracketed group holds (None if there is none), and the rest."""
    code = code.strip()
    end = group_end(code, 0) if code.startswith(opener) else 0
    return (code[1 : end - 1].strip(), code[end:].lstrip()) if end else (None, code)


def bracket_depth(code: str) -> int:
    depth = deepest = 0
    for bracket in re.findall(r"[()]", re.sub(STRING, "", code)):
        depth += 1 if bracket == "(" else -1
        deepest = max(depth, deepest)
    return deepest


def split_list(code: str, separator: str = ",") -> list[str]:
    """The items between the outermost commas, or colons."""
    items = []
    depth = start = 0
    for match in _BRACKETS_AND_SEPARATORS.finditer(code):
        token = match[0]
        if token in _NESTING:
            depth += _NESTING[token]
        elif token == separator and depth == 0:
            items.append(code[start : match.start()].strip())
            start = match.end()
    last = code[start:].strip()
    return [*items, last] if items or last else []


def split_prefixes(code: str) -> tuple[list[str], str]:
    """The words and type before SUBROUTINE or FUNCTION, and the rest."""
    prefixes = []
    while match := _PREFIX.match(code):
        end = (code.startswith("(", match.end()) and group_end(code, match.end())) or match.end()
        prefixes.append(code[:end].strip())
        code = code[end:].lstrip()
    return prefixes, code
