from xevolver.api import AnyLoop, ForLoop, Loop, Refusal, Rewrite, Site, Statement, rule

from . import checks
from .body import Body


@rule("loop unroll")
def unroll(loop: AnyLoop, factor: int, site: Site) -> Rewrite:
    """Run several iterations in each trip. Their order stays, so no dependence can forbid it.

    do i = 1, n               do i = 1, n/2*2, 2
      a(i) = b(i)      ->       a(i) = b(i)
    end do                      a(i+1) = b(i+1)
                              end do
                              do i = n/2*2 + 1, n
                                a(i) = b(i)
                              end do

    A C `for` loop whose trips cannot be counted in advance is tested between the copies instead.
    """
    facts, ranges = site.facts, site.ranges
    checks.require_sane_factor(loop, factor)
    checks.require_copyable_body(loop, facts)
    checks.require_plain_directives(loop, facts)
    if factor == 1 or not loop.body:
        return None
    if isinstance(loop, ForLoop) and (not isinstance(loop, Loop) or facts.count_obstacle(loop)):
        return _with_tests(loop, factor, site)
    if not isinstance(loop, Loop):
        raise Refusal("it needs a counted loop", loop)

    counted = ranges.counted(loop, stride=factor, own_counter=checks.is_index_seen(loop, facts))
    groups, rest = ranges.groups(counted, factor)
    if groups is None:
        return None
    body = Body(loop, site)
    copies = [
        s
        for n in range(factor)
        for s in body.iteration(counted, groups.index + n * counted.step, remarks=n == 0)
    ]
    main = site.loop_like(loop, groups, copies, private=counted.assigned)
    leftover = [body.rest(counted, rest).as_leftover()] if rest else []
    return [
        counted.before,
        main,
        leftover,
        ranges.finishing(counted) if counted.index_for else [],
        body.landing,
    ]


def _with_tests(loop: ForLoop, factor: int, site: Site) -> Rewrite:
    if site.facts.directives(loop).lines:
        raise Refusal("its trips cannot be counted in advance, as its directive needs", loop)
    between: list[Statement] = [loop.advance] if loop.advance else []
    if loop.test:
        between += site.statements("if (!{test}) break;", test=site.sealed(loop.test))
    body = Body(loop, site, stays_one_loop=True)
    copies = [[*body.copy(remarks=n == 0), *between] for n in range(factor - 1)]
    last = site.scoped(body.copy(ends_iteration=True, remarks=False))
    return [loop.with_body([*(s for copy in copies for s in copy), *last]), body.landing]
