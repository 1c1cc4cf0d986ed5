"""The memory that a kernel touches, and the way in which each piece must travel."""

from collections.abc import Collection, Mapping, Sequence

from xevolver.api import Access, Expr, Loop, Refusal, Site, Statement, Symbol

from .aliases import Aliases
from .builds import EVERY_BUILD, builds_with
from .dialect import Dialect
from .extents import Extent, section
from .guards import guards_of
from .hull import derived_extent
from .memory import (
    Datum,
    accessed_datum,
    asks_only_status,
    datum_as_spelt,
    is_in_directive,
    is_pointer_value,
    parent_tag,
)
from .overlaps import Piece, type_class_of
from .reach import Sweeps


class Footprint:
    def __init__(
        self, nest: Loop, own: Collection[Symbol], given: Mapping[Datum, Extent], site: Site
    ) -> None:
        """`own` holds the variables that other clauses speak for."""
        self.nest, self.site, self.facts, self._given = nest, site, site.facts, given
        self.blocks: dict[Datum, list[Access]] = {}
        """Each block of memory, with the accesses to its own elements."""
        self.aliases = Aliases(nest, site)
        self.extents: dict[Datum, Extent] = {}
        by_root: dict[Symbol, list[tuple[Access, Datum]]] = {}
        for access in self.facts.accesses([nest]):
            if not self.aliases.try_copy(access) and (datum := self._datum(access)) and datum.root not in own:
                by_root.setdefault(datum.root, []).append((access, datum))
        for uses in by_root.values():
            if site.is_c or not self.aliases.try_members(uses):
                self._add_blocks(uses)
        for datum, accesses in self.blocks.items():
            if "open" in datum.storage.flags:
                self.extents[datum] = given.get(datum) or self._derived(datum, accesses)

    def _datum(self, access: Access) -> Datum | None:
        """None if nothing need be copied."""
        facts, symbol = self.facts, access.symbol
        if is_in_directive(access) or (access.is_to_unknown_memory and facts.is_vouched_for(access)):
            return None
        datum = None if self.site.is_c else datum_as_spelt(access, self.site)
        if datum is None or facts.symbol_at(datum.spelling, self.nest) is not datum.root:
            datum = accessed_datum(access, self.site)
        if datum is None:
            if facts.is_local_to(symbol, self.nest):
                return None
            raise Refusal(f"the memory of {facts.describe(access)} cannot be named for the device", access)
        is_value = is_pointer_value(access, datum, self.site)
        if facts.is_local_to(datum.root, self.nest) and (
            is_value or not any(s.is_dynamic for s in datum.steps)
        ):
            return None
        if is_value:
            return datum.prefix(-1) if len(datum.steps) > 1 else None
        if facts.symbol_at(datum.spelling, self.nest) is not datum.root and not facts.is_local_to(
            datum.root, self.nest
        ):
            return None  # Only a callee can name it, and `routine` sees to that.
        self._require_copyable(datum, access)
        return datum

    def _require_copyable(self, datum: Datum, access: Access) -> None:
        facts = self.facts
        if any("unknown" in step.flags for step in datum.steps):
            is_name = "associate" in datum.root.flags
            hint = "assign it to a variable" if is_name else "-I finds modules and included files"
            raise Refusal(f"it is not known how {datum} lies in memory", access, hint)
        is_pointer = self.site.is_c and datum.steps[0].is_dynamic
        if is_pointer and not facts.is_invariant(Expr.variable(datum.spelling), self.nest):
            hint = "subscript the array that it points into"
            raise Refusal(
                f"the pointer {datum.spelling} changes in the loop, so its target is not known", access, hint
            )
        is_assigned = access.writes and parent_tag(access) == "SgAssignOp"
        if is_assigned and not self.site.is_c and datum.has_dynamic_members:
            raise Refusal(f"assigning {datum} would allocate its members on the device", access)

    def _add_blocks(self, uses: Sequence[tuple[Access, Datum]]) -> None:
        for access, datum in uses:
            # A callee that is given a Fortran structure may reach all that hangs on it.
            reached = [datum, *(() if self.site.is_c or asks_only_status(access) else datum.descendants())]
            for one in reached:
                *holders, block = one.blocks
                for holder in holders:
                    self.blocks.setdefault(holder, [])
                if not (access.bounds_only and "open" in block.storage.flags):
                    self.blocks.setdefault(block, []).append(access)
        root = uses[0][1].prefix(1)
        if not Dialect(self.site).can_attach and root.has_dynamic_members:
            hint = "pass the member's array to a procedure that holds the loop, or use OpenACC"
            raise Refusal(
                f"gfortran's OpenMP cannot map {root}, which has allocatable or pointer members",
                uses[0][0],
                hint,
            )

    def _derived(self, datum: Datum, accesses: Sequence[Access]) -> Extent:
        return derived_extent(datum, accesses or self._through(datum), self.nest, self.site)

    def _through(self, holder: Datum) -> list[Access]:
        return [
            access for datum, accesses in self.blocks.items() if holder.holds(datum) for access in accesses
        ]

    def pieces(self) -> list[Piece]:
        """What is copied, once the aliases have their names."""
        pieces = []
        for datum, accesses in self.blocks.items():
            if len(datum.steps) > 1 or not datum.is_scalar or self._motion(datum):
                builds = builds_with(accesses, self.nest, self.facts)
                pieces.append(Piece(datum, type_class_of(accesses), self.is_written(datum), builds=builds))
        return [*pieces, *self.aliases.pieces()]

    def is_written(self, datum: Datum) -> bool:
        return any(access.writes for access in self.blocks[datum]) and "constant" not in datum.storage.flags

    def sweeps(self) -> Sweeps:
        """For arrays whose other elements may hold undefined pointers."""
        found: dict[tuple[Datum, int], set[Loop | None]] = {}
        for datum, accesses in self.blocks.items():
            for access in accesses if datum.may_be_unset else ():
                for length, step in enumerate(datum.steps[:-1], 1):
                    subscripts = access.parts[length - 1].subscripts if len(access.parts) >= length else None
                    for dimension in range(len(step.bounds)):
                        name = Expr(subscripts[dimension]).name if subscripts and not access.is_hidden else ""
                        loop = self._loop_over(name, access) if name else None
                        found.setdefault((datum.prefix(length), dimension + 1), set()).add(loop)
        return {place: loop for place, (loop, *others) in found.items() if loop and not others}

    def _loop_over(self, name: str, access: Access) -> Loop | None:
        """The one around the access with that index, if its range is known before the nest."""
        facts, index = self.facts, self.facts.symbol_at(name, Statement(access.statement))
        loops = (guard.loop for guard in guards_of(access, self.nest, facts) if guard.loop)
        loop = next((loop for loop in loops if facts.symbol(loop.index) is index), None)
        is_known = (
            loop and loop.step.value and all(facts.is_invariant(b, self.nest, loop) for b in loop.bounds)
        )
        return loop if is_known else None

    def structures(self) -> list[Datum]:
        """The variables whose members must be attached, with those."""
        roots = {datum.root for datum in self.blocks if len(datum.steps) > 1}
        return [datum for datum in self.blocks if datum.root in roots]

    def motions(self) -> dict[str, str]:
        """From each variable, as a clause lists it, to that clause."""
        return {
            section(datum, datum.spelling, self.extents.get(datum), self.site): how
            for datum in self.blocks
            if len(datum.steps) == 1 and (how := self._motion(datum))
        }

    def _motion(self, datum: Datum) -> str | None:
        """For a variable. None if the compiler's own choice is right."""
        accesses, storage = self.blocks[datum], datum.storage
        has_size = bool(storage.bounds) and "open" not in storage.flags
        if has_size and builds_with(accesses, self.nest, self.facts) != EVERY_BUILD:
            return None  # Some builds may not declare it. The others copy it both ways.
        if not storage.bounds and not storage.flags - {"constant"} and not self.is_written(datum):
            return None
        if not self.is_written(datum):
            return "copyin"
        return "copyout" if self._is_filled(datum, accesses) else "copy"

    def _is_filled(self, datum: Datum, accesses: Sequence[Access]) -> bool:
        """Whether the kernel stores every element, and reads none."""
        storage, facts = datum.storage, self.facts
        if not storage.bounds or storage.flags & {"gapped", "record", "text", "optional"}:
            return False
        if not all(access.writes or access.bounds_only for access in accesses):
            return False
        others = (other for block, uses in self.blocks.items() if block != datum for other in uses)
        return not any(facts.may_overlap(accesses[0], other) for other in others) and any(
            self._sweeps(store, datum) for store in accesses if store.writes
        )

    def _sweeps(self, store: Access, datum: Datum) -> bool:
        site, statement = self.site, Statement(store.statement)
        is_plain = store.reference is not None and store.statement.find("SgAssignOp/*") is store.reference
        guards = guards_of(store, self.nest, self.facts)
        loops = {site.facts.symbol(guard.loop.index): guard.loop for guard in guards if guard.loop}
        bounds = datum.storage.bounds
        if (
            not is_plain
            or not len(loops) == len(guards) == len(bounds) == len(store.subscripts)
            or store.is_hidden
        ):
            return False
        for dimension, (subscript, (first, last)) in enumerate(zip(store.subscripts, bounds, strict=True)):
            name = Expr(subscript).name
            loop = loops.pop(self.facts.symbol_at(name, statement), None) if name else None
            if loop is None or loop.step.value != 1:
                return False
            if datum in self.extents and dimension == (0 if site.is_c else len(bounds) - 1):
                # The extent is the hull of all its stores, unless the user gave it.
                is_alone = len(self.blocks[datum]) == 1 and (
                    datum not in self._given or self._given[datum] == self._derived(datum, [store])
                )
                if not is_alone or not self._is_same(loop.start, first):
                    return False
            elif not (self._is_same(loop.start, first) and self._is_same(loop.stop, last)):
                return False
        return True

    def _is_same(self, bound: Expr, declared: Expr | None) -> bool:
        linear = self.site.ranges.linear
        is_equal = declared is not None and (linear(self.site.sealed(bound)) - linear(declared)).value == 0
        return is_equal and declared is not None and self.facts.keeps_bound(declared, self.nest)
