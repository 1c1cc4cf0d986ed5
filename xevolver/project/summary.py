"""The closing summary of a run: what `kernel` and `--auto` did, and why they left the rest out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from xevolver.engine.finding import Finding
from xevolver.tree.text import encode

_MOST_LINES = 30
_MOST_PLACES = 5
_MOST_COLUMNS = 140


class _Entry(NamedTuple):
    path: Path
    line: int
    rules: str
    """Empty for a nest in which no step has found anything to do."""
    obstacle: str

    @property
    def verdict(self) -> str:
        if not self.rules:
            return "no step would gain anything"
        return f"left out {self.rules}" if self.obstacle else f"applied {self.rules}"

    def __str__(self) -> str:
        return ": ".join(filter(None, [f"{self.path}:{self.line}", self.verdict, self.obstacle]))


def summary(findings: Mapping[Path, Sequence[Finding]], in_full: bool = False) -> str:
    """Empty if no nest had the tag. A long one has a line for each kind of finding, unless `in_full`."""
    nests: dict[tuple[Path, int], list[Finding]] = {}
    for path, own in findings.items():
        for finding in own:
            nests.setdefault((path, finding.nest or 0), []).append(finding)
    entries = [entry for (path, _), own in sorted(nests.items()) for entry in _entries(path, own)]
    is_brief = len(entries) > _MOST_LINES and not in_full
    lines = list(_by_kind(entries) if is_brief else map(str, entries))
    changed = sum(any(f.rule and not f.obstacle for f in own) for own in nests.values())
    lines.append(f"{changed} of {_counted(len(nests), 'nest')} changed")
    places = (f"{path}:{f.line}" for (path, _), own in nests.items() for f in own if f.needs_reassociation)
    if sums := list(dict.fromkeys(places)):
        if is_brief and len(sums) > _MOST_PLACES:
            sums[_MOST_PLACES:] = [f"and {len(sums) - _MOST_PLACES} more"]
        lines.append(f"`reassociate = true` in the system would help at {', '.join(sums)}")
    lines += ["--full-summary, or XEV_FULL_SUMMARY=1, lists every loop"] * is_brief
    return encode("\n  ".join(["summary:", *lines]) if nests else "").decode("utf-8", "replace")


def _entries(path: Path, findings: Sequence[Finding]) -> Iterator[_Entry]:
    loops: dict[tuple[int, str], dict[str, None]] = {}
    for finding in findings:
        if finding.rule:
            loops.setdefault((finding.line or 0, finding.obstacle), {})[finding.rule] = None
    if not loops:
        yield _Entry(path, findings[0].nest or 0, "", "")
    for (line, obstacle), rules in sorted(loops.items()):
        yield _Entry(path, line, ", ".join(rules), obstacle)


def _by_kind(entries: Sequence[_Entry]) -> Iterator[str]:
    """What was applied, and then the commonest obstacles. Those that begin alike count as one kind."""
    kinds: dict[tuple[str, ...], list[_Entry]] = {}
    for entry in entries:
        words = re.findall(r"(?<!\S)[a-z]+(?!\S)", entry.obstacle)
        kinds.setdefault((entry.verdict, *words[:3]), []).append(entry)
    ordered = sorted(kinds.values(), key=lambda alike: (bool(alike[0].obstacle), -len(alike)))
    for alike in ordered[:_MOST_LINES]:
        first, files = alike[0], _counted(len({entry.path for entry in alike}), "file")
        obstacle = first.obstacle[:_MOST_COLUMNS] + " ..." * (len(first.obstacle) > _MOST_COLUMNS)
        others = f" [and {len(alike) - 1} more like it, in {files}]" * (len(alike) > 1)
        yield f"{first._replace(obstacle=obstacle)}{others}"
    if rare := sum(map(len, ordered[_MOST_LINES:])):
        yield f"[and {rare} more of other kinds]"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"
