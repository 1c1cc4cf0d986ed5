"""Which `#if` branches cannot be read as code.

Branches that hold whole statements are all read, one after another. Where they each open or close a
bracket, or each hold the header of one shared body, only one is read, and the others are kept as text.
"""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from xevolver.c.read.tokens import MARK, uncommented

_CONDITIONAL = re.compile(r"#\s*(if|ifdef|ifndef|elif|elifdef|elifndef|else|endif)\b\s*(.*?)\s*", re.S)
_NEVER = re.compile(r"(?:el)?if 0|ifdef __cplusplus|(?:el)?if defined\W*__cplusplus\W*")
_HEADER_ENDS = (")", MARK["else"], MARK["do"])


class Line(NamedTuple):
    """A cpp line: its offsets in the text, and the number of the token after it."""

    start: int
    end: int
    token: int


class Skipped(NamedTuple):
    after: Line
    before: Line
    is_dead: bool
    """Whether no C compiler ever sees it."""


def skipped_branches(text: str, lines: Iterable[Line], marks: str, in_pairs: bool) -> list[Skipped]:
    """In source order. `in_pairs` takes an `#if` straight after an `#endif` for its `#else`."""
    skipped: list[Skipped] = []
    groups: list[list[tuple[Line, bool]]] = []
    uneven_end = -1
    for line in lines:
        found = _CONDITIONAL.fullmatch(uncommented(text[line.start : line.end]))
        if not found or not (groups or found[1].startswith("if")):
            continue
        if found[1].startswith("if"):
            groups.append([])
        groups[-1].append((line, bool(_NEVER.fullmatch(f"{found[1]} {found[2]}"))))
        if found[1] != "endif":
            continue
        group = groups.pop()
        branches = [Skipped(a, b, dead) for (a, dead), (b, _) in pairwise(group)]
        live = {branch: _live_marks(branch, marks) for branch in branches if not branch.is_dead}
        uneven = [branch for branch, code in live.items() if _is_uneven(code)]
        kept = uneven[:1] or list(live)
        if uneven and in_pairs and uneven_end == group[0][0].token:
            kept = []
        uneven_end = line.token if uneven else -1
        for branch in branches:
            if branch not in kept and live.get(branch) != "":
                inside = range(branch.after.end, branch.before.start)
                skipped = [*(other for other in skipped if other.after.start not in inside), branch]
                first, last = branch.after.token, branch.before.token
                marks = marks[:first] + " " * (last - first) + marks[last:]
    return sorted(skipped)


def _live_marks(branch: Skipped, marks: str) -> str:
    return marks[branch.after.token : branch.before.token].replace(" ", "")


def _is_uneven(marks: str) -> bool:
    if marks.count("{") != marks.count("}") or marks.count("(") != marks.count(")"):
        return True
    # As in `} else {`.
    return marks.find("}") < marks.find("{") or marks.endswith(_HEADER_ENDS)
