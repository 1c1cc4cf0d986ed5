"""A file's tokens, and a cursor that hands out all of its text, in order, as pieces.

A piece is a statement, a header, a brace, an `else`, a comment, a cpp line or a blank line. It has the
blanks before it, and those after it if it ends its line. It either starts a line or has a column.
"""

import re
from bisect import bisect_right
from itertools import accumulate, chain
from operator import itemgetter
from typing import NamedTuple

from xevolver.c.read.conditionals import Line, Skipped, skipped_branches
from xevolver.c.read.tokens import BLANK, COMMENT, NOTE, mark_of, spaced_tokens
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.text import BLANKS, escape_attribute
from xevolver.tree.vocabulary import CPP_TYPES, CommentType

_TO_LINE_END = rf"(?:{BLANK}*+(?=\n|\Z))?"
_LINE_END = re.compile(_TO_LINE_END)
_NEXT_NOTE = re.compile(rf"(\n?)({BLANK}*+(?:({NOTE}){_TO_LINE_END}|(?=\n|\Z)))", re.S)
_LAST_COMMENTS = re.compile(rf"(?:{BLANK}*+(?>{COMMENT}))++{BLANK}*+(?=\n|\Z)", re.S)
_ANY_NOTE = re.compile(NOTE, re.S)
_DIRECTIVE_WORD = re.compile(rf"\#(?:{BLANK}|/\*.*?\*/)*(\w*)", re.S)
_CONDITIONAL = re.compile(r"#\s*(?:if|el|endif|[/\\])")
"""What may be the start of a conditional's line."""
LINE_COMMENT = 2
"""ROSE's type for `//`."""
PRAGMA_NOTE = 0


class Note(NamedTuple):
    type: int
    text: str
    line: int
    column: int
    """0 if it starts its line."""
    is_dead: bool = False


def note_type(text: str) -> int:
    if text[0] == "/":
        return CommentType.C_COMMENT if text[1] == "*" else LINE_COMMENT
    word = _DIRECTIVE_WORD.match(text)
    return CPP_TYPES.get(word[1], CommentType.OTHER) if word and word[1] != "pragma" else PRAGMA_NOTE


