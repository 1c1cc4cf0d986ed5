"""The `#if` lines under which a nest uses a variable. Other builds may not declare it."""

import re
from collections.abc import Sequence

from xevolver.api import Access, Element, Facts, Loop, Statement, branches_of

EVERY_BUILD: tuple[tuple[str, ...], ...] = ((),)


def builds_with(accesses: Sequence[Access], nest: Loop, facts: Facts) -> tuple[tuple[str, ...], ...]:
    """For each place, the source that opens each branch around it."""
    if not accesses or not all(facts.is_conditional(Statement(a.statement), nest) for a in accesses):
        return EVERY_BUILD
    branches = branches_of([nest.element])

    def opening(branch: Element) -> str:
        """With the earlier branches of its #if, empty."""
        lines: list[str] = []
        for line, around in branches.items():
            if around == branches[branch] and (found := re.match(r"\s*#\s*(if|el)", line.text or "")):
                lines = [*(lines if found[1] == "el" else ()), (line.text or "").strip()]
            if line is branch:
                break
        return "\n".join(lines)

    depth = len(branches[nest.element])
    places = dict.fromkeys(branches[access.statement][depth:] for access in accesses)
    return tuple(tuple(map(opening, place)) for place in places)
