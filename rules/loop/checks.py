"""Preconditions that several loop rules share. Each returns quietly or raises a Refusal."""

from collections.abc import Collection

from xevolver.api import AnyLoop, Dependence, Facts, JumpKind, Refusal

MAX_FACTOR = 1024
MAX_STATEMENTS = 100_000


def require_sane_factor(loop: AnyLoop, factor: int) -> None:
    if not 1 <= factor <= MAX_FACTOR:
        raise Refusal(f"the factor must be from 1 to {MAX_FACTOR}")
    if factor * sum(1 for _ in loop.walk()) > MAX_STATEMENTS:
        raise Refusal(
            f"the new loop would have more than {MAX_STATEMENTS} statements", loop, "lower the factor"
        )


def require_copyable_body(loop: AnyLoop, facts: Facts) -> None:
    if (line := facts.preprocessor_obstacle(loop)) is not None:
        raise Refusal(
            "this preprocessor line cannot be copied with the body",
            line,
            "keep each #if whole inside or outside the loop",
        )
    if kept := facts.kept_variable(loop):
        raise Refusal(
            f"each copy of the body would get its own saved {kept.name}", loop, "declare it outside the loop"
        )


def require_no_jumps(loop: AnyLoop, facts: Facts, allowed: Collection[JumpKind] = ()) -> None:
    for jump in facts.jumps(loop):
        if jump.kind not in allowed:
            raise Refusal(
                f"this statement {jump.kind.value}" + f": {jump.why}" * bool(jump.why), jump.element
            )


def require_divisible_directives(loop: AnyLoop, facts: Facts) -> None:
    """The loop is about to become two, and each will carry its directives."""
    directives = facts.directives(loop)
    copied = [a.symbol.name for a in facts.accesses(loop) if a.writes and a.symbol.name in directives.copied]
    obstacle = directives.obstacle or (copied and f"its directive, which copies in the changing {copied[0]}")
    if obstacle:
        raise Refusal(f"the loop cannot be divided because of {obstacle}", loop)


def broken_dependence(dependence: Dependence, facts: Facts, action: str, hint: str) -> Refusal:
    source, sink = dependence.source, dependence.sink
    if source.why or sink.why:
        hint = "assume(pure(f)) vouches for a procedure; -I finds modules and included files"
    elif source.symbol is not sink.symbol:
        hint = f"if they never overlap, add assume(noalias({source.symbol.name},{sink.symbol.name}))"
    return Refusal(
        f"{action} could run {facts.describe(sink)} before {facts.describe(source)} of an earlier iteration",
        at=[sink, source],
        hint=hint,
    )
