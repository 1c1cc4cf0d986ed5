"""Choose the clones: by gain less weighted size, depth first, until the budget is spent."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache

from xevolver.api import COMMENT, Element, Refusal, Symbol, branches_of, is_inside

from .body import Bodies, Body
from .constants import Constant, Constants, can_be_fixed, constant_for, sizing_old_style
from .destination import Destination, destination, unique_name
from .specialise import Specialiser
from .state import State
from .steering import Steering, frequency, size_of
from .syntax import outermost
from .values import Values

_MOST_DEPTH = 100
_LONGEST_NAME = 26


@dataclass(eq=False)
class Clone:
    body: Body
    constants: Constants
    name: str
    place: Destination
    copier: Specialiser
    tree: Element
    calls: dict[Element, "Clone"] = field(default_factory=dict)
    """Those of the original that go to clones in this copy."""
    is_called: bool = False


@dataclass(frozen=True)
class Wish:
    """A call, and the constants that it could have its callee specialised for."""

    call: Element
    callee: Body
    constants: Constants

    @property
    def key(self) -> object:
        return self.callee, frozenset(self.constants.items())


Reach = Callable[[Clone, Element, Clone | None], None]
"""Prepares a call of a clone, from an original or from another clone. It may refuse."""


class Planner:
    def __init__(self, bodies: Bodies, budget: int, weight: int, reach: Reach) -> None:
        self.bodies, self.budget, self.weight, self.reach = bodies, budget, weight, reach
        self.steering = Steering()
        self.clones: list[Clone] = []
        """Callees first."""
        self.states: dict[Body, State] = {}
        self.refusals: list[Refusal] = []
        self._known: dict[object, Clone | None] = {}
        self._chain: list[Body] = []
        self._can_be_fixed = cache(can_be_fixed)

    def constants_at(
        self, call: Element, callee: Body, values: Values, given: Constants
    ) -> dict[Symbol, Constant]:
        """All that the callee could do without."""
        expander = values.program.expander
        if any(expander.used_by(outer[0]) for outer in call.iterancestors("SgFunctionCallExp")):
            return {}  # The macro may quote it.
        if len(call[1]) > len(callee.dummies):
            return {}
        found = {}
        arguments = callee.arguments(call)
        sizes = set() if callee.is_c else sizing_old_style(arguments, callee, values.body)
        for dummy, actual in arguments.items():
            constant = constant_for(dummy, callee, actual, values, given)
            if constant and dummy not in sizes and self._can_be_fixed(dummy, callee):
                found[dummy] = constant
        return {dummy: found[dummy] for dummy in callee.dummies if dummy in found}

    def wish(self, call: Element, callee: Body, values: Values, given: Constants) -> Wish | None:
        """For the constants that matter, and that a recursion does not keep changing."""
        try:
            constants = self.constants_at(call, callee, values, given)
        except Refusal:
            return None
        kept = {
            dummy: constant
            for dummy, constant in constants.items()
            if dummy not in self.steering.varying(callee)
            and not (constant.is_computed and callee in self._chain)
            if self.steering.gain(callee, dummy) or (callee in self._chain and constant in given.values())
        }
        return Wish(call, callee, kept) if kept else None

    def grant(self, wishes: Sequence[Wish], user: Clone | None = None) -> dict[Element, Clone]:
        """The best first. Equal calls share a clone, and add to its gain."""
        gains: dict[object, int] = {}
        for wish in wishes:
            gain = sum(self.steering.gain(wish.callee, dummy) for dummy in wish.constants)
            gains[wish.key] = gains.get(wish.key, 0) + gain * frequency(wish.call)
        granted = {}
        for wish in sorted(wishes, key=lambda w: self.weight * size_of(w.callee.element) - gains[w.key]):
            try:
                clone = self.clone(wish, gains[wish.key])
                if clone:
                    self.reach(clone, wish.call, user)
                    granted[wish.call], clone.is_called = clone, True
            except Refusal as refusal:
                self.refusals.append(refusal)
        return granted

    def insist(self, wishes: Sequence[Wish]) -> dict[Element, Clone]:
        """Whatever they cost."""
        granted = {wish.call: clone for wish in wishes if (clone := self.clone(wish, None))}
        for call, clone in granted.items():
            self.reach(clone, call, None)
        return granted

    def clone(self, wish: Wish, gain: int | None) -> Clone | None:
        """Without a gain, it is made whatever it costs."""
        if wish.key in self._known and (self._known[wish.key] or gain is not None):
            return self._known[wish.key]
        self._known[wish.key] = None
        if gain is not None and (self.budget <= 0 or len(self._chain) > _MOST_DEPTH):
            return None
        clone = self._specialised(wish)
        size = size_of(clone.tree)
        if gain is not None and (gain <= self.weight * size or size > self.budget):
            return None
        self.budget -= 0 if gain is None else size
        self._known[wish.key] = clone
        self._chain.append(clone.body)
        clone.calls = self.grant(list(self._wishes_in(clone)), clone)
        self._chain.pop()
        is_useful = clone.calls or any(
            self.steering.local_gain(clone.body, dummy) for dummy in clone.constants
        )
        if gain is not None and not is_useful and not clone.is_called:
            self._known[wish.key] = None  # Its size stays spent, or the search could be exponential.
            return None
        self.clones.append(clone)
        return clone

    def _wishes_in(self, clone: Clone) -> Iterator[Wish]:
        copier = clone.copier
        for call in copier.calls:
            if not is_inside(call, clone.body.block) or self.bodies.around(call) is not clone.body:
                continue
            callee = copier.callee_at(call) or self.bodies.callee(call)
            is_inner = callee and callee is not clone.body and is_inside(callee.element, clone.body.element)
            if callee and not is_inner and (wish := self.wish(call, callee, copier.values, clone.constants)):
                yield wish

    def _specialised(self, wish: Wish) -> Clone:
        body = wish.callee
        if body not in self.states:
            self.states[body] = State(body)
        name = unique_name(_name_for(body, wish.constants), body.site)
        refusals = []
        for home in self._homes(wish):
            place = destination(home.file, home.element, home.site, is_new=True)
            copier = Specialiser(body, wish.constants, name, place, self.states[body])
            try:
                _require_same_branch(home, wish)
                return Clone(body, wish.constants, name, place, copier, copier.procedure())
            except Refusal as refusal:
                refusals.append(refusal)
        raise refusals[-1] if refusals else Refusal(f"the file of {body.name} gets no output", wish.call)

    def _homes(self, wish: Wish) -> list[Body]:
        """The procedures that the clone may follow: its original, or one that sees the constants."""
        body, constants = wish.callee, wish.constants.values()
        if body.is_c:
            others = [c.source for c in constants if c.source] + [self.bodies.around(wish.call)]
            homes = [
                body,
                *(other for other in others if other.file is not body.file or _follows(other, body)),
            ]
        else:
            hosted = [c.procedure for c in constants if c.procedure and c.procedure.procedure.host]
            homes = [body, *hosted]
        return [home for home in dict.fromkeys(homes) if home.file.is_writable]


def _follows(other: Body, body: Body) -> bool:
    return outermost(other.element) in body.element.itersiblings()


def _require_same_branch(home: Body, wish: Wish) -> None:
    """What the clone needs must be there in every build that has the clone."""
    needed = [wish.callee, *(c.procedure for c in wish.constants.values() if c.procedure)]
    own = conditions(home.element)
    for other in needed:
        theirs = conditions(other.element)
        if other.file.is_writable and own[: len(theirs)] != theirs:
            raise Refusal(f"{other.name} is compiled only in some builds", other.element)


def conditions(procedure: Element) -> tuple[Element, ...]:
    """The #if branches that it is in."""
    root = procedure.getroottree().getroot()
    return _branches(root).get(procedure, ())


