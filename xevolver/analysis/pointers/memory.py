"""What memory may hold, as a set of edges from places to the places that they point to.

A larger set stands for all that a smaller one does, so states join by union. A null pointer has no edge.
"""

from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

_MOST_STEPS = 13


class Region(NamedTuple):
    """A variable, or what one chain of calls allocates."""

    owner: str
    """The function whose running call has made it. Empty if it is static."""
    name: Hashable
    sites: tuple[int, ...] = ()
    """The calls that lead from the owner to the allocation."""
    is_many: bool = False
    """It stands for several objects, so a store to one leaves the others as they were."""


class Step(NamedTuple):
    """An element, or a member. Paths take the two in turn, and start and end with an element."""

    type: Hashable
    """Of the element, or of the member's record. Only steps of one type can be told apart."""
    choice: int | str | None
    """None for any element. The name of a member that is an array ends in `[]`."""


Path = tuple[Step, ...]
BLURRED: Path = (Step("anything", None),)
_ESCAPED: Path = (Step("escaped", None),)


class Place(NamedTuple):
    region: Region
    path: Path

    @property
    def blurred(self) -> "Place":
        return Place(self.region, BLURRED)

    @property
    def is_blurred(self) -> bool:
        return self.path == BLURRED

    @property
    def is_scalar_member(self) -> bool:
        return len(self.path) > 1 and not str(self.path[-2].choice).endswith("[]")

    @property
    def is_one(self) -> bool:
        return not self.region.is_many and all(step.choice is not None for step in self.path)

    def seen_as(self, type: Hashable) -> "Place":
        if self.path[-1].type == type:
            return self
        is_start = len(self.path) == 1 and self.path[0].choice == 0
        return Place(self.region, (Step(type, 0),)) if is_start else self.blurred

    def moved(self, distance: int | None) -> "Place":
        """Arithmetic stays within an array, but may lead from a scalar member to any other."""
        *outer, last = self.path
        if distance == 0:
            return self
        if self.is_scalar_member:
            return self.blurred
        return Place(self.region, (*outer, Step(last.type, distance if last.choice == 0 else None)))

    def within(self, steps: Path) -> "Place":
        is_lost = self.is_blurred or len(self.path) + len(steps) > _MOST_STEPS
        return self.blurred if is_lost else Place(self.region, self.path + steps)


ANYWHERE = Place(Region("", "unknown", is_many=True), BLURRED)
"""Any region that has escaped, and the memory of code that is not seen."""
LITERALS = Region("", "string literals", is_many=True)

State = frozenset[tuple[Place, Place]]
Contents = frozenset[tuple[Path, Place]]
"""A value: each pointer in it, after the steps that lead there from its start."""
NOTHING: Contents = frozenset()
UNKNOWN: Contents = frozenset({((), ANYWHERE)})


def pointing_to(places: Iterable[Place]) -> Contents:
    return frozenset(((), place) for place in places)


def targets(value: Contents) -> set[Place]:
    return {place for _, place in value}


def _are_apart(one: Path, other: Path) -> bool:
    for this, that in zip(one, other, strict=False):
        if this.type != that.type:
            return False
        if this.choice != that.choice and None not in (this.choice, that.choice):
            return True
    return False


def may_meet(one: Place, other: Place) -> bool:
    is_unknown = ANYWHERE.region in (one.region, other.region)
    return is_unknown or (one.region == other.region and not _are_apart(one.path, other.path))


def _has_escaped(state: State, region: Region) -> bool:
    return region == ANYWHERE.region or (Place(region, _ESCAPED), ANYWHERE) in state


def load(state: State, places: set[Place]) -> Contents:
    found = set(UNKNOWN if any(place.region == ANYWHERE.region for place in places) else ())
    for region, path in places:
        for (holder, held), target in state:
            if holder == region and not _are_apart(held, path):
                is_aligned = path != BLURRED and [s.type for s in held[: len(path)]] == [s.type for s in path]
                found.add((held[len(path) :] if is_aligned else (), target))
    return frozenset(found)


def store(state: State, places: set[Place], value: Contents, replaces: bool) -> State:
    """With `replaces`, a place that is known exactly loses what it held."""
    if replaces and len(places) == 1 and (only := next(iter(places))).is_one:
        region, path = only
        state -= {edge for edge in state if edge[0].region == region and edge[0].path[: len(path)] == path}
    kept = [place for place in places if not _has_escaped(state, place.region)]
    state |= {(place.within(steps), target) for place in kept for steps, target in value}
    return state if len(kept) == len(places) else escape(state, targets(value))


def reached(state: State, roots: Iterable[Region]) -> set[Region]:
    found = set(roots)
    while more := {target.region for place, target in state if place.region in found} - found:
        found |= more
    return found


def escape(state: State, places: set[Place]) -> State:
    """From now on, unseen code may read and change these regions and all that they lead to, at any time."""
    roots = {place.region for place in places} - {ANYWHERE.region}
    if not roots:
        return state
    lost = reached(state, roots) - {ANYWHERE.region}
    kept = (edge for edge in state if edge[0].region not in lost)
    return frozenset({*kept, *((Place(region, _ESCAPED), ANYWHERE) for region in lost)})


def regions(state: State) -> set[Region]:
    return {place.region for edge in state for place in edge}


def renamed(state: State, new: Mapping[Region, Region]) -> State:
    old = {edge for edge in state if edge[0].region in new or edge[1].region in new}
    return state - old | {
        (Place(new.get(p.region, p.region), p.path), Place(new.get(t.region, t.region), t.path))
        for p, t in old
    }
