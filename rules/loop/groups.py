"""A loop's iterations taken several at a time, with a second loop for those left over."""

from collections.abc import Iterable

from xevolver.api import Expr, Grouping, Loop, Needs, Refusal, Site, Statement, assignment


def plan_groups(loop: Loop, size: int, site: Site, true_index: bool = False) -> Grouping | None:
    """None if there is nothing to group. With `true_index`, the index takes each iteration's value."""
    facts = site.facts
    shares_work = facts.directives(loop).shares_work
    unstable = [bound for bound in (loop.start, loop.stop, loop.step) if not facts.is_invariant(bound, loop)]
    grouping = site.group(loop, size, Needs(unstable, true_index)) if size > 1 and loop.body else None
    if grouping and grouping.advances_index and shares_work:
        raise Refusal(
            f"the new loop would have to step {loop.index.name} itself, which its directive forbids",
            at=loop,
            hint="use a constant step, and pass the index to whatever reads it",
        )
    return grouping


def index_at(loop: Loop, grouping: Grouping, offset: int) -> Expr:
    return loop.index + offset * grouping.step


def advance(loop: Loop, grouping: Grouping, iterations: int) -> Statement:
    return assignment(loop.index, index_at(loop, grouping, iterations))


def assemble(loop: Loop, grouping: Grouping, body: Iterable[Statement], site: Site) -> list[Statement]:
    """The leftover loop is the original one, so its labels, name and text stay as they were."""
    main = site.loop_like(loop, grouping.groups, body)
    leftover = [loop.replaced(grouping.leftover).as_leftover()] if grouping.leftover else []
    return [*grouping.before, main, *leftover]
