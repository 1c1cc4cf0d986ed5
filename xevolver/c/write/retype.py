"""Change a statement's text no more than its tree has changed.

Where the old tokens and the newly spelt ones agree, the old spacing, line breaks and comments stay.
"""

from collections.abc import Iterator

from xevolver.c.read.operators import BINARY, COMMA, POSTFIX
from xevolver.c.read.tokens import spaced_tokens, would_fuse
from xevolver.tree.regex import regex
from xevolver.tree.retyping import Spaced, differences, evened

_OPERAND = regex(r"[\w$'\"]|\.\d")
_SPACED = frozenset(sign for sign, level in BINARY.values() if COMMA < level < POSTFIX)
_TIGHT = frozenset("++ -- ; , ) ] [".split())
"""They do not take over the blank before another token."""
_LIKE = {"-": "+", "<=": "<", ">": "<", ">=": "<", "-=": "=", "+=": "="}


def _contexts(tokens: Spaced) -> Iterator[tuple[bool, str, str]]:
    """For each token, what decides the blanks before it: being in a subscript, and the signs around."""
    depth, previous, follows_operand = 0, "start", False
    for _, token in tokens:
        kind = "" if _OPERAND.match(token) else _LIKE.get(token, token)
        if token in ("+", "-", "*", "&") and not follows_operand:
            kind = "unary"
        yield depth > 0, previous, kind
        depth += (token == "[") - (token == "]")
        previous = "keyword" if token in ("if", "for", "while", "switch", "return") else kind
        follows_operand = previous in ("", ")", "]")


def _spaced_like(new: Spaced, old: Spaced) -> Spaced:
    """The new tokens, with blanks where the old text has them in like places."""
    pairs = zip(_contexts(old), old, strict=True)
    habits = {context: gap[:1] for context, (gap, _) in pairs if not gap.strip(" ")}
    signs = [context for context in _contexts(old) if context[2] in _SPACED]
    if signs and not any(habits.get(context) for context in signs):
        habits |= {context: "" for context in _contexts(new) if not _SPACED.isdisjoint(context[1:])}
    return [
        (habits.get(context, gap), token) for context, (gap, token) in zip(_contexts(new), new, strict=True)
    ]


def retype(text: str, code: str, keeps_comments: bool) -> str:
    """Both are without their margins."""
    old, new = spaced_tokens(text)[:-1], spaced_tokens(code)[:-1]
    if any("#" in gap or "_Pragma" in gap for gap, _ in new) or not new:
        return code
    if not keeps_comments:
        old = [(" " if gap.strip() else gap, token) for gap, token in old]
    new = _spaced_like(new, old)
    typed = list(old)
    merged: Spaced = []
    breaks = ""
    """The line breaks among tokens that are gone."""
    for verb, old_start, old_end, new_start, new_end in differences(*([t for _, t in s] for s in (old, new))):
        taken = old[old_start:old_end] if verb == "equal" else new[new_start:new_end]
        gone = [] if verb == "equal" else [gap for gap, _ in old[old_start:old_end]]
        if taken and gone:
            is_alike = len(taken) == len(gone)
            gap = gone.pop(0)
            is_tight = taken[0][1] in _TIGHT and not gap.strip(" ") and not is_alike
            taken[0] = (gap if (gap or is_alike) and not is_tight else taken[0][0], taken[0][1])
        elif verb == "insert" and old_start < len(old) and _OPERAND.match(old[old_start][1]):
            # What is put before an operand goes after the blanks that stood there.
            taken[0] = (old[old_start][0], taken[0][1])
            old[old_start] = (new[new_end][0], old[old_start][1])
        elif verb == "delete" and old_end < len(old) and _OPERAND.match(old[old_end][1]):
            gap, token = old[old_end]
            old[old_end] = (gap if gap.strip(" ") else gone.pop(0), token)
        if taken and breaks and "\n" not in taken[0][0]:
            taken[0] = (breaks, taken[0][1])
        breaks = next((gap for gap in gone if "\n" in gap), "" if taken else breaks)
        merged += taken
    merged = evened(merged, typed)
    out = [merged[0][1]]
    spaces_signs = any(
        gap for (_, previous, _), (gap, _) in zip(_contexts(old), old, strict=True) if previous == "unary"
    )
    for (_, previous, _), (gap, token) in list(zip(_contexts(merged), merged, strict=True))[1:]:
        if previous == "unary" and gap == " " and not spaces_signs:  # The sign was a binary one.
            gap = ""
        out += (" " if would_fuse(out[-1], gap[:1] or token) else "") + gap, token
    return "".join(out)
