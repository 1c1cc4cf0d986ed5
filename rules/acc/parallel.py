import re
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import and_

from xevolver.api import (
    Element,
    Expr,
    Loop,
    Project,
    Refusal,
    Rewrite,
    Sharing,
    Site,
    Statement,
    assignment,
    branch,
    rule,
)

from ..loop import checks
from ..loop.guards import guard
from ..loop.work import constant_trips, operations
from ..omp.clauses import data_clauses, own_directive
from .address_tests import AddressTests
from .callees import Callees
from .dialect import Dialect
from .extents import given_extents
from .footprint import Footprint
from .memory import variable
from .overlaps import Piece, doubtful
from .placement import placed
from .reach import Reach
from .schedule import Schedule, Scheduler, has_odd_test
from .transfers import Transfers

_WORTH_A_KERNEL = 32
_NO_DIRECTIVE = re.compile("(?!)")


@rule("acc parallel", requests_anywhere=True)
def parallel(loop: Loop, site: Site, project: Project, *, extent: str = "") -> Rewrite:
    """Run a loop nest on the device. `extent('x[0:n]')` gives what the subscripts do not tell.

    do j = 2, m - 1          !$acc parallel loop gang vector collapse(2) copyin(a) copy(b)
      do i = 2, n - 1   ->   do j = 2, m - 1
        b(i,j) = a(i-1,j)      ...
    """
    facts = site.facts
    if site.is_automatic and (operations(loop, site) or _WORTH_A_KERNEL) < _WORTH_A_KERNEL:
        return None
    for construct in facts.threading_around(loop):
        what = "a pure procedure or a DO CONCURRENT" if construct == "pure" else f"`{construct}`"
        raise Refusal(f"the loop is in {what}", loop)
    own_directive(loop, site, _NO_DIRECTIVE)
    checks.require_no_synchronisation(loop, facts)
    sharing = facts.sharing(loop, reassociate=not site.is_automatic)
    scheduler = Scheduler(loop, sharing, site)
    schedule = scheduler.schedule()
    if site.is_automatic and scheduler.leaves_device_idle(schedule):
        return None
    requests = Callees(loop, site, project).requests()
    extents = ", ".join(filter(None, [*site.clauses_around("extent"), extent]))
    return [_Kernel(schedule, sharing, site).build(extents), requests]