@lru_cache(maxsize=8)
def _branches(root: Element) -> Mapping[Element, tuple[Element, ...]]:
    return branches_of([root[0]])


def remark_for(body: Body, constants: Constants) -> str:
    """The comment before a clone."""
    values = ", ".join(f"{dummy.name} = {constant.text}" for dummy, constant in constants.items())
    return f"/* {body.name}, with {values} */" if body.is_c else f"! {body.name}, with {values}"


def earlier_clone(wish: Wish) -> str:
    """The name of one that another directive has made, if the call already sees it."""
    bodies, name = wish.callee.bodies, _name_for(wish.callee, wish.constants)
    caller = bodies.around(wish.call)
    found = bodies.project.procedures_meant(name, caller.statement_at(wish.call))
    remarks = [(line.text or "").strip() for p in found for line in p.element.iterchildren(COMMENT)]
    if len(found) != 1 or remark_for(wish.callee, wish.constants) not in remarks:
        return ""
    made = bodies.of(found[0])
    if caller.is_c:
        declared = caller.named(name).definition
        is_seen = declared is not None and declared in outermost(caller.element).itersiblings(preceding=True)
        is_alike = made.file is caller.file or all(c.code is None for c in wish.constants.values())
        return name if is_seen and is_alike else ""
    passed = (constant.procedure for constant in wish.constants.values() if constant.procedure)
    inside = made.procedure.body[-1]
    meant = (bodies.project.procedures_meant(p.name, inside) == [p.procedure] for p in passed)
    return name if all(meant) else ""


def _name_for(body: Body, constants: Constants) -> str:
    texts = (re.sub(r"\W+", "_", c.text.replace("-", "m").strip("&.'")) for c in constants.values())
    name = "_".join([body.name, *texts])
    name = name.upper() if body.name.isupper() and not body.is_c else name
    return name if body.is_c or len(name) <= _LONGEST_NAME else f"{body.name[: _LONGEST_NAME - 6]}_clone"
