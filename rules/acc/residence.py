"""The directives that keep data on the device across a region, as its `Plan` says."""

from collections.abc import Sequence
from functools import partial

from xevolver.api import Element, Expr, Rewrite, Site, Statement, branch

from .address_tests import AddressTests
from .memory import Datum
from .neighbours import Neighbours
from .placement import Line, has_made_lines, placed
from .plan import Needs, Plan
from .reach import Reach
from .sizes import Sizes
from .transfers import Transfers


def resident(data: Sequence[Datum], sizes: Sizes, attaches: bool) -> Rewrite:
    """The region with this data on the device. Raises Unsuitable if some of it cannot stay there."""
    neighbours = Neighbours(data, sizes)
    plan = Plan(neighbours, swapped=[datum for datum in data if len(sizes.partners(datum)) > 1])
    extents = dict(neighbours.extents)
    tested = (block for piece in neighbours.spans for block in piece.datum.blocks if block not in extents)
    counting = sizes.settle(list(dict.fromkeys([*data, *tested])), extents)
    tests = AddressTests(neighbours.spans, neighbours.gapped, Reach(extents, sizes.site))
    return [counting, _Residence(plan, tests, attaches).statements(), sizes.region.tail, tests.edits]


class _Residence:
    def __init__(self, plan: Plan, tests: AddressTests, attaches: bool) -> None:
        self.plan, self.tests, self.region, self.site, self.data = (
            plan,
            tests,
            plan.region,
            plan.site,
            plan.data,
        )
        self.apart = tests.region_condition()
        self.transfers = Transfers(tests.reach, attaches, self.apart)
        self.changed = [datum for datum in plan.data if plan.is_stale(datum)]

    def statements(self) -> list[Statement]:
        site, transfers, region = self.site, self.transfers, self.region
        changes = {}
        for element in dict.fromkeys([*self.plan.before, *region.exits]):
            before, after = self._before(element), self._after(element)
            if before or after:
                changes[element] = partial(_between, before, after, site)
        body = site.edited(region.statements, changes)
        if self._fits_one_construct():
            dialect = transfers.dialect
            motions = {transfers.item(d): "copy" if d in self.changed else "copyin" for d in self.data}
            opening: list[Line] = [" ".join([dialect.spell("data"), *dialect.clauses(motions)])]
            closing: list[Line] = [] if site.is_c else [dialect.spell("end data")]
            body = site.statements("{\n{body}\n}", body=body) if site.is_c else body
        else:
            opening, closing = transfers.entering(self.data), transfers.leaving(self.data, self.changed)
        return [*self.tests.setting(self.apart), *placed([*opening, *body, *closing], site)]

    def _before(self, element: Element) -> list[Line]:
        lines: list[Line] = []
        for needs in self.plan.before.get(element, ()):
            lines += self.transfers.moving("to host", needs.fetched)
            lines += self.transfers.leaving(needs.evicted, self.changed)
        return lines + (
            self.transfers.leaving(self.data, self.changed) if element in self.region.exits else []
        )

    def _after(self, element: Element) -> list[Line]:
        lines: list[Line] = []
        if needs := self.plan.after.get(element):
            sending = self.transfers.moving("to device", needs.sent)
            entering = self.transfers.entering(needs.evicted)
            lines += (
                [*sending, self._tested_again(needs), *entering] if needs.tests_again else entering + sending
            )
        if needs := self.plan.tested.get(element):
            lines += self.transfers.moving("to host", needs.fetched)
        return lines

    def _tested_again(self, needs: Needs) -> Statement:
        """If the test now fails, what is still on the device leaves it for good."""
        apart, always = Expr.variable(self.apart), Transfers(self.tests.reach, self.transfers.attaches)
        leaving = always.leaving([datum for datum in self.data if datum not in needs.evicted], self.changed)
        giving_up = [branch(~apart, placed(leaving, self.site))] if leaving else []
        return branch(apart, [*self.tests.setting(self.apart), *giving_up])

    def _fits_one_construct(self) -> bool:
        """Whether one can hold all the data from the region's start to its end."""
        region, site = self.region, self.site
        is_interrupted = any(needs.evicted or needs.tests_again for needs in self.plan.after.values())
        is_guarded = not all(map(self.transfers.is_plain, self.data))
        has_scope = site.is_c and any(map(site.facts.declares, region.statements))
        has_neighbours = any(has_made_lines(end, site) for end in (region.first, region.statements[-1]))
        return not (region.exits or is_interrupted or is_guarded or has_scope or has_neighbours)


def _between(
    before: Sequence[Line], after: Sequence[Line], site: Site, statement: Statement
) -> list[Statement]:
    return placed([*before, statement, *after], site)
