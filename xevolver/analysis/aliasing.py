"""Whether two accesses may touch the same memory."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from xevolver.analysis.access import ANY_TARGET, EVERYTHING, FILES, OUTSIDE, UNKNOWN_MEMORY, Access
from xevolver.tree.program import Program
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import Element

if TYPE_CHECKING:
    from xevolver.analysis.pointers.query import Pointers
    from xevolver.c.program import CProgram

SubscriptPairs = list[tuple[int, int]]
"""Positions among the subscripts of one access and of another."""
_POINTED_AT = frozenset({"target", "pointer", "unknown", "cray"})


class Aliasing:
    def __init__(self, program: Program, distinct: frozenset[frozenset[str]] = frozenset()) -> None:
        """`distinct` holds the pairs of names that the user says do not overlap."""
        self.program = program
        self.distinct = distinct
        self._reachable: dict[Symbol, bool] = {}
        self._alone: dict[Access, bool] = {}
        self._pointers: dict[Element, Pointers] = {}

    def is_reachable(self, symbol: Symbol) -> bool:
        """Whether a procedure that is not passed the variable could still touch it."""
        if symbol not in self._reachable:
            self._reachable[symbol] = bool(symbol.flags & _POINTED_AT) or self.program.is_shared(symbol)
        return self._reachable[symbol]

    def has_other_names(self, symbol: Symbol) -> bool:
        return bool(symbol.flags & (_POINTED_AT | {"equivalenced", "volatile", "associate"}))

    def _is_alone(self, access: Access) -> bool:
        """Whether it is to a variable that only its own name reaches, as most are."""
        if access not in self._alone:
            symbol = access.symbol
            is_open = symbol in UNKNOWN_MEMORY or self.has_other_names(symbol) or self.is_reachable(symbol)
            is_global = symbol.common is not None or self.program.linkage(symbol)
            self._alone[access] = not (is_open or is_global or access.is_indirect)
        return self._alone[access]

    def overlap(self, first: Access, second: Access, loop: Element | None = None) -> SubscriptPairs | None:
        """The subscripts that must be equal for them to overlap. None if they never do.

        With a `loop` that changes neither's pointer, only one run of that counts.
        """
        if first.symbol is not second.symbol and self._is_alone(first) and self._is_alone(second):
            return None
        if EVERYTHING in (first.symbol, second.symbol):
            return []
        for one, other in ((first, second), (second, first)):
            if one.symbol is OUTSIDE:
                is_open = (
                    other.symbol in (OUTSIDE, FILES) or other.is_indirect or self.is_reachable(other.symbol)
                )
                return [] if is_open else None
            if one.bounds_only and not _may_change_bounds(other, one):
                return None
        linkage = self.program.linkage(first.symbol)
        if (first.symbol is second.symbol is not ANY_TARGET) or (
            linkage and linkage == self.program.linkage(second.symbol)
        ):
            return _same_variable(first, second)
        if FILES in (first.symbol, second.symbol) or not self._share_storage(first, second):
            return None
        names = frozenset(self.program.key(access.variable.name) for access in (first, second))
        return None if names in self.distinct or self._point_apart(first, second, loop) else []

    def _point_apart(self, first: Access, second: Access, loop: Element | None) -> bool:
        """The last resort, since it reads the whole program."""
        if not self.program.is_c or ANY_TARGET in (first.symbol, second.symbol):
            return False
        function, other = (
            next(a.statement.iterancestors("SgFunctionDeclaration"), None) for a in (first, second)
        )
        if function is None or function is not other:
            return False
        if function not in self._pointers:
            from xevolver.analysis.pointers.query import Pointers

            self._pointers[function] = Pointers(cast("CProgram", self.program), function)
        return self._pointers[function].are_apart(first, second, loop)

    def _share_storage(self, first: Access, second: Access) -> bool:
        if not _may_stray(first) and not _may_stray(second):
            return False
        one, other = first.symbol, second.symbol
        if one.common is not None and one.common == other.common and one.owner is not other.owner:
            return True
        for this, that in ((one, other), (other, one)):
            if "cray" in this.flags or (
                "equivalenced" in this.flags
                and ("equivalenced" in that.flags or self.program.may_extend(this, that.common))
            ):
                return True
            if "unknown" in this.flags and (that.common is not None or "unknown" in that.flags):
                return True
        differ = "" not in (first.type_class, second.type_class) and first.type_class != second.type_class
        if differ and self.program.has_strict_aliasing:
            return False
        if _is_exclusive(first, second) or _is_exclusive(second, first):
            return False
        return any(
            _may_point(this) and (that.is_indirect or bool(that.symbol.flags & _POINTED_AT))
            for this, that in ((first, second), (second, first))
        )


class Sieve:
    """Finds among many accesses those that one might overlap, without trying each pair."""

    def __init__(self, accesses: Sequence[Access], program: Program) -> None:
        self._all, self._program = accesses, program
        self._positions: dict[object, list[int]] = {}
        for position, access in enumerate(accesses):
            self._positions.setdefault(confinement(access, program), []).append(position)

    def near(self, access: Access) -> Sequence[Access]:
        """In their order."""
        if (variable := confinement(access, self._program)) is None:
            return self._all
        positions = [*self._positions.get(variable, ()), *self._positions.get(None, ())]
        return [self._all[position] for position in sorted(positions)]


def confinement(access: Access, program: Program) -> object:
    """The one variable that it stays within, or None. Accesses within different ones never overlap."""
    return None if _may_stray(access) else program.linkage(access.symbol) or access.symbol


def _may_stray(access: Access) -> bool:
    """Whether it might reach another variable's storage."""
    symbol = access.symbol
    is_laid_out = symbol.common is not None or not symbol.flags.isdisjoint(("cray", "equivalenced"))
    return symbol in UNKNOWN_MEMORY or is_laid_out or _may_point(access)


