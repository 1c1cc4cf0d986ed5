from collections.abc import Sequence

from xevolver.api import AnyLoop, Facts, If, Loop, Refusal, Rewrite, Site, Statement, branch, rule

from . import checks
from .guards import if_entered


@rule("loop unswitch")
def unswitch(loop: AnyLoop, site: Site) -> Rewrite:
    """Move the first IF whose test the loop does not change outside it, with its ELSE IFs that are so too.

    do i = 1, n              if (c) then
      if (c) then              do i = 1, n
        A                        A
      else            ->       end do
        B                    else
      end if                   do i = 1, n
    end do                       B
    """
    facts = site.facts
    tests = [statement for statement in loop.walk() if isinstance(statement, If)]
    chosen = next((test for test in tests if _can_leave(test, loop, facts)), None)
    if chosen is None and site.is_automatic:
        return None
    checks.require_copyable_body(loop, facts)
    checks.require_plain_directives(loop, facts)
    if chosen is None:
        if not tests:
            raise Refusal("it has no IF", loop)
        reads = facts.reads(tests[0].condition, tests[0])
        changing = next((read for read in reads if read.writes or facts.changes(loop, read)), None)
        cause = (
            f"{facts.describe(changing)} may change" if changing else "it may not be evaluated on every trip"
        )
        raise Refusal(f"no test can leave the loop; in the first, {cause}", tests[0])

    def version(statements: Sequence[Statement], is_first: bool) -> list[Statement]:
        return site.copy([loop], replacing={chosen.element: statements}, remarks=is_first)

    def chain(test: If) -> list[Statement]:
        inner = test.otherwise[0] if len(test.otherwise) == 1 else None
        is_chained = isinstance(inner, If) and _can_leave(inner, loop, facts) and _is_free(inner, loop, facts)
        rest = chain(inner) if is_chained and isinstance(inner, If) else version(test.otherwise, False)
        return [branch(test.condition, version(test.then, test == chosen), rest)]

    if _is_free(chosen, loop, facts) or not isinstance(loop, Loop):
        return chain(chosen)
    return if_entered(loop, chain(chosen), site)


def _is_free(test: If, loop: AnyLoop, facts: Facts) -> bool:
    """Whether its test can be evaluated anywhere before the loop."""
    return _is_fixed(test, loop, facts) and not facts.may_fail(test.condition, test)


def _is_fixed(test: If, loop: AnyLoop, facts: Facts) -> bool:
    """Whether its test has one value on every trip, and in every thread."""
    if not facts.is_invariant(test.condition, loop, test):
        return False
    is_real = any(read.type_class == "real" for read in facts.reads(test.condition, test))
    if is_real and facts.may_change_arithmetic(loop):
        return False
    has_threads = facts.directives(loop).shares_work or facts.synchronisation(loop)
    return not has_threads or not any(
        facts.is_thread_private(r.symbol) for r in facts.reads(test.condition, test)
    )


def _can_leave(test: If, loop: AnyLoop, facts: Facts) -> bool:
    is_whole = facts.has_whole_blocks(test)
    if facts.is_conditional(test, loop) or not is_whole or not _is_fixed(test, loop, facts):
        return False
    names = {inner.element.get("slabel") for inner in test.walk() if inner.element.tag == "SgBreakStmt"}
    if test.element.get("elabel") or test.element.get("slabel") in names - {None}:
        return False  # Something jumps to its end.
    if _is_free(test, loop, facts):
        return True
    return isinstance(loop, Loop) and test in checks.run_on_every_trip(loop, facts)
