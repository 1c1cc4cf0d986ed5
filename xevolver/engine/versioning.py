"""The `version` clause: where only C pointers may overlap, test at run time that they do not."""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from operator import and_, or_

from xevolver.analysis.access import Access
from xevolver.analysis.conflicts import Overlap
from xevolver.engine.site import Site
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.expr import Expr, substitute, variables_in
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Loop, Statement, branch, view
from xevolver.tree.vocabulary import Element

_MOST_CORNERS = 16


def versioned(
    new: Sequence[Statement], old: Sequence[Statement], overlaps: Sequence[Overlap], site: Site
) -> list[Statement]:
    """The new code if the memory that the old code touches through each pair is disjoint, else the old."""
    tests = []
    guards: list[Expr] = []
    for overlap in overlaps:
        if not site.is_c:
            raise overlap
        (low, high), (other_low, other_high) = (
            _span(symbol, old, site, guards) for symbol in overlap.symbols
        )
        tests.append(or_(high.compared("<=", other_low), other_high.compared("<=", low)))
    entered = {site.text(guard): guard for guard in guards}
    original = [statement.as_leftover() for statement in site.copy(old)]
    return [branch(reduce(and_, [*entered.values(), *tests]), new, original)]


def _span(symbol: Symbol, old: Sequence[Statement], site: Site, guards: list[Expr]) -> tuple[Expr, Expr]:
    """The address of the first byte that is touched through a variable, and of the byte after the last."""
    accesses = [access for access in site.facts.accesses(old) if access.symbol is symbol]
    name = Expr.variable(symbol.name)
    nests = [statement for statement in old if isinstance(statement, Loop)]
    holder = Access(symbol.holder or symbol, False, old[0].element, type_class="pointer")
    if (
        not accesses
        or any(access.is_to_unknown_memory for access in accesses)
        or len(nests) < len(old)
        or (symbol.holder and any(site.facts.changes(n, holder) for n in nests))
    ):
        what = site.facts.describe(accesses[0]) if accesses else symbol.name
        raise Refusal(f"`version` cannot tell which memory {what} stands for", accesses[:1])
    if symbol.holder is None:
        ends = [site.expression("&{name}", name=name), site.expression("&{name} + 1", name=name)]
    else:
        corners = [corner for access in accesses for corner in _corners(access, nests, site, guards)]
        low, high = (site.ranges.extreme(which, corners, nests[0].index) for which in ("min", "max"))
        ends = [Expr.operation("SgAddOp", name, end) if end.value != 0 else name for end in (low, high + 1)]
    first, last = (site.expression("(const char *){address}", address=end) for end in ends)
    return first, last


def _corners(access: Access, nests: Sequence[Loop], site: Site, guards: list[Expr]) -> list[Expr]:
    """The values of its first subscript at the corners of its loops, among which are its extremes."""
    unknown = Refusal(f"`version` cannot bound the memory of {site.facts.describe(access)}", access)
    if access.is_indirect or not access.parts[0].subscripts:
        raise unknown
    corners = [Expr(access.parts[0].subscripts[0])]
    nest = next(n for n in nests if n.element in (access.statement, *access.statement.iterancestors()))
    inside = {statement.element for statement in nest.walk()}
    for loop in (view(outer) for outer in access.statement.iterancestors() if outer in inside):
        if isinstance(loop, Loop):
            range = site.ranges.of(loop)
            is_index = site.facts.means_the_same(loop.index, access.statement, loop.index.element)
            if not is_index or not all(_is_monotonic(corner.element, loop.index.name) for corner in corners):
                raise unknown
            ends = product(corners, (range.start, range.stop))
            moved = {
                site.text(e): e
                for e in (site.ranges.simplified(_with(c, loop.index.name, end)) for c, end in ends)
            }
            corners = list(moved.values())
            is_entered = site.ranges.is_entered(range)
            if isinstance(is_entered, Expr) and site.facts.is_invariant(is_entered, nest, loop):
                guards.insert(0, is_entered)
    is_known = all(
        site.facts.is_invariant(c, n) and not site.facts.may_fail(c, n) for c in corners for n in nests
    )
    is_visible = all(site.facts.means_the_same(c, access.statement, nest.element) for c in corners)
    if not is_known or not is_visible or len(corners) > _MOST_CORNERS:
        raise unknown
    return corners


def _degree(node: Element, index: str) -> int:
    """Of a polynomial in the index. Anything else that holds it counts as 2."""
    degrees = [_degree(child, index) for child in node]
    if node.tag in ("SgAddOp", "SgSubtractOp", "SgMinusOp", "SgMultiplyOp"):
        return sum(degrees) if node.tag == "SgMultiplyOp" else max(degrees)
    return 2 * any(degrees) + (node.tag == "SgVarRefExp" and node.get("name") == index)


def _is_monotonic(subscript: Element, index: str) -> bool:
    return _degree(subscript, index) <= 1


def _with(expression: Expr, index: str, value: Expr) -> Expr:
    holder = Expr.operation("SgUnaryAddOp", expression).element
    for use in [use for use in variables_in(holder) if use.get("name") == index]:
        substitute(use, value, lambda folded: folded)
    return Expr(holder[0])
