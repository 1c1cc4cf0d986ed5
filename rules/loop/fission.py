from itertools import pairwise

from xevolver.api import Dependence, Facts, Loop, Refusal, Rewrite, Site, Statement, Symbol, rule

from . import checks
from .pieces import spans


@rule("loop fission")
def fission(loop: Loop, site: Site) -> Rewrite:
    """Give each statement a loop of its own, in an order that their dependences allow.

    do i = 1, n              do i = 1, n
      a(i) = b(i-1)            b(i) = ...
      b(i) = ...      ->     end do
    end do                   do i = 1, n
                               a(i) = b(i-1)
                             end do

    Statements that depend on each other both ways, or that share a temporary, stay together.
    """
    facts, body = site.facts, loop.body
    checks.require_reorderable(loop, site)
    if facts.directives(loop).has_no_barrier:
        raise Refusal("its directive has no barrier, so the loop cannot become two", loop)
    saved = (
        None if all(facts.is_invariant(bound, loop) for bound in loop.bounds) else site.ranges.counted(loop)
    )

    groups, cycle = _groups(loop, facts)
    if len(groups) < 2:
        if cycle:
            raise facts.broken_dependence(cycle, "fission", "the statements form one cycle")
        raise Refusal("its body is one statement, or its statements share temporaries, jumps or an #if", loop)
    skips = [jump for jump in facts.jumps(loop) if not jump.is_plain]
    loops = []
    for group in groups:
        skipped = [site.label()] if skips and body[-1] in group else []
        statements = site.copy(
            group, replacing={j.element: [s.jump] for j in skips for s in skipped}, is_only_copy=True
        )
        statements = [
            *(saved.entering() if saved else []),
            *statements,
            *(label.landing for label in skipped),
        ]
        loops.append(site.loop_like(loop, saved.range if saved else None, statements))
    return [saved.before, loops, site.ranges.finishing(saved) if saved.index_for else []] if saved else loops


def _groups(loop: Loop, facts: Facts) -> tuple[list[list[Statement]], Dependence | None]:
    """The strongly connected parts of the dependence graph, sorted, and a dependence that goes back."""
    body = loop.body
    position = {inner.element: n for n, statement in enumerate(body) for inner in statement.walk()}
    temporaries = facts.dead_temporaries(loop)
    used = [{access.symbol for access in facts.accesses([statement])} for statement in body]
    reach = [{n} for n in range(len(body))]
    ties = [
        pair
        for first, last in spans(loop, facts)
        for pair in pairwise(range(first, min(last + 1, len(body))))
    ]
    ties += (pair for symbol in temporaries for pair in _webs(symbol, body, used, facts))
    for one, other in ties:
        reach[one].add(other)
        reach[other].add(one)
    backward = None
    for direction in "<=":
        if direction == "=" and not backward and all(other == one + 1 for one, other in ties):
            break  # No statement will pass another, so what one iteration does keeps its order.
        for dependence in facts.dependences(loop, direction, ignoring=temporaries):
            source, sink = (
                position.get(a.statement, len(body) - 1) for a in (dependence.source, dependence.sink)
            )
            if direction == "<" or source < sink:
                reach[source].add(sink)
                backward = backward or (dependence if source > sink else None)
    for middle in range(len(body)):
        for reached in reach:
            reached |= reach[middle] if middle in reached else set()
    # A statement that reaches another reaches all that the other does, and so must go first.
    remaining, groups = list(range(len(body))), []
    while remaining:
        first = next(n for n in remaining if not any(n in reach[m] and m not in reach[n] for m in remaining))
        groups.append([body[n] for n in remaining if n in reach[first] and first in reach[n]])
        remaining = [n for n in remaining if body[n] not in groups[-1]]
    return _with_idle_joined(groups, facts), backward


def _webs(
    symbol: Symbol, body: list[Statement], used: list[set[Symbol]], facts: Facts
) -> list[tuple[int, int]]:
    """Pairs of statements between which the temporary may carry a value."""
    users = [n for n, symbols in enumerate(used) if symbol in symbols]
    is_scalar = symbol.shape is None
    return [(a, b) for a, b in pairwise(users) if not is_scalar or facts.reads_old_value(symbol, body[b:])]


def _with_idle_joined(groups: list[list[Statement]], facts: Facts) -> list[list[Statement]]:
    """A CONTINUE is not worth a loop."""
    busy = [group for group in groups if facts.accesses(group) or any(s.declares or s.blocks for s in group)]
    idle = [statement for group in groups if group not in busy for statement in group]
    return [*busy[:-1], [*busy[-1], *idle]] if busy else []
