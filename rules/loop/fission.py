from itertools import pairwise

from xevolver.api import Access, Dependence, Facts, Loop, Refusal, Rewrite, Site, Statement, Symbol, rule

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
    users: dict[Symbol, list[int]] = {}
    for n, statement in enumerate(body):
        for symbol in {access.symbol for access in facts.accesses([statement])} & temporaries:
            users.setdefault(symbol, []).append(n)
    ties = [
        pair
        for first, last in spans(loop, facts)
        for pair in pairwise(range(first, min(last + 1, len(body))))
    ]
    ties += (pair for symbol in users for pair in _webs(symbol, body, users[symbol], facts))
    graph = _Graph(len(body), ties)

    def place(access: Access) -> int:
        return position.get(access.statement, len(body) - 1)

    backward = None
    for direction in "<=":
        if direction == "=" and not backward and all(other == one + 1 for one, other in ties):
            break  # No statement will pass another, so what one iteration does keeps its order.
        for group in facts.dependence_groups(loop, ignoring=temporaries):
            sources = sum(1 << n for n in set(map(place, group.sources)))
            sinks = set(map(place, group.sinks))
            edges = {n: sources if direction == "<" else sources & ((1 << n) - 1) for n in sinks}
            is_first_back = direction == "<" and not backward and sources >> (min(sinks) + 1)
            # Most questions to isl would add nothing to the graph.
            if (is_first_back or graph.lacks(edges)) and group.may_have_direction(direction):
                graph.add(edges)
                if is_first_back:
                    source = next(access for access in group.sources if place(access) > min(sinks))
                    backward = group.between(source, next(a for a in group.sinks if place(a) < place(source)))
    return _with_idle_joined([[body[n] for n in part] for part in graph.sorted_parts()], facts), backward


class _Graph:
    def __init__(self, size: int, ties: list[tuple[int, int]]) -> None:
        self._before = [1 << n for n in range(size)]
        """For each statement, a bit for itself and for each that must not come later."""
        for one, other in ties:
            self.add({one: 1 << other, other: 1 << one})

    def lacks(self, edges: dict[int, int]) -> bool:
        return any(sources & ~self._before[sink] for sink, sources in edges.items())

    def add(self, edges: dict[int, int]) -> None:
        for sink, sources in edges.items():
            self._before[sink] |= sources

    def sorted_parts(self) -> list[list[int]]:
        before = self._before
        for middle in (n for n in range(len(before)) if before[n] != 1 << n):
            bit, reach = 1 << middle, before[middle]
            before[:] = [own | reach if own & bit else own for own in before]
        # Those of one cycle now have the same statements before them.
        waiting: dict[int, list[int]] = {}
        for n, own in enumerate(before):
            waiting.setdefault(own, []).append(n)
        parts, done = [], 0
        while waiting:
            ready = next(own for own, part in waiting.items() if (own & ~done).bit_count() == len(part))
            parts.append(waiting.pop(ready))
            done |= ready
        return parts


def _webs(symbol: Symbol, body: list[Statement], users: list[int], facts: Facts) -> list[tuple[int, int]]:
    """Pairs of statements between which the temporary may carry a value."""
    is_scalar = symbol.shape is None
    return [(a, b) for a, b in pairwise(users) if not is_scalar or facts.reads_old_value(symbol, body[b:])]


def _with_idle_joined(groups: list[list[Statement]], facts: Facts) -> list[list[Statement]]:
    """A CONTINUE is not worth a loop."""
    busy, idle = [], []
    for group in groups:
        if facts.accesses(group) or any(s.declares or s.blocks for s in group):
            busy.append(group)
        else:
            idle += group
    return [*busy[:-1], [*busy[-1], *idle]] if busy else []
