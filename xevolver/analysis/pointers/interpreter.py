"""Runs a program on sets of edges, from `main`, until nothing new can happen.

Each point keeps several states apart, so that two pointers which are swapped never seem equal. A call is
followed once for each different state of the memory that it can reach.
"""

from collections.abc import Iterator
from contextlib import suppress
from heapq import heappop, heappush
from typing import NamedTuple

from xevolver.analysis.pointers import memory
from xevolver.analysis.pointers.code import (
    Allocate,
    Call,
    Escape,
    Forget,
    Function,
    Load,
    Overwrite,
    Store,
    Unknowable,
    Value,
    address,
)
from xevolver.analysis.pointers.graph import ENTRY, EXIT
from xevolver.analysis.pointers.linker import Linker
from xevolver.analysis.pointers.memory import Place, Region, State

_MOST_STATES = (24, 3, 1)
"""At one point, in each attempt. More are joined into one."""
_MOST_WORK = 1_000_000
"""In edges of the states that instructions are run on."""
_WORK_OF_A_STEP = 10


class Entry(NamedTuple):
    state: State
    is_threaded: bool


class Trace(NamedTuple):
    """One call of a function."""

    function: Function
    states: dict[int, list[State]]
    """Those before each node that it reaches."""


def interpreted(linker: Linker) -> "Interpreter":
    """As exactly as the bound on its work allows."""
    for most_states in _MOST_STATES[:-1]:
        with suppress(Unknowable):
            return Interpreter(linker, most_states)
    return Interpreter(linker, _MOST_STATES[-1])


class Interpreter:
    def __init__(self, linker: Linker, most_states: int) -> None:
        self.linker = linker
        self._most_states = most_states
        self._exits: dict[tuple[Function, Entry], list[State]] = {}
        self._work = 0
        self._is_recording = True
        self.traces: dict[Function, dict[Entry, Trace]] = {}
        state: State = frozenset()
        for function in linker.initializers:
            state = state.union(*self.run(function, Entry(state, False)).states.get(EXIT, ()))
        state = memory.escape(state, {Place(region, memory.BLURRED) for region in linker.exposed})
        for main in (main for main in linker.mains if not main.is_opaque):
            list(self._entered(main, state, [memory.UNKNOWN] * main.parameter_count, False))
        self._is_recording = False

    def rerun(self, function: Function, original: Function) -> list[Trace]:
        """A function as rules have left it, under each state in which the original is called."""
        self._work, known = 0, dict(self._exits)
        try:
            return [self.run(function, entry) for entry in self.traces.get(original, ())]
        finally:
            self._exits = known  # So that no answer depends on which questions came before.

    def run(self, function: Function, entry: Entry) -> Trace:
        states = {ENTRY: [entry.state]}
        waiting = {ENTRY: [entry.state]}
        queue, joined = [ENTRY], set()
        while queue:
            number = heappop(queue)
            node, is_threaded = (
                function.nodes[number],
                entry.is_threaded or function.nodes[number].is_threaded,
            )
            current = [state for state in waiting.pop(number) if state in states[number]]
            for state in (new for old in current for new in self._step(function, number, old, is_threaded)):
                for following in node.following:
                    known = states.get(following, [])
                    if any(state <= other for other in known):
                        continue
                    known = [*(other for other in known if not other <= state), state]
                    if following in joined or len(known) > self._most_states:
                        joined.add(following)
                        known = [state.union(*known)]
                    states[following] = known
                    if following not in waiting:
                        heappush(queue, following)
                    waiting.setdefault(following, []).append(known[-1])
        return Trace(function, states)

    def _step(self, function: Function, number: int, state: State, is_threaded: bool) -> Iterator[State]:
        self._work += len(state) + _WORK_OF_A_STEP
        if self._work > _MOST_WORK:
            raise Unknowable("following its pointers takes too long")
        match function.nodes[number].instruction:
            case Store(place, value, replaces):
                yield memory.store(state, place.places(state), value.of(state), replaces and not is_threaded)
            case Overwrite(place) if Load(place).of(state) or any(p.is_blurred for p in place.places(state)):
                yield memory.store(state, place.places(state), memory.UNKNOWN, False)
            case Escape(value):
                yield memory.escape(state, value.places(state))
            case Forget(regions):
                yield frozenset(edge for edge in state if edge[0].region not in regions)
            case Allocate(result):
                new = address(Region(function.key, "", (number,)))
                yield _set(_aged(state, function, number), result, new.contents)
            case Call() as call:
                for callee in self.linker.named(call.name, function.path):
                    yield from self._call(function, number, call, callee, state, is_threaded)
            case _:
                yield state

    def _call(
        self,
        caller: Function,
        site: int,
        call: Call,
        callee: Function,
        state: State,
        is_threaded: bool,
    ) -> Iterator[State]:
        arguments = [argument.of(state) for argument in call.arguments]
        count = 0 if callee.is_opaque else callee.parameter_count
        state = memory.escape(state, {place for value in arguments[count:] for _, place in value})
        if callee.is_opaque:
            yield _set(state, call.result, memory.UNKNOWN)
            return

        slot = callee.slot("result")
        for after in self._entered(callee, state, arguments[:count], is_threaded):
            after = _aged(after, caller, site)
            after = _set(after, call.result, Load(slot).of(after))
            outer = (place.region for place, _ in after if place.region.owner != callee.key)
            live = memory.reached(after, outer)
            # A pointer to a variable of the call that has ended points to nothing that can be used.
            adopted = {
                region: Region(caller.key, "", (site, *region.sites), region.is_many or not region.sites)
                for region in live
                if region.owner == callee.key
            }
            yield memory.renamed(frozenset(edge for edge in after if edge[0].region in live), adopted)

    def _entered(
        self, callee: Function, state: State, arguments: list[memory.Contents], is_threaded: bool
    ) -> Iterator[State]:
        roots = [place.region for value in arguments for _, place in value]
        visible = memory.reached(state, [*roots, *(p.region for p, _ in state if not p.region.owner)])
        hidden = frozenset(edge for edge in state if edge[0].region not in visible)
        state -= hidden
        for position, value in enumerate(arguments):
            state = _set(state, callee.slot(position), value)
        entry = Entry(state, is_threaded)
        if (callee, entry) not in self._exits:
            trace = self.run(callee, entry)
            self._exits[callee, entry] = trace.states.get(EXIT, [])
            if self._is_recording:
                self.traces.setdefault(callee, {})[entry] = trace
        return (after | hidden for after in self._exits[callee, entry])


def _set(state: State, place: Value, value: memory.Contents) -> State:
    return memory.store(state, place.places(state), value, True)


def _aged(state: State, function: Function, site: int) -> State:
    """What a site has allocated before is no longer its one latest object."""
    own = (region for region in memory.regions(state) if region.sites[:1] == (site,))
    return memory.renamed(state, {r: r._replace(is_many=True) for r in own if r.owner == function.key})
