"""Which vectors one iteration of an outer loop loads again after another."""

from xevolver.api import Access, Expr, Loop, Site, Strides, Symbol

from .lines import hints_on
from .spelling import Hint, Kind


def reused_arrays(inner: Loop, outer: Loop, site: Site) -> list[Access]:
    """A read of each array that has the same row, or neighbouring rows, in successive outer iterations."""
    if not any(site.facts.is_invariant(end, outer, inner) for end in inner.bounds[:2]):
        return []  # Each iteration may have a stretch of its own.
    is_opaque = any(access.why and access.writes for access in site.facts.accesses(inner))
    if is_opaque or Hint(Kind.NO_VECTOR) in hints_on(inner, site):
        return []  # It will load no vectors.
    along, across = Strides(inner, site), Strides(outer, site)
    rows: dict[Symbol, set[tuple[int, ...]]] = {}
    reads: dict[Symbol, Access] = {}
    for access in site.facts.accesses(inner):
        if (
            not access.subscripts
            or access.bounds_only
            or access.is_hidden
            or along.of(access).kind == "invariant"
        ):
            continue
        subscripts = zip(access.subscripts, across.of(access).steps, strict=True)
        row = tuple(site.ranges.linear(Expr(s)).constant for s, step in subscripts if step != "0")
        rows.setdefault(access.symbol, set()).add(row)
        if not access.writes:
            reads.setdefault(access.symbol, access)
    return [read for array, read in reads.items() if len(rows[array]) > 1 or () in rows[array]]
