"""The closing summary of a run: what `kernel` and `--auto` did, and why they left the rest out."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from xevolver.tree.text import encode

if TYPE_CHECKING:
    from xevolver.engine.automatic import Finding


def summary(findings: Mapping[Path, Sequence["Finding"]]) -> str:
    """Empty if no nest had the tag."""
    nests: dict[tuple[Path, int], list[Finding]] = {}
    for path, own in findings.items():
        for finding in own:
            nests.setdefault((path, finding.nest or 0), []).append(finding)
    lines = [line for (path, _), own in sorted(nests.items()) for line in _lines_of(path, own)]
    changed = sum(any(f.rule and not f.obstacle for f in own) for own in nests.values())
    lines.append(f"{changed} of {len(nests)} nest{'s' * (len(nests) != 1)} changed")
    sums = dict.fromkeys(
        f"{path}:{f.line}" for (path, _), own in nests.items() for f in own if f.needs_reassociation
    )
    if sums:
        lines.append(f"`reassociate = true` in the system would help at {', '.join(sums)}")
    return encode("\n  ".join(["summary:", *lines]) if nests else "").decode("utf-8", "replace")


def _lines_of(path: Path, findings: Sequence["Finding"]) -> Iterator[str]:
    loops: dict[tuple[int, str], dict[str, None]] = {}
    for finding in findings:
        if finding.rule:
            loops.setdefault((finding.line or 0, finding.obstacle), {})[finding.rule] = None
    if not loops:
        yield f"{path}:{findings[0].nest}: no step would gain anything"
    for (line, obstacle), rules in sorted(loops.items()):
        yield f"{path}:{line}: " + (
            f"left out {', '.join(rules)}: {obstacle}" if obstacle else f"applied {', '.join(rules)}"
        )
