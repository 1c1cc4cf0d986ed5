"""Reading the OpenACC and OpenMP directives that are there, whoever wrote them."""

import re
from collections.abc import Iterator
from itertools import accumulate

from xevolver.api import Loop, Site, Statement

COMPUTE = re.compile(r"(?i)acc ?(parallel|kernels|serial)|omp ?target(?! ?(data|enter|exit|update))")
"""Matches the spelling of a construct whose code runs on the device."""
FETCH = re.compile(r"(?i)(^|\$)(acc update self|omp target update from)")


def kernel_directive(statement: Statement, site: Site) -> str:
    """Empty unless it is a loop that runs on the device."""
    spellings = site.facts.directives(statement).spellings if isinstance(statement, Loop) else []
    return " ".join(spellings) if any(map(COMPUTE.match, spellings)) else ""


def is_routine_mark(directive: str) -> bool:
    return "".join(directive.lower().split()) in ("accroutineseq", "accroutine", "ompdeclaretarget")


def condition_of(directive: str) -> str:
    """The test of its `if` clause. Empty if it has none."""
    return next(_arguments(r"if\s*\((\s*target\s*:)?", directive), "")


def private_names(directive: str) -> list[str]:
    return re.findall(r"\w+", " ".join(_arguments(r"private\s*\(", directive)))


def copied_lists(directive: str) -> Iterator[str]:
    return _arguments(r"(copy\w*\s*\(|map\s*\([\w, ]+:)", directive)


def _arguments(opening: str, directive: str) -> Iterator[str]:
    for found in re.finditer(rf"(?i)\b{opening}", directive):
        rest = directive[found.end() :]
        yield rest[: next((n for n, depth in enumerate(depths(rest)) if depth < 0), 0)].strip()


def depths(text: str) -> list[int]:
    """How many brackets are open after each character."""
    return list(accumulate((character in "([") - (character in ")]") for character in text))


def split(text: str, separator: str) -> list[str]:
    """Outside brackets."""
    cuts = [n for n, depth in enumerate(depths(text)) if text[n] == separator and not depth]
    return [text[start + 1 : end].strip() for start, end in zip([-1, *cuts], [*cuts, len(text)], strict=True)]
