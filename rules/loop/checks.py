"""Preconditions that several loop rules share. Each returns quietly or raises a Refusal."""

from collections.abc import Collection, Iterable, Sequence

from xevolver.api import (
    AnyLoop,
    Facts,
    JumpKind,
    Loop,
    Refusal,
    Site,
    Statement,
)

MAX_FACTOR = 1024
MAX_SIZE = 1 << 20
MAX_STATEMENTS = 100_000
MAX_ELEMENTS = 2_000_000
ORDER_KEEPING = frozenset(JumpKind) - {JumpKind.ENTER, JumpKind.UNKNOWN}
"""The jumps that a rule can cope with if it runs the iterations in their old order."""


def require_sane_factor(loop: AnyLoop, factor: int) -> None:
    if not 1 <= factor <= MAX_FACTOR:
        raise Refusal(f"the factor must be from 1 to {MAX_FACTOR}")
    if factor * sum(1 for _ in loop.walk()) > MAX_STATEMENTS:
        raise Refusal(
            f"the new loop would have more than {MAX_STATEMENTS} statements", loop, "lower the factor"
        )
    if factor * loop.element.xpath("count(.//*)") > MAX_ELEMENTS:
        message = f"the new loop would have more than {MAX_ELEMENTS} operators and operands"
        raise Refusal(message, loop, "lower the factor")


def require_sane_sizes(sizes: Sequence[int]) -> None:
    if not sizes or not all(1 <= size <= MAX_SIZE for size in sizes):
        raise Refusal(f"each size must be from 1 to {MAX_SIZE}")


def require_movable_body(loop: AnyLoop, facts: Facts, allowed: Collection[JumpKind] = ORDER_KEEPING) -> None:
    facts.require_movable_body(loop, allowed)


def require_copyable_body(loop: AnyLoop, facts: Facts, allowed: Collection[JumpKind] = ORDER_KEEPING) -> None:
    require_movable_body(loop, facts, allowed)
    if kept := facts.kept_variable(loop):
        hint = "declare it outside the loop"
        raise Refusal(f"each copy of the body would get its own saved {kept.name}", loop, hint)


def require_plain_directives(loop: AnyLoop, facts: Facts) -> None:
    """Its directives are about to go on other loops, and must mean the same there."""
    directives = facts.directives(loop)
    written = [a.variable.name for a in facts.accesses(loop) if a.writes] if directives.copied else []
    copied = [name for name in written if name.lower() in directives.copied]
    obstacle = directives.obstacle or (copied and f"its directive, which copies in the changing {copied[0]}")
    if obstacle:
        raise Refusal(f"the loop cannot be rewritten because of {obstacle}", loop)


def require_unshared(loop: AnyLoop, facts: Facts) -> None:
    """Code is about to move out of it, where every thread would run it."""
    require_plain_directives(loop, facts)
    if facts.directives(loop).shares_work:
        raise Refusal("code cannot leave a loop whose iterations threads share", loop)


def require_no_synchronisation(loop: AnyLoop, facts: Facts, but_of: Iterable[AnyLoop] = ()) -> None:
    own = {line for inner in but_of for line in facts.directives(inner).lines}
    for line in facts.synchronisation(loop):
        if line not in own:
            raise Refusal("code cannot move across this directive", line)


def require_reorderable(loop: Loop, site: Site) -> None:
    """All but the dependences, for a rule that changes the order of its iterations or its statements."""
    require_movable_body(loop, site.facts, allowed={JumpKind.NEXT})
    require_plain_directives(loop, site.facts)
    require_no_synchronisation(loop, site.facts, but_of=loop.loops())
    site.ranges.of(loop)  # It refuses a loop that does not count.


def require_one_thread(code: Statement, facts: Facts, subject: str = "the loop is") -> None:
    """It is about to start threads of its own."""
    for construct in facts.threading_around(code):
        what = "a pure procedure or a DO CONCURRENT" if construct == "pure" else f"`{construct}`"
        raise Refusal(f"{subject} in {what}", code)


def is_index_seen(loop: Loop, facts: Facts) -> bool:
    """Whether writing a value for the index's name is not enough: a callee, a macro or a jump sees it too."""
    index = facts.symbol(loop.index)
    return (
        bool(facts.hidden_use(index, loop))
        or facts.is_rebound(index, loop)
        or facts.is_read_after_jumps(index, loop)
    )


def run_on_every_trip(loop: AnyLoop, facts: Facts) -> list[Statement]:
    """The statements directly in the body that come after nothing that could jump or end the program."""
    body, jumps = loop.body, {jump.element for jump in facts.jumps(loop)}
    jumpers = {source for source, target in facts.jumps_between(body) if source != target}
    certain = []
    for position, statement in enumerate(body):
        certain += [] if facts.is_conditional(statement, loop) else [statement]
        may_jump = position in jumpers or any(inner.element in jumps for inner in statement.walk())
        if may_jump or any(access.why and access.writes for access in facts.accesses([statement])):
            break
    return certain
