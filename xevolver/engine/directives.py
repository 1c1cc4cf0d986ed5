"""The grammar of directives: clauses such as `loop unroll(4) at(i)`. Blanks and letter case are free."""

import re
from dataclasses import dataclass, field
from typing import TypeAlias

from xevolver.tree.diagnostics import XevError
from xevolver.tree.regex import regex

_TOKEN = regex(
    r"""\s*(?:(?P<integer>[+-]?\d+)(?![\w.])|(?P<word>[\w.]+)|(?P<string>'(?:''|[^'])*'|"(?:""|[^"])*")"""
    r"|`(?P<code>[^`]*)`|(?P<mark>[(),:{}])|(?P<end>!.*|$)|(?P<bad>.))",
    re.S,
)
_SYNONYMS = {"{": "begin", "}": "end"}
_MOST_NESTING = 50


class Word(str):
    """A bare word, as opposed to a quoted string."""


@dataclass(frozen=True)
class Code:
    """Source code between back-quotes."""

    text: str

    def __str__(self) -> str:
        return f"`{self.text}`"


@dataclass(frozen=True)
class Clause:
    """`word` or `word(arguments)`, also as an argument of another."""

    name: str
    """In lower case."""
    arguments: tuple["Argument", ...] = ()
    typed: str = field(default="", compare=False, repr=False)
    """The name in its own letter case."""

    def __str__(self) -> str:
        return self.name + (f"({','.join(map(str, self.arguments))})" if self.arguments else "")


Argument: TypeAlias = "int | bool | str | Code | Clause | tuple[Argument, Argument]"


def parse_clauses(text: str) -> list[Clause]:
    return _Parser(text).clauses()


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = [(found.lastgroup, found[found.lastgroup or 0]) for found in _TOKEN.finditer(text)][
            ::-1
        ]

    def _next_is(self, mark: str) -> bool:
        is_next = self.tokens[-1] == ("mark", mark)
        if is_next:
            self.tokens.pop()
        return is_next

    def _unexpected(self, expected: str) -> XevError:
        kind, text = self.tokens[-1]
        found = "its end" if kind == "end" else repr(text)
        hint = "put an expression between back-quotes: `n+1`" if kind in ("bad", "integer") else None
        return XevError(f"bad directive: expected {expected}, found {found}", hint=hint)

    def clauses(self) -> list[Clause]:
        clauses = []
        while self.tokens[-1][0] != "end":
            kind, text = self.tokens[-1]
            if kind != "word" and text not in _SYNONYMS:
                raise self._unexpected("a word")
            self.tokens.pop()
            word = _SYNONYMS.get(text, text)
            clauses.append(Clause(word.lower(), self._arguments(0) if self._next_is("(") else (), word))
        return clauses

    def _arguments(self, depth: int) -> tuple[Argument, ...]:
        if depth > _MOST_NESTING:
            raise XevError(f"bad directive: its brackets nest more than {_MOST_NESTING} deep")
        if depth and self._next_is(")"):
            return ()
        arguments: list[Argument] = []
        while True:
            value = self._value(depth)
            arguments.append((value, self._value(depth)) if self._next_is(":") else value)
            if self._next_is(")"):
                return tuple(arguments)
            if not self._next_is(","):
                raise self._unexpected("',' or ')'")

    def _value(self, depth: int) -> Argument:
        kind, text = self.tokens[-1]
        if kind not in ("integer", "word", "string", "code") or (
            kind == "word" and re.fullmatch(r"\d*\.\d+|\d+\.", text)
        ):
            raise self._unexpected("an integer, a word, a string or `code`")
        self.tokens.pop()
        if kind == "integer":
            if len(text) > 20:
                raise XevError(f"bad directive: {text[:20]}... is too large")
            return int(text)
        if kind == "string":
            return text[1:-1].replace(text[0] * 2, text[0])
        if kind == "code":
            return Code(text)
        if self._next_is("("):
            return Clause(text.lower(), self._arguments(depth + 1), text)
        return {"true": True, "false": False}.get(text.lower(), Word(text))
