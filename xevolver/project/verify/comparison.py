"""Compare two runs' outputs: byte for byte, or number by number within a tolerance."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeAlias

from xevolver.tree.regex import regex

STDOUT, STDERR = "standard output", "standard error"
Output: TypeAlias = dict[str, bytes]
"""The two streams, and each result file by its name."""

_NUMBER = regex(rb"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eEdD][+-]?\d+|(?<=\.\d\d\d)\d*[+-]\d{3}\b)?)")
"""Fortran leaves the letter out of an exponent of three digits."""
_PARTS = regex(rb"[+-]?(\d*)\.?(\d*)[eEdD]?([+-]?\d+)?")
_SURE_DIGITS = 4
"""With as many, a step in the last printed place is taken for rounding."""
_WORDS_PER_STEP, _FEW_WORDS = 10, 1000
"""With fewer, it is so only among many numbers, and for one in ten of them."""
_SHOWN_BYTES = 60
_IGNORED = b"<ignored>"
TIME = b"<time>"
"""What stands for the time that a program reports."""


@dataclass(frozen=True)
class Tolerance:
    relative: float = 0.0
    absolute: float = 0.0
    skips_binary: bool = False
    """For when another build is compared exactly: a binary file has no numbers to read."""

    def __bool__(self) -> bool:
        return bool(self.relative or self.absolute)


ROUNDING = Tolerance(1e-5, 1e-12, skips_binary=True)
"""What an optimising compiler may do to single precision, and to a residual near zero."""


@dataclass(frozen=True)
class Difference:
    place: str
    expected: str
    found: str

    def __str__(self) -> str:
        return f"{self.place}: the original gives {self.expected}, the transformed program {self.found}"


def without_lines(output: Output, patterns: Sequence[str]) -> Output:
    """The lines are marked and not removed, so that the others keep their numbers."""
    for pattern in patterns:
        search = re.compile(pattern.encode(), re.MULTILINE)
        output = {name: data if _is_binary(data) else _marked(data, search) for name, data in output.items()}
    return output


def _marked(data: bytes, search: re.Pattern[bytes]) -> bytes:
    kept: list[bytes] = []
    position = 0
    while position < len(data) and (found := search.search(data, position)):
        # `^\s*time` may begin on an earlier, blank line.
        first = found.end() - len(found[0].lstrip()) if found[0].strip() else found.start()
        start, end = data.rfind(b"\n", 0, first) + 1, data.find(b"\n", first)
        kept += data[position:start], _IGNORED + b"\n"
        position = len(data) if end < 0 else end + 1
    return b"".join([*kept, data[position:]])


def _is_binary(data: bytes) -> bool:
    return b"\0" in data


def has_content(output: Output) -> bool:
    return any(data.replace(_IGNORED, b"").replace(TIME, b"").strip() for data in output.values())


def first_difference(expected: Output, found: Output, tolerance: Tolerance) -> Difference | None:
    for name in {**expected, **found}:
        old, new = expected.get(name), found.get(name)
        if old == new:
            continue
        if old is None or new is None:
            return Difference(name, *("no file" if data is None else "a file" for data in (old, new)))
        if not _is_binary(old) and not _is_binary(new):
            if difference := _in_text(name, old, new, tolerance):
                return difference
        elif not (tolerance and tolerance.skips_binary and len(old) == len(new)):
            at = _common_length(old, new)
            return Difference(
                f"{name}, byte {at}", *(data[at : at + 8].hex() or "its end" for data in (old, new))
            )
    return None


def _common_length(one: bytes, other: bytes) -> int:
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _lines(data: bytes, start: int) -> Iterator[tuple[int, bytes]]:
    numbered = enumerate(data[start:].split(b"\n"), data.count(b"\n", 0, start) + 1)
    return (pair for pair in numbered if pair[1] != _IGNORED)


def _shown(text: bytes | None, otherwise: str) -> str:
    return otherwise if text is None else repr(text[:_SHOWN_BYTES].decode(errors="replace"))


def _in_text(name: str, old: bytes, new: bytes, tolerance: Tolerance) -> Difference | None:
    start = old.rfind(b"\n", 0, _common_length(old, new)) + 1
    steps, first_step = 0, None
    for one, other in zip_longest(_lines(old, start), _lines(new, start)):
        if one is None or other is None:
            ends = (_shown(pair and pair[1], "no more lines") for pair in (one, other))
            return Difference(f"{name}, line {(one or other)[0]}", *ends)
        if one[1] == other[1]:
            continue
        for number, (a, b) in enumerate(zip_longest(one[1].split(), other[1].split()), 1):
            if a == b or (tolerance and a and b and _is_close(a, b, tolerance, is_coarse=False)):
                continue
            is_step = bool(tolerance and a and b and _is_close(a, b, tolerance, is_coarse=True))
            if not is_step or first_step is None:
                place = f"{name}, line {one[0]}, word {number}"
                first_step = Difference(place, _shown(a, "nothing"), _shown(b, "nothing"))
            if not is_step:
                return first_step
            steps += 1
        if not tolerance:
            return Difference(f"{name}, line {one[0]}", _shown(one[1], ""), _shown(other[1], ""))
    words = len(old.split()) if steps else 0
    return first_step if words < max(_FEW_WORDS, steps * _WORDS_PER_STEP) else None


def _is_close(one: bytes, other: bytes, tolerance: Tolerance, is_coarse: bool) -> bool:
    """`is_coarse` allows a step in the last printed place however few the digits are."""
    try:  # Spares most words the patterns below.
        x, y = float(one), float(other)
        if b"." in one and math.isclose(x, y, rel_tol=tolerance.relative, abs_tol=tolerance.absolute):
            return True
    except ValueError:
        pass
    ones, others = _NUMBER.split(one), _NUMBER.split(other)
    if ones[::2] != others[::2]:
        return False
    pairs = zip(ones[1::2], others[1::2], strict=True)
    return all(a == b or _is_close_number(a, b, tolerance, is_coarse) for a, b in pairs)


def _is_close_number(one: bytes, other: bytes, tolerance: Tolerance, is_coarse: bool) -> bool:
    if one.lstrip(b"+-").isdigit() and other.lstrip(b"+-").isdigit():
        return int(one[:400]) == int(other[:400]) == 0
    (x, step, digits), (y, other_step, other_digits) = _read(one), _read(other)
    # A format such as %g drops trailing zeros, so the finer place is the real one.
    slack = min(step, other_step) * 1.001 if is_coarse or max(digits, other_digits) >= _SURE_DIGITS else 0
    return math.isclose(x, y, rel_tol=tolerance.relative, abs_tol=max(tolerance.absolute, slack))


def _read(number: bytes) -> tuple[float, float, int]:
    """Its value, that of its last place, and how many digits count."""
    parts = _PARTS.match(number)
    assert parts
    whole, fraction, exponent = parts[1], parts[2], int((parts[3] or b"0")[:9])
    value = float(b"%s.%se%d" % (whole or b"0", fraction, exponent))
    step = float(f"1e{exponent - len(fraction)}")
    return -value if number.startswith(b"-") else value, step, len((whole + fraction).lstrip(b"0"))
