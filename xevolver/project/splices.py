"""Comments that end in a backslash, which joins the next line to them for the C preprocessor.

In Shift-JIS that byte may be half of a character, and only the compiler's flags say whether it counts.
"""

import re
from pathlib import PurePath

from xevolver.project.languages import is_c
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.regex import regex
from xevolver.tree.text import decode

_HALF_CHARACTER = "[\uf781-\uf7fc]"
_IN_C = regex(rf"//.*{_HALF_CHARACTER}\\\r?\n(?![ \t]*(?://|\r?\n))")
_DIRECTIVE = r"[ \t]*[!cC*]\$"
_IN_FORTRAN = regex(
    rf"(?m)(?:!|^[cC*][ \t]).*(?:\\\r?\n(?i:{_DIRECTIVE}xev)"
    rf"|{_HALF_CHARACTER}\\\r?\n(?:{_DIRECTIVE}|(?![ \t]*(?:!|\r?\n)|[cC*][ \t])))"
)


def require_clear_comment_ends(data: bytes, path: PurePath) -> None:
    if not re.search(rb"\\\r?\n", data) or not (is_c(path) or path.suffix.isupper()):
        return
    text = decode(data)
    if found := (_IN_C if is_c(path) else _IN_FORTRAN).search(text):
        line = text.count("\n", 0, found.start())
        raise XevError(
            "this comment's last byte is a backslash, so a compiler may take the next line as part of it",
            Location.of_line(line + 1, text.split("\n")[line]),
            "end the comment with another character",
        )
