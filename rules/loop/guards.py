"""Keep code that has left a loop from running when the loop would not have."""

from xevolver.api import Expr, Loop, Refusal, Site, Statement, branch


def guard(condition: Expr | bool, statements: list[Statement]) -> list[Statement]:
    if isinstance(condition, bool):
        return statements if condition else []
    return [branch(condition, statements)]


def if_entered(loop: Loop, statements: list[Statement], site: Site) -> list[Statement]:
    """The statements, which hold the loop, if that makes any trip. Otherwise only what its header does."""
    values = site.ranges.of(loop)
    if any(read.writes for bound in loop.bounds for read in site.facts.reads(bound, loop)):
        raise Refusal("its bounds would be evaluated twice, and they have side effects", loop)
    is_entered = site.ranges.is_entered(values)
    skipped = [loop.setting_index(values.start)] if site.ranges.leaves_index(loop) else []
    if isinstance(is_entered, bool):
        return statements if is_entered else skipped
    return [branch(is_entered, statements, skipped)]
