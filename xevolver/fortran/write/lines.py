"""Put one statement or comment on the page: its own text where that still holds, else new text."""

from collections.abc import Callable
from functools import partial

from lxml.etree import tostring

from xevolver.fortran.form import Form
from xevolver.fortran.labels import label_of
from xevolver.fortran.write.layout import margin_of, wrap, wrap_directive
from xevolver.fortran.write.neighbours import Indentation, is_upper_case
from xevolver.fortran.write.retype import retype
from xevolver.fortran.write.statements import Speller
from xevolver.tree.diagnostics import XevError
from xevolver.tree.lines import ending_like
from xevolver.tree.vocabulary import BODIES, COMMENT, VERBATIM, Element

Spell = Callable[[Speller], str]
_SPELLERS = {upper: Speller(upper) for upper in (False, True)}
_LONG_DIRECTIVE = 60
_COLUMN = {"text": "column", "else_text": "else_column", "end_text": "end_column"}


class Page:
    def __init__(self, form: Form, reformat: bool) -> None:
        self.form = form
        self.reformat = reformat
        self.indentation = Indentation(form, reformat)
        self.lines: list[str] = []
        self._last_code = 0
        """How many lines there were when the last of them ended in code."""

    def statement(
        self, node: Element, depth: int, is_intact: bool, spell: Spell, label: str, slot: str
    ) -> None:
        """One line of `node`: the one whose text is in the attribute `slot`."""
        text = None if self.reformat else node.get(slot)
        column = node.get(_COLUMN[slot])
        is_reusable = is_intact and node.get("depth") == str(depth)
        if text is not None and is_reusable and column is None:
            self.lines.append(text)
        elif text is not None and is_reusable and self._ends_at(column):
            self.lines[-1] += text
        else:
            if self._ends_at(column):
                self._drop_separator()
            if slot != "text":
                self._respell(node, depth, spell, label, slot, text)
            elif node.get("verbatim") or (node.tag == VERBATIM and node.get("code") is None):
                self._kept_text(node, is_intact)
            else:
                self._respell(node, depth, spell, label_of(node), slot, text)
        self._last_code = len(self.lines)

    def _ends_at(self, column: str | None) -> bool:
        """Whether the page ends in a `;` just before this column."""
        if not self.lines or self._last_code != len(self.lines):
            return False
        last = self.lines[-1].rpartition("\n")[2]
        return last.endswith(";") and str(len(last)) == column

    def _drop_separator(self) -> None:
        """The `;` stays where the statement would be left unfinished without it."""
        if "\n" not in self.lines[-1]:
            self.lines[-1] = self.lines[-1].rstrip("; \t")

    def _kept_text(self, node: Element, is_intact: bool) -> None:
        if not is_intact and node.get("digest"):
            raise XevError(
                "this statement is kept as text, so a change to its tree cannot be printed", at=node
            )
        margin = self.indentation.least if node.get("column") else ""
        self.lines.append(margin + node.get("text", ""))

    def _respell(
        self, node: Element, depth: int, spell: Spell, label: str, slot: str, text: str | None
    ) -> None:
        upper = self.reformat or is_upper_case(node)
        texts = _parts_with_text(node)
        _require_no_raw_text(node, texts)
        code = spell(_SPELLERS[upper])
        within = _inner_comments(node, texts) if slot == "text" else []
        within += [c.text or "" for c in node.iterchildren(COMMENT) if c.get("within") == slot]
        if text and not node.get(_COLUMN[slot]):
            margin = self.indentation.moved(margin_of(text, self.form), node, depth)
        else:
            margin = self.indentation.margin(node, depth)
            text = text and margin + text.lstrip()
        new = text and retype(
            text, code, partial(spell, _SPELLERS[not upper]), within, margin, label, self.form
        )
        if text and new:
            self.lines.append(new + "\r" * text.endswith("\r"))
            return
        self.lines += (_off_column_six(comment, self.form) for comment in within)
        for number, line in enumerate(code.split("\n")):
            self._add_new(wrap(line, margin, "" if number else label, self.form))

    def _add_new(self, text: str) -> None:
        self.lines.append(ending_like(text, self.lines[-1]) if self.lines else text)

    def trailing_comment(self, comment: Element) -> None:
        self.lines[-1] = self.lines[-1].removesuffix("\r") + (comment.text or "")
        self._last_code = 0

    def comments(self, comments: list[Element], owner: Element, depth: int) -> None:
        """Whole lines. Indented comments move with their statement."""
        has_moved = not self.reformat and owner.get("depth", str(depth)) != str(depth)
        for comment in comments:
            text = comment.text or comment.get("blanks", "")
            if comment.get("line") is None:
                self.new_comment(text, owner, depth)
            elif has_moved and comment.get("depth") != str(depth) and _may_move(text):
                content = text.lstrip()
                margin = self.indentation.moved(text.removesuffix(content), owner, depth)
                self.lines.append(_off_column_six(margin + content, self.form))
            elif text[5:6] == "!" and comment.get("trailing"):
                self.lines.append(_off_column_six(text, self.form))
            else:
                self.lines.append(text)

    def new_comment(self, text: str, owner: Element, depth: int) -> None:
        for line in text.split("\n"):
            is_free = not self.form.fixed and not line.startswith("!CDIR")  # By custom, that is in column 1.
            is_indented = line.startswith("!") and is_free and not self.reformat
            margin = self.indentation.margin(owner, depth) if is_indented else ""
            self._add_new(_off_column_six(wrap_directive(margin + line, self.form), self.form))

    def raw(self, text: str) -> None:
        """Text that a rule wrote between statements."""
        for line in text.split("\n"):
            if line.strip():
                self._add_new(line)


def _parts_with_text(statement: Element) -> list[Element]:
    """Its descendants that may hold text, without nested statements."""
    own = (child for child in statement if child.tag not in BODIES)
    return [node for child in own if tostring(child, method="text", encoding=str) for node in child.iter()]


def _require_no_raw_text(statement: Element, parts: list[Element]) -> None:
    if statement.tag == "SgInterfaceStatement":  # It is itself a list of statements.
        return
    for node in (statement, *parts):
        texts = [None if node.tag == COMMENT else node.text, *(child.tail for child in node)]
        if text := next(filter(None, texts), None):
            raise XevError(
                f"raw text {text.strip()[:40]!r} cannot be printed directly in {node.tag!s}",
                at=node,
                hint="put raw text between statements, or build elements",
            )


def _inner_comments(statement: Element, parts: list[Element]) -> list[str]:
    """The comments that a rule has hung on a statement's expressions."""
    if statement.tag == "SgInterfaceStatement":
        return []
    comments = (node for node in parts if node.tag == COMMENT)
    return [comment.text or "" for comment in comments if comment.getparent() is not statement]


def _may_move(comment: str) -> bool:
    """A long directive stays, since it might pass the last column."""
    is_indented = comment[:1] in (" ", "\t") and comment.lstrip().startswith("!")
    return is_indented and not ("$" in comment and len(comment) > _LONG_DIRECTIVE)


def _off_column_six(comment: str, form: Form) -> str:
    """There a `!` would continue the statement before."""
    return " " + comment if form.fixed and comment.startswith("     !") else comment
