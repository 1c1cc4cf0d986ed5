"""The statements of a data region: what they use, what they change, and where they jump."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise

from xevolver.api import Access, Assignment, Element, Refusal, Site, Statement

from .extents import Extent, names_in
from .memory import Datum, accessed_datum, designator, probe, variable
from .overlaps import Nearby, Piece, type_class_of
from .use import Use, distinct
from .uses import Uses

_TO_CONSTRUCTS = ("SgBreakStmt", "SgContinueStmt")
_PLAIN_JUMPS = ("SgGotoStatement", "SgReturnStmt", *_TO_CONSTRUCTS)


class DataRegion:
    def __init__(self, statements: Sequence[Statement], site: Site) -> None:
        self.statements, self.first, self.site = list(statements), statements[0], site
        facts, first, last = site.facts, statements[0], statements[-1]
        if next(first.element.iterancestors("SgFunctionDefinition"), None) is None:
            raise Refusal("the region is not among the statements of a procedure", first)
        if facts.is_conditional(first, last) or facts.is_conditional(last, first):
            raise Refusal("one end of the region is in an #if that the other is not in", first)
        for construct in facts.threading_around(first):
            raise Refusal(f"the region is in `{construct}`", first)
        self.uses = {statement.element: uses for statement, uses in Uses(site).by_statement(statements)}
        self.unfollowed = [
            Statement(element)
            for element, uses in self.uses.items()
            if any(use.is_unseen for use in uses) and facts.procedure_calls(Statement(element))
        ]
        """The calls that cannot be followed."""
        self.tail = self._cut_tail()
        """Host code at the end, before which the data leaves the device."""
        self.all_uses = distinct(use for uses in self.uses.values() for use in uses)
        self.exits = list(self._exits())
        self.swaps = list(_swaps(self.statements, site)) if site.is_c else []
        self._is_fixed = cache(self._find_if_fixed)
        self._reshaping = [use for use in self.all_uses if use.reshapes]
        self.probe = cache(lambda datum: probe(datum, first, site))

    def _cut_tail(self) -> list[Statement]:
        """After the last kernel, from where memory may be released, which must not then be sent again."""
        facts, start = self.site.facts, len(self.statements)
        for position, statement in reversed(list(enumerate(self.statements))[1:]):
            uses = self.uses_in(statement)
            has_kernel = any(use.on_device and use.datum and not use.is_unseen for use in uses)
            if has_kernel or any(map(facts.jump_targets, statement.walk())) or facts.is_jumped_to(statement):
                break
            ends = self.statements[position - 1 : position + 1]
            can_cut = not any(facts.is_conditional(end, self.first) for end in ends)
            if can_cut and any(use.is_unseen or use.reshapes for use in uses):
                start = position
        self.statements, tail = self.statements[:start], self.statements[start:]
        for inner in (inner for statement in tail for inner in statement.walk()):
            self.uses.pop(inner.element, None)
        return tail

    def uses_in(self, statement: Statement) -> list[Use]:
        return [use for inner in statement.walk() for use in self.uses.get(inner.element, ())]

    @cached_property
    def on_device(self) -> dict[Datum, None]:
        """The blocks that kernels use, with those that hold them."""
        uses = (use for use in self.all_uses if use.on_device and not use.is_unseen and not use.is_value)
        data = (use.datum for use in uses if use.datum)
        return dict.fromkeys(block for datum in data for block in datum.blocks)

    @cached_property
    def host_stores(self) -> dict[Datum, list[Use]]:
        stores: dict[Datum, list[Use]] = {}
        for use in (use for uses in self.uses.values() for use in uses if use.on_host and use.writes):
            if block := use.block:
                stores.setdefault(block, []).append(use)
        return stores

    @cached_property
    def _accesses(self) -> dict[Datum | None, list[Access]]:
        found: dict[Datum | None, list[Access]] = {}
        for use in self.all_uses:
            found.setdefault(use.block, []).append(use.access)
        return found

    def piece(self, block: Datum) -> Piece:
        return Piece(block, type_class_of(self._accesses.get(block, ())))

    def can_name(self, datum: Datum) -> bool:
        """Whether its variable is declared around the whole region, in every build."""
        facts, root = self.site.facts, datum.root
        is_seen = facts.symbol_at(datum.spelling, self.first) is root
        return (
            is_seen
            and not root.flags & {"parameter", "conditional"}
            and root not in facts.declared_by(self.first)
        )

    def can_locate(self, datum: Datum) -> bool:
        """Whether it can be named, and no pointer is undefined in the elements that the region leaves alone.

        Those of a static array start as zeros.
        """
        facts, root = self.site.facts, datum.root
        is_static = self.site.program.keeps_value(root) or facts.outlives_call(
            root, facts.procedure_of(self.first)
        )
        is_cleared = (
            is_static
            and "dummy" not in root.flags
            and len(datum.blocks) == 2
            and not datum.steps[0].is_dynamic
        )
        return self.can_name(datum) and (is_cleared or not datum.may_be_unset)

    @cached_property
    def _stores(self) -> Nearby[Access]:
        """One of each kind, but for the swaps."""
        swapping = {statement for _, statements in self.swaps for statement in statements}
        uses = (use for element, own in self.uses.items() if element not in swapping for use in own)
        return Nearby((use.datum, use.access) for use in distinct(use for use in uses if use.writes))

    def keeps(self, extent: Extent, is_vouched_for: bool = False) -> bool:
        """Whether it never changes. The user's word stands against a write that only might reach it."""
        return all(self._is_fixed(end, is_vouched_for) for end in (extent.first, extent.size))

    def keeps_value(self, text: str) -> bool:
        """Whether a C expression can be evaluated at the start, and never changes."""
        symbols = (self.site.facts.symbol_at(name, self.first) for name in names_in(text))
        return not any("unknown" in symbol.flags for symbol in symbols) and self._is_fixed(text, False)

    def _find_if_fixed(self, text: str, is_vouched_for: bool) -> bool:
        site, facts = self.site, self.site.facts
        for read in facts.reads(site.expression(text), self.first):
            near = self._stores.of(accessed_datum(read, site))
            stores = (store for store in near if not (is_vouched_for and store.is_to_unknown_memory))
            is_changed = read.writes or any(facts.may_overlap(store, read) for store in stores)
            if is_changed and "unknown" not in read.symbol.flags:
                return False
        return True

    def moves(self, datum: Datum) -> bool:
        """Whether a C pointer may change, other than by a swap, or its target be released."""
        released = (use.datum for use in self._reshaping)
        return any(one is None or one.holds(datum) for one in released) or (
            datum.storage.is_dynamic and not self._is_fixed(designator(datum, self.site), False)
        )

    def redirects(self, datum: Datum) -> bool:
        """Whether a Fortran pointer on the way is seen to change, or its target may be released.

        It may then be undefined at the start, or later.
        """
        if self.site.is_c or not datum.is_indirect:
            return False
        reshaping = (use.access for use in self._reshaping if not use.is_unseen)
        return any(self.site.facts.may_overlap(access, self.probe(datum)) for access in reshaping)

    def _exits(self) -> Iterator[Element]:
        facts, first = self.site.facts, self.first
        inside = {inner.element for statement in self.statements for inner in statement.walk()}
        has_label = not self.site.is_c and (first.element.get("label") or first.element.get("nlabel"))
        for statement in facts.procedure_of(first).own_statements:
            is_inside = statement.element in inside
            if is_inside and facts.may_hide_jump(statement):
                raise Refusal("this statement may hide a jump out of the region", statement)
            # Fortran's label moves to the start of the new code, and so out of the region.
            label = first.element if has_label and statement.element.tag not in _TO_CONSTRUCTS else None
            arrivals = {target in inside and target is not label for target in facts.jump_targets(statement)}
            if not is_inside and True in arrivals:
                raise Refusal("this statement jumps into the region", statement)
            if is_inside and False in arrivals:
                if statement.element.tag not in _PLAIN_JUMPS or len(arrivals) > 1:
                    raise Refusal(
                        "this statement may or may not leave the region", statement, "use a plain jump"
                    )
                yield statement.element


def _swaps(statements: Sequence[Statement], site: Site) -> Iterator[tuple[set[Datum], list[Element]]]:
    """Each `t = a; a = b; b = t` of two pointers."""
    for block in (block for statement in statements for inner in statement.walk() for block in inner.blocks):
        for (one, two), (_, three) in pairwise(pairwise(block)):
            if not (isinstance(two, Assignment) and isinstance(three, Assignment) and one.stored):
                continue
            spare = (
                one.target.name
                if isinstance(one, Assignment)
                else "".join(s.name for s in site.facts.declared_by(one))
            )
            names = [two.target.name, three.target.name, spare]
            if (
                all(names)
                and len(set(names)) == 3
                and names == [one.stored.name, two.value.name, three.value.name]
            ):
                yield (
                    {variable(name, one, site.facts) for name in names[:2]},
                    [one.element, two.element, three.element],
                )
