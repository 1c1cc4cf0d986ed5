"""Which statements of a loop's body cannot be parted, whatever the dependences say."""

from collections.abc import Iterator

from xevolver.api import AnyLoop, Facts, JumpKind


def spans(loop: AnyLoop, facts: Facts, declarations: bool = True) -> Iterator[tuple[int, int]]:
    """First and last positions in the body: from a jump to its label, an #if to its #endif, and so on."""
    body = loop.body
    yield from ((min(ends), max(ends)) for ends in facts.jumps_between(body) if ends[0] != ends[1])
    skips = {jump.element for jump in facts.jumps(loop) if jump.kind == JumpKind.NEXT}
    opened = None
    for position, statement in enumerate(body):
        # A CYCLE skips the rest of its own iteration.
        if any(inner.element in skips for inner in statement.walk()):
            yield position, len(body)
        if opened is not None or facts.preprocessor_obstacle([statement]) is not None:
            opened = position if opened is None else opened
            if position == len(body) - 1 or facts.preprocessor_obstacle(body[opened : position + 1]) is None:
                yield opened, position
                opened = None
        if declarations and facts.declares(statement):
            names = facts.declared_by(statement)
            users = (
                n
                for n, s in enumerate(body)
                if not names
                or any(a.symbol in names for a in facts.accesses([s]))
                or any(next(facts.uses(name, [s]), None) is not None for name in names)
            )
            yield position, max(users, default=position)
