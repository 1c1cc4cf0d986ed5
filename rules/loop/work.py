"""Rough measures of how much a loop does, for rules that choose whether to apply."""

from collections.abc import Sequence

from xevolver.api import Access, AnyLoop, Loop, Site, Statement, down_to_loops

_CALL = 20
"""What a call of an intrinsic function counts for."""
_FEW_TRIPS = 5


def constant_trips(loop: Loop, site: Site) -> int | None:
    question = constant_trips, site.facts, loop.element
    return site.program.memory.answer(question, loop.element, lambda: _constant_trips(loop, site))


def _constant_trips(loop: Loop, site: Site) -> int | None:
    if site.facts.count_obstacle(loop):
        return None
    range = site.ranges.of(loop)
    span = site.facts.constant(
        (site.ranges.linear(range.stop) - site.ranges.linear(range.start)).expression(), loop
    )
    return None if span is None or not range.step.value else max(span // range.step.value + 1, 0)


def without_terminal(loop: Loop) -> list[Statement]:
    """Its body, less a closing CONTINUE on which no comment hangs."""
    body = loop.body
    is_closed = body and body[-1].element.tag == "SgLabelStatement" and not len(body[-1].element)
    return body[:-1] if is_closed else body


def is_innermost(loop: Loop) -> bool:
    """Whether it holds no other counted loop."""
    return len(list(loop.loops())) == 1


def is_short(loop: Loop, site: Site) -> bool:
    """The compiler unrolls an innermost loop that is so short, which then counts as a statement."""
    trips = (constant_trips(inner, site) for inner in loop.loops())
    return all(count is not None and count <= _FEW_TRIPS for count in trips)


def operations(code: Statement | Sequence[Statement], site: Site) -> int | None:
    """None if a trip count, or the work of a callee, is not known."""
    total = 0
    for statement in down_to_loops([code] if isinstance(code, Statement) else code):
        if isinstance(statement, Loop):
            trips, inside = constant_trips(statement, site), operations(statement.body, site)
            own = None if trips is None or inside is None else trips * (inside + 1)
        elif isinstance(statement, AnyLoop):
            own = None
        else:
            own = 1 if statement.blocks else _of_plain(statement, site)
        if own is None:
            return None
        total += own
    return total


def _of_plain(statement: Statement, site: Site) -> int | None:
    return None if array_operand(statement, site) else operations_per_element(statement, site)


def array_operand(statement: Statement, site: Site) -> Access | None:
    """The whole array or section of highest rank that a Fortran statement works on."""
    arrays = () if site.is_c else (a for a in site.facts.accesses([statement]) if not a.bounds_only)
    return max(filter(spanned_dimensions, arrays), key=lambda a: len(spanned_dimensions(a)), default=None)


def spanned_dimensions(access: Access) -> list[int]:
    """Counted from one."""
    if not access.subscripts:
        return [] if access.symbol.shape is None else list(range(1, len(access.symbol.shape) + 1))
    return [n for n, part in enumerate(access.subscripts, 1) if part.tag == "SgSubscriptExpression"]


def operations_per_element(statement: Statement, site: Site) -> int | None:
    calls = site.facts.calls(statement)
    if not all(map(site.facts.is_intrinsic_call, calls)):
        return None
    accesses = site.facts.accesses([statement])
    return _CALL * len(calls) + sum(bool(access.subscripts) for access in accesses) + 1
