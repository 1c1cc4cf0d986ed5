"""Nested functions become static ones, which reach the variables around them through frames."""

from functools import partial
from typing import NamedTuple

from xevolver.api import COMMENT, INSIDE, Element, Refusal, name_of, node, parent_of

from . import syntax as c
from .frames import Frame
from .nests import Nest, home_of, is_automatic, is_called, is_shared_declaration
from .pairs import Pairs

_PROTOTYPES = 3
_OWN_NAME = ("__func__", "__FUNCTION__", "__PRETTY_FUNCTION__")


class Spellings(NamedTuple):
    """The names that every lifted function may use."""

    own: str
    """A function's frame."""
    outer: str
    """The pointer to that of its parent."""
    untyped: str
    """The same as a closure's code receives it."""
    up: str
    """The member that leads from a frame to the one around it."""


class Lifting:
    def __init__(self, nest: Nest, pairs: Pairs, spellings: Spellings) -> None:
        self.nest, self.pairs, self.spellings = nest, pairs, spellings
        self.sources, self.draft, self.hoisting = nest.sources, pairs.draft, pairs.hoisting
        for function in nest.functions:
            self.hoisting.name(function, nest)
            for entity in filter(is_shared_declaration, nest.outer_entities(function)):
                self.hoisting.hoist(entity, nest)
        taken: set[str] = set()
        owners = {home_of(function) for function in nest.functions if nest.needs[function]}
        self.frames = {
            owner: Frame(owner, nest, pairs, spellings.own, taken)
            for owner in (nest.top, *nest.functions)
            if owner in owners
        }

    def write(self) -> None:
        for function in self.nest.functions:
            self._redirect(function)
        for owner, frame in self.frames.items():
            for entity in frame.members:
                self._reach(entity, frame)
            around = self.frames[home_of(owner)].tag if frame.has_link else ""
            frame.write((self.spellings.up, around, self.spellings.outer))
        for function in self.nest.functions:
            self._move(function)

    def _pointer(self, owner: Element, at: Element) -> Element:
        """To a function's frame, from a place in or under it."""
        function = home_of(at)
        if function is owner:
            return c.address(c.variable(self.spellings.own))
        pointer = c.variable(self.spellings.outer)
        if self._is_passed(function) and c.body_of(function) not in at.iterancestors():
            pointer = c.cast(c.variable(self.spellings.untyped), self._outer_type(function))
        while (function := home_of(function)) is not owner:
            pointer = c.member(pointer, self.spellings.up, through_pointer=True)
        return pointer

    def _is_passed(self, function: Element) -> bool:
        return function in self.frames[home_of(function)].closures

    def _outer_type(self, function: Element) -> Element:
        return c.pointer(c.struct(self.frames[home_of(function)].tag))

    def _redirect(self, function: Element) -> None:
        """Its calls pass the frame, and its name as a value is its pair."""
        owner = home_of(function)
        for at in self.nest.spelt.get(function, ()) if self.nest.needs[function] else ():
            message = f"{name_of(function)} needs its environment, but a macro or unparsed code uses it"
            raise Refusal(message, at, "write that code out")
        for use in self.nest.uses[function] if self.nest.needs[function] else ():
            pointer = self._pointer(owner, use)
            if is_called(use):
                self.draft.change(parent_of(use)[1], partial(_prefixed, pointer))
            else:
                is_own, name = home_of(use) is owner, self.frames[owner].closures[function]
                self.draft.put(use, c.address(c.member(pointer[0] if is_own else pointer, name, not is_own)))

    def _reach(self, entity: Element, frame: Frame) -> None:
        """Its uses in nested functions. Where macros name it, it is itself a macro."""
        spelling = {home_of(at) for at in self.nest.spelt.get(entity, ())}
        for use in self.nest.uses[entity]:
            is_spelt = home_of(use) in spelling and c.body_of(home_of(use)) in use.iterancestors()
            if home_of(use) is not frame.owner and not is_spelt:
                self.draft.put(use, frame.members[entity].reached(self._pointer(frame.owner, use)))

    def _macro_lines(self, function: Element) -> tuple[list[Element], list[Element]]:
        defining, undefining = [], []
        for entity, places in self.nest.spelt.items():
            own = [at for at in places if home_of(at) is function]
            if own and is_automatic(entity) and home_of(entity) is not function:
                self.nest.require_definable(entity, function)
                frame = self.frames[home_of(entity)]
                reached = frame.members[entity].reached(self._pointer(frame.owner, own[0]))
                text = self.sources.program(function).writer.spell(reached)
                defining.append(node(COMMENT, pos=INSIDE, type="8"))
                undefining.append(node(COMMENT, pos=INSIDE, type="9"))
                defining[-1].text = f"#define {name_of(entity)} {text}"
                undefining[-1].text = f"#undef {name_of(entity)}"
        return defining, undefining

    def _move(self, function: Element) -> None:
        nest, draft, names = self.nest, self.draft, self.spellings
        for early in parent_of(function).iterchildren(c.FUNCTION):
            if name_of(early) == name_of(function) and early is not function:
                draft.change(early, lambda _: None)
        if self.hoisting.names[function] != name_of(function):
            for use in function.iter("SgVarRefExp"):
                if name_of(use) in _OWN_NAME and home_of(use) is function:
                    draft.put(use, node("SgStringVal", value=name_of(function)))
        defining, undefining = self._macro_lines(function)
        draft.start(c.body_of(function), defining)
        if nest.needs[function]:
            first = c.entity(names.outer, self._outer_type(function))
            if self._is_passed(function):
                first = c.entity(names.untyped, c.void_pointer())
                typed = c.declaration(names.outer, self._outer_type(function), c.variable(names.untyped))
                draft.start(c.body_of(function), [typed])
            draft.change(function[0], partial(_prefixed, first))
            draft.set(function, no_params=None)
        position = nest.functions.index(function)

        def moved(twin: Element) -> None:
            twin.set("storage_modifier", c.STATIC)
            for attribute in ("column", "closure", "text"):
                twin.attrib.pop(attribute, "")
            c.body_of(twin).extend(undefining)
            draft.precede(nest.top, c.prototype(twin), _PROTOTYPES, position)
            draft.follow(nest.top, twin, _PROTOTYPES, position)

        draft.change(function, moved)


def _prefixed(first: Element, listed: Element) -> Element:
    listed.insert(0, first)
    return listed
