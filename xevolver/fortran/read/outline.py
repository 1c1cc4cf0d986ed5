"""Nest a file's statements into procedures and constructs without parsing them.

The branches of an `#if` may each open or close constructs. The first branch decides the nesting; where
it leaves the nesting changed, the statements of the other branches are kept as text.
"""

from xevolver.fortran.form import Form
from xevolver.fortran.read.keywords import Classified, classify
from xevolver.fortran.read.nodes import END_WORDS, PARTS, UNIT_KINDS, Entry, Node
from xevolver.fortran.read.scanner import Item, Note, Statement
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.vocabulary import CPP_BRANCHES, CPP_OPENERS, CommentType

MAX_NESTING = 150

_PART_KINDS = frozenset(part for parts in PARTS.values() for part in parts)
_END_KINDS = frozenset({"end", *(f"end {word}" for word in END_WORDS.values())})
_STRUCTURAL = _PART_KINDS | {*END_WORDS, "contains"}
_UNBALANCED = "its construct is opened or closed by the preprocessor"
_BLANK = CommentType.BLANK


def outline(items: list[Item], form: Form, fragment: bool = False) -> list[Entry]:
    """A `fragment` is a list of statements outside any program unit: an included file or a snippet."""
    return _Nester(form, fragment).run(items)


class _Nester:
    def __init__(self, form: Form, fragment: bool) -> None:
        self.fixed = form.fixed
        self.fragment = fragment
        self.top: list[Entry] = []
        self.stack: list[Node] = []
        """The open constructs, outermost first."""
        self.holds_procedures: set[Node] = set()
        """Interfaces, and units whose CONTAINS has been read."""
        self.conditionals: list[tuple[Note, list[Node]]] = []
        """Each open #if, and the constructs that were open there."""
        self.shadowed_from: int | None = None
        """The depth of the #if whose present branch is kept as text."""
        self.preprocessed = False

    @property
    def body(self) -> list[Entry]:
        return self.stack[-1].body if self.stack else self.top

    def run(self, items: list[Item]) -> list[Entry]:
        body = self.top
        for item in items:
            if isinstance(item, Note):
                body.append(item)
                if item.type > _BLANK:
                    self._cpp(item)
            else:
                for note in item.within:
                    if note.type > _BLANK:
                        self._cpp(note, within=True)
                self._statement(item)
                body = self.body
        while self.stack:
            if not self._dissolve_conditional():
                raise _unclosed(self.stack[-1], None)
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
        parent = self.stack[-1] if self.stack else None
        between_procedures = parent is None or parent in self.holds_procedures
        node = Node(
            statement, classify(statement.code, self.fixed, between_procedures), bool(self.conditionals)
        )
        if node.kind == "module procedure" and parent and parent.kind.endswith("interface"):
            node.kind = "module procedure list"
        if self.shadowed_from is not None:
            self._keep_as_text(node, "it is in an #if branch that nests differently from the first")
        elif node.kind in _END_KINDS:
            self._close(node)
        elif parent and node.kind not in _STRUCTURAL and not statement.label:
            parent.body.append(node)
        elif node.kind not in UNIT_KINDS:
            if parent is None and not self.fragment and node.kind not in ("unknown", "include"):
                self._open_unnamed_program(statement)
            self._place(node, parent)
        elif parent is None or between_procedures:
            self._open(node)
        elif node.conditional:
            self._keep_as_text(node, _UNBALANCED)
        else:
            raise _unclosed(parent, node)

    def _place(self, node: Node, parent: Node | None) -> None:
        """Any statement but an END or the first of a program unit."""
        if node.kind in END_WORDS:
            self._open(node)
        elif node.kind in _PART_KINDS and (parent is None or node.kind not in PARTS.get(parent.kind, ())):
            self._stray(node)
        else:
            self.body.append(node)
            if node.kind == "contains" and self.stack and self.stack[-1].kind != "type":
                self.holds_procedures.add(self.stack[-1])
            if node.statement.label:
                self._close_labelled(node.statement.label)

    def _open_unnamed_program(self, first: Statement) -> None:
        """It takes in the comments and includes since the unit before."""
        start = len(self.top)
        while start and not (isinstance(entry := self.top[start - 1], Node) and entry.end):
            start -= 1
        taken, self.top[start:] = self.top[start:], []
        self._open(Node(Statement(first.line, "", ""), Classified("program", "")))
        self.body.extend(taken)
        # It is open in every branch of an #if around its first statement.
        self.conditionals = [(note, self.stack.copy()) for note, _ in self.conditionals]

    def _open(self, node: Node) -> None:
        if len(self.stack) >= MAX_NESTING:
            raise XevError(f"constructs nest more than {MAX_NESTING} deep", node.statement.location)
        self.body.append(node)
        self.stack.append(node)
        if node.kind.endswith("interface"):
            self.holds_procedures.add(node)

    def _close_labelled(self, label: str) -> None:
        while self.stack and self.stack[-1].do_label == label:
            self.stack.pop()

    def _close(self, end: Node) -> None:
        if end.kind in ("end", "end program") and not (self.stack or self.fragment or end.conditional):
            self._open_unnamed_program(end.statement)
        while self.stack and not end.closes(self.stack[-1]):
            if end.conditional or not self._dissolve_conditional():
                break
        if not self.stack or not end.closes(self.stack[-1]):
            self._stray(end)
            return
        self.stack.pop().end = end
        if end.statement.label:
            self._close_labelled(end.statement.label)

    def _dissolve_conditional(self) -> bool:
        """Give up on an open construct whose END the preprocessor may supply, or whose header it may drop."""
        for position, node in reversed(list(enumerate(self.stack))):
            if node.kind in UNIT_KINDS:
                return False
            if node.conditional or self._holds_macro_statement(node):
                del self.stack[position]
                outer = self.stack[position - 1].body if position else self.top
                outer[-1:] = node.flattened(_UNBALANCED)
                return True
        return False

    def _holds_macro_statement(self, node: Node) -> bool:
        return self.preprocessed and any(
            isinstance(entry, Node) and entry.kind == "unknown" and not entry.statement.doubt
            for entry in node.body
        )

    def _stray(self, node: Node) -> None:
        """An END, ELSE or CASE that does not belong to the innermost construct."""
        if node.conditional or (self.stack and self._holds_macro_statement(self.stack[-1])):
            self._keep_as_text(node, _UNBALANCED)
        elif any(node.closes(outer) or node.kind in PARTS.get(outer.kind, ()) for outer in self.stack):
            raise _unclosed(self.stack[-1], node)
        else:
            raise XevError(f"this {node.kind.upper()} belongs to no open construct", node.statement.location)

    def _keep_as_text(self, node: Node, doubt: str) -> None:
        node.keep_as_text(doubt)
        self.body.append(node)


def _unclosed(node: Node, met: Node | None) -> XevError:
    missing = (
        f"statement labelled {node.do_label}" if node.do_label else f"END {END_WORDS[node.kind].upper()}"
    )
    where = f"before line {met.statement.line}" if met else "before the file ends"
    return XevError(
        f"this {node.kind.upper()} is not closed: there is no {missing} {where}",
        at=[node.statement.location, *([met.statement.location] if met else [])],
        hint=None if met else "is the file truncated?",
    )
