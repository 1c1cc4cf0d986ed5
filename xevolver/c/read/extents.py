"""Where a statement that starts with no keyword ends, found from its brackets and its layout alone."""

import re
from enum import Enum, auto
from typing import NamedTuple

from xevolver.c.read import tokens
from xevolver.c.read.scanner import Scanner
from xevolver.c.read.tokens import MARK, closing, marks_of

_DECORATION = marks_of(*tokens.DECORATIONS, *tokens.ASM)
_KEYWORDS = marks_of(*tokens.STATEMENT_KEYWORDS)
_SPECIFIER = marks_of(*tokens.SPECIFIERS)
_NESTED = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
_FLAT = re.compile(rf"[^;{{}}()\[\]${_KEYWORDS}]*+(?:\([^()$]*+\)[^;{{}}()\[\]${_KEYWORDS}]*+)*+")
_MACRO_ALONE = re.compile(rf"[n{_SPECIFIER}{_KEYWORDS}{{}}$]")
_OLD_STYLE = re.compile(
    rf"[^;{{}}=]{{0,64}}?\((n(?:,n)*)\)\)*(?![{_DECORATION}])([n{_SPECIFIER}][^;{{}}=]++;)(?:[^;{{}}=]++;){{0,127}}(?=\{{)"
)
_JUMPS = "".join(MARK[word] for word in ("return", "break", "continue", "goto"))
TAGGED_BODY = rf"(?:[{_DECORATION}]{_NESTED})*[nT]?\{{"
_OPENS_TYPE = re.compile(rf"[{marks_of('struct', 'union', 'enum')}]{TAGGED_BODY}\Z")
_LINKAGE = MARK["extern"] + MARK['""'] + "{"
_OWN_LINE_AFTER = re.compile(r"\n[ \t]*(?:#|\r?\n)")


class Ending(Enum):
    SEMICOLON = auto()
    NOTHING = auto()
    """A macro that brings its own semicolon, or text that is not C."""
    BODY = auto()
    """The header of a function, or a macro that stands for a loop's."""
    LINKAGE = auto()
    """`extern "C" {`"""


class Extent(NamedTuple):
    last: int
    ending: Ending


def matching(scanner: Scanner, opening: int) -> int:
    end = closing(scanner.marks, opening)
    if end < 0 or scanner.marks[opening] + scanner.marks[end] not in ("()", "[]", "{}"):
        raise scanner.error(f"this '{scanner.marks[opening]}' is never closed", opening)
    return end


def extent(scanner: Scanner, first: int, in_function: bool) -> Extent:
    marks = scanner.marks
    if marks[first] == "n" and (macro := _lone_macro(scanner, first, in_function)):
        return macro
    if marks.startswith(_LINKAGE, first):
        return Extent(first + 2, Ending.LINKAGE)
    if not in_function and (last := _old_style_end(scanner, first)):
        return Extent(last, Ending.BODY)
    at = first + (marks[first] in _JUMPS)
    while flat := _FLAT.match(marks, at):
        at = flat.end()
        mark = marks[at]
        if mark == ";":
            return Extent(at, Ending.SEMICOLON)
        if mark in "([" or (mark == "{" and _is_data(marks, first, at)):
            at = matching(scanner, at)
        elif mark in ")]":
            raise scanner.error(f"this '{mark}' closes nothing", at)
        elif mark == "$" and not _is_macro_list(marks[first:at]):
            raise scanner.error("the file ends inside this statement", first)
        elif at > first:
            return Extent(at - 1, Ending.BODY if mark == "{" else Ending.NOTHING)
        at += 1
    raise AssertionError("the pattern matches the empty string")


def _old_style_end(scanner: Scanner, first: int) -> int | None:
    """The last semicolon of a header such as `int f(a, b) int a; char *b;`."""
    found = _OLD_STYLE.match(scanner.marks, first)
    if not found:
        return None
    listed, declared = (set(scanner.tokens[slice(*found.span(group))]) for group in (1, 2))
    return found.end() - 1 if listed & declared - {","} else None


def _is_macro_list(marks: str) -> bool:
    """Whether these could end a file that is meant to be included, such as a table's rows."""
    return marks.endswith(",")


def _is_data(marks: str, first: int, brace: int) -> bool:
    """Whether this brace opens an initializer or a type's body."""
    before = marks[first:brace]
    return (
        "=" in before
        or before[:1] in (MARK["return"], "(")
        or bool(_OPENS_TYPE.search(marks, first, brace + 1))
    )


def _lone_macro(scanner: Scanner, first: int, in_function: bool) -> Extent | None:
    """`NAME` or `NAME(...)`, where what follows cannot be part of the same statement."""
    marks = scanner.marks
    last = matching(scanner, first + 1) if marks[first + 1] == "(" else first
    following = marks[last + 1]
    if not _MACRO_ALONE.match(following):
        return None
    if following == "{":
        return Extent(last, Ending.BODY)
    gap = scanner.gap_before(last + 1)
    if following in "}$" or _OWN_LINE_AFTER.search(gap):
        return Extent(last, Ending.NOTHING)
    is_keyword = tokens.WORD.get(following) in tokens.STATEMENT_KEYWORDS
    if not in_function:
        is_alone = last > first and "\n" in gap and not _old_style_end(scanner, first)
        is_result_type = marks.startswith("n(", last + 1) and marks[closing(marks, last + 2) + 1] in "{;"
        return Extent(last, Ending.NOTHING) if is_alone and not is_result_type else None
    if "\n" in gap:
        is_indented = _indentation(scanner, last + 1) > _indentation(scanner, first)
        if last == first and not is_keyword and (is_indented or marks[last + 2] in "=;,"):
            return None
        return Extent(last, Ending.BODY if is_indented and following != MARK["else"] else Ending.NOTHING)
    if following in (MARK["else"], MARK["case"], MARK["default"]):
        return Extent(last, Ending.NOTHING)
    return Extent(last, Ending.BODY) if is_keyword or (last > first and following == "n") else None


def _indentation(scanner: Scanner, token: int) -> int:
    start = scanner.starts[token]
    line = scanner.text[start - scanner.column_of(token) + 1 : start].expandtabs()
    return len(line) - len(line.lstrip())
