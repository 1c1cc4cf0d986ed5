"""What each statement of a data region needs done around it.

Between two statements, the device's copy is always the current one. Host code gets `update` directives around
it. For a statement that may use both copies, or reallocate, the data leaves the device and returns after it.
Every kernel keeps its own clauses, so whatever is not kept here is still right.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import filterfalse

from xevolver.api import AnyLoop, Element, If, JumpKind, Loop, Refusal, Statement, view

from .directives import kernel_directive
from .memory import Datum
from .neighbours import Neighbours
from .overlaps import Nearby, is_view
from .use import Use, distinct, on_either_side
from .uses import Uses

_ENTRIES = ("SgLabelStatement", "SgCaseOptionStmt", "SgDefaultOptionStmt")
_DECLARATIONS = ("SgVariableDeclaration", "SgAttributeSpecificationStatement")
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
    tests_again: bool = False
    """It may redirect a pointer that the region has tested."""

    @property
    def data(self) -> list[Datum]:
        return [*self.fetched, *self.sent, *self.evicted]


class _Run:
    """Host statements that always follow each other. The first fetches, and the last sends."""

    def __init__(self) -> None:
        self.last: Statement | None = None
        self._fetched: set[Datum] = set()
        self._senders: dict[Datum, Needs] = {}

    def add(self, statement: Statement, needs: Needs) -> None:
        self.last = statement
        needs.fetched = {datum: None for datum in needs.fetched if datum not in self._fetched}
        self._fetched.update(needs.fetched)
        for datum in needs.sent:
            if datum in self._senders:
                del self._senders[datum].sent[datum]
            self._senders[datum] = needs


class Plan:
    def __init__(self, neighbours: Neighbours, swapped: Iterable[Datum]) -> None:
        """The names of `swapped` data take each other's memory."""
        self.region, self.data, self.entangled = (
            neighbours.region,
            list(neighbours.kept),
            neighbours.entangled,
        )
        self.site, self.facts = self.region.site, self.region.site.facts
        self._near = Nearby((datum, datum) for datum in self.data)
        self.holders = {d.prefix(n) for d in self.data for n in range(1, len(d.steps))} & set(self.data)
        self._touched: dict[object, list[Datum]] = {}
        self._positions = {datum: position for position, datum in enumerate(self.data)}
        self.swapped = set(swapped)
        self._without_gaps = {piece.datum for piece in neighbours.gapped}
        self._tested_pointers = [
            p.datum
            for p in (*neighbours.spans, *neighbours.gapped)
            if p.datum.is_indirect and not self.site.is_c
        ]
        stores = (use for use in self.region.all_uses if use.on_device and use.writes and not use.is_unseen)
        self._stores = Nearby((use.datum, use) for use in stores)
        self.is_stale = cache(self._find_staleness)
        self.before: dict[Element, list[Needs]] = {}
        self.after: dict[Element, Needs] = {}
        self.tested: dict[Element, Needs] = {}
        """For the last statement of a loop's body, what the loop's test needs."""
        self._plan(self.region.statements)
        for jump in self.region.exits:
            self._require_room(view(jump), Needs(dict.fromkeys(self.data)), has_end=False)

    def _touches(self, use: Use, datum: Datum) -> bool:
        if datum in self.swapped and use.datum in self.swapped and not use.is_value:
            return True
        is_inside = datum in self.holders and use.datum and datum.holds(use.datum) and not use.reshapes
        if is_inside and (use.block or use.datum) != datum:
            return False
        if use.on_host and use.writes and not use.on_device and (use.block, datum) in self.entangled:
            return self.is_stale(datum)
        return self.facts.may_overlap(use.access, self.region.probe(datum))

    def _find_staleness(self, datum: Datum) -> bool:
        """Whether the device may change it. Constant data changes only under another name."""
        stores = [store for store in self._stores.of(datum) if self._touches(store, datum)]
        if stores and "constant" in datum.storage.flags:
            if all(store.datum in self.data for store in stores):
                return False
            raise Unsuitable(
                [datum],
                "it is constant, and a kernel may change it under another name",
                view(stores[0].access.statement),
            )
        return bool(stores)

    def _needs(self, uses: Sequence[Use], of_kernel: bool) -> Needs:
        needs, uses = Needs(), distinct(uses)
        if not all(self._without_gaps.issuperset(use.gapped) for use in uses):
            uses = on_either_side(uses)
        unseen = [use for use in uses if use.is_unseen and use.writes]
        needs.tests_again = any(self._touches(use, one) for use in unseen for one in self._tested_pointers)
        touching: dict[Datum, list[Use]] = {}
        for use in uses:
            if use.kind not in self._touched:
                self._touched[use.kind] = [d for d in self._near.of(use.datum) if self._touches(use, d)]
            for datum in self._touched[use.kind]:
                touching.setdefault(datum, []).append(use)
            if use.datum is None and use.on_device and not use.is_unseen:
                for datum in (datum for datum in self.data if self._may_straddle(use, datum)):
                    self._evict(datum, needs)
        for datum in sorted(touching, key=self._positions.__getitem__):
            self._add_needs(datum, touching[datum], of_kernel, needs)
        needs.fetched, needs.sent = (
            {datum: None for datum in listed if datum.block not in needs.evicted}
            for listed in (needs.fetched, needs.sent)
        )
        return needs

    def _evict(self, datum: Datum, needs: Needs) -> None:
        needs.evicted |= dict.fromkeys(filter(datum.holds, self._near.of(datum)))

    def _add_needs(self, datum: Datum, uses: Sequence[Use], of_kernel: bool, needs: Needs) -> None:
        on_host = [use for use in uses if use.on_host]
        # Updating a holder would overwrite its pointers, so only its plain members are updated.
        parts = {
            self._plain_member(use, datum) if datum in self.holders else datum
            for use in on_host
            if use.writes or self.is_stale(datum)
        }
        if None in parts or any(use.reshapes for use in uses) or self._is_mixed(datum, uses, of_kernel):
            self._evict(datum, needs)
            return
        for part in sorted(filter(None, parts), key=lambda part: part.names):
            if self.is_stale(part):
                needs.fetched[part] = None
            is_stored = any(use.writes and self._touches(use, part) for use in on_host)
            if is_stored and "constant" not in part.storage.flags:
                needs.sent[part] = None

    def _is_mixed(self, datum: Datum, uses: Sequence[Use], of_kernel: bool) -> bool:
        """Whether one statement changes it, and uses both copies. A kernel reads the host's first."""
        on_host, on_device = [use for use in uses if use.on_host], [use for use in uses if use.on_device]
        if not (on_host and on_device and any(use.writes for use in (on_host if of_kernel else uses))):
            return False
        return datum not in self.holders or any(
            (a.writes or b.writes) and self.facts.may_overlap(a.access, b.access)
            for a in on_device
            for b in on_host
        )

    def _may_straddle(self, use: Use, datum: Datum) -> bool:
        """Whether a kernel's array that has no name here may be only partly in this one."""
        classes = {use.access.type_class, self.region.piece(datum).type_class}
        is_alike = len(classes) == 1 or "" in classes or "record" in datum.storage.flags
        return is_view(datum) and (is_alike or not self.site.program.has_strict_aliasing)

    def _plain_member(self, use: Use, holder: Datum) -> Datum | None:
        datum = use.datum
        is_own = datum is not None and holder.holds(datum) and datum.block == holder and not use.is_value
        return datum if is_own and datum and not datum.has_dynamic_members else None

    def _is_whole(self, statement: Statement) -> bool:
        """Whether the updates go around it, and not around the statements in it."""
        if (
            not statement.blocks
            or statement.element.tag in _INDIVISIBLE
            or kernel_directive(statement, self.site)
        ):
            return True
        if statement.element.tag == "XevBlockStatement":  # A line that is kept as text may be a declaration.
            return any(inner.element.tag == "XevVerbatim" for inner in statement.blocks[0])
        if not isinstance(statement, AnyLoop):
            return False
        has_exit = any(jump.kind == JumpKind.ESCAPE for jump in self.facts.jumps(statement))
        is_plain = isinstance(statement, Loop) and not any(
            use.on_device for use in self.region.uses_in(statement)
        )
        return bool(self.facts.directives(statement).shares_work) or (is_plain and not has_exit)

    def _plan(self, statements: Sequence[Statement]) -> None:
        run = _Run()
        for statement in filterfalse(self._specifies, statements):
            self._require_no_conditional_use(statement)
            is_whole = self._is_whole(statement)
            uses = self.region.uses_in(statement) if is_whole else self._header_uses(statement)
            needs = self._needs(uses, bool(kernel_directive(statement, self.site)))
            jumps = self.facts.jump_targets(statement) and statement.element.tag != "SgSwitchStatement"
            self._require_room(statement, needs, has_end=is_whole and not jumps)
            is_plain = is_whole and not jumps and not needs.evicted and not any(use.on_device for use in uses)
            is_branch = run.last and (
                self.facts.is_conditional(statement, run.last)
                or self.facts.is_conditional(run.last, statement)
            )
            is_entry = statement.element.get("label") or statement.element.tag in _ENTRIES
            if not is_plain or is_branch or is_entry:
                run = _Run()
            if is_plain:
                run.add(statement, needs)
            self.before.setdefault(statement.element, []).append(needs)
            self.after[statement.element] = needs
            if not is_whole:
                self._plan_inside(statement, needs)

    def _require_no_conditional_use(self, statement: Statement) -> None:
        """No directive can stand between a statement and the `!$` lines that hang on it."""
        accesses = [a for line in statement.comments for a in self.facts.own_accesses(Statement(line))]
        if data := self._needs(Uses(self.site).of_host(accesses), of_kernel=False).data:
            raise Unsuitable(data, "a `!$` line may use it", statement)

    def _chained(self, statement: Statement) -> Statement | None:
        """An ELSE IF, before which nothing can stand."""
        rest = statement.otherwise if isinstance(statement, If) else []
        return rest[0] if len(rest) == 1 and isinstance(rest[0], If) else None

    def _header_uses(self, statement: Statement) -> list[Use]:
        chained = self._chained(statement)
        own = [statement, *filter(self._specifies, (inner for block in statement.blocks for inner in block))]
        uses = (use for line in own for use in self.region.uses[line.element])
        return [*uses, *(self._header_uses(chained) if chained else ())]

    def _specifies(self, statement: Statement) -> bool:
        """A declaration in a Fortran BLOCK, which can have no directive before it."""
        return not self.site.is_c and statement.element.tag in _DECLARATIONS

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
        named = self.data if needs.tests_again else needs.data
        changed = named if needs.tests_again else [*needs.sent, *needs.evicted]
        if not named:
            return
        if changed and not has_end:
            raise Unsuitable(changed, "a test or a jump changes it on the host", statement)
        if self.facts.threading_around(statement):
            raise Unsuitable(named, "threads use it", statement)
        if hidden := [d for d in named if self.facts.symbol_at(d.spelling, statement) is not d.root]:
            raise Unsuitable(hidden, "a declaration hides its name", statement)
