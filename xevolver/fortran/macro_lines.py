"""Keep new lines within the line length once the preprocessor has expanded their macros."""

import re

from xevolver.fortran.form import Form
from xevolver.fortran.lexical import group_end
from xevolver.fortran.write.layout import TOKEN, line_width
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.macros import Macros, TooComplex
from xevolver.tree.regex import regex

_NOT_CODE = regex(r"\s*[!#]")


def fit_macro_lines(text: str, original: str, macros: Macros, form: Form) -> str:
    old_lines = set(original.split("\n"))
    lines = []
    for line in text.split("\n"):
        is_code = not _NOT_CODE.match(line) and not (form.fixed and line[:1] in ("c", "C", "*"))
        has_macros = is_code and any(word in macros.definitions for word in re.findall(r"\w+", line))
        lines += _broken(line, macros, form) if has_macros and line not in old_lines else [line]
    return "\n".join(lines)


def _fits(code: str, macros: Macros, form: Form) -> bool:
    try:
        texts = macros.expansions(code, constants=True)
    except TooComplex:
        return False
    return all(line_width(text.rstrip(), form) <= form.write_length for text in texts)


def _broken(line: str, macros: Macros, form: Form) -> list[str]:
    """Continued before as few tokens as it takes. A macro's arguments must stay on its line."""
    end = "\r" * line.endswith("\r")
    mark, follower = ("", "     &  ") if form.fixed else (" &", "    ")
    breaks, closed, code_end = [], 0, len(line)
    for token in TOKEN.finditer(line, 6 if form.fixed else 0):
        if token[0] == "!":
            code_end = token.start()
            break
        if token.start() >= closed and token[0] != "&":
            breaks.append(token.start())
        if token[0] in macros.definitions and line[token.end() :].lstrip().startswith("("):
            closed = max(closed, group_end(line, line.index("(", token.end())) or len(line))
    lines, start, margin = [], 0, ""
    while not _fits(margin + line[start:code_end], macros, form):
        later = [position for position in breaks[1:] if position > start]
        fitting = [
            position for position in later if _fits(margin + line[start:position] + mark, macros, form)
        ]
        if not fitting:
            hint = "shorten the line or the macro, or give a longer line length"
            raise XevError(
                f"a macro would make this new line too long: {line.strip()}", Location(line=1), hint
            )
        lines.append((margin + line[start : fitting[-1]]).rstrip() + mark + end)
        start, margin = fitting[-1], follower
    return [*lines, margin + line[start:]]