class Scanner:
    def __init__(self, text: str, first_line: int = 1, in_pairs: bool = False) -> None:
        self.text = text = "\n" + text
        self.cursor = 0
        self.line = first_line - 1
        """The line that the cursor is in."""
        self._line_before = self.line
        spaced = spaced_tokens(text)
        offsets = list(accumulate(map(len, chain.from_iterable(spaced))))
        self.tokens: list[str] = list(map(itemgetter(1), spaced))
        self.starts, self.ends = offsets[::2], offsets[1::2]
        self.marks = "".join(map(mark_of, self.tokens))
        if len(self.tokens) > 1 and self.tokens[-2].startswith("/*"):
            raise self.error("this comment is never closed", len(self.tokens) - 2)
        gaps = {bisect_right(self.ends, found.start()) for found in _CONDITIONAL.finditer(text)}
        lines = [
            Line(*note.span(), token)
            for token in sorted(gaps)
            for note in _ANY_NOTE.finditer(text, self.ends[token - 1] if token else 0, self.starts[token])
            if note[0][0] == "#"
        ]
        self.skipped: dict[int, Skipped] = {}
        """By the offset at which the text begins."""
        for branch in reversed(skipped_branches(text, lines, self.marks, in_pairs)):
            self._skip(branch)

    def _skip(self, branch: Skipped) -> None:
        first, last = branch.after.token, branch.before.token
        if first < last:
            del self.tokens[first:last], self.starts[first:last], self.ends[first:last]
            self.marks = self.marks[:first] + self.marks[last:]
        self.skipped[branch.after.end] = branch

    def line_of(self, token: int) -> int:
        """For a token that the cursor has not passed."""
        return self.line + self.text.count("\n", self.cursor, self.starts[token])

    def column_of(self, token: int) -> int:
        return self.starts[token] - self.text.rfind("\n", 0, self.starts[token])

    def gap_before(self, token: int) -> str:
        return self.text[self.ends[token - 1] if token else 0 : self.starts[token]]

    def error(self, message: str, token: int, hint: str | None = None) -> XevError:
        start, column = self.starts[token], self.column_of(token)
        line = self._line_before + self.text.count("\n", 0, start)
        source = self.text[start - column + 1 :].partition("\n")[0]
        return XevError(message, Location(None, line, column, source), hint)

    def notes(self, token: int) -> list[Note]:
        """Take everything up to the line or the blanks before this token."""
        between = self.text[self.cursor : self.starts[token]]
        if self.tokens[token] and not between[1:].strip(" \t") and between[:1] != "#":
            return []
        return self._notes(self.starts[token] if self.tokens[token] else len(self.text))

    def _notes(self, end: int) -> list[Note]:
        notes = []
        while self.cursor < end:
            if branch := self.skipped.get(self.cursor):
                stop = self._end_of(branch)
                if stop > self.cursor:
                    text = self.text[self.cursor + 1 : stop]
                    type: int = CommentType.SKIPPED if text.strip() else CommentType.BLANK
                    notes.append(Note(type, text, self.line + 1, 0, branch.is_dead))
                    self._advance(stop)
            found = _NEXT_NOTE.match(self.text, self.cursor)
            if not found or found.end() == self.cursor:
                break
            type = note_type(found[3]) if found[3] else CommentType.BLANK
            column = 0 if found[1] else self._column()
            notes.append(Note(type, found[2], self.line + len(found[1]), column))
            self._advance(found.end())
        return notes

    def _end_of(self, branch: Skipped) -> int:
        """Before the line that ends the branch, unless other text shares that line."""
        before = self.text[branch.after.end : branch.before.start]
        stripped = before.rstrip(BLANKS)
        return branch.after.end + (len(stripped) - 1 if stripped.endswith("\n") else len(before))

    def last_comments(self) -> list[Note]:
        """Take the comments that end the cursor's line."""
        if self.text.startswith("\n", self.cursor):
            return []
        found = _LAST_COMMENTS.match(self.text, self.cursor)
        return self._notes(found.end()) if found else []

    def inner_notes(self, first: int, last: int) -> list[Note]:
        """The comments and cpp lines among these tokens, which the cursor has not passed."""
        code = self.text[self.starts[first] : self.ends[last]]
        if "/*" not in code and "#" not in code and "//" not in code and "_Pragma" not in code:
            return []
        return [
            Note(
                note_type(found[0]),
                found[0],
                self.line + self.text.count("\n", self.cursor, found.start()),
                0,
            )
            for token in range(first, last)
            for found in _ANY_NOTE.finditer(self.text, self.ends[token], self.starts[token + 1])
        ]

    def piece(self, last: int, slot: str = "") -> str:
        """Take the text up to the end of this token, as attributes. `slot` is `else_`, `end_` or empty."""
        start = self.cursor
        end = self.ends[last]
        if self.text[end : end + 1] != "\n" and (blanks := _LINE_END.match(self.text, end)):
            end = blanks.end()
        if self.text[start] == "\n":
            start += 1
            place = "" if slot else f' line="{self.line + 1}"'
        else:
            place = f' {slot}column="{self._column()}"' + ("" if slot else f' line="{self.line}"')
        self._advance(end)
        return f'{place} {slot}text="{escape_attribute(self.text[start:end])}"'

    def code(self, first: int, last: int) -> str:
        """These tokens on one line, without comments."""
        spaced = (
            " " * (self.starts[token] > self.ends[token - 1]) + self.tokens[token]
            for token in range(first + 1, last + 1)
        )
        return self.tokens[first] + "".join(spaced)

    def _column(self) -> int:
        return self.cursor - self.text.rfind("\n", 0, self.cursor)

    def _advance(self, end: int) -> None:
        self.line += self.text.count("\n", self.cursor, end)
        self.cursor = end
