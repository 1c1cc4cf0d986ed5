"""Nest a file's statements into procedures and constructs without parsing them.

The branches of an `#if` may each open or close constructs. The first branch decides the nesting; where
it leaves the nesting changed, the statements of the other branches are kept as text.
"""

import re
from typing import TypeAlias

from xevolver.fortran.form import Form
from xevolver.fortran.read.keywords import Classified, classify
from xevolver.fortran.read.scanner import Item, Note, Statement
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.vocabulary import CPP_BRANCHES, CPP_OPENERS, CommentType

MAX_NESTING = 150


class Node:
    """A statement, and for a construct all that follows it up to its END. ELSE and CASE lie flat."""

    __slots__ = ("body", "conditional", "end", "kind", "name", "rest", "statement")

    def __init__(self, statement: Statement, classified: Classified, conditional: bool = False) -> None:
        self.statement = statement
        self.kind, self.rest, self.name = classified
        self.conditional = conditional
        self.body: list[Entry] | None = None
        self.end: Node | None = None

    @property
    def do_label(self) -> str:
        match = _DO_LABEL.match(self.rest) if self.kind == "do" else None
        return str(int(match[0])) if match else ""

    def flattened(self, doubt: str) -> list["Entry"]:
        """This construct as plain entries, with its own lines kept as text."""
        entries = [self, *(self.body or ()), *([self.end] if self.end else ())]
        own = {self.kind, *PARTS.get(self.kind, ())}
        for entry in entries:
            if (
                entry is self
                or entry is self.end
                or (isinstance(entry, Node) and entry.body is None and entry.kind in own)
            ):
                entry.kind = "unknown"
                entry.statement.doubt = entry.statement.doubt or doubt
        self.body = self.end = None
        return entries


Entry: TypeAlias = Node | Note

_DO_LABEL = re.compile(r"\d+")
PROCEDURE_KINDS = frozenset({"subroutine", "function", "module procedure"})
UNIT_KINDS = PROCEDURE_KINDS | {"program", "module", "submodule", "block data"}
_END_WORD = {
    **{kind: kind for kind in UNIT_KINDS},
    **{kind: kind for kind in """associate block critical do enum forall if interface type where""".split()},
    **dict.fromkeys(("select case", "select type", "select rank"), "select"),
    "abstract interface": "interface",
    "module procedure": "procedure",
}
PARTS = {
    "if": ("else if", "else"),
    "where": ("else where",),
    "select case": ("case", "case default"),
    "select type": ("type is", "class is", "class default"),
    "select rank": ("rank", "rank default"),
}
_PART_KINDS = frozenset(part for parts in PARTS.values() for part in parts)
_UNBALANCED = "its construct is opened or closed by the preprocessor"


def outline(items: list[Item], form: Form, fragment: bool = False) -> list[Entry]:
    """A `fragment` is a list of statements outside any program unit: an included file or a snippet."""
    return _Nester(form, fragment).run(items)


