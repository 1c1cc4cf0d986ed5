"""Whether a loop that nobody asked to have threads for does enough to pay for them."""

from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import NamedTuple

from xevolver.api import Access, AnyLoop, Expr, Loop, Refusal, Site, Statement, down_to_loops

from ..loop.work import (
    array_operand,
    constant_trips,
    operations,
    operations_per_element,
    spanned_dimensions,
    without_terminal,
)

_WORTH_THREADS = 10_000
"""Operations that take about as long as starting and joining a team."""
_WORTH_A_TEST = 500
_FEW_TRIPS = 8
_USUAL_LENGTH = 32
"""Stands in for one that cannot be evaluated before the loop."""


class _Work(NamedTuple):
    """So many operations, times lengths that only the run tells."""

    operations: int
    lengths: tuple[Expr, ...] = ()
    is_guess: bool = False
    """It may be far more."""


def is_worth_threads(loop: Loop, site: Site) -> bool:
    work, trips = operations(loop, site), constant_trips(loop, site)
    if work is not None and work < (_WORTH_THREADS if is_repeated(loop) else _WORTH_A_TEST):
        return False
    body = without_terminal(loop)
    inner = body[0] if len(body) == 1 else None
    if trips is None or trips >= _FEW_TRIPS or not isinstance(inner, Loop):
        return True
    if not is_worth_threads(inner, site):
        return True
    try:
        site.facts.sharing(inner)
    except Refusal:
        return True
    return False


def work_test(loop: Loop, site: Site) -> Expr | None:
    """That this run of the loop does enough. None if that is sure, or cannot be told beforehand."""
    if test := _length_test(loop, site):
        return test
    work = _estimate([loop], loop, site)
    if work is None or not work.lengths or work.operations >= _WORTH_THREADS:
        return None
    if work.is_guess and not is_repeated(loop):
        return None
    as_real = [site.expression("1.0")] * (len(work.lengths) > 1)  # A product of integers might overflow.
    return reduce(mul, [*as_real, *work.lengths]).compared(">", _WORTH_THREADS // work.operations)


def _length_test(loop: Loop, site: Site) -> Expr | None:
    """That it has enough trips, where the work of each is known."""
    range, each = site.ranges.of(loop), operations(loop.body, site)
    if each is None or each >= _WORTH_THREADS or not _has_modest_range(loop, site):
        return None
    is_fixed = None not in (range.start.value, range.stop.value)
    return None if is_fixed else range.admits(site.ranges.value_at(range, _WORTH_THREADS // max(each, 1)))


def is_repeated(loop: Loop) -> bool:
    """One loop around it is usually the time step."""
    return loop.enclosing_loop is not None and loop.enclosing_loop.enclosing_loop is not None


def _has_modest_range(loop: Loop, site: Site) -> bool:
    step = site.ranges.of(loop).step.value
    return step is not None and abs(step) <= 1024 and site.ranges.has_room(loop, reach=1)


def _estimate(statements: Sequence[Statement], outer: Loop, site: Site) -> _Work | None:
    """None if a callee's work is not known, or if no one product of lengths bounds it all."""
    parts = [_of_statement(statement, outer, site) for statement in down_to_loops(statements)]
    known = [part for part in parts if part]
    longest = max((part.lengths for part in known), key=len, default=())
    texts = set(map(site.text, longest))
    if len(known) < len(parts) or any(site.text(n) not in texts for part in known for n in part.lengths):
        return None
    most = sum(part.operations for part in known if len(part.lengths) == len(longest))
    return _Work(most or 1, longest, any(part.is_guess for part in known))


def _of_statement(statement: Statement, outer: Loop, site: Site) -> _Work | None:
    lengths: Sequence[Expr | int | None]
    if isinstance(statement, Loop):
        work, lengths = _estimate(statement.body, outer, site), [_trips(statement, outer, site)]
    elif isinstance(statement, AnyLoop):
        return None
    elif statement.blocks:
        return _Work(0)  # What it holds is counted apart.
    else:
        each, array = operations_per_element(statement, site), array_operand(statement, site)
        work = None if each is None else _Work(each)
        lengths = [_extent(array, n, outer, site) for n in spanned_dimensions(array)] if array else ()
    for length in lengths:
        if work and isinstance(length, Expr):
            work = work._replace(lengths=(length, *work.lengths))
        elif work and isinstance(length, int):
            work = work._replace(operations=work.operations * max(length, 1))
        elif work:
            work = _Work(work.operations * _USUAL_LENGTH, work.lengths, is_guess=True)
    return work


def _trips(loop: Loop, outer: Loop, site: Site) -> Expr | int | None:
    """Of a triangle's longest row."""
    if (trips := constant_trips(loop, site)) is not None:
        return trips
    range = site.ranges.of(loop)
    if loop == outer and range.step.value is None:
        types = (site.facts.integer_type(bound, loop) for bound in loop.bounds)
        if all(type and type.is_signed for type in types):
            return (site.expression("1.0") * range.stop - range.start) / range.step + 1
    low, high = (_end(loop, is_high, outer, site) for is_high in (False, True))
    if low is None or high is None:
        return None
    return site.ranges.simplified(high - low + 1) / abs(range.step.value or 1)


def _end(loop: Loop, is_high: bool, outer: Loop, site: Site) -> Expr | None:
    """About the least or the greatest value of its index, in terms that hold before the outer loop."""
    facts = site.facts
    if facts.count_obstacle(loop) or not site.ranges.has_room(loop):
        return None
    range = site.ranges.of(loop)
    is_stop = is_high == (range.sign > 0)
    end, written = range.stop if is_stop else range.start, loop.bounds[is_stop]
    if facts.is_invariant(written, outer, loop):
        return end if loop == outer or _can_precede(written, loop, outer, site) else None
    for around in outer.loops():
        gap = (site.ranges.linear(end) - site.ranges.linear(around.index)).expression().value
        if gap is not None and abs(gap) < _FEW_TRIPS and around.element in loop.element.iterancestors():
            return _end(around, is_high, outer, site)
    return None


def _can_precede(value: Expr, inner: Statement, outer: Loop, site: Site) -> bool:
    """Whether what a statement in the loop uses can be evaluated before the loop, in every build."""
    facts = site.facts
    declared = (symbol for statement in outer.walk() for symbol in facts.declared_by(statement))
    return (
        not facts.may_fail(value, inner)
        and not facts.is_conditional(inner, outer)
        and facts.means_the_same(value, inner.element, outer.element)
        and {read.symbol for read in facts.reads(value, inner)}.isdisjoint(declared)
    )


def _extent(array: Access, dimension: int, outer: Loop, site: Site) -> Expr | int | None:
    symbol = array.symbol
    is_plain = len(array.parts) <= 1 and not array.is_hidden and symbol.shape is not None
    if (
        not is_plain
        or site.facts.element_count(symbol) == 0
        or not _can_precede(array.variable, Statement(array.statement), outer, site)
    ):
        return None
    try:
        return site.intrinsic("size", array.variable, dimension)
    except Refusal:
        return None
