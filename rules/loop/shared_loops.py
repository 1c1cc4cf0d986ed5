"""A loop's body as the inner loops that all its iterations share, and the runs of statements between."""

from collections.abc import Iterator
from dataclasses import dataclass

from xevolver.api import Facts, JumpKind, Loop, Statement

from .pieces import spans


@dataclass(eq=False)
class Piece:
    """A run of statements, or with `loop` one shared inner loop."""

    statements: list[Statement]
    outer: tuple["Piece", ...]
    """The shared loops around it."""
    loop: Loop | None = None
    inner: tuple["Piece", ...] = ()
    is_last: bool = False

    def walk(self) -> Iterator["Piece"]:
        yield self
        for piece in self.inner:
            yield from piece.walk()


def pieces_of(loop: Loop, facts: Facts) -> list[Piece]:
    """An inner loop is shared if it runs the same range, to its end, in every iteration of this one."""
    shared = {inner for inner in loop.loops() if inner != loop and _runs_to_its_end(inner, loop, facts)}
    while True:
        pieces = _divide(loop, shared, (), facts)
        loops = [piece.loop for top in pieces for piece in top.walk() if piece.loop]
        kept = {inner for inner in loops if _has_one_range(inner, loop, loops, facts)}
        if len(kept) == len(loops):
            return pieces
        shared = kept


def _runs_to_its_end(inner: Loop, loop: Loop, facts: Facts) -> bool:
    if not inner.body or facts.count_obstacle(inner) or facts.has_conditional_lines(inner):
        return False
    is_whole = not facts.is_conditional(inner, loop) and facts.preprocessor_obstacle(inner) is None
    return is_whole and all(jump.kind == JumpKind.NEXT for jump in facts.jumps(inner))


def _has_one_range(inner: Loop, loop: Loop, shared: list[Loop], facts: Facts) -> bool:
    """Its bounds may read the indices of the shared loops around it."""
    around = [facts.symbol(other.index) for other in shared if other != inner and inner in other.loops()]
    reads = (read for bound in inner.bounds for read in facts.reads(bound, inner))
    return not any(read.writes or (facts.changes(loop, read) and read.symbol not in around) for read in reads)


def _divide(loop: Loop, shared: set[Loop], outer: tuple[Piece, ...], facts: Facts) -> list[Piece]:
    body = loop.body
    tied = list(spans(loop, facts, declarations=False))
    pieces: list[Piece] = []
    for position, statement in enumerate(body):
        if (
            isinstance(statement, Loop)
            and statement in shared
            and not any(a <= position <= b for a, b in tied)
        ):
            pieces.append(Piece([statement], outer, statement))
            pieces[-1].inner = tuple(_divide(statement, shared, (*outer, pieces[-1]), facts))
        elif pieces and not pieces[-1].loop:
            pieces[-1].statements.append(statement)
        else:
            pieces.append(Piece([statement], outer))
    for piece in pieces[-1:]:
        piece.is_last = True
    return pieces