class _Nester:
    def __init__(self, form: Form, fragment: bool) -> None:
        self.fixed = form.fixed
        self.fragment = fragment
        self.top: list[Entry] = []
        self.stack: list[Node] = []
        self.after_contains: set[Node] = set()
        self.conditionals: list[tuple[Note, list[Node]]] = []
        """Each open #if, and the constructs that were open there."""
        self.shadowed_from: int | None = None
        self.preprocessed = False

    @property
    def body(self) -> list[Entry]:
        body = self.stack[-1].body if self.stack else self.top
        assert body is not None
        return body

    def run(self, items: list[Item]) -> list[Entry]:
        body = self.top
        for item in items:
            if isinstance(item, Note):
                body.append(item)
                if item.type > CommentType.BLANK:
                    self._cpp(item)
            else:
                for note in item.within:
                    if note.type > CommentType.BLANK:
                        self._cpp(note, within=True)
                self._statement(item)
                body = self.body
        while self.stack:
            if not self._dissolve_conditional():
                raise self._unclosed(self.stack[-1], None)
        if self.conditionals:
            note = self.conditionals[-1][0]
            raise XevError("this #if has no #endif", Location.of_line(note.line, note.text))
        return self.top

    def _cpp(self, note: Note, within: bool = False) -> None:
        self.preprocessed = True
        if note.type in CPP_OPENERS:
            self.conditionals.append((note, self.stack.copy()))
        elif note.type in CPP_BRANCHES or note.type == CommentType.ENDIF:
            if not self.conditionals:
                raise XevError("no #if is open here", Location.of_line(note.line, note.text))
            if note.type == CommentType.ENDIF:
                if self.shadowed_from == len(self.conditionals):
                    self.shadowed_from = None
                self.conditionals.pop()
            elif self.shadowed_from is None and not within and self.conditionals[-1][1] != self.stack:
                self.shadowed_from = len(self.conditionals)

    def _statement(self, statement: Statement) -> None:
        stack = self.stack
        parent = stack[-1] if stack else None
        in_interface = parent is not None and parent.kind.endswith("interface")
        between = parent is None or in_interface or parent in self.after_contains
        node = Node(statement, classify(statement.code, self.fixed, between), bool(self.conditionals))
        kind = node.kind
        if self.shadowed_from is not None:
            self._keep_as_text(node, "it is in an #if branch that nests differently from the first")
        elif kind == "end" or (kind.startswith("end ") and kind != "end file"):
            self._close(node)
        elif kind in UNIT_KINDS and not (kind == "module procedure" and in_interface):
            if between:
                self._open(node)
            elif node.conditional:
                self._keep_as_text(node, _UNBALANCED)
            else:
                assert parent
                raise self._unclosed(parent, node)
        else:
            if parent is None and not self.fragment and kind not in ("unknown", "include"):
                self._open_unnamed_program(statement)
            if kind in _END_WORD and kind != "module procedure":
                self._open(node)
            elif kind in _PART_KINDS and (parent is None or kind not in PARTS.get(parent.kind, ())):
                self._stray(node)
            else:
                self.body.append(node)
                if kind == "contains" and stack and stack[-1].kind != "type":
                    self.after_contains.add(stack[-1])
                if statement.label:
                    self._close_labelled(statement.label)

    def _open_unnamed_program(self, first: Statement) -> None:
        header = Statement(first.line, "", "")
        notes: list[Entry] = []
        while self.top and not (isinstance(self.top[-1], Node) and self.top[-1].body is not None):
            notes.insert(0, self.top.pop())
        self._open(Node(header, Classified("program", "")))
        self.body.extend(notes)

    def _open(self, node: Node) -> None:
        if len(self.stack) >= MAX_NESTING:
            raise XevError(f"constructs nest more than {MAX_NESTING} deep", node.statement.location)
        self.body.append(node)
        node.body = []
        self.stack.append(node)

    def _close_labelled(self, label: str) -> None:
        while self.stack and self.stack[-1].do_label == label:
            self.stack.pop()

    def _close(self, end: Node) -> None:
        if (
            not self.stack
            and not self.fragment
            and end.kind in ("end", "end program")
            and not end.conditional
        ):
            self._open_unnamed_program(end.statement)
        while self.stack and not _closes(end, self.stack[-1]):
            if end.conditional or not self._dissolve_conditional():
                break
        if not self.stack or not _closes(end, self.stack[-1]):
            self._stray(end)
            return
        self.stack.pop().end = end
        if end.statement.label:
            self._close_labelled(end.statement.label)

    def _dissolve_conditional(self) -> bool:
        """Give up on an open construct whose END the preprocessor may supply, or whose header it may drop."""
        for position in range(len(self.stack) - 1, -1, -1):
            node = self.stack[position]
            if node.kind in UNIT_KINDS:
                return False
            if node.conditional or self._holds_macro_statement(node):
                del self.stack[position]
                parent = self.stack[position - 1].body if position else self.top
                assert parent is not None
                parent[-1:] = node.flattened(_UNBALANCED)
                return True
        return False

    def _holds_macro_statement(self, node: Node) -> bool:
        return self.preprocessed and any(
            isinstance(entry, Node) and entry.kind == "unknown" and not entry.statement.doubt
            for entry in node.body or ()
        )

    def _stray(self, node: Node) -> None:
        parent = self.stack[-1] if self.stack else None
        if node.conditional or (parent and self._holds_macro_statement(parent)):
            self._keep_as_text(node, _UNBALANCED)
        elif parent and any(
            _closes(node, outer) or node.kind in PARTS.get(outer.kind, ()) for outer in self.stack
        ):
            raise self._unclosed(parent, node)
        else:
            raise XevError(f"this {node.kind.upper()} belongs to no open construct", node.statement.location)

    def _keep_as_text(self, node: Node, doubt: str) -> None:
        node.kind = "unknown"
        node.statement.doubt = doubt
        self.body.append(node)

    @staticmethod
    def _unclosed(node: Node, met: Node | None) -> XevError:
        missing = (
            f"statement labelled {node.do_label}" if node.do_label else f"END {_END_WORD[node.kind].upper()}"
        )
        where = f"before line {met.statement.line}" if met else "before the file ends"
        return XevError(
            f"this {node.kind.upper()} is not closed: there is no {missing} {where}",
            at=[node.statement.location, *([met.statement.location] if met else [])],
            hint=None if met else "is the file truncated?",
        )


def _closes(end: Node, construct: Node) -> bool:
    if end.kind == "end":
        return construct.kind in UNIT_KINDS
    if construct.do_label and construct.do_label != end.statement.label:
        return False
    return end.kind[4:] == _END_WORD[construct.kind]