class _Kernel:
    def __init__(self, schedule: Schedule, sharing: Sharing, site: Site) -> None:
        self.loop, self.schedule, self.site, self.facts = schedule.band[0], schedule, site, site.facts
        self.dialect = Dialect(site)
        self.atomic = dict.fromkeys(sharing.repeated_stores, "atomic write") | self._array_updates(sharing)
        indices = {site.facts.symbol(loop.index) for loop in schedule.band}
        self.last = sharing.lastprivate
        self.first = sharing.firstprivate
        self.sharing = replace(
            sharing,
            private=[symbol for symbol in (*sharing.private, *sharing.lastprivate) if symbol not in indices],
            lastprivate=[],
            firstprivate=[],
            reductions={symbol: how for symbol, how in sharing.reductions.items() if symbol.shape is None},
        )
        for array in (symbol for symbol in self.sharing.private if symbol.shape is not None):
            if not self.facts.element_count(array):
                hint = "give it a constant size, or one more dimension"
                raise Refusal(
                    f"each thread would need its own {array.name}, whose size is not constant",
                    self.loop,
                    hint,
                )

    def _array_updates(self, sharing: Sharing) -> dict[Statement, str]:
        """Few compilers reduce whole arrays, so each addition to an element is made atomic."""
        updates = {}
        for access in self.facts.accesses(self.loop):
            if not access.writes or access.symbol.shape is None or access.symbol not in sharing.reductions:
                continue
            has_better_loop = self.site.is_automatic and len(list(self.loop.loops())) > 1
            if (
                has_better_loop
                or access.is_hidden
                or not _is_atomic_form(access.statement, access.element, self.site)
            ):
                raise Refusal(f"several iterations may update one element of {access.variable.name}", access)
            updates[Statement(access.statement)] = "atomic update"
        return updates

    def build(self, extents: str) -> Rewrite:
        site, loop, sharing = self.site, self.loop, self.sharing
        indices = [self.facts.symbol(inner.index) for inner in self.schedule.band]
        given = given_extents(extents, loop, site)
        footprint = Footprint(loop, {*sharing.private, *sharing.reductions, *indices}, given, site)
        motions = footprint.motions()
        motions |= dict.fromkeys((sharing.names[symbol].name for symbol in sharing.reductions), "copy")

        twin = loop.twin()
        twins = dict(zip(loop.element.iter(), twin.element.iter(), strict=True))
        copying, selectors, returning = self._use_aliases(footprint, twins, motions)
        twin = self._with_inner_directives(twin, twins)
        before, twin, after = self._with_last_values(twin, motions)
        before, after = [*copying, *before], [*after, *returning]
        if has_odd_test(loop, site):
            twin = self._with_plain_test(twin)
        tests = self._address_tests(footprint)
        packed = tests.kernel_condition()
        directed = site.directed(twin, self._directive(motions, packed))
        transfers, members = Transfers(tests.reach, attaches=True, condition=packed), footprint.structures()
        leaving = transfers.leaving(members, filter(footprint.is_written, members))
        kernel = tests.around(placed([*transfers.entering(members), directed, *leaving], site), packed)
        if selectors:
            kernel = site.statements(
                f"associate ({', '.join(selectors)})\n{{kernel}}\nend associate", kernel=kernel
            )
        statements = [*before, *kernel, *after]
        range = site.ranges.of(loop)
        # With no trip, the way to a member need not exist.
        statements = self._guarded(statements, needs_trip=bool(footprint.aliases or members or after))
        if site.ranges.leaves_index(loop):
            statements.append(assignment(loop.index, site.ranges.final(range)))
        return [statements, tests.edits]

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
        outer, *inner = (
            (constant_trips(loop, self.site) or 0) > 0 or ranges.is_entered(ranges.of(loop))
            for loop in self.schedule.band
        )
        unsure = [test for test in (*[outer] * (not needs_trip), *inner) if test is not True]
        tests = [] if self.dialect.is_openmp else unsure[:-1]
        if tests:
            known = [test for test in tests if isinstance(test, Expr)]
            statements = guard(len(known) == len(tests) and reduce(and_, known), statements)
        return guard(outer, statements) if needs_trip else statements

    def _use_aliases(
        self, footprint: Footprint, twins: dict[Element, Element], motions: dict[str, str]
    ) -> tuple[list[Statement], list[str], list[Statement]]:
        """Returns what goes before the kernel, the pairs of an ASSOCIATE statement, and what goes after."""
        site, selectors = self.site, []
        before: list[Statement] = []
        after: list[Statement] = []
        for alias in footprint.aliases.values():
            datum, old = alias.datum, Expr(alias.references[0])
            stem = f"{datum.spelling}_{datum.storage.name if len(datum.steps) > 1 else 'value'}"
            typed = Expr(datum.root.value) if len(datum.steps) == 1 and datum.root.value is not None else old
            new = site.fresh(stem, typed) if alias.is_copy else site.fresh_name(stem)
            alias.name = new.name
            if alias.writes or not alias.is_copy:
                motions[new.name] = "copy" if alias.writes else "copyin"
            if alias.is_copy:
                before.append(assignment(new, old))
                after += [assignment(old, new)] * alias.writes
            else:
                member = next(old.element[1].iter("SgVarRefExp")).get("name")
                selectors.append(f"{new.name} => {site.text(Expr(old.element[0]))}%{member}")
            for reference in (twins[reference] for reference in alias.references):
                last = reference[1] if reference.tag == "SgDotExp" else reference
                next(last.iter("SgVarRefExp")).set("name", new.name)
                if last is not reference:
                    last.attrib.update({"paren": "1"} if reference.get("paren") else {})
                    next(reference.iterancestors()).replace(reference, last)
        return before, selectors, after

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
        changes = {twins[element]: _directing(text, site) for element, text in texts.items() if text}
        return type(twin)(site.edited([twin], changes)[0].element, twin.origin)

    def _with_last_values(
        self, twin: Loop, motions: dict[str, str]
    ) -> tuple[list[Statement], Loop, list[Statement]]:
        """OpenACC has no `lastprivate`, so the last iteration stores its values for the host to take."""
        if not self.last:
            return [], twin, []
        site, range = self.site, self.site.ranges.of(self.loop)
        if self.facts.jumps(self.loop):
            raise Refusal(
                f"the last iteration may skip setting {self.last[0].name}",
                self.facts.jumps(self.loop)[0].element,
            )
        names = self.sharing.names
        firsts = {symbol: site.fresh(f"{names[symbol].name}_first", names[symbol]) for symbol in self.first}
        lasts = {symbol: site.fresh(f"{names[symbol].name}_last", names[symbol]) for symbol in self.last}
        final = site.fresh(f"{range.index.name}_final", range.index)
        motions |= dict.fromkeys((last.name for last in lasts.values()), "copyout")
        keeping = branch(range.index.compared("==", final), [assignment(lasts[s], names[s]) for s in lasts])
        body = [*(assignment(names[s], firsts[s]) for s in firsts), *twin.body, keeping]
        is_unit = range.step.value in (1, -1)
        before: list[Statement] = [
            assignment(final, range.stop if is_unit else site.ranges.final(range) - range.step)
        ]
        before += (assignment(firsts[symbol], names[symbol]) for symbol in firsts)
        return before, twin.with_body(body), [assignment(names[symbol], lasts[symbol]) for symbol in lasts]

    def _with_plain_test(self, twin: Loop) -> Loop:
        test = twin.element[1][0]
        rises = twin.range.sign > 0
        test.tag = "SgLessThanOp" if rises == (Expr(test[0]).name == twin.index.name) else "SgGreaterThanOp"
        return twin


def _directing(text: str, site: Site) -> Callable[[Statement], list[Statement]]:
    return lambda statement: [site.directed(statement, text)]


def _is_atomic_form(statement: Element, target: Element, site: Site) -> bool:
    operation = statement[0]
    if operation.tag in ("SgPlusAssignOp", "SgMinusAssignOp", "SgPlusPlusOp", "SgMinusMinusOp"):
        return operation[0] is target
    value = operation[1] if operation.tag == "SgAssignOp" and operation[0] is target else None
    if (
        value is None
        or value.tag not in ("SgAddOp", "SgSubtractOp")
        or next(target.iter("SgSubscriptExpression"), None) is not None
    ):
        return False
    sides = [site.key(site.text(Expr(side))) for side in value]
    is_element = target.tag == "SgPntrArrRefExp"
    return is_element and site.key(site.text(Expr(target))) in (
        sides if value.tag == "SgAddOp" else sides[:1]
    )
