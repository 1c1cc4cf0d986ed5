"""Whether stores that are sure to run give a read its element earlier in one iteration: a recurrence."""

from collections.abc import Sequence

from xevolver.analysis.access import Access
from xevolver.analysis.affine import Instance
from xevolver.analysis.dependence import Dependences
from xevolver.analysis.integer_sets import implies
from xevolver.analysis.polynomial import TRUE, Polynomial
from xevolver.tree.expr import Expr
from xevolver.tree.views import Loop, view
from xevolver.tree.vocabulary import BLOCK, Element

_MOST_STORES = 8


def is_covered(read: Access, stores: Sequence[Access], earlier: Sequence[Access], nest: Dependences) -> bool:
    """`earlier` are the stores that come before the read in the text."""
    instance = nest.instance(read.statement)
    wanted = instance.subscripts(read.subscripts, read.statement)
    if not wanted or not all(term and term.is_affine for term in wanted) or len(stores) > _MOST_STORES:
        return False
    element = [term for term in wanted if term]
    found = (_giving(store, store in earlier, read, instance, element, nest) for store in stores)
    cases = [case for case in found if case]
    lows = _lower_bounds(read, len(element), nest.space.program.is_c)
    in_bounds = (f"{term} >= {low}" for term, low in zip(element, lows, strict=True) if low is not None)
    return bool(cases) and implies(" and ".join([TRUE, *instance.constraints, *in_bounds]), cases)


def _lower_bounds(read: Access, rank: int, is_c: bool) -> list[int | None]:
    shape = read.symbol.shape
    if is_c or shape is None or len(shape) != rank or "allocatable" in read.symbol.flags:
        return [0 if is_c and rank == 1 else None] * rank
    return [Expr(end[0]).value if end.tag == "SgSubscriptExpression" else 1 for end in shape]


def _around(statement: Element, root: Loop) -> list[Element]:
    """The constructs that hold it, from the root inwards."""
    outers = [outer for outer in statement.iterancestors() if outer.tag != BLOCK]
    return outers[: outers.index(root.element) + 1][::-1]


def _giving(
    store: Access,
    is_earlier: bool,
    read: Access,
    reading: Instance,
    element: list[Polynomial],
    nest: Dependences,
) -> str:
    """When a run of the store gives the element before the read. Empty unless that is known exactly."""
    loops, instance = _around(store.statement, nest.loop), nest.instance(store.statement)
    if not all(_is_exact(view(loop), nest) for loop in loops[1:]):
        return ""
    is_plain = all(subscript.tag != "SgSubscriptExpression" for subscript in store.subscripts)
    stored = [
        term for term in instance.subscripts(store.subscripts, store.statement) if term and term.is_affine
    ]
    if not is_plain or not len(stored) == len(element) == len(store.subscripts):
        return ""

    def own(text: object) -> str:
        return str(text).replace("s", "t")

    shared = sum(one is other for one, other in zip(loops, _around(read.statement, nest.loop), strict=False))
    orders = [
        (own(a), b) for (a, _), (b, _) in zip(instance.orders[1:shared], reading.orders[1:], strict=False)
    ]
    same = [f"{first} = {second}" for first, second in orders]
    before = [[*same[:n], f"{first} < {second}"] for n, (first, second) in enumerate(orders)]
    before += [[TRUE, *same]] * (is_earlier and store.statement is not read.statement)
    equal = (f"{own(term)} = {other}" for term, other in zip(stored, element, strict=True))
    order = " or ".join(f"({' and '.join(case)})" for case in before)
    return order and " and ".join(["t0 = s0", *map(own, instance.constraints), *equal, f"({order})"])


def _is_exact(loop: object, nest: Dependences) -> bool:
    """Whether its constraints admit only the trips that it makes."""
    if not isinstance(loop, Loop) or loop.step.value not in (1, -1) or not nest.space.nest.is_counted(loop):
        return False
    instance, sealed = nest.instance(loop.element), nest.space.program.expander.sealed
    range = loop.range_of([sealed(bound) for bound in loop.bounds])
    terms = (instance.term(bound.element, loop.element) for bound in (range.start, range.stop))
    return all(term and term.is_affine for term in terms)
