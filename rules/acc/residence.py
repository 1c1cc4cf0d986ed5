"""Keeping data on the device across a region.

Between two statements, the device's copy is always the current one. Host code gets `update` directives around
it. For a statement that may use both copies, or reallocate, the data leaves the device and returns after it.
Every kernel keeps its own clauses, so whatever is not kept here is still right.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial

from xevolver.api import AnyLoop, Element, If, JumpKind, Loop, Refusal, Site, Statement, view

from .extents import Extent
from .memory import Datum, probe
from .overlaps import Piece, type_class_of
from .transfers import Line, Transfers, has_made_lines, placed
from .uses import Use, Uses

_PLAIN_JUMPS = ("SgGotoStatement", "SgReturnStmt", "SgBreakStmt", "SgContinueStmt")
_INDIVISIBLE = ("SgWhereStatement", "SgForAllStatement", "XevVerbatim")


class Unsuitable(Refusal):
    """Some data cannot stay on the device."""

    def __init__(self, data: Iterable[Datum], cause: str, at: Statement) -> None:
        self.data = set(data)
        super().__init__(f"{min(map(str, self.data))} cannot stay on the device, since {cause}", at)


@dataclass
class Needs:
    """What one statement needs done around it. Dictionaries keep the order."""

    fetched: dict[Datum, None] = field(default_factory=dict)
    sent: dict[Datum, None] = field(default_factory=dict)
    evicted: dict[Datum, None] = field(default_factory=dict)

    @property
    def data(self) -> list[Datum]:
        return [*self.fetched, *self.sent, *self.evicted]


class Span:
    """The statements of a data region, with what they use and where they jump."""

    def __init__(self, statements: Sequence[Statement], site: Site) -> None:
        self.statements, self.site = list(statements), site
        facts, first, last = site.facts, statements[0], statements[-1]
        if next(first.element.iterancestors("SgFunctionDefinition"), None) is None:
            raise Refusal("the region is not among the statements of a procedure", first)
        if facts.is_conditional(first, last) or facts.is_conditional(last, first):
            raise Refusal("one end of the region is in an #if that the other is not in", first)
        for construct in facts.threading_around(first):
            raise Refusal(f"the region is in `{construct}`", first)
        self.finder = Uses(site)
        self.uses = {statement.element: uses for statement, uses in self.finder.by_statement(statements)}
        self.exits = list(self._exits())

    def all_uses(self) -> list[Use]:
        return [use for uses in self.uses.values() for use in uses]

    def piece(self, datum: Datum) -> Piece:
        accesses = (use.access for use in self.all_uses() if use.datum == datum and not use.is_value)
        return Piece(datum, type_class_of(accesses))

    def can_name(self, datum: Datum) -> bool:
        """Whether its variable is declared around the whole region."""
        facts, first = self.site.facts, self.statements[0]
        is_seen = facts.symbol_at(datum.spelling, first) is datum.root
        return is_seen and "parameter" not in datum.root.flags and datum.root not in facts.declared_by(first)

    def _exits(self) -> Iterator[Element]:
        facts, first = self.site.facts, self.statements[0]
        inside = {inner.element for statement in self.statements for inner in statement.walk()}
        for statement in facts.procedure_of(first).own_statements:
            is_inside = statement.element in inside
            if is_inside and facts.may_hide_jump(statement):
                raise Refusal("this statement may hide a jump out of the region", statement)
            # Fortran's label moves to the start of the new code, and so out of the region.
            label = (
                None
                if self.site.is_c
                or not (first.element.get("label") or first.element.get("nlabel"))
                or statement.element.tag in _PLAIN_JUMPS[2:]
                else first.element
            )
            arrivals = {target in inside and target is not label for target in facts.jump_targets(statement)}
            if not is_inside and True in arrivals:
                raise Refusal("this statement jumps into the region", statement)
            if is_inside and False in arrivals:
                if statement.element.tag not in _PLAIN_JUMPS or len(arrivals) > 1:
                    raise Refusal(
                        "this statement may or may not leave the region", statement, "use a plain jump"
                    )
                yield statement.element


class Residence:
    def __init__(
        self,
        region: Span,
        data: Sequence[Datum],
        extents: Mapping[Datum, Extent],
        attaches: bool,
        swapped: Iterable[Datum],
        condition: str,
    ) -> None:
        """The names of `swapped` data take each other's memory. Nothing is kept unless `condition` holds."""
        self.region, self.data, self.site, self.facts = region, list(data), region.site, region.site.facts
        self.transfers = Transfers(self.site, extents, attaches, condition)
        self.holders = {one for one in data if any(one != other and one.holds(other) for other in data)}
        self.swapped = set(swapped)
        self._probe = cache(lambda datum: probe(datum, region.statements[0], self.site))
        self._stores = list(
            {
                (u.access.kind, u.datum): u
                for u in region.all_uses()
                if u.on_device and u.writes and not u.is_unseen
            }.values()
        )
        self._is_stale = cache(self._find_staleness)
        self.before: dict[Element, list[Needs]] = {}
        self.after: dict[Element, Needs] = {}
        self.tested: dict[Element, Needs] = {}
        """For the last statement of a loop's body, what the loop's test needs."""
        self._plan(region.statements)

    def _touches(self, use: Use, datum: Datum) -> bool:
        if datum in self.swapped and use.datum in self.swapped and not use.is_value:
            return True
        if datum in self.holders and use.datum and datum.holds(use.datum) and not use.reshapes:
            own = use.datum.prefix(-1) if use.is_value and len(use.datum.steps) > 1 else use.datum
            if own.blocks[-1] != datum:
                return False
        return self.facts.may_overlap(use.access, self._probe(datum))

    def _find_staleness(self, datum: Datum) -> bool:
        """Whether the device may change it. Constant data changes only under another name."""
        stores = [store for store in self._stores if self._touches(store, datum)]
        if stores and "constant" in datum.storage.flags:
            if all(store.datum in self.data for store in stores):
                return False
            raise Unsuitable(
                [datum],
                "it is constant, and a kernel may change it under another name",
                view(stores[0].access.statement),
            )
        return bool(stores)

    def _needs(self, uses: Sequence[Use], is_kernel: bool) -> Needs:
        needs = Needs()
        uses = list({(u.access.kind, u.datum, u.on_host, u.on_device, u.reshapes): u for u in uses}.values())
        for datum in self.data:
            own = [use for use in uses if self._touches(use, datum)]
            on_host = [use for use in own if use.on_host]
            is_changed = any(use.writes for use in (on_host if is_kernel else own))
            is_mixed = on_host and is_changed and any(use.on_device for use in own)
            # Updating a holder would overwrite its pointers, so only its plain members are updated.
            parts = {
                self._plain_member(use, datum) if datum in self.holders else datum
                for use in on_host
                if use.writes or self._is_stale(datum)
            }
            if is_mixed and datum in self.holders:
                is_mixed = any(
                    a.on_device and (a.writes or b.writes) and self.facts.may_overlap(a.access, b.access)
                    for a in own
                    for b in on_host
                )
            if is_mixed or None in parts or any(use.reshapes for use in own):
                needs.evicted |= dict.fromkeys(other for other in self.data if datum.holds(other))
                continue
            for part in sorted(filter(None, parts), key=lambda part: part.names):
                if self._is_stale(part):
                    needs.fetched[part] = None
                if "constant" not in part.storage.flags and any(
                    use.writes and self._touches(use, part) for use in on_host
                ):
                    needs.sent[part] = None
        for listed in (needs.fetched, needs.sent):
            for datum in [datum for datum in listed if datum.blocks[-1] in needs.evicted]:
                del listed[datum]
        return needs

    def _plain_member(self, use: Use, holder: Datum) -> Datum | None:
        datum = use.datum
        is_own = datum is not None and holder.holds(datum) and datum.blocks[-1] == holder and not use.is_value
        return datum if is_own and datum and not datum.has_dynamic_members else None

    def _uses_in(self, statement: Statement) -> list[Use]:
        return [use for inner in statement.walk() for use in self.region.uses.get(inner.element, ())]

    def _is_whole(self, statement: Statement) -> bool:
        """Whether the updates go around it, and not around the statements in it."""
        if (
            not statement.blocks
            or statement.element.tag in _INDIVISIBLE
            or self.region.finder.is_kernel(statement)
        ):
            return True
        if not isinstance(statement, AnyLoop):
            return False
        has_exit = any(jump.kind == JumpKind.ESCAPE for jump in self.facts.jumps(statement))
        is_plain = isinstance(statement, Loop) and not any(use.on_device for use in self._uses_in(statement))
        return bool(self.facts.directives(statement).shares_work) or (is_plain and not has_exit)

    def _plan(self, statements: Sequence[Statement]) -> None:
        run: list[tuple[Statement, Needs]] = []
        """Host statements that always follow each other, and so share their updates."""
        for statement in statements:
            is_whole = self._is_whole(statement)
            uses = self._uses_in(statement) if is_whole else self._header_uses(statement)
            needs = self._needs(uses, self.region.finder.is_kernel(statement))
            jumps = self.facts.jump_targets(statement) and statement.element.tag != "SgSwitchStatement"
            self._require_room(statement, needs, has_end=is_whole and not jumps)
            is_plain = is_whole and not jumps and not needs.evicted and not any(use.on_device for use in uses)
            is_branch = run and (
                self.facts.is_conditional(statement, run[-1][0])
                or self.facts.is_conditional(run[-1][0], statement)
            )
            is_entry = statement.element.get("label") or statement.element.tag in (
                "SgLabelStatement",
                "SgCaseOptionStmt",
                "SgDefaultOptionStmt",
            )
            if not is_plain or is_branch or is_entry:
                run = []
            for _, earlier in run:
                for datum in list(needs.fetched):
                    if datum in earlier.fetched:
                        del needs.fetched[datum]
                for datum in [datum for datum in earlier.sent if datum in needs.sent]:
                    del earlier.sent[datum]
            run += [(statement, needs)] * is_plain
            self.before.setdefault(statement.element, []).append(needs)
            self.after[statement.element] = needs
            if not is_whole:
                self._plan_inside(statement, needs)

    def _chained(self, statement: Statement) -> Statement | None:
        """An ELSE IF, before which nothing can stand."""
        rest = statement.otherwise if isinstance(statement, If) else []
        return rest[0] if len(rest) == 1 and isinstance(rest[0], If) else None

    def _header_uses(self, statement: Statement) -> list[Use]:
        chained = self._chained(statement)
        return [*self.region.uses[statement.element], *(self._header_uses(chained) if chained else ())]

    def _plan_inside(self, statement: Statement, needs: Needs) -> None:
        chained = self._chained(statement)
        for block in statement.blocks[: 1 if chained else None]:
            self._plan(block)
        if chained:
            self._plan_inside(chained, Needs())
        if (
            isinstance(statement, AnyLoop)
            and needs.fetched
            and statement.body
            and statement.element.tag != "SgFortranDo"
        ):
            self.tested[statement.body[-1].element] = needs
            for jump in self.facts.jumps(statement):
                if jump.kind == JumpKind.NEXT:
                    self.before.setdefault(jump.element, []).append(needs)

    def _require_room(self, statement: Statement, needs: Needs, has_end: bool) -> None:
        if not needs.data:
            return
        if not has_end and (needs.sent or needs.evicted):
            raise Unsuitable(
                [*needs.sent, *needs.evicted], "a test or a jump changes it on the host", statement
            )
        if self.facts.threading_around(statement):
            raise Unsuitable(needs.data, "threads use it", statement)
        if hidden := [d for d in needs.data if self.facts.symbol_at(d.spelling, statement) is not d.root]:
            raise Unsuitable(hidden, "a declaration hides its name", statement)

    def statements(self) -> list[Statement]:
        site, transfers, region = self.site, self.transfers, self.region
        changed = [datum for datum in self.data if self._is_stale(datum)]
        changes: dict[Element, Callable[[Statement], Sequence[Statement]]] = {}
        for element in dict.fromkeys([*self.before, *region.exits]):
            before: list[Line] = []
            after: list[Line] = []
            for early in self.before.get(element, ()):
                before += [
                    *transfers.moving("to host", list(early.fetched)),
                    *transfers.leaving(early.evicted, changed),
                ]
            if needs := self.after.get(element):
                after += [
                    *transfers.entering(needs.evicted),
                    *transfers.moving("to device", list(needs.sent)),
                ]
            if element in self.tested:
                after += transfers.moving("to host", list(self.tested[element].fetched))
            if element in region.exits:
                self._require_room(view(element), Needs(dict.fromkeys(self.data)), has_end=False)
                before += transfers.leaving(self.data, changed)
            if before or after:
                changes[element] = partial(_between, before, after, site)
        body = site.edited(region.statements, changes)
        if not self._is_simple(body):
            return placed(
                [*transfers.entering(self.data), *body, *transfers.leaving(self.data, changed)], site
            )
        dialect = transfers.dialect
        clauses = dialect.clauses(
            {transfers.item(d): "copy" if d in changed else "copyin" for d in self.data}
        )
        opening = " ".join([dialect.spell("data"), *clauses])
        if site.is_c:
            return placed([opening, *site.statements("{\n{body}\n}", body=body)], site)
        return placed([opening, *body, dialect.spell("end data")], site)

    def _is_simple(self, body: Sequence[Statement]) -> bool:
        """Whether one construct can hold all the data from the region's start to its end."""
        is_evicted = any(needs.evicted for listed in self.before.values() for needs in listed)
        is_guarded = not all(map(self.transfers.is_plain, self.data))
        ends = self.region.statements[0], self.region.statements[-1]
        has_scope = self.site.is_c and any(map(self.facts.declares, self.region.statements))
        return not (
            self.region.exits
            or is_evicted
            or is_guarded
            or has_scope
            or any(has_made_lines(end, self.site) for end in ends)
        )


def _between(
    before: Sequence[Line], after: Sequence[Line], site: Site, statement: Statement
) -> list[Statement]:
    return placed([*before, statement, *after], site)
