"""Which macros may be out of force, so that their names mean something else."""

import re
from collections.abc import Callable, Iterable
from itertools import groupby

from xevolver.tree.macros import CONDITIONAL, DEFINE, Macros
from xevolver.tree.regex import regex

_SETTING = regex(r"^[ \t]*#[ \t]*(define|undef)[ \t]+(\w+)", re.M)
_CPP_LINE = regex(r"\s*#\s*(\w*)")


def optional_macros(macros: Macros, texts: Iterable[str]) -> set[str]:
    """Those that some builds of these texts do not define."""
    names = set(macros.definitions) - macros.given
    return names.difference(*map(_always_defined, texts if names else ()))


def stray_macros(macros: Macros, source: str, included: Callable[[str], Iterable[str]]) -> set[str]:
    """Those that a file's uncommented text uses before their definition, or after an `#undef`.

    `included` gives the texts that some `#include` lines bring in.
    """
    absent, found = set(macros.definitions) - macros.given, set[str]()
    lines = filter(str.strip, re.sub(r"\\\r?\n", "", source).split("\n"))
    for word, run in groupby(lines, lambda line: (cpp := _CPP_LINE.match(line)) and cpp[1]):
        text = "\n".join(run)
        if word is None:
            found.update(absent.intersection(re.findall(r"\w+", text)) if absent else ())
        elif word in ("define", "undef", "include"):
            texts = included(text) if word == "include" else [text]
            last_words = [dict(line[::-1] for line in _SETTING.findall(own)) for own in texts]
            absent.difference_update(*last_words)
            absent.update(name for last in last_words for name in last if last[name] == "undef")
    return found & macros.definitions.keys()


def _always_defined(text: str) -> set[str]:
    """The macros that it defines whichever branches a build takes. Those behind a guard count."""
    groups: list[tuple[list[re.Match[str]], list[set[str]]]] = [([], [set()])]
    """The lines of each open #if, and what each of its branches defines."""
    for line in (line for line in text.split("\n") if "#" in line):
        lines, branches = groups[-1]
        if not (found := CONDITIONAL.match(line)):
            branches[-1].update(name for name, _, _ in DEFINE.findall(line))
        elif found["word"].startswith("if"):
            groups.append(([found], [set()]))
        elif lines and found["word"] != "endif":
            lines.append(found)
            branches.append(set())
        elif lines:
            groups.pop()
            is_guard = (lines[0]["word"] == "ifndef" or lines[0]["not"]) and lines[0]["name"] in branches[0]
            if is_guard or lines[-1]["word"] == "else":
                groups[-1][1][-1].update(set.intersection(*branches))
    return groups[0][1][0]
