"""A loop nest with its directives, and the code that goes around it."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import and_

from xevolver.api import Element, Expr, Loop, Refusal, Rewrite, Sharing, Site, Statement, assignment, view

from ..loop.guards import guard
from ..loop.work import constant_trips
from ..omp.clauses import data_clauses, keeping_extremes, or_old_loop
from .address_tests import AddressTests
from .atomics import atomic_statements
from .dialect import Dialect
from .extents import given_extents
from .footprint import Footprint
from .last_values import LastValues
from .memory import variable
from .overlaps import Piece, doubtful
from .placement import placed
from .reach import Reach
from .schedule import Schedule, has_odd_test
from .transfers import Transfers


class Kernel:
    def __init__(self, schedule: Schedule, sharing: Sharing, site: Site) -> None:
        self.loop, self.schedule, self.site, self.facts = schedule.band[0], schedule, site, site.facts
        self.dialect = Dialect(site)
        self.atomic = atomic_statements(self.loop, sharing, site)
        self.last_values = LastValues(self.loop, sharing, site)
        self.indices = {site.facts.symbol(loop.index) for loop in schedule.band}
        self.sharing = replace(
            sharing,
            private=[s for s in (*sharing.private, *sharing.lastprivate) if s not in self.indices],
            lastprivate=[],
            firstprivate=[],
            reductions={symbol: how for symbol, how in sharing.reductions.items() if symbol.shape is None},
        )
        """What is left to clauses."""
        for array in (symbol for symbol in self.sharing.private if symbol.shape is not None):
            if not self.facts.element_count(array):
                message = f"each thread would need its own {array.name}, whose size is not constant"
                raise Refusal(message, self.loop, "give it a constant size, or one more dimension")

    def build(self, extents: str) -> Rewrite:
        site, loop, sharing, last = self.site, self.loop, self.sharing, self.last_values
        own = {*sharing.private, *sharing.reductions, *self.indices}
        footprint = Footprint(loop, own, given_extents(extents, loop, site), site)
        aliases, members = footprint.aliases, footprint.structures()

        twin = loop.twin()
        twins = dict(zip(loop.element.iter(), twin.element.iter(), strict=True))
        aliases.rename(twins)
        twin = last.kept_in(self._with_inner_directives(twin, twins))
        if has_odd_test(loop, site):
            twin = self._with_plain_test(twin)

        tests = self._address_tests(footprint)
        packed = tests.kernel_condition()
        totals = {sharing.names[symbol].name: "copy" for symbol in sharing.reductions}
        motions = footprint.motions() | totals | aliases.motions | last.motions
        directed = site.directed(twin, self._directive(motions, packed))
        transfers = Transfers(tests.reach, attaches=True, condition=packed)
        leaving = transfers.leaving(members, filter(footprint.is_written, members))
        kernel = tests.around(placed([*transfers.entering(members), directed, *leaving], site), packed)

        statements = [*aliases.before, *last.before, *aliases.associated(kernel), *last.after, *aliases.after]
        statements = keeping_extremes(statements, sharing, site)
        # With no trip, the way to a member need not exist.
        statements = self._guarded(statements, needs_trip=bool(aliases or members or last.after))
        if site.ranges.leaves_index(loop):
            statements.append(assignment(loop.index, site.ranges.final(site.ranges.of(loop))))
        return [or_old_loop(statements, loop, sharing, site), tests.edits]

    def _address_tests(self, footprint: Footprint) -> AddressTests:
        site, pieces = self.site, footprint.pieces()
        for symbol in self.sharing.reductions if not site.is_c else ():  # A dummy may be an array's element.
            total = variable(self.sharing.names[symbol].name, self.loop, self.facts)
            pieces.append(Piece(total, site.program.type_class(symbol), is_written=True))
        gapped = [piece for piece in pieces if piece.datum.may_have_gaps]
        return AddressTests(
            doubtful(pieces, self.loop, site), gapped, Reach(footprint.extents, site, footprint.sweeps())
        )

    def _directive(self, motions: dict[str, str], condition: str) -> str:
        dialect, band = self.dialect, self.schedule.band
        words = [
            dialect.sharing("gang" if self.schedule.vectors else "gang vector", band, self.sharing),
            *[f"collapse({len(band)})"] * (len(band) > 1),
            *data_clauses(self.loop, self.sharing, self.site),
            *dialect.clauses(motions),
            *([dialect.only_if(condition)] if condition else []),
        ]
        return " ".join(words)

    def _guarded(self, statements: list[Statement], needs_trip: bool) -> list[Statement]:
        """GCC's OpenACC multiplies collapsed trip counts as they are, so two negative ones make it run."""
        ranges = self.site.ranges
        entered = {
            loop: (constant_trips(loop, self.site) or 0) > 0 or ranges.is_entered(ranges.of(loop))
            for loop in self.schedule.band
        }
        unsure = [loop for loop in self.schedule.band[needs_trip:] if entered[loop] is not True]
        multiplied = [] if self.dialect.is_openmp else unsure[:-1]
        tests = [entered[loop] for loop in unsure if loop in multiplied or ranges.needs_entry_test(loop)]
        if tests:
            known = [test for test in tests if isinstance(test, Expr)]
            statements = guard(len(known) == len(tests) and reduce(and_, known), statements)
        return guard(entered[self.loop], statements) if needs_trip else statements

    def _with_inner_directives(self, twin: Loop, twins: dict[Element, Element]) -> Loop:
        site, spell = self.site, self.dialect.spell
        texts = {statement.element: spell(what) for statement, what in self.atomic.items()}
        for loop in self.schedule.sequential():
            is_canonical = not self.facts.count_obstacle(loop) and not has_odd_test(loop, site)
            # A directive makes the index private, and forbids jumps out of the loop.
            if is_canonical and not self.facts.jumps(loop) and not site.ranges.leaves_index(loop):
                texts[loop.element] = "" if self.facts.directives(loop).lines else spell("seq")
        for loop, sharing in self.schedule.vectors.items():
            texts[loop.element] = " ".join(
                [self.dialect.sharing("vector", [loop], sharing), *data_clauses(loop, sharing, site)]
            )
        changes = {twins[element]: _directing(text, element, site) for element, text in texts.items() if text}
        return type(twin)(site.edited([twin], changes)[0].element, twin.origin)

    def _with_plain_test(self, twin: Loop) -> Loop:
        test = twin.element[1][0]
        rises = twin.range.sign > 0
        test.tag = "SgLessThanOp" if rises == (Expr(test[0]).name == twin.index.name) else "SgGreaterThanOp"
        return twin


def _directing(text: str, original: Element, site: Site) -> Callable[[Statement], list[Statement]]:
    loop, ranges = view(original), site.ranges
    is_tested = isinstance(loop, Loop) and ranges.needs_entry_test(loop)
    is_entered = ranges.is_entered(ranges.of(loop)) if isinstance(loop, Loop) and is_tested else True
    return lambda statement: guard(is_entered, [site.directed(statement, text)])
