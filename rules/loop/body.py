"""Copies of a loop's body for other places, with its jumps aimed where they must now go."""

from collections.abc import Mapping, Sequence

from xevolver.api import (
    INDEXED,
    AnyLoop,
    Counted,
    Element,
    Expr,
    JumpKind,
    Label,
    Loop,
    Range,
    Site,
    Statement,
    Symbol,
)

from . import checks

_SUMS = ("SgAddOp", "SgSubtractOp", "SgMinusOp", "SgMultiplyOp", "SgExprListExp", "SgSubscriptExpression")
_PLAIN_USES = frozenset(
    """SgAssignOp SgPlusAssignOp SgMinusAssignOp SgEqualityOp SgNotEqualOp SgLessThanOp
    SgLessOrEqualOp SgGreaterThanOp SgGreaterOrEqualOp""".split()
)


def _holder(use: Element) -> Element:
    """What takes the sum that this is part of."""
    return next(outer for outer in use.iterancestors() if outer.tag not in _SUMS)


class Body:
    def __init__(self, loop: AnyLoop, site: Site, stays_one_loop: bool = False) -> None:
        """If the copies stay in one loop that nothing is added after, a plain EXIT can stay as it is."""
        self.loop = loop
        self.site = site
        jumps = site.facts.jumps(loop)
        self._skips = [jump for jump in jumps if jump.kind == JumpKind.NEXT]
        self._exits = [j for j in jumps if j.kind == JumpKind.LEAVE and not (stays_one_loop and j.is_plain)]
        self._done: Label | None = None

    def copy(
        self,
        values: Mapping[Symbol, Expr] | None = None,
        *,
        first: Sequence[Statement] = (),
        ends_iteration: bool = False,
        remarks: bool = True,
        is_only_copy: bool = False,
    ) -> list[Statement]:
        """`first` goes before it. If it `ends_iteration` of its new loop, a plain CYCLE can stay."""
        site = self.site
        skips = [jump for jump in self._skips if not (ends_iteration and jump.is_plain)]
        skipped = [site.label()] if skips else []
        self._done = self._done or (site.label() if self._exits else None)
        jumps = {jump.element: [label.jump] for jump in skips for label in skipped}
        jumps |= {jump.element: [self._done.jump] for jump in self._exits if self._done}
        statements = site.copy(self.loop.body, values, jumps, remarks, is_only_copy)
        if first:
            statements = [*first, *site.scoped(statements)]
        is_alone = ends_iteration and not skipped
        return [*(statements if is_alone else site.scoped(statements)), *(label.landing for label in skipped)]

    def iteration(self, counted: Counted, value: Expr, remarks: bool = True) -> list[Statement]:
        """The iteration in which the range's index has this value."""
        loop = counted.loop
        first = counted.entering(value) or [loop.setting_index(value)] * (not self._can_write_in(value, loop))
        values = {} if first else {self.site.facts.symbol(loop.index): value}
        return self.copy(values, first=first, remarks=remarks)

    def _can_write_in(self, value: Expr, loop: Loop) -> bool:
        """Whether the value can stand wherever the index does. If not, it is assigned to the index."""
        site, facts = self.site, self.site.facts
        index = facts.symbol(loop.index)
        names = {site.key(name.get("name", "")) for name in value.element.iter("SgVarRefExp")}
        if site.key(index.name) in names:
            return True
        if facts.is_captured(value, index, loop):
            return False
        holders = [_holder(use) for use in facts.uses(index, loop.body)]
        if value.name and site.type_of(value) != site.type_of(loop.index):
            return all(holder.tag == INDEXED for holder in holders)
        if facts.reads(value, loop):
            return True
        # A compiler works out constants even where they never run, and rejects `1/0` and `a(0)`.
        plain = (statement for statement in checks.run_on_every_trip(loop, facts) if not statement.blocks)
        certain = {element for statement in plain for element in statement.element.iter(INDEXED)}
        return all(holder in certain or holder.tag in _PLAIN_USES for holder in holders)

    def looped(
        self, counted: Counted, range: Range, is_last: bool = False, directives: bool = True
    ) -> Statement:
        """A loop over part of the range. The last keeps the labels and the name."""
        body = self.copy(first=counted.entering(), ends_iteration=True, is_only_copy=is_last)
        return self.site.loop_like(
            counted.loop, range, body, directives, counted.assigned, keeps_name=is_last
        )

    def rest(self, counted: Counted, range: Range) -> Statement:
        """The last loop over the range. If it can be, it is the original one with all its text."""
        return (
            self.looped(counted, range, is_last=True) if counted.index_for else counted.loop.replaced(range)
        )

    @property
    def landing(self) -> list[Statement]:
        """Where the jumps that left the loop arrive. It goes after all else."""
        return [self._done.landing] if self._done else []
