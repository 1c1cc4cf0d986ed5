"""Comments, cpp lines and pragmas as XML text."""

import re

from xevolver.c.read.markup import attribute
from xevolver.c.read.scanner import PRAGMA_NOTE, Note
from xevolver.c.read.tokens import STRING, comments_in, uncommented
from xevolver.tree.lines import comment_xml
from xevolver.tree.text import BLANKS, escape_attribute
from xevolver.tree.vocabulary import CommentType

_CONTINUATION = re.compile(r"[ \t]+\\\r?\n[ \t]*")


def comments(notes: list[Note], position: str, extra: str = "") -> str:
    return "".join([_comment(note, position, extra) for note in notes]) if notes else ""


def _comment(note: Note, position: str, extra: str) -> str:
    type, text, line, column, is_dead = note
    if column or is_dead:
        extra += f' column="{column}"' * bool(column) + ' dead="1"' * is_dead
    return comment_xml(CommentType.OTHER if type == PRAGMA_NOTE else type, text, line, position, extra)


def pragma(note: Note, depth: int) -> tuple[str, str]:
    """The attributes and the child of the element for a `#pragma` line or a `_Pragma` operator."""
    source = uncommented(_CONTINUATION.sub(" ", note.text)).strip(BLANKS)
    if source[0] != "#" and (string := re.search(STRING, source, re.S)):
        says = re.sub(r'\\(["\\])', r"\1", string[0][1:-1])
    else:
        says = source.partition("pragma")[2]
    layout = f' column="{note.column}"' * bool(note.column) + f' line="{note.line}" depth="{depth}"'
    remark = attribute("remark", " ".join(comments_in(note.text)))
    child = f'<SgPragma pragma="{escape_attribute(says.strip(BLANKS))}"/>'
    return layout + attribute("text", note.text) + remark, child
