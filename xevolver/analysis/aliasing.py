"""Whether two accesses may touch the same memory."""

from xevolver.analysis.accesses import EVERYTHING, FILES, OUTSIDE, Access
from xevolver.tree.program import Program
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import Element

SubscriptPairs = list[tuple[Element, Element]]
_POINTED_AT = frozenset({"target", "pointer", "unknown", "cray"})


class Aliasing:
    def __init__(self, program: Program, distinct: frozenset[frozenset[str]] = frozenset()) -> None:
        """`distinct` holds the pairs of names that the user says do not overlap."""
        self.program = program
        self.distinct = distinct
        self._reachable: dict[Symbol, bool] = {}

    def is_reachable(self, symbol: Symbol) -> bool:
        """Whether a procedure that is not passed the variable could still touch it."""
        if symbol not in self._reachable:
            self._reachable[symbol] = bool(symbol.flags & _POINTED_AT) or self.program.is_shared(symbol)
        return self._reachable[symbol]

    def has_other_names(self, symbol: Symbol) -> bool:
        return bool(symbol.flags & (_POINTED_AT | {"equivalenced", "volatile", "associate"}))

    def overlap(self, first: Access, second: Access) -> SubscriptPairs | None:
        """The subscripts that must be equal for them to overlap. None if they never do."""
        for one, other in ((first, second), (second, first)):
            if one.symbol is EVERYTHING:
                return []
            if one.symbol is OUTSIDE:
                is_open = (
                    other.symbol in (OUTSIDE, FILES) or _is_indirect(other) or self.is_reachable(other.symbol)
                )
                return [] if is_open or other.symbol is EVERYTHING else None
            if one.bounds_only and (not other.writes or any(p.subscripts for p in other.parts[-1:])):
                return None
            if (
                one.bounds_only
                and one.symbol.shape is not None
                and not one.symbol.flags & {"allocatable", "pointer"}
                and len(one.parts) == 1
            ):
                return None
        if first.symbol is second.symbol:
            return _same_variable(first, second)
        if (
            FILES in (first.symbol, second.symbol)
            or frozenset((first.symbol.name, second.symbol.name)) in self.distinct
        ):
            return None
        return [] if self._share_storage(first, second) else None

    def _share_storage(self, first: Access, second: Access) -> bool:
        one, other = first.symbol, second.symbol
        if one.common is not None and one.common == other.common and one.owner is not other.owner:
            return True
        for this, that in ((one, other), (other, one)):
            if "cray" in this.flags or (
                "equivalenced" in this.flags and ("equivalenced" in that.flags or that.common is not None)
            ):
                return True
            if "unknown" in this.flags and (that.common is not None or "unknown" in that.flags):
                return True
        if len(first.parts) == len(second.parts) == 1:
            classes = {self.program.numeric_class(one), self.program.numeric_class(other)}
            if classes == {"integer", "real"}:
                return False
        return any(
            _may_point(this) and (_is_indirect(that) or bool(that.symbol.flags & _POINTED_AT))
            for this, that in ((first, second), (second, first))
        )


def _is_indirect(access: Access) -> bool:
    return any(part.is_pointer for part in access.parts)


def _may_point(access: Access) -> bool:
    """A dummy with the TARGET attribute may be another name for any target."""
    flags = access.symbol.flags
    return _is_indirect(access) or bool(flags & {"pointer", "unknown"}) or {"dummy", "target"} <= flags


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
            pairs += zip(one.subscripts, other.subscripts, strict=True)
    if not differs:
        common = min(len(first.parts), len(second.parts))
        return [] if any(part.is_pointer for part in first.parts[common:] + second.parts[common:]) else pairs
    indirect = _is_indirect(first) + _is_indirect(second)
    is_unknown = any(part.is_unknown for part in first.parts + second.parts)
    return [] if indirect == 2 or is_unknown or (indirect and first.symbol.flags & _POINTED_AT) else None
