from xevolver.api import Facts, Loop, Refusal, Rewrite, Site, Symbol, assignment, rule

from . import checks
from .body import Body


@rule("loop fuse")
def fuse(first: Loop, site: Site) -> Rewrite:
    """Merge a loop with the next, which has the same range, if nothing is then used before it is ready.

    do i = 1, n              do i = 1, n
      a(i) = ...               a(i) = ...
    end do            ->       b(i) = a(i)
    do k = 1, n              end do
      b(k) = a(k)
    end do
    """
    facts, ranges = site.facts, site.ranges
    second = first.following
    if not isinstance(second, Loop):
        raise Refusal("the next statement is not a counted loop", second or first)
    _require_one_range(first, second, site)
    for loop in (first, second):
        checks.require_reorderable(loop, site)
    _require_nothing_between(first, second, facts)
    own, other = facts.symbol(first.index), facts.symbol(second.index)
    if own is not other:
        crossed = [
            a
            for loop, index in ((first, other), (second, own))
            for a in facts.accesses(loop)
            if a.symbol is index
        ]
        if crossed and not (first.declares_index and second.declares_index and own.name == other.name):
            raise Refusal(f"one loop's body uses the other's index, {crossed[0].symbol.name}", crossed[0])

    private = _private(first, second, facts) | {own, other}
    in_first = {statement.element for statement in first.walk()} | set(first.block)
    wrong = "!" if facts.directives(first).claims_independence else ">"
    for dependence in facts.dependences(first, wrong, ignoring=private, fused_with=second):
        if dependence.source.statement in in_first and dependence.sink.statement not in in_first:
            raise facts.broken_dependence(dependence, "fusing", "`loop peel` or a shift may line them up")

    # The second body keeps its own index where renaming it would miss a use, or capture a name.
    is_hiding = any(a.symbol.name == own.name and a.symbol is not other for a in facts.accesses(second))
    if is_hiding and first.declares_index and own.name != other.name:
        raise Refusal(f"the first loop's index would hide the {own.name} that the second uses", second)
    is_captured = is_hiding or facts.is_captured(first.index, other, second)
    is_assigned = own.name != other.name and (is_captured or checks.is_index_seen(second, facts))
    values = {} if is_assigned else {other: first.index}
    entering = [second.setting_index(first.index)] * is_assigned
    statements = Body(first, site).copy(is_only_copy=True)
    statements += site.scoped(
        Body(second, site).copy(values, first=entering, ends_iteration=True, is_only_copy=True)
    )
    site.absorb(second)
    final = (
        [assignment(second.index, ranges.final(ranges.of(second)))]
        if own is not other and ranges.leaves_index(second)
        else []
    )
    return [
        site.loop_like(first, None, statements, private=[second.index] * is_assigned, keeps_name=True),
        final,
    ]


def _require_one_range(first: Loop, second: Loop, site: Site) -> None:
    one, other = site.ranges.of(first), site.ranges.of(second)
    for a, b in ((one.start, other.start), (one.stop, other.stop), (one.step, other.step)):
        if (site.ranges.linear(a) - site.ranges.linear(b)).value != 0:
            hint = "`loop peel` or `loop split` can make the ranges equal"
            raise Refusal(f"the ranges differ: {site.text(a)} and {site.text(b)}", [second, first], hint)
    for bound in (*first.bounds, *second.bounds):
        if not all(site.facts.is_invariant(bound, loop) for loop in (first, second)):
            raise Refusal(f"the loops may change {site.text(bound)}", first)
    if site.type_of(first.index) != site.type_of(second.index):
        raise Refusal("the indices have different types", [second, first])


def _require_nothing_between(first: Loop, second: Loop, facts: Facts) -> None:
    if facts.directives(first).text != facts.directives(second).text:
        raise Refusal("the loops have different directives", [second, first])
    if (line := facts.barrier_between(first, second)) is not None:
        raise Refusal("code cannot move across this line, or its label", line)


def _private(first: Loop, second: Loop, facts: Facts) -> set[Symbol]:
    """Scalars that each body sets before it reads them. The second's last value is the one that stays."""
    pieces = [first.body, second.body]
    scalars = facts.private_scalars(first, pieces) & facts.private_scalars(second, pieces)
    is_plain = not facts.jumps(second)
    return {
        s
        for s in scalars
        if (is_plain and facts.always_sets(s, second.body)) or not facts.is_read_after(s, second)
    }
