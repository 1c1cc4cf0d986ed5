"""Which dependences a compiler can see for itself. Some compilers' `ivdep` does not speak of those."""

from collections.abc import Iterator

from xevolver.api import Access, Dependence, Expr, Loop, Site, Statement, Storage, Symbol


def has_evident_dependence(loop: Loop, site: Site) -> bool:
    """Whether iterations may meet in an array, by subscripts whose distance needs no run-time value."""
    carried = site.facts.dependences(loop, "<")
    return any(local_arrays(loop, site)) or any(_is_evident(dependence, loop, site) for dependence in carried)


def local_arrays(loop: Loop, site: Site) -> Iterator[Access]:
    """A write of each array that the body declares, and of each temporary string or structure with one.

    Compilers give all the iterations the same memory for these.
    """
    facts = site.facts
    direct = [a for a in facts.accesses(loop) if not a.is_indirect and "pointer" not in a.symbol.flags]
    written = {a.symbol: a for a in direct if a.writes}
    subscripted = {a.symbol for a in direct if a.subscripts}
    for symbol, write in written.items():
        is_array = symbol.shape is not None or symbol in subscripted or _has_elements(facts.storage(symbol))
        if is_array and (facts.is_local_to(symbol, loop) or _is_temporary(symbol, loop, site)):
            yield write


def _is_temporary(symbol: Symbol, loop: Loop, site: Site) -> bool:
    facts = site.facts
    return facts.is_private_scalar(symbol, loop, [loop.body]) and (
        symbol in facts.private_scalars(loop, [loop.body]) or symbol in facts.work_records(loop)
    )


def _has_elements(storage: Storage) -> bool:
    if storage.is_dynamic:
        return "allocatable" in storage.flags
    return bool(storage.bounds) or "text" in storage.flags or any(map(_has_elements, storage.members()))


def _is_evident(dependence: Dependence, loop: Loop, site: Site) -> bool:
    source, sink = dependence.source, dependence.sink
    if source.why or sink.why:
        return True  # There is no telling what a compiler sees of a callee.
    is_scalar = len(source.parts) == 1 and site.facts.is_plain_scalar(source.symbol)
    if source.symbol is not sink.symbol or is_scalar:
        return False
    for one, other in zip(map(Expr, source.subscripts), map(Expr, sink.subscripts), strict=False):
        if _is_looked_up(one, source, loop, site) or _is_looked_up(other, sink, loop, site):
            return False
        distance = site.ranges.linear(one) - site.ranges.linear(other)
        if any(_is_input(atom, source, loop, site) for atom in distance.atoms):
            return False
    return True


def _is_looked_up(subscript: Expr, access: Access, loop: Loop, site: Site) -> bool:
    """Whether it comes from an element of a list that differs between trips, perhaps by way of scalars."""
    facts = site.facts
    pending, seen = facts.reads(subscript, Statement(access.statement)), set()
    for read in pending:
        if read.reference is not None and read.subscripts:
            if not facts.is_invariant(Expr(read.reference), loop, Statement(read.statement)):
                return True
        elif read.symbol not in seen:
            seen.add(read.symbol)
            setters = {a.statement for a in facts.accesses(loop) if a.writes and a.symbol is read.symbol}
            for setter in map(Statement, setters):
                pending += facts.reads(setter.stored, setter) if setter.stored else []
    return False


def _is_input(term: Expr, access: Access, loop: Loop, site: Site) -> bool:
    """Whether it is fixed in the loop, but is no constant, and no bound gives it away."""
    facts, statement = site.facts, Statement(access.statement)
    bounding = {read.symbol for bound in loop.bounds for read in facts.reads(bound, loop)}
    variables = {read.symbol for read in facts.reads(term, statement) if "parameter" not in read.symbol.flags}
    return bool(variables - bounding) and facts.is_invariant(term, loop, statement)
