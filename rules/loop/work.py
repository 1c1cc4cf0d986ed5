"""Rough measures of how much a loop does, for rules that choose whether to apply."""

from collections.abc import Sequence

from xevolver.api import AnyLoop, Loop, Site, Statement

_CALL = 20
"""What a call of an intrinsic function counts for."""
_FEW_TRIPS = 5


def constant_trips(loop: Loop, site: Site) -> int | None:
    if site.facts.count_obstacle(loop):
        return None
    range = site.ranges.of(loop)
    span = site.facts.constant(
        (site.ranges.linear(range.stop) - site.ranges.linear(range.start)).expression(), loop
    )
    return None if span is None or not range.step.value else max(span // range.step.value + 1, 0)


def is_short(loop: Loop, site: Site) -> bool:
    """The compiler unrolls an innermost loop that is so short, which then counts as a statement."""
    trips = (constant_trips(inner, site) for inner in loop.loops())
    return all(count is not None and count <= _FEW_TRIPS for count in trips)


def operations(code: Statement | Sequence[Statement], site: Site) -> int | None:
    """None if a trip count, or the work of a callee, is not known."""
    total = 0
    for statement in [code] if isinstance(code, Statement) else code:
        inside = operations([inner for block in statement.blocks for inner in block], site)
        trips = constant_trips(statement, site) if isinstance(statement, Loop) else 1
        if (
            inside is None
            or trips is None
            or (isinstance(statement, AnyLoop) and not isinstance(statement, Loop))
        ):
            return None
        own = 1 if statement.blocks else _of_plain(statement, site)
        if own is None:
            return None
        total += trips * (inside + own)
    return total


def _of_plain(statement: Statement, site: Site) -> int | None:
    accesses = site.facts.accesses([statement])
    is_whole = (a.symbol.shape is not None and not a.bounds_only and not a.subscripts for a in accesses)
    calls = site.facts.calls(statement)
    if any(is_whole) or statement.element.find(".//SgSubscriptExpression") is not None:
        return None
    if not all(map(site.facts.is_intrinsic_call, calls)):
        return None
    return _CALL * len(calls) + sum(bool(access.subscripts) for access in accesses) + 1
