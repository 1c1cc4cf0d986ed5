"""The memory that a kernel touches, and the way in which each piece must travel."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from xevolver.api import Access, Element, Expr, Loop, Refusal, Site, Statement, Symbol

from .builds import EVERY_BUILD, builds_with
from .dialect import Dialect
from .extents import Extent, section
from .guards import guards_of
from .hull import derived_extent
from .memory import (
    Datum,
    accessed_datum,
    asks_only_status,
    is_in_directive,
    is_pointer_value,
    spelt_datum,
    spelt_path,
    variable,
)
from .overlaps import Piece, type_class_of
from .reach import Sweeps


@dataclass
class Alias:
    """A member that goes under a name of its own, so that the structures around it stay on the host.

    So does a scalar ASSOCIATE name, for which gfortran would give the device the host's address.
    """

    datum: Datum
    references: list[Element] = field(default_factory=list)
    """Each ends in the member, with any subscripts that it has."""
    writes: bool = False
    is_certain: bool = False
    """Whether the way to it is sure to exist."""
    name: str = ""
    type_class: str = ""

    def add(self, reference: Element, access: Access) -> None:
        self.references += [reference] * (reference not in self.references)
        self.writes |= access.writes
        self.type_class = access.type_class

    @property
    def is_indirect_copy(self) -> bool:
        return self.is_copy and self.datum.storage.is_dynamic

    @property
    def is_copy(self) -> bool:
        """A scalar gets a variable, and the rest an ASSOCIATE name."""
        return not self.datum.storage.bounds and not self.datum.storage.flags & {"record", "text"}


class Footprint:
    def __init__(
        self, nest: Loop, own: Collection[Symbol], given: Mapping[Datum, Extent], site: Site
    ) -> None:
        """`own` holds the variables that other clauses speak for."""
        self.nest, self.site, self.facts, self._given = nest, site, site.facts, given
        self.blocks: dict[Datum, list[Access]] = {}
        """Each block of memory, with the accesses to its own elements."""
        self.aliases: dict[str, Alias] = {}
        self.extents: dict[Datum, Extent] = {}
        by_root: dict[Symbol, list[tuple[Access, Datum]]] = {}
        for access in self.facts.accesses([nest]):
            if not self._try_copy(access) and (datum := self._datum(access)) and datum.root not in own:
                by_root.setdefault(datum.root, []).append((access, datum))
        for uses in by_root.values():
            if site.is_c or not self._try_aliases(uses):
                self._add_blocks(uses)
        for datum, accesses in self.blocks.items():
            if "open" in datum.storage.flags:
                self.extents[datum] = given.get(datum) or self._derived(datum, accesses)

    def _try_copy(self, access: Access) -> bool:
        reference = access.reference
        if reference is not access.element or reference is None or reference.tag != "SgVarRefExp":
            return False
        datum = variable(Expr(reference).name, self.nest, self.facts)
        alias = Alias(datum, is_certain=True)
        is_outer = "associate" in datum.root.flags and self.facts.symbol(Expr(reference)) is datum.root
        if not is_outer or not alias.is_copy or "unknown" in datum.storage.flags:
            return False
        self.aliases.setdefault(datum.root.name, alias).add(reference, access)
        return True

    def _datum(self, access: Access) -> Datum | None:
        """None if nothing need be copied."""
        facts, symbol, at = self.facts, access.symbol, Statement(access.statement)
        if is_in_directive(access) or (access.is_to_unknown_memory and facts.is_vouched_for(access)):
            return None
        is_spelt = access.reference is not None and not self.site.is_c
        datum = spelt_datum(access.reference, at, self.site) if is_spelt else None  # type: ignore[arg-type]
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
        is_whole = access.writes and access.reference is not None and not self.site.is_c
        if is_whole and datum.has_dynamic_members and access.reference.getparent().tag == "SgAssignOp":  # type: ignore[union-attr]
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

    def _try_aliases(self, uses: Sequence[tuple[Access, Datum]]) -> bool:
        """If the kernel reaches a structure's separate blocks only by ways that never change."""
        if not uses[0][1].prefix(1).has_dynamic_members:
            return False
        found: dict[str, Alias] = {}
        for access, datum in uses:
            length = self._fixed_length(access, datum)
            if length < 2 or datum.prefix(length).has_dynamic_members or access.reference is None:
                return False
            reference = access.reference
            for _ in datum.steps[length:]:
                reference = reference[0]
            text = self.site.key(self.site.text(Expr(reference[0]))) + f"%{datum.names[length - 1]}"
            alias = found.setdefault(text, Alias(datum.prefix(length)))
            alias.add(reference, access)
            is_direct = all(
                not s.bounds and not s.flags & {"optional", "allocatable", "pointer"}
                for s in datum.steps[: length - 1 + alias.is_copy]
            )
            alias.is_certain |= is_direct or all(
                guard.loop for guard in guards_of(access, self.nest, self.facts)
            )
        holders = {text.rpartition("%")[0] for text, alias in found.items() if alias.is_certain}
        if all(
            alias.is_certain or (text.rpartition("%")[0] in holders and not alias.is_indirect_copy)
            for text, alias in found.items()
        ):
            self.aliases |= found
            return True
        return False

    def _fixed_length(self, access: Access, datum: Datum) -> int:
        """How many names of its path mean the same throughout. 0 if its text cannot be replaced."""
        reference, at = access.reference, Statement(access.statement)
        if reference is None or reference is not access.element or reference.tag != "SgDotExp":
            return 0
        path = spelt_path(reference)
        if len(path) != len(datum.steps) or (asks_only_status(access) and not access.bounds_only):
            return 0
        for length, ((_, subscripts), step) in enumerate(zip(path[:-1], datum.steps, strict=False), 1):
            is_element = len(subscripts) == len(step.bounds) and all(
                self.facts.integer_type(Expr(s), at) for s in subscripts
            )
            if not is_element or not all(self.facts.is_invariant(Expr(s), self.nest, at) for s in subscripts):
                return length
        return len(path)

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
        aliases = (alias for alias in self.aliases.values() if not alias.is_copy)
        return [*pieces, *(Piece(a.datum, a.type_class, a.writes, a.name) for a in aliases)]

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
