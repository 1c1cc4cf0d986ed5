"""Find the nests in some statements, and plan and write each anew."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count

import islpy as isl

from xevolver.api import AnyLoop, Element, If, Loop, Overlap, Refusal, Site, Statement, versioned

from .generate import Generator
from .nest import Nest
from .order import Meetings, cut_at_turning_points, meetings_of
from .planner import Planner
from .scalars import Scalars
from .units import Unit, units_of

_MOST_OPERATIONS = 12_000_000
"""isl's steps for one plan and its code."""
_MOST_UNITS = 40
_MOST_PAIRS = 50_000
"""Of a write and another access to its array."""
_MOST_OVERLAPS = 60


class Nests:
    def __init__(self, site: Site) -> None:
        self.site = site
        self._context = isl.Context()
        self._context.set_max_operations(_MOST_OPERATIONS)
        self._numbers = count(1)

    def rewritten(self, statements: Iterable[Statement]) -> Iterator[tuple[Element, list[Statement]]]:
        """Where a loop cannot be planned as a whole, the loops inside are."""
        for statement in statements:
            if isinstance(statement, Loop):
                with suppress(Refusal, isl.Error):
                    new = self._nest(statement)
                    yield from [] if new is None else [(statement.element, new)]
                    continue
            if self._can_enter(statement):
                yield from self.rewritten(inner for block in statement.blocks for inner in block)

    def _can_enter(self, statement: Statement) -> bool:
        if isinstance(statement, AnyLoop):
            directives = self.site.facts.directives(statement)
            is_offloaded = any(
                spelling.startswith("acc") or "target" in spelling for spelling in directives.spellings
            )
            return not is_offloaded and not directives.names & {"collapse", "tile", "ordered", "simd"}
        return isinstance(statement, If) or self.site.is_c

    def _nest(self, root: Loop) -> list[Statement] | None:
        self._context.reset_operations()
        elements = [access for access in self.site.facts.accesses(root) if access.subscripts]
        uses = Counter(access.symbol for access in elements)
        if sum(uses[access.symbol] for access in elements if access.writes) > _MOST_PAIRS:
            raise Refusal("it has too many accesses to order", root)
        nest = Nest(root, self.site, self._context)
        units = units_of(nest, Scalars(nest))
        if len(units) > _MOST_UNITS:
            raise Refusal("it has too many statements to order", root)
        name, meetings = str(next(self._numbers)), meetings_of(units, nest)
        if overlaps := self._testable_overlaps(meetings, root):
            apart = {
                pair: [m for m in found if m.first.symbol is m.second.symbol]
                for pair, found in meetings.items()
            }
            new = self._planned(units, apart, nest, name)
            return new and versioned(new, [root], overlaps, self.site)
        return self._planned(units, meetings, nest, name)

    def _testable_overlaps(self, meetings: Meetings, root: Loop) -> list[Overlap]:
        """C's pointers that may share memory, if a test at run time can rule that out for them all."""
        pairs = {
            frozenset((first.symbol, second.symbol)): (first, second)
            for found in meetings.values()
            for first, second, _ in found
            if first.symbol is not second.symbol
        }
        overlaps = [Overlap("", *pair) for pair in pairs.values()]
        if (
            not self.site.is_c
            or len(overlaps) > _MOST_OVERLAPS
            or any(a.why for p in pairs.values() for a in p)
        ):
            return []
        with suppress(Refusal):
            return overlaps * bool(overlaps and versioned([], [root], overlaps, self.site))
        return []

    def _planned(
        self, units: list[Unit], meetings: Meetings, nest: Nest, name: str
    ) -> list[Statement] | None:
        units, meetings = cut_at_turning_points(units, meetings, nest)
        with suppress(Refusal, isl.Error):
            return self._written(Planner(units, meetings, nest, name, is_bold=True))
        self._context.reset_operations()
        return self._written(Planner(units, meetings, nest, name, is_bold=False))

    def _written(self, planner: Planner) -> list[Statement] | None:
        plan, site = planner.plan(), self.site
        if plan is None:
            return None
        generator = Generator(plan, planner.nest)
        statements = generator.statements()
        is_local = site.is_c or site.facts.threading_around(planner.nest.root)
        return site.local_block(generator.variables, statements) if is_local else statements
