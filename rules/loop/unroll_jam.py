from collections.abc import Sequence
from itertools import product

from xevolver.api import Access, Expr, Facts, JumpKind, Loop, Refusal, Rewrite, Site, Statement, Symbol, rule

from . import checks
from .body import Body
from .shared_loops import Piece, pieces_of
from .unroll import unroll


@rule("loop unroll_jam")
def unroll_jam(loop: Loop, factor: int, site: Site) -> Rewrite:
    """Unroll an outer loop and merge the copies of the loops inside it, if no dependence is reversed.

    do j = 1, m                 do j = 1, m/2*2, 2
      do i = 1, n                 do i = 1, n
        a(i,j) = b(i)     ->        a(i,j) = b(i)
      end do                        a(i,j+1) = b(i)
    end do                        end do
                                end do
                                do j = m/2*2 + 1, m
                                  ...
    """
    facts = site.facts
    if factor == 1 or not any(inner != loop for inner in loop.loops()):
        return unroll(loop, factor, site)
    top, renamed = require_jammable(loop, factor, site)
    pieces = [piece for outer in top for piece in outer.walk()]
    index = facts.symbol(loop.index)
    counted = site.ranges.counted(loop, stride=factor)
    if counted.index_for and facts.is_captured(counted.index_for(Expr.of(1)), index, loop):
        raise Refusal("a declaration in its body hides a name that its bounds use", loop, "rename it")
    groups, rest = site.ranges.groups(counted, factor)
    if groups is None:
        site.undeclared.clear()
        return None
    # The last copy keeps each scalar's own name, and so leaves its last value in it.
    names = [
        {s: site.fresh(f"{like.name}_{n}", like) for s, like in renamed.items()} for n in range(factor - 1)
    ]
    declared = _declared_between(pieces, loop, facts)
    values = []
    for n, own in enumerate([*names, {}]):
        value = groups.index + n * counted.step
        own = own | {symbol: site.fresh_name(f"{symbol.name}_{n}") for symbol in declared if n < factor - 1}
        values.append(own | {index: counted.index_for(value) if counted.index_for else value})
    body = _jammed(loop, top, values, site)
    if facts.directives(loop).claims_independence or site.is_c:
        body = site.local_block((name for own in names for name in own.values()), body)
    return [
        counted.before,
        site.loop_like(loop, groups, body),
        [Body(loop, site).rest(counted, rest).as_leftover()] if rest else [],
        site.ranges.finishing(counted) if counted.index_for else [],
    ]


def require_jammable(loop: Loop, factor: int, site: Site) -> tuple[list[Piece], dict[Symbol, Expr]]:
    """Returns the pieces of its body, and the scalars that need a name in each copy."""
    facts = site.facts
    checks.require_sane_factor(loop, factor)
    checks.require_copyable_body(loop, facts, allowed={JumpKind.NEXT})
    checks.require_plain_directives(loop, facts)
    site.ranges.of(loop)
    top = pieces_of(loop, facts)
    pieces = [piece for outer in top for piece in outer.walk()]
    _require_shared_loop(loop, pieces)
    _require_visible_index(loop, facts.symbol(loop.index), facts)
    private, renamed = _scalars(loop, pieces, facts)
    _require_movable_directives(loop, pieces, renamed, facts)
    _require_order_kept(loop, factor, pieces, private | _work_arrays(loop, pieces, facts), facts)
    return top, renamed


def _jammed(
    loop: Loop, pieces: Sequence[Piece], values: list[dict[Symbol, Expr]], site: Site
) -> list[Statement]:
    skips = [jump.element for jump in site.facts.jumps(loop) if jump.kind == JumpKind.NEXT]
    body: list[Statement] = []
    for piece in pieces:
        if piece.loop:
            body.append(site.loop_like(piece.loop, None, _jammed(piece.loop, piece.inner, values, site)))
            continue
        for n, replacements in enumerate(values):
            skipped = [site.label()] if skips and piece.is_last else []
            jumps = {jump: [label.jump] for jump in skips for label in skipped}
            copy = site.copy(piece.statements, replacements, jumps, remarks=n == 0)
            body += site.scoped(copy) if piece.is_last else copy
            body += [label.landing for label in skipped]
    return body


def _declared_between(pieces: list[Piece], loop: Loop, facts: Facts) -> list[Symbol]:
    """What is declared before a shared loop, where the copies must share one scope and so need names."""
    symbols: list[Symbol] = []
    for statement in (
        s for piece in pieces if not piece.loop and not piece.is_last for s in piece.statements
    ):
        names = facts.declared_by(statement)
        if facts.declares(statement) and (not names or any(facts.hidden_use(name, loop) for name in names)):
            raise Refusal("each copy would need its own names for what this declares", statement)
        symbols += names
    return symbols


def _require_shared_loop(loop: Loop, pieces: list[Piece]) -> None:
    if not any(piece.loop for piece in pieces):
        raise Refusal(
            f"no inner loop runs the same range, to its end, for every {loop.index.name}",
            at=[inner for inner in loop.loops() if inner != loop][:1],
            hint="use `loop unroll`, which does not merge the copies",
        )


