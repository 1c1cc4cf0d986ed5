from dataclasses import replace

from xevolver.api import Expr, Loop, Range, Refusal, Rewrite, Site, Statement, rule

from . import checks


@rule("loop reroll")
def reroll(loop: Loop, site: Site) -> Rewrite:
    """Undo an unrolling. A loop for the leftover iterations that follows is merged in.

    do i = 1, n, 2           do i = 1, (max(n, 0) + 1)/2*2
      a(i) = b(i)     ->       a(i) = b(i)
      a(i+1) = b(i+1)        end do
    end do
    """
    facts, ranges = site.facts, site.ranges
    checks.require_movable_body(loop, facts, allowed=())
    checks.require_plain_directives(loop, facts)
    if checks.is_index_seen(loop, facts):
        raise Refusal(f"something in the body reads {loop.index.name} without naming it", loop)
    whole = ranges.of(loop)
    step, body = whole.step.value or 0, _working(loop, site)
    factors = [n for n in range(len(body), 1, -1) if step % n == 0 and len(body) % n == 0 and step]
    factor = next((n for n in factors if _repeats(loop, body, n, step // n, site)), None)
    if factor is None:
        raise Refusal("its body is not several copies for consecutive values of the index", loop)
    if facts.directives(loop).claims_independence:
        raise Refusal("its directive says nothing of the copies within one trip", loop)

    counted = ranges.counted(loop, reach=1)
    if counted.index_for:
        raise Refusal(f"the last value of {loop.index.name} may not fit its type", loop)
    once = body[: len(body) // factor]
    rolled = replace(counted.range, step=Expr.of(step // factor))
    leftover = loop.following
    if isinstance(leftover, Loop) and _finishes(leftover, loop, rolled, once, factor, site):
        site.absorb(leftover)
        rolled = replace(rolled, stop=ranges.of(leftover).stop)
    else:
        rolled = replace(rolled, stop=ranges.final(counted.range) - rolled.sign)
    return [counted.before, site.loop_like(loop, rolled, site.copy(once, is_only_copy=True), keeps_name=True)]


def _working(loop: Loop, site: Site) -> list[Statement]:
    if any(
        site.facts.is_conditional(inner, loop) for inner in loop.walk()
    ) or site.facts.has_conditional_lines(loop):
        raise Refusal("part of its body is compiled only in some builds", loop)
    if any(source != target for source, target in site.facts.jumps_between(loop.body)):
        raise Refusal("a jump leads from one statement of its body to another", loop)
    return [statement for statement in loop.body if statement.element.tag != "SgLabelStatement"]


def _repeats(loop: Loop, body: list[Statement], factor: int, step: int, site: Site) -> bool:
    length, index = len(body) // factor, site.facts.symbol(loop.index)
    copies = (
        site.copy(body[:length], {index: loop.index + n * step}, is_only_copy=True) for n in range(1, factor)
    )
    return site.are_alike([statement for copy in copies for statement in copy], body[length:])


def _finishes(
    leftover: Loop, loop: Loop, rolled: Range, once: list[Statement], factor: int, site: Site
) -> bool:
    """Whether the two loops are just what `unroll` makes of one over the whole range."""
    facts, ranges = site.facts, site.ranges
    is_plain = (
        not facts.count_obstacle(leftover)
        and not facts.directives(leftover).lines
        and not facts.jumps(leftover)
        and facts.preprocessor_obstacle(leftover) is None
    )
    if (
        not is_plain
        or leftover.index.name != loop.index.name
        or facts.barrier_between(loop, leftover) is not None
    ):
        return False
    if not all(
        facts.is_invariant(bound, one)
        for bound in (*loop.bounds, *leftover.bounds)
        for one in (loop, leftover)
    ):
        return False
    found = ranges.of(loop), ranges.of(leftover)
    expected = ranges.divided(replace(rolled, stop=found[1].stop), factor, leftover)
    is_same = all(
        a
        and all(
            (ranges.linear(x) - ranges.linear(y)).value == 0
            for x, y in zip((a.start, a.stop, a.step), (b.start, b.stop, b.step), strict=True)
        )
        for a, b in zip(expected, found, strict=True)
    )
    return is_same and site.are_alike(once, _working(leftover, site))
