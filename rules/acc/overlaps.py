"""Which pieces of memory may overlap, as far as their declarations tell.

A data clause copies a whole span, so two may overlap though no element is used through both names.
"""

from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, TypeVar

from xevolver.api import Access, Site, Statement, Storage

from .builds import EVERY_BUILD
from .memory import Datum

Item = TypeVar("Item")
_OTHER_NAMES = frozenset({"dummy", "associate", "equivalenced", "cray", "bind", "unknown"})


class Piece(NamedTuple):
    datum: Datum
    type_class: str
    is_written: bool = False
    alias: str = ""
    """The ASSOCIATE name that it goes under."""
    builds: tuple[tuple[str, ...], ...] = EVERY_BUILD
    """The cpp lines that lead to each place where it is used, if some builds do not use it."""


def type_class_of(accesses: Iterable[Access]) -> str:
    """Empty unless all agree."""
    classes = {access.type_class for access in accesses if not access.bounds_only}
    return classes.pop() if len(classes) == 1 else ""


class Nearby(Generic[Item]):
    """An index of things by their memory, so that separate variables need not be compared in pairs."""

    def __init__(self, items: Iterable[tuple[Datum | None, Item]]) -> None:
        self._all: list[Item] = []
        self._by_owner: dict[str, list[int]] = {}
        for position, (datum, item) in enumerate(items):
            self._all.append(item)
            self._by_owner.setdefault(_owner(datum), []).append(position)

    def of(self, datum: Datum | None) -> list[Item]:
        """Those that may overlap it, and some more, in their order."""
        if not (owner := _owner(datum)):
            return self._all
        return [self._all[n] for n in sorted([*self._by_owner.get(owner, ()), *self._by_owner.get("", ())])]


def _owner(datum: Datum | None) -> str:
    """The name of the variable that has this memory to itself. Empty if there may be none."""
    if datum is None or datum.root.common is not None or datum.root.flags & _OTHER_NAMES:
        return ""
    is_own = not datum.is_indirect or (len(datum.steps) == 1 and _is_allocated_here(datum))
    return datum.root.name * is_own


def doubtful(pieces: Iterable[Piece], at: Statement, site: Site) -> list[Piece]:
    """Those that may overlap another. The pointers in an array's elements may also overlap each other."""
    listed = list(pieces)
    found = {piece for piece in listed if _has_several_pointers(piece)}
    nearby = Nearby((piece.datum, piece) for piece in listed)
    for piece in listed:
        others = (other for other in nearby.of(piece.datum) if other != piece)
        if piece not in found and (other := next((o for o in others if may_share(piece, o, at, site)), None)):
            found.update((piece, other))
    return [piece for piece in listed if piece in found]


def _has_several_pointers(piece: Piece) -> bool:
    steps = piece.datum.steps
    return not piece.alias and "pointer" in steps[-1].flags and any(step.bounds for step in steps[:-1])


def may_share(one: Piece, other: Piece, at: Statement, site: Site) -> bool:
    first, second = one.datum, other.datum
    is_joined = "equivalenced" in first.root.flags & second.root.flags
    return (
        (is_joined or _are_alike(one, other, site))
        and (is_joined or _may_lie_in(first, second, at, site) or _may_lie_in(second, first, at, site))
        and not (first.is_scalar and second.is_scalar)
        and not site.are_said_apart(first.spelling, second.spelling)
    )


def is_view(datum: Datum) -> bool:
    """Whether a clause may copy only a part of the variable or allocation that it lies in."""
    is_argument = len(datum.steps) == 1 and "dummy" in datum.root.flags
    return bool(datum.storage.flags & {"pointer", "open"}) or (
        "allocatable" not in datum.storage.flags and (is_argument or "equivalenced" in datum.root.flags)
    )


def _are_alike(one: Piece, other: Piece, site: Site) -> bool:
    """Whether their types let them have bytes in common."""
    records = [piece.datum for piece in (one, other) if "record" in piece.datum.storage.flags]
    first, second = one.datum.storage, other.datum.storage
    if records and (first.type is second.type or _may_contain(first, second) or _may_contain(second, first)):
        return True
    # C programs take an array of plain structures for one of numbers.
    if records and (not site.is_c or any(record.has_dynamic_members for record in records)):
        return False
    classes = {one.type_class, other.type_class}
    return len(classes) == 1 or "" in classes or not site.program.has_strict_aliasing


def _may_contain(record: Storage, part: Storage) -> bool:
    return "record" in record.flags and any(
        member.type is part.type and (bool(member.bounds) or not part.bounds or "record" in part.flags)
        for member in _members_in_place(record)
    )


def _members_in_place(record: Storage) -> Iterator[Storage]:
    for member in record.members():
        if not member.is_dynamic:
            yield member
            yield from _members_in_place(member)


def _may_lie_in(part: Datum, whole: Datum, at: Statement, site: Site) -> bool:
    flags, is_variable = part.root.flags, len(part.steps) == 1
    if "parameter" in whole.root.flags or (is_variable and _is_allocated_here(part)):
        return False
    if whole.is_scalar and not whole.storage.is_dynamic:
        return False
    is_argument = is_variable and "dummy" in flags and "allocatable" not in flags
    if is_argument and ("underived" in flags if site.is_c else "pointer" not in flags):
        is_outer = site.facts.outlives_call(whole.root, site.facts.procedure_of(at))
        return (is_outer or "dummy" in whole.root.flags) and (site.is_c or "value" not in flags)
    is_target = site.is_c or bool(whole.root.flags & {"target", "pointer", "dummy", "associate"})
    return "associate" in flags or (
        "pointer" in part.storage.flags and (is_target or any("pointer" in s.flags for s in whole.steps))
    )


def _is_allocated_here(pointer: Datum) -> bool:
    """`restrict` makes a pointer exclusive too, but only for the elements that are used."""
    root = pointer.root
    if "exclusive" not in root.flags or "dummy" in root.flags or root.definition is None:
        return False
    return not root.definition.xpath("..//@*[contains(name(), 'restrict') or contains(., 'restrict')]")
