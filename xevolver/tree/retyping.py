"""Pair a statement's old tokens with its new ones, so that a printer can keep the old spelling."""

from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise
from operator import eq

from xevolver.tree.regex import regex

Spaced = list[tuple[str, str]]
"""Tokens, each with all the text between it and the one before."""
Step = tuple[str, int, int, int, int]
"""As difflib has it: a verb, a range of old tokens and a range of new ones."""
_MOST_COMPARED = 400
_BINARY = frozenset("+ - * / = += -= *= /=".split())
_OPERANDS = regex(r"(?i)(?!(?:return|case|stop) ).*[\w)\]] [\w(]")


def differences(old: list[str], new: list[str]) -> list[Step]:
    is_long = len(old) > _MOST_COMPARED
    same = list(map(eq, old, new)) if len(old) == len(new) else []
    if same and (sum(same) * 3 >= 2 * len(old) or (is_long and _is_much_changed(old, new))):
        # Each changed token is a step of its own, so that it takes the old one's blanks.
        cuts = [n for n in range(len(old)) if not (n and same[n] and same[n - 1])]
        return [("equal" if same[a] else "replace", a, b, a, b) for a, b in pairwise([*cuts, len(old)])]
    return _insertions(old, new) or _between_equal_ends(old, new)


def _is_much_changed(old: list[str], new: list[str]) -> bool:
    """Then difflib's time would be quadratic."""
    return (Counter(pairwise(old)) - Counter(pairwise(new))).total() > _MOST_COMPARED


def _between_equal_ends(old: list[str], new: list[str]) -> list[Step]:
    def shared(first: list[str], second: list[str]) -> int:
        pairs = enumerate(zip(first, second, strict=False))
        return next((n for n, (a, b) in pairs if a != b), min(len(first), len(second)))

    start = shared(old, new)
    tail = shared(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - tail, len(new) - tail
    gone, added = old[start:old_end], new[start:new_end]
    steps: list[Step] = [("equal", 0, start, 0, start)] * bool(start)
    if set(gone).isdisjoint(added) or (len(gone) > _MOST_COMPARED and _is_much_changed(gone, added)):
        steps.append(("replace", start, old_end, start, new_end))
    else:
        for verb, a, b, c, d in SequenceMatcher(None, gone, added, len(gone) > _MOST_COMPARED).get_opcodes():
            steps.append((verb, start + a, start + b, start + c, start + d))
    return steps + [("equal", old_end, len(old), new_end, len(new))] * bool(tail)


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
    own = None
    for position in range(1, len(merged) - 1):
        (before, sign), (after, operand) = merged[position], merged[position + 1]
        if sign in _BINARY and before + after == " ":
            own = own or {(*one, next_gap) for one, (next_gap, _) in pairwise(old)}
            if (before, sign, after) not in own and _OPERANDS.match(f"{merged[position - 1][1]} {operand}"):
                merged[position : position + 2] = (" ", sign), (" ", operand)
    return merged
