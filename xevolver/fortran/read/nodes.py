"""The outline of a file: statements, classified by keyword, and nested into constructs."""

import re
from typing import TypeAlias

from xevolver.fortran.read.keywords import Classified
from xevolver.fortran.read.scanner import Note, Statement

PROCEDURE_KINDS = frozenset({"subroutine", "function", "module procedure"})
UNIT_KINDS = PROCEDURE_KINDS | {"program", "module", "submodule", "block data"}
END_WORDS = {
    **{kind: kind for kind in UNIT_KINDS},
    **{kind: kind for kind in "associate block critical do enum forall if interface type where".split()},
    **dict.fromkeys(("select case", "select type", "select rank"), "select"),
    "abstract interface": "interface",
    "module procedure": "procedure",
}
"""Each kind of statement that opens a construct, and the word after its END."""
PARTS = {
    "if": ("else if", "else"),
    "where": ("else where",),
    "select case": ("case", "case default"),
    "select type": ("type is", "class is", "class default"),
    "select rank": ("rank", "rank default"),
}
"""The statements that divide a construct."""

_DO_LABEL = re.compile(r"\d+")


class Node:
    """A statement, and for a construct all that follows it up to its END. ELSE and CASE lie flat."""

    __slots__ = ("body", "conditional", "end", "kind", "name", "rest", "statement")

    def __init__(self, statement: Statement, classified: Classified, conditional: bool = False) -> None:
        self.statement = statement
        self.kind, self.rest, self.name = classified
        self.conditional = conditional
        """Whether it stands inside an #if."""
        self.body: list[Entry] = []
        self.end: Node | None = None

    @property
    def do_label(self) -> str:
        match = _DO_LABEL.match(self.rest) if self.kind == "do" else None
        return match[0].lstrip("0") if match else ""

    def closes(self, construct: "Node") -> bool:
        """Whether this END statement belongs to the construct."""
        if self.kind == "end":
            return construct.kind in UNIT_KINDS
        if self.kind == "end block data" and construct.kind == "block":
            return construct.name.lower() == f"data{self.rest.lower()}"
        if construct.do_label and construct.do_label != self.statement.label:
            return False
        return self.kind == f"end {END_WORDS[construct.kind]}"

    def keep_as_text(self, doubt: str) -> None:
        self.kind = "unknown"
        self.statement.doubt = self.statement.doubt or doubt

    def flattened(self, doubt: str) -> list["Entry"]:
        """This construct as plain entries, with its own lines kept as text."""
        end = [self.end] if self.end else []
        parts = [e for e in self.body if isinstance(e, Node) and e.kind in PARTS.get(self.kind, ())]
        entries = [self, *self.body, *end]
        for line in (self, *parts, *end):
            line.keep_as_text(doubt)
        self.body, self.end = [], None
        return entries


Entry: TypeAlias = Node | Note
