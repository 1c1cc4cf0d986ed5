"""Line markers, which make a compiler speak of the original file and its lines.

Rules of every kind may have made the output, so each line's origin is found by comparing the two texts.
"""

import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import pairwise

from xevolver.tree.regex import regex

_MARKER = regex(rb'#[ \t]*(?:line[ \t]+)?(\d+)(?:[ \t]+("(?:[^"\\]|\\.)*"))?')
_BRANCH_END = regex(rb"[ \t]*#[ \t]*(?:el|endif)")
_TOKEN = regex(rb"\w+|\S")
_CONTINUED = regex(rb"(?:&[ \t]*(?:!.*)?|\\)\s*$")
_FIXED_CONTINUATION = regex(rb"(?i)(?: {5}|[c*!]\$[a-z ]{3})[^ 0\s]|\t[1-9]")
_C_SPAN = regex(
    rb"""/\*.*?\*/|(?://|\#)(?:\\\r?\n|/\*.*?\*/|[^\n])*|"(?:\\\r?.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    rb"|\\\r?\n|[(){}\n]",
    re.S,
)
_BOM = b"\xef\xbb\xbf"
_REACH = 100
"""How many lines away a new line's origin is sought."""
_LEAST_LIKENESS = 0.4


def with_markers(before: bytes, after: bytes, name: str, form: str, has_cpp: bool) -> bytes:
    """`form` is "c", "fixed" or "free". Without cpp, compilers read only the markers that cpp prints."""
    old, new = (text.removeprefix(_BOM).removesuffix(b"\n").split(b"\n") for text in (before, after))
    places = list(_places(old, name))
    inside = _inside_c(b"\n".join(new)) if form == "c" else _inside_fortran(new, form == "fixed")
    marked = []
    expected = None
    for index, (line, origin) in enumerate(zip(new, _origins(old, new), strict=True)):
        if places[origin] != expected and index not in inside:
            expected = places[origin]
            marked.append(b"#%s %d %s" % (b"line" * has_cpp, *expected))
        marked.append(line)
        # The last marker may have been in a branch that was skipped.
        is_lost = _BRANCH_END.match(line) or _MARKER.match(line)
        expected = None if is_lost or not expected else (expected[0] + 1, expected[1])
    return b"\n".join(marked) + b"\n"


def _places(lines: Sequence[bytes], name: str) -> Iterator[tuple[int, bytes]]:
    """Each line's number and quoted file name, after the source's own markers."""
    number, quoted = 1, b'"%s"' % re.sub(rb'["\\]', rb"\\\g<0>", os.fsencode(name)).replace(b"\n", rb"\n")
    for line in lines:
        yield max(number, 1), quoted
        marker = _MARKER.match(line)
        number, quoted = (int(marker[1]), marker[2] or quoted) if marker else (number + 1, quoted)


def _inside_fortran(lines: Sequence[bytes], is_fixed: bool) -> set[int]:
    """The lines that continue a statement or a macro."""
    inside = {index + 1 for index, line in enumerate(lines) if _CONTINUED.search(line)}
    return inside | {
        index for index, line in enumerate(lines) if is_fixed and _FIXED_CONTINUATION.match(line)
    }


def _inside_c(text: bytes) -> set[int]:
    """The lines that start within a comment, a cpp line, or brackets that may be a macro's."""
    inside: set[int] = set()
    line = depth = 0
    for span in _C_SPAN.findall(text):
        depth = {b"(": depth + 1, b")": max(depth - 1, 0), b"{": 0, b"}": 0}.get(span, depth)
        ends = span.count(b"\n")
        if depth or span != b"\n":
            inside.update(range(line + 1, line + ends + 1))
        line += ends
    return inside


def _origins(old: Sequence[bytes], new: Sequence[bytes]) -> list[int]:
    """For each new line, the old one that it is, or is most like, or else stands in place of."""
    old, new = ([b" ".join(_TOKEN.findall(line.lower())) for line in lines] for lines in (old, new))
    words = cache(lambda line: frozenset(line.split()))
    origins: list[int] = []

    def likest(line: bytes, start: int, end: int) -> int:
        here = min(max(origins[-1] + 1 if origins else 0, start), end)

        def likeness(index: int) -> float:
            shared = len(words(line) & words(old[index])) / max(len(words(line) | words(old[index])), 1)
            distance = max(start - index, index - end + 1, 0) + abs(index - here) / _REACH
            return shared + (line == old[index]) / 4 - distance / _REACH

        best = max(range(max(here - _REACH, 0), min(here + _REACH, len(old))), key=likeness)
        return best if likeness(best) >= _LEAST_LIKENESS else min(start, len(old) - 1)

    for (top, first), (bottom, last) in pairwise([(0, 0), *_anchors(old, new), (len(old), len(new))]):
        matcher = SequenceMatcher(None, old[top:bottom], new[first:last])
        for change, start, end, new_start, new_end in matcher.get_opcodes():
            if change == "equal":
                origins += range(top + start, top + end)
                continue
            for line in new[first + new_start : first + new_end]:
                origins.append(likest(line, top + start, top + end))
    return origins


def _anchors(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    """The longest ordered run of lines that each text has once. difflib alone would take quadratic time."""
    old_counts, new_counts = Counter(old), Counter(new)
    unique = {line: index for index, line in enumerate(old) if old_counts[line] == new_counts[line] == 1}
    ends: list[tuple[int, int]] = []
    previous = {}
    for pair in ((unique[line], index) for index, line in enumerate(new) if line in unique):
        length = bisect_left(ends, pair)
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run = ends[-1:]
    while run and (earlier := previous[run[-1]]):
        run.append(earlier)
    return run[::-1]
