"""Pair a statement's old tokens with its new ones, so that a printer can keep the old spelling."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

Spaced = list[tuple[str, str]]
"""Tokens, each with all the text between it and the one before."""
Step = tuple[str, int, int, int, int]
"""As difflib has it: a verb, a range of old tokens and a range of new ones."""
_MOST_COMPARED = 400
_BINARY = frozenset("+-*/=")
_OPERANDS = re.compile(r"(?i)(?!(?:return|case|stop) ).*[\w)\]] [\w(]")


def differences(old: list[str], new: list[str]) -> list[Step]:
    if len(old) == len(new) and sum(a != b for a, b in zip(old, new, strict=True)) * 3 <= len(old):
        return [
            ("equal" if a == b else "replace", n, n + 1, n, n + 1)
            for n, (a, b) in enumerate(zip(old, new, strict=True))
        ]
    return _insertions(old, new) or list(
        SequenceMatcher(None, old, new, len(old) > _MOST_COMPARED).get_opcodes()
    )


def _insertions(old: list[str], new: list[str]) -> list[Step]:
    """Substitution mostly adds tokens, and difflib would pair up the wrong repeats of `a(i)`.

    From the right, so that in `i + 1 + x` made from `i + x` the first `+` is the new one.
    """
    steps: list[Step] = []
    left = len(old)
    for position in reversed(range(len(new))):
        if left and new[position] == old[left - 1]:
            steps.append(("equal", left - 1, left, position, position + 1))
            left -= 1
        else:
            end = steps.pop()[4] if steps and steps[-1][0] == "insert" else position + 1
            steps.append(("insert", left, left, position, end))
    return [] if left else steps[::-1]


def evened(merged: Spaced, old: Spaced) -> Spaced:
    """Where old and new text meet, a binary operator may have got a blank on one side only."""
    own = {(*one, next_gap) for one, (next_gap, _) in pairwise(old)}
    for position in range(1, len(merged) - 1):
        (before, sign), (after, operand) = merged[position : position + 2]
        is_uneven = sign in _BINARY and {before, after} == {"", " "} and (before, sign, after) not in own
        if is_uneven and _OPERANDS.match(f"{merged[position - 1][1]} {operand}"):
            merged[position : position + 2] = (" ", sign), (" ", operand)
    return merged