def _require_visible_index(loop: Loop, index: Symbol, facts: Facts) -> None:
    hidden = facts.hidden_use(index, loop)
    if hidden and not facts.is_vouched_for(hidden):
        raise Refusal(
            f"{facts.describe(hidden)} may read {loop.index.name} where no copy can give it its own value",
            at=hidden,
            hint="pass the index as an argument; -I finds modules and included files",
        )
    if facts.is_rebound(index, loop):
        raise Refusal(f"the body gives {loop.index.name} values of its own", loop, "use another name there")


def _scalars(loop: Loop, pieces: list[Piece], facts: Facts) -> tuple[set[Symbol], dict[Symbol, Expr]]:
    """The scalars that carry nothing between iterations, and those of them that need a name in each copy."""
    runs = [piece for piece in pieces if not piece.loop]
    private: set[Symbol] = set()
    renamed: dict[Symbol, Expr] = {}
    used = {run: facts.accesses(run.statements) for run in runs}
    written = {a.symbol: a for a in facts.accesses(loop) if a.writes and not a.is_hidden and a.replaces}
    for symbol, write in written.items():
        if (
            not facts.is_plain_scalar(symbol)
            or facts.is_local_to(symbol, loop)
            or facts.reads_old_value(symbol, loop.body)
        ):
            continue
        if (hidden := facts.hidden_use(symbol, loop)) and hidden.symbol is not symbol:
            continue
        headers = [piece for piece in pieces if piece.loop and facts.symbol(piece.loop.index) is symbol]
        outside = [run for run in runs if not any(header in run.outer for header in headers)]
        writers = [run for run in outside if any(a.symbol is symbol and a.writes for a in used[run])]
        setters = [run for run in writers if facts.always_sets(symbol, run.statements)]
        stays_in_runs = not any(facts.reads_old_value(symbol, run.statements) for run in outside)
        # Its last value must come from the last iteration, unless nothing reads it.
        is_last_kept = any(all(run.outer[: len(s.outer)] == s.outer for run in writers) for s in setters)
        if not writers or (stays_in_runs and (setters == writers or not facts.is_read_after(symbol, loop))):
            private.add(symbol)
        elif not headers and not hidden and (is_last_kept or not facts.is_read_after(symbol, loop)):
            private.add(symbol)
            renamed[symbol] = Expr(write.element) if write.element is write.reference else write.variable
    return private, renamed


def _work_arrays(loop: Loop, pieces: list[Piece], facts: Facts) -> set[Symbol]:
    """Those that only one shared loop uses, whose copies stay in one piece."""
    found: set[Symbol] = set()
    for piece in pieces:
        if piece.loop and len(piece.inner) == 1 and not piece.inner[0].loop:
            inside = set(facts.accesses(piece.loop))
            others = {access.symbol for access in facts.accesses(loop) if access not in inside}
            found |= facts.work_arrays(piece.loop, loop) - others
    return found


def _require_movable_directives(
    loop: Loop, pieces: list[Piece], renamed: dict[Symbol, Expr], facts: Facts
) -> None:
    own = {piece.loop: facts.directives(piece.loop) for piece in pieces if piece.loop}
    checks.require_no_synchronisation(loop, facts, but_of=own)
    for inner, directives in own.items():
        named = [symbol.name for symbol in renamed if renamed[symbol].name.lower() in directives.names]
        is_set_inside = directives.claims_independence and any(
            a.writes and a.symbol in renamed for a in facts.accesses(inner)
        )
        if named or is_set_inside or (directives.obstacle):
            cause = (
                directives.obstacle
                or f"its directive, which cannot cover the copies of {min(s.name for s in renamed)}"
            )
            raise Refusal(f"the copies of this loop cannot be merged because of {cause}", inner)


def _require_order_kept(
    loop: Loop, factor: int, pieces: list[Piece], private: set[Symbol], facts: Facts
) -> None:
    place = {piece: position for position, piece in enumerate(pieces)}
    holder = {
        inner.element: piece
        for piece in pieces
        for statement in piece.statements
        for inner in statement.walk()
    }

    def one_of_each_piece(accesses: Sequence[Access]) -> dict[Piece, Access]:
        firsts: dict[Piece, Access] = {}
        for access in accesses:
            firsts.setdefault(holder.get(access.statement, pieces[-1]), access)
        return firsts

    for group in facts.dependence_groups(loop, ignoring=private):
        if not group.may_have_direction("<", within=factor - 1):
            continue
        sources, sinks = one_of_each_piece(group.sources), one_of_each_piece(group.sinks)
        for source, sink in product(sources, sinks):
            reversals = _reversals(source, sink, place[sink] < place[source], facts)
            if any(group.may_have_direction("<", *inner, within=factor - 1) for inner in reversals):
                dependence = group.between(sources[source], sinks[sink])
                raise facts.broken_dependence(dependence, "jamming", "try a smaller factor")


def _reversals(source: Piece, sink: Piece, is_sink_first: bool, facts: Facts) -> list[tuple[str, ...]]:
    """The directions in the shared loops in which jamming would run the sink before the source."""
    common = [one for one, other in zip(source.outer, sink.outer, strict=False) if one is other]
    # A loop that claims independent iterations must not gain a dependence in either direction.
    wrong = [
        "!" if piece.loop and facts.directives(piece.loop).claims_independence else ">" for piece in common
    ]
    reversals = [(*["="] * depth, direction) for depth, direction in enumerate(wrong)]
    return reversals + [("=",) * len(common)] * is_sink_first
