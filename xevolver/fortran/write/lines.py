"""Put one statement or comment on the page: its own text where that still holds, else new text."""

from collections.abc import Callable

from xevolver.fortran.form import Form
from xevolver.fortran.sentinels import sentinel
from xevolver.fortran.write.layout import margin_of, wrap, wrap_directive
from xevolver.fortran.write.neighbours import Indentation, is_upper_case
from xevolver.fortran.write.retype import retype, scanned
from xevolver.fortran.write.statements import Speller
from xevolver.tree.diagnostics import XevError
from xevolver.tree.vocabulary import COMMENT, VERBATIM, Element

Spell = Callable[[Speller], str]
_SPELLERS = {upper: Speller(upper) for upper in (False, True)}
_COLUMN = {"text": "column", "else_text": "else_column", "end_text": "end_column"}


class Page:
    def __init__(self, form: Form, reformat: bool) -> None:
        self.form = form
        self.reformat = reformat
        self.indentation = Indentation(form, reformat)
        self.lines: list[str] = []

    def statement(
        self, node: Element, depth: int, is_intact: bool, spell: Spell, label: str = "", slot: str = "text"
    ) -> None:
        """One line of `node`: the one whose text is in the attribute `slot`."""
        text = node.get(slot)
        column = node.get(_COLUMN[slot])
        if is_intact and text is not None and not self.reformat and node.get("depth") == str(depth):
            if column is None:
                self.lines.append(text)
                return
            if self._ends_at(column):
                self.lines[-1] += text
                return
        if slot == "text" and (node.get("verbatim") or (node.tag == VERBATIM and node.get("code") is None)):
            self._kept_text(node, is_intact)
            return
        try:
            self._respell(node, depth, spell, label, slot, None if self.reformat else text)
        except (IndexError, KeyError, ValueError, StopIteration):
            raise XevError(
                f"{node.tag!s} lacks a child that it needs, or has a bad attribute", at=node
            ) from None

    def _ends_at(self, column: str) -> bool:
        last = self.lines[-1].rpartition("\n")[2] if self.lines else ""
        return last.endswith(";") and str(len(last)) == column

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
        code = spell(_SPELLERS[upper])
        within = [c for c in node.iterchildren(COMMENT) if c.get("within") == slot]
        margin = self.indentation.margin(node, depth)
        new = None
        if text:
            if node.get(_COLUMN[slot]):
                text = margin + text.lstrip()
            else:
                margin = self.indentation.moved(margin_of(text, self.form), node, depth)
            old = scanned(text, self.form)
            if old and [note.text for note in old.within] == [comment.text for comment in within]:
                codes = code, spell(_SPELLERS[not upper])
                new = retype(text, codes, margin, label, self.form)
        if new is None:
            for comment in within:
                self.lines.append(_off_column_six(comment.text or "", self.form))
            first, *others = code.split("\n")
            new = "\n".join(
                wrap(line, margin, label * (line is first), self.form) for line in (first, *others)
            )
        self._add_new(new)

    def _add_new(self, text: str) -> None:
        """In a file of mixed line ends, new lines end as the one before does."""
        if self.lines and self.lines[-1].endswith("\r"):
            text = text.replace("\r\n", "\n").removesuffix("\r").replace("\n", "\r\n") + "\r"
        self.lines.append(text)

    def trailing_comment(self, comment: Element) -> None:
        text = comment.text or ""
        self.lines[-1] = self.lines[-1].removesuffix("\r") + text

    def comment(self, comment: Element, owner: Element, depth: int) -> None:
        text = comment.text or comment.get("blanks", "")
        if comment.get("line") is None:
            for line in text.split("\n"):
                indented = line.startswith("!") and not self.form.fixed and not self.reformat
                margin = self.indentation.margin(owner, depth) if indented else ""
                self._add_new(wrap_directive(margin + line, self.form))
        elif (
            owner.get("depth", str(depth)) != str(depth) and text[:1] in (" ", "\t") and self._may_move(text)
        ):
            content = text.lstrip()
            moved = self.indentation.moved(text[: len(text) - len(content)], owner, depth) + content
            self.lines.append(_off_column_six(moved, self.form))
        else:
            self.lines.append(text)

    def _may_move(self, comment: str) -> bool:
        is_directive = "$" in comment or sentinel(comment)
        return (
            not self.reformat
            and comment.lstrip().startswith("!")
            and not (is_directive and len(comment) > 60)
        )

    def raw(self, text: str) -> None:
        """Text that a rule wrote between statements."""
        for line in text.split("\n"):
            if line.strip():
                self._add_new(line)


def _off_column_six(comment: str, form: Form) -> str:
    """There a `!` would continue the statement before."""
    return " " + comment if form.fixed and comment.startswith("     !") else comment
