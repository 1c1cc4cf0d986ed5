from xevolver.api import JumpKind, Loop, Rewrite, Site, Statement, rule

from . import checks
from .groups import advance, assemble, index_at, plan_groups


@rule("loop unroll")
def unroll(loop: Loop, factor: int, site: Site) -> Rewrite:
    """Run several iterations in each trip. Their order stays, so no dependence can forbid it.

    do i = 1, n               do i = 1, max(n, 1) - 1, 2
      a(i) = b(i)      ->       a(i) = b(i)
    end do                      a(i+1) = b(i+1)
                              end do
                              do i = max(n, 1)/2*2 + 1, n
                                a(i) = b(i)
                              end do
    """
    facts = site.facts
    checks.require_sane_factor(loop, factor)
    checks.require_copyable_body(loop, facts)
    checks.require_no_jumps(loop, facts, allowed=set(JumpKind) - {JumpKind.ENTER, JumpKind.UNKNOWN})
    checks.require_divisible_directives(loop, facts)

    index = facts.symbol(loop.index)
    jumps = facts.jumps(loop)
    # Writing i+1 for i is not enough where the variable itself is seen: by a callee, or after a jump.
    true_index = (
        any(jump.kind in (JumpKind.LEAVE, JumpKind.ESCAPE) for jump in jumps)
        or facts.hidden_use(index, loop) is not None
        or facts.is_rebound(index, loop)
    )
    grouping = plan_groups(loop, factor, site, true_index)
    if grouping is None:
        return None

    leaving = [jump.element for jump in jumps if jump.kind == JumpKind.LEAVE]
    skipping = [jump.element for jump in jumps if jump.kind == JumpKind.NEXT]
    done = [site.label()] if leaving else []
    body: list[Statement] = []
    for offset in range(factor):
        skipped = [site.label()] if skipping else []
        targets = {jump: label for jump in skipping for label in skipped}
        targets |= {jump: label for jump in leaving for label in done}
        values = {} if grouping.advances_index else {index: index_at(loop, grouping, offset)}
        body += site.copy(loop.body, values, targets, remarks=offset == 0)
        body += [label.landing for label in skipped]
        if grouping.advances_index:
            body.append(advance(loop, grouping, 1))
    return [assemble(loop, grouping, body, site), [label.landing for label in done]]
