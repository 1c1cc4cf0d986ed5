from xevolver.api import Refusal, Rewrite, Site, WhileLoop, branch, rule

from . import checks
from .body import Body


@rule("loop invert")
def invert(loop: WhileLoop, site: Site) -> Rewrite:
    """Turn a while loop into a guarded one that tests at the bottom. The test runs as often as before.

    do while (c)             if (c) then
      body            ->       do
    end do                       body
                                 if (.not. c) exit
                               end do
                             end if
    """
    checks.require_movable_body(loop, site.facts)
    if site.facts.directives(loop).shares_work:
        raise Refusal("its directive needs the test at the top", loop)
    body = Body(loop, site, stays_one_loop=True)
    # C's `continue` goes to the test, wherever that is.
    statements = body.copy(ends_iteration=site.is_c, is_only_copy=True)
    return [
        branch(loop.condition, [site.bottom_tested(site.sealed(loop.condition), statements)]),
        body.landing,
    ]