def _may_change_bounds(access: Access, inquiry: Access) -> bool:
    symbol = inquiry.symbol
    is_fixed = len(inquiry.parts) == 1 and not symbol.flags & {"allocatable", "pointer", "unknown"}
    return (
        access.writes
        and not is_fixed
        and (len(access.parts) < len(inquiry.parts) or not access.parts or not access.parts[-1].subscripts)
    )


def _is_exclusive(access: Access, other: Access) -> bool:
    """A `restrict` pointer's target is reached only through pointers that are made from it."""
    holder = other.symbol.holder
    is_unrelated = "pointer" not in other.symbol.flags if holder is None else "underived" in holder.flags
    return (
        "restrict" in access.symbol.flags
        and is_unrelated
        and not access.is_indirect
        and not other.is_indirect
    )


def _may_point(access: Access) -> bool:
    """A dummy with the TARGET attribute may be another name for any target."""
    flags = access.symbol.flags
    return access.is_indirect or bool(flags & {"pointer", "unknown"}) or {"dummy", "target"} <= flags


def _same_variable(first: Access, second: Access) -> SubscriptPairs | None:
    pairs: SubscriptPairs = []
    differs = False
    for position, (one, other) in enumerate(zip(first.parts, second.parts, strict=False)):
        if position and one.name != other.name:
            differs = True
            break
        if one.is_pointer and any(
            part.subscripts for part in first.parts[:position] + second.parts[:position]
        ):
            return []  # Two elements' pointers may have one target.
        if one.subscripts and other.subscripts and len(one.subscripts) == len(other.subscripts):
            starts = [sum(len(p.subscripts or ()) for p in side.parts[:position]) for side in (first, second)]
            pairs += ((starts[0] + n, starts[1] + n) for n in range(len(one.subscripts)))
    if not differs:
        common = min(len(first.parts), len(second.parts))
        return [] if any(part.is_pointer for part in first.parts[common:] + second.parts[common:]) else pairs
    indirect = sum(any(part.is_pointer for part in side.parts[position:]) for side in (first, second))
    is_target = any(part.is_pointer for part in first.parts[:position]) or first.symbol.flags & _POINTED_AT
    is_unknown = any(part.is_unknown for part in first.parts + second.parts)
    return [] if indirect == 2 or is_unknown or (indirect and is_target) else None
