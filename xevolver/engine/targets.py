"""Which statements a step of a directive applies to."""

from collections.abc import Iterator, Sequence

from xevolver.engine.steps import Step
from xevolver.tree.diagnostics import XevError
from xevolver.tree.program import Program
from xevolver.tree.views import AnyLoop, Loop, Region, Statement, view
from xevolver.tree.vocabulary import Element


def aim(step: Step, parts: list[list[Element]], program: Program) -> Sequence[Statement | Region]:
    """`parts` holds the directive's target, or what the steps before have made of it."""
    wanted = step.rule.target
    statements = [view(element) for part in parts for element in part]
    if not statements:
        raise XevError("an earlier step has deleted its target")
    if step.index is not None or step.is_for_innermost:
        loops = (
            statements if step.index is None else list[Statement](loops_over(step.index, statements, program))
        )
        loops = _innermost(loops) if step.is_for_innermost else loops
        return [Region([[loop]]) for loop in loops] if wanted is Region else loops
    if wanted is Region:
        return [Region([[view(element) for element in part] for part in parts])]
    # An earlier step may have put set-up code before the loop, or new constructs around it.
    reached = list(_unwrapped(statements))
    for candidate in sorted(reached, key=lambda s: (s.is_leftover, not isinstance(s, AnyLoop))):
        if isinstance(candidate, wanted):
            return [candidate]
    cause = statements[0].element.get("cause")
    aside = f", and this line is kept as text because {cause}" if cause else ""
    raise XevError(f"it needs {wanted.description}{aside}", statements[0])


def _innermost(statements: Sequence[Statement]) -> list[Statement]:
    loops = [loop for statement in statements for loop in statement.loops()]
    if not loops:
        raise XevError("the target has no counted loop", statements[0])
    return [loop for loop in loops if not any(True for inner in loop.body for _ in inner.loops())]


def _unwrapped(statements: Sequence[Statement]) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        if (
            not statement.element.get("line")
            and not isinstance(statement, AnyLoop)
            and not statement.is_leftover
        ):
            for block in statement.blocks:
                yield from _unwrapped(block)


def loops_over(index: str, statements: list[Statement], program: Program) -> list[Loop]:
    """The outermost ones, outside the leftover loops of earlier steps."""
    found: list[Loop] = []
    pending = statements[::-1]
    while pending:
        statement = pending.pop()
        if statement.is_leftover:
            continue
        if isinstance(statement, Loop) and program.key(statement.index.name) == program.key(index):
            found.append(statement)
        else:
            pending += reversed([inner for block in statement.blocks for inner in block])
    if not found:
        raise XevError(f"the target has no loop over {index}", statements[0])
    return found
