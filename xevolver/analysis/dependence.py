"""Dependences between the iterations of a loop nest, decided exactly by isl where subscripts are affine."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from xevolver.analysis.accesses import Access
from xevolver.analysis.affine import Instance, Space
from xevolver.analysis.aliasing import Aliasing, SubscriptPairs
from xevolver.tree.views import Loop, view
from xevolver.tree.vocabulary import Element

_MOST_OPERATIONS = 200_000
_RELATIONS = {"<": "<", "=": "=", ">": ">", "!": "!="}


@lru_cache(maxsize=1 << 14)
def _is_satisfiable(constraints: str) -> bool:
    """Running out of work counts as yes."""
    import islpy  # Takes a while, and most runs ask nothing of it.

    context = islpy.DEFAULT_CONTEXT
    context.reset_operations()
    context.set_max_operations(_MOST_OPERATIONS)
    names = ", ".join(dict.fromkeys(re.findall(r"\b[pst]\d+", constraints)))
    try:
        return not islpy.Set.read_from_str(context, f"{{ [{names}] : {constraints} }}").is_empty()
    except islpy.Error:
        return True
    finally:
        context.set_max_operations(0)


@dataclass(frozen=True)
class Dependence:
    """Two accesses, at least one a write, that may touch the same memory."""

    source: Access
    sink: Access
    loops: Sequence[Loop]
    """The counted loops around both, outermost first."""
    _constraints: Callable[[], tuple[str, list[tuple[str, str, int]]]]

    def may_have_direction(self, *directions: str, within: int | None = None) -> bool:
        """Whether the sink can be in a later (`<`), the same (`=`), an earlier (`>`), another (`!`) or any
        (`*`) iteration of each loop. `within` bounds how many iterations of the outermost lie between."""
        known, orders = self._constraints()
        asked = [
            f"{source} {_RELATIONS[direction]} {sink}"
            for direction, (source, sink, _) in zip(directions, orders, strict=False)
            if direction != "*"
        ]
        if within is not None:
            source, sink, stride = orders[0]
            asked.append(f"{sink} - ({source}) <= {within * stride}")
        return _is_satisfiable(" and ".join([known, *asked]))


class Dependences:
    def __init__(self, loop: Loop, space: Space, aliasing: Aliasing) -> None:
        self.loop = loop
        self.space = space
        self.aliasing = aliasing
        self._loops: dict[Element, list[Loop]] = {}
        self._instances: dict[tuple[Access, str], tuple[Instance, dict[Element, str | None]]] = {}

    def between(self, accesses: Sequence[Access]) -> Iterator[Dependence]:
        """Each ordered pair that may conflict in any two iterations."""
        by_symbol: dict[object, list[Access]] = {}
        for access in accesses:
            kind = (
                access.symbol,
                access.bounds_only,
                tuple((p.name, p.is_pointer, bool(p.subscripts)) for p in access.parts),
            )
            by_symbol.setdefault((kind, access.writes), []).append(access)
        for sources in by_symbol.values():
            for sinks in by_symbol.values():
                if (sources[0].writes or sinks[0].writes) and self.aliasing.overlap(
                    sources[0], sinks[0]
                ) is not None:
                    yield from (self._dependence(source, sink) for source in sources for sink in sinks)

    def _loops_around(self, statement: Element) -> list[Loop]:
        if statement not in self._loops:
            loops: list[Loop] = []
            for outer in statement.iterancestors():
                if isinstance(found := view(outer), Loop):
                    loops.insert(0, found)
                if outer is self.loop.element:
                    break
            self._loops[statement] = loops
        return self._loops[statement]

    def _dependence(self, source: Access, sink: Access) -> Dependence:
        pairs = zip(self._loops_around(source.statement), self._loops_around(sink.statement), strict=False)
        common = [one for one, other in pairs if one == other]
        built: list[tuple[str, list[tuple[str, str, int]]]] = []

        def constraints() -> tuple[str, list[tuple[str, str, int]]]:
            if not built:
                built.append(
                    self._constraints(source, sink, common, self.aliasing.overlap(source, sink) or [])
                )
            return built[0]

        return Dependence(source, sink, common, constraints)

    def _instance(self, access: Access, prefix: str) -> tuple[Instance, dict[Element, str | None]]:
        if (access, prefix) not in self._instances:
            instance = Instance(self.space, prefix, access.statement, self._loops_around(access.statement))
            terms = {s: instance.subscript(s) for part in access.parts for s in part.subscripts or ()}
            self._instances[access, prefix] = instance, terms
        return self._instances[access, prefix]

    def _constraints(
        self, source: Access, sink: Access, common: list[Loop], subscripts: SubscriptPairs
    ) -> tuple[str, list[tuple[str, str, int]]]:
        (first, first_terms), (second, second_terms) = self._instance(source, "s"), self._instance(sink, "t")
        constraints = ["0 = 0", *first.constraints, *second.constraints]
        for one, other in subscripts:
            if first_terms[one] and second_terms[other]:
                constraints.append(f"{first_terms[one]} = {second_terms[other]}")
        orders = [(a, b, stride) for (a, stride), (b, _) in zip(first.orders, second.orders, strict=False)][
            : len(common)
        ]
        for loop, (a, b, _) in zip(common, orders, strict=True):
            symbol = self.space.program.symbol(loop.index.name, loop.element)
            i, j = first.indices.get(symbol), second.indices.get(symbol)
            is_fixed = loop == self.loop or all(
                self.space.is_invariant(e.element, loop.element) for e in (loop.start, loop.step)
            )
            if i and j and a.lstrip("-") != i and is_fixed:
                # The step is unknown, but it is not zero.
                constraints.append(f"({a} = {b} and {i} = {j} or {a} != {b} and {i} != {j})")
        return " and ".join(constraints), orders
