"""Structures that a loop uses as temporaries, and sets member by member."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import TYPE_CHECKING

from xevolver.analysis.access import Access, Part
from xevolver.analysis.flow import is_inside
from xevolver.analysis.storage import Storage
from xevolver.tree.expr import Expr
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Assignment, If, Loop, Statement, statements_before, view
from xevolver.tree.vocabulary import Element

if TYPE_CHECKING:
    from xevolver.analysis.facts import Facts

_MOST_VALUES = 4096
_FINAL_OR_ANONYMOUS = "@extends or .//XevFinalBinding or SgClassDefinition/SgClassDeclaration"
Path = tuple[str | int, ...]
"""The names of members, and constant subscripts."""


def is_set_before_use(record: Symbol, loop: Loop, uses: Iterable[Access], facts: "Facts") -> bool:
    """Whether no value in it comes into an iteration, or from the loop to any of these uses."""
    storage = facts.storage(record)
    if "record" not in storage.flags or _value_count(storage) > _MOST_VALUES:
        return False
    probe = Access(record, True, loop.element, parts=(Part(record.name),))
    reads = (
        use for use in uses if (not use.writes or use.is_to_unknown_memory) and facts.may_overlap(probe, use)
    )
    return all(read.symbol is record and _Read(read, loop, facts).is_covered(storage) for read in reads)


def _value_count(storage: Storage) -> float:
    """Infinite unless a fresh copy is all that a thread needs."""
    extents = [(high - low + 1).value if low and high else None for low, high in storage.bounds]
    is_odd = isinstance(storage.type, Element) and storage.type.xpath(_FINAL_OR_ANONYMOUS)
    if storage.is_dynamic or "unknown" in storage.flags or None in extents or is_odd:
        return float("inf")
    return prod(extent or 0 for extent in extents) * (sum(map(_value_count, storage.members())) or 1)


class _Read:
    def __init__(self, read: Access, loop: Loop, facts: "Facts") -> None:
        self._read, self._loop, self._facts = read, loop, facts
        self._earlier: list[Statement] = []
        """Those that always run before it, and since the loop's last iteration began."""
        for earlier in [view(read.statement), *statements_before(read.statement)]:
            if earlier == loop or is_inside(loop.element, earlier.element):
                break
            if earlier.element is not read.statement and not is_inside(read.statement, earlier.element):
                self._earlier.append(earlier)
            if any(map(facts.is_jumped_to, earlier.walk())):
                self._earlier = [other for other in self._earlier if other != earlier]
                break

    def is_covered(self, record: Storage) -> bool:
        path, storage = self._path(self._read)[0], record
        for name in path:
            if (member := storage.member(name) if isinstance(name, str) else storage) is None:
                return False
            storage = member
        return self._is_set(path, storage)

    def _is_set(self, path: Path, storage: Storage) -> bool:
        if self._sets(self._earlier, path):
            return True
        is_whole_array = storage.bounds and not (path and isinstance(path[-1], int))
        members = [] if is_whole_array else storage.members()
        return bool(members) and all(self._is_set((*path, member.name), member) for member in members)

    def _sets(self, statements: Sequence[Statement], path: Path) -> bool:
        return any(self._always_sets(statement, path) for statement in statements)

    def _always_sets(self, statement: Statement, path: Path) -> bool:
        if self._facts.is_conditional(statement, view(self._read.statement)):
            return False
        if isinstance(statement, If) and not any(map(self._facts.jump_targets, statement.walk())):
            return self._sets(statement.then, path) and self._sets(statement.otherwise, path)
        stored = self._stored(statement) if isinstance(statement, Assignment) else None
        return stored is not None and stored == path[: len(stored)]

    def _stored(self, store: Assignment) -> Path | None:
        """What it gives a whole new value. A member of a union shows as all of it, and so does not count."""
        for access in self._facts.own_accesses(store):
            if (
                access.writes
                and access.symbol is self._read.symbol
                and access.reference is store.target.element
            ):
                path, is_exact = self._path(access)
                selections = store.target.element.xpath("count(descendant-or-self::SgDotExp)")
                lists = store.target.element.xpath("count(descendant-or-self::SgPntrArrRefExp)")
                is_whole = selections == len(access.parts) - 1 and bool(lists) == bool(access.subscripts)
                return path if is_exact and is_whole else None
        return None

    def _path(self, access: Access) -> tuple[Path, bool]:
        """As far as its subscripts are constants, and whether that is all the way."""
        path: list[str | int] = []
        for part in access.parts[1:]:
            values = [Expr(subscript).value for subscript in part.subscripts or ()]
            path.append(part.name)
            if None in values:
                return tuple(path), False
            path += (value or 0 for value in values)
        return tuple(path), True
