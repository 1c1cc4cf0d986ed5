"""Comments, cpp lines and pragmas as XML text."""

import re

from xevolver.c.read.markup import attribute
from xevolver.c.read.scanner import LINE_COMMENT, PRAGMA_NOTE, Note
from xevolver.c.read.tokens import STRING, comments_in, uncommented
from xevolver.tree.text import BLANKS, escape_attribute, escape_content
from xevolver.tree.vocabulary import CPP_BRANCHES, CPP_OPENERS, CommentType

_BLANK = CommentType.BLANK
_TYPE_CODES = {type: f"{type:d}" for type in (*CommentType, LINE_COMMENT)}
_TYPE_CODES[PRAGMA_NOTE] = _TYPE_CODES[CommentType.OTHER]
_CONTINUATION = re.compile(r"[ \t]+\\\r?\n[ \t]*")


def comments(notes: list[Note], position: str, extra: str = "") -> str:
    return "".join([_comment(note, position, extra) for note in notes]) if notes else ""


def _comment(note: Note, position: str, extra: str) -> str:
    type, text, line, column, is_dead = note
    if column or is_dead:
        extra += f' column="{column}"' * bool(column) + ' dead="1"' * is_dead
    head = f'<PreprocessingInfo pos="{position}" type="{_TYPE_CODES[type]}" line="{line}"{extra}'
    if type != _BLANK:
        return f"{head}>{escape_content(text)}</PreprocessingInfo>"
    # In an attribute, where stripping white space from the XML cannot reach it.
    return f'{head} blanks="{escape_attribute(text)}"/>' if text else f"{head}/>"


def closing_count(notes: list[Note]) -> int:
    """How many of these lines belong to the statement before: those up to the last that closes its #if."""
    count = opened = 0
    for position, note in enumerate(notes, 1):
        if note.type in CPP_OPENERS:
            opened += 1
        elif note.type == CommentType.ENDIF or note.type in CPP_BRANCHES:
            if not opened:
                count = position
            elif note.type == CommentType.ENDIF:
                opened -= 1
    return count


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
