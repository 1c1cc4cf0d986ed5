"""Lay code out in lines that compilers accept: margins, labels and continuation."""

import re

from xevolver.fortran.form import Form
from xevolver.fortran.lexical import DOTTED, NAME, NUMBER, STRING, as_typed
from xevolver.fortran.read.scanner import fixed_margin
from xevolver.fortran.sentinels import sentinel
from xevolver.tree.regex import regex
from xevolver.tree.text import bytewise, fitting, width

TOKEN = regex(
    r"[,)+-]|\((?!/)|"  # The commonest first.
    r"(?i:(?:end\s*(?:do|if|where|select|type|interface|forall|associate|block|subroutine|function|program|module)"
    r"|else\s*(?:if|where)|go\s*to|double\s*(?:precision|complex)|select\s*(?:case|type)|in\s*out)(?![\w$]))"
    rf"|(?:\w+_|[BOZXbozx])?(?:{STRING})|{DOTTED}(?:_\w+)?|{NUMBER}|{NAME}|\*\*|//|[=/<>]=|=>|::|\(/(?![=)/])|/\)|\S"
)
FIXED_MARGIN = " " * 6
_FREE_MARGIN = regex(r"[ \t]*(?:\d+[ \t]+)?")
_DIRECTIVE_WORD = regex(rf"\s*(?:{STRING}|[^\s,])*,?")
_CONTINUATION_INDENT = "    "
_LEAST_ROOM = 36
_TOO_SHORT = 100
"""The cost of any break in the first half of a line."""


def margin_of(text: str, form: Form) -> str:
    """What precedes the code on a statement's first line, with its label blanked."""
    if not form.fixed:
        found = _FREE_MARGIN.match(text)
        assert found
        return re.sub(r"\d", " ", found[0])
    start = fixed_margin(text)[2] if text else 0
    blanks = text[start : len(text) - len(text[start:].lstrip(" \t"))]
    return ("\t" if "\t" in text[:start] else FIXED_MARGIN) + blanks


def with_label(margin: str, label: str, form: Form) -> str:
    if not label:
        return margin
    if form.fixed:
        return label + margin if margin.startswith("\t") else label.rjust(5) + margin[5:]
    return label + (margin if margin.startswith("\t") else margin[len(label) :] or " ")


def line_width(line: str, form: Form) -> int:
    if form.fixed and "\t" in line[:6]:
        return 6 + width(line[fixed_margin(line)[2] :])
    return width(line)


def wrap(code: str, margin: str, label: str, form: Form) -> str:
    """Break between tokens, at the shallowest place near the end of a line. Only a long token is cut."""
    limit = form.write_length
    margin = margin[: max(6, limit - _LEAST_ROOM)]
    if form.fixed:
        follower = (
            "     &"
            + (margin.removeprefix("\t") if margin[0] == "\t" else margin[6:])
            + _CONTINUATION_INDENT[1:]
        )
    else:
        follower = margin + _CONTINUATION_INDENT
    mark = "" if form.fixed else " &"
    pieces = _pieces(code)
    line = with_label(margin, label, form)
    lines: list[str] = []
    start = 0
    while start < len(pieces):
        room = limit - line_width(line, form)
        end = _fitting_pieces(pieces, start, room, len(mark))
        if end == start:
            line = _cut(line, pieces[start][0].lstrip(), lines, form)
            end = start + 1
        else:
            line += "".join(text for text, _ in pieces[start:end]).lstrip()
        if end < len(pieces):
            lines.append(line + mark)
            line = follower
        start = end
    return "\n".join([*lines, line])


def _pieces(code: str) -> list[tuple[str, int]]:
    """Each token with the blanks before it, and the cost of a break there."""
    pieces = []
    depth = position = 0
    previous = ""
    for token in TOKEN.finditer(code):
        blanks = code[position : token.start()]
        cost = 2 * depth + (0 if previous == "," or (blanks and token[0] in "+-") else 1 if blanks else 6)
        pieces.append((blanks + as_typed(token[0]), cost + 20 * (token[0] in ",)")))
        depth += (token[0][0] in "([") - (token[0][-1] in ")]")
        position, previous = token.end(), token[0]
    return pieces


def _fitting_pieces(pieces: list[tuple[str, int]], start: int, room: int, mark: int) -> int:
    used = width(pieces[start][0].lstrip()) - width(pieces[start][0])
    best, best_cost = start, None
    for end in range(start + 1, len(pieces) + 1):
        used += width(pieces[end - 1][0])
        if end == len(pieces) and used <= room:
            return end
        if used + mark > room:
            break
        cost = pieces[end][1] if used >= room // 2 else _TOO_SHORT
        if best_cost is None or cost <= best_cost:
            best, best_cost = end, cost
    return best


def _cut(line: str, token: str, lines: list[str], form: Form) -> str:
    """Continue a token over lines, and return the last of them.

    Each is filled to its last byte, since in fixed form a short line is padded inside the string.
    """
    mark, spare = ("", 0) if form.fixed else ("&", 2)
    token = bytewise(token) if form.fixed else token
    while line_width(line + token, form) > form.write_length - spare:
        count = fitting(token[:-1], max(0, form.write_length - line_width(line, form) - len(mark)))
        lines.append(line + token[:count] + mark)
        line, token = ("     &" if form.fixed else "  &"), token[count:]
    return line + token


def wrap_directive(line: str, form: Form) -> str:
    """A comment line that a rule made. A directive is continued where compilers would stop reading."""
    found = sentinel(line)
    if not found:
        return line
    prefix = found.prefix.strip() if form.fixed else found.prefix
    mark = "" if form.fixed else " &"
    lines = [prefix]
    for word in _DIRECTIVE_WORD.findall(found.body.rstrip()):
        if width(lines[-1] + word + mark) > form.write_length and len(lines[-1]) > len(prefix) + 1:
            lines[-1] += mark
            lines.append(f"{prefix}& {word.lstrip()}")
        else:
            lines[-1] += word
    return "\n".join(lines)
