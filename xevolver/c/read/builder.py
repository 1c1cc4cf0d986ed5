"""The XML of one statement: its code, its text, and the comments and pragmas around it."""

from abc import ABC, abstractmethod
from itertools import takewhile

from xevolver.c.read.markup import attribute
from xevolver.c.read.notes import comments, pragma
from xevolver.c.read.phrases import Names, Phrase
from xevolver.c.read.scanner import LINE_COMMENT, PRAGMA_NOTE, Note, Scanner
from xevolver.c.read.shapes import Parts
from xevolver.tree.cpp import closed_count
from xevolver.tree.vocabulary import AFTER, BEFORE, PRAGMA, VERBATIM, CommentType

_REMARKS = frozenset({CommentType.C_COMMENT, LINE_COMMENT, CommentType.BLANK})
NOT_C = "it is not C until its macros are expanded"
HAS_CPP = "it has cpp lines inside it"


class Open:
    """A statement's XML, to which comments may still be added."""

    __slots__ = ("attributes", "children", "comments", "tag")

    def __init__(self, tag: str, attributes: str = "", children: str = "", comments: str = "") -> None:
        self.tag, self.attributes, self.children, self.comments = tag, attributes, children, comments

    def xml(self) -> str:
        return f"<{self.tag}{self.attributes}>{self.children}{self.comments}</{self.tag}>"

    def is_declaration(self) -> bool:
        return self.tag.endswith("Declaration") and self.tag != PRAGMA


def has_cpp(notes: list[Note]) -> bool:
    return bool(notes) and any(note.type not in _REMARKS for note in notes)


class Builder(ABC):
    def __init__(self, scanner: Scanner, names: Names) -> None:
        self.scanner = scanner
        self.marks = scanner.marks
        self.names = names
        self.at = 0
        """The next token."""
        self._notes: list[Note] = []
        """Taken from the scanner, and not yet given to a statement."""

    @abstractmethod
    def _inner_body(self, code: str, role: str) -> str:
        """The statements between braces inside an expression."""

    def _take_notes(self) -> list[Note]:
        notes = self.scanner.notes(self.at)
        if self._notes:
            notes, self._notes = self._notes + notes, []
        return notes

    def _piece(self, last: int, slot: str = "") -> str:
        self.at = last + 1
        return self.scanner.piece(last, slot)

    def _trailing(self, slot: str, notes: list[Note] | None = None) -> str:
        """Comments that follow one of a statement's pieces. By default, those that end its line."""
        notes = self.scanner.last_comments() if notes is None else notes
        return comments(notes, AFTER, f' trailing="{slot}"') if notes else ""

    def _own_text(self, last: int, depth: int, inner: list[Note]) -> Open:
        within = comments(inner, BEFORE, ' within="text"') if inner else ""
        return Open(VERBATIM, f'{self._piece(last)} depth="{depth}"', "", within)

    def _code(self, first: int, last: int, inner: list[Note], name: str = "code") -> str:
        scanner = self.scanner
        is_split = has_cpp(inner)
        code = (
            scanner.text[scanner.starts[first] : scanner.ends[last]]
            if is_split
            else scanner.code(first, last)
        )
        return attribute(name, code) + attribute("cause", HAS_CPP if is_split else NOT_C)

    def _phrase(self, role: str, first: int, last: int) -> Phrase:
        return Phrase(role, first, last, self.scanner, self.names, self._inner_body)

    def _parts(self, role: str, first: int, last: int, inner: list[Note]) -> Parts:
        return [] if has_cpp(inner) or last < first else self._phrase(role, first, last).parts()

    def _verbatim(self, last: int, depth: int) -> Open:
        inner = self.scanner.inner_notes(self.at, last)
        code = self._code(self.at, last, inner)
        statement = self._own_text(last, depth, inner)
        statement.attributes += code
        return statement

    def _give_closers(self, notes: list[Note], items: list[Open]) -> list[Note]:
        if not items or not notes:
            return notes
        count = closed_count(takewhile(lambda type: type != PRAGMA_NOTE, (note.type for note in notes)))
        items[-1].comments += comments(notes[:count], AFTER)
        return notes[count:]

    def _pragmas(self, notes: list[Note], items: list[Open], depth: int) -> list[Note]:
        """Add these notes' pragmas to the items. Returns the notes for whatever comes next."""
        while not _REMARKS.issuperset([note.type for note in notes]):
            notes = self._give_closers(notes, items)
            at = next((at for at, note in enumerate(notes) if note.type == PRAGMA_NOTE), None)
            if at is None:
                return notes
            items.append(Open(PRAGMA, *pragma(notes[at], depth), comments(notes[:at], BEFORE)))
            notes = notes[at + 1 :]
        return notes
