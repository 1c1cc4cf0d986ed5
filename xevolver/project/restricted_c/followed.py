"""The faults that only following a whole program's pointers shows."""

from collections.abc import Iterator
from itertools import combinations

from xevolver.analysis.pointers.code import Call, Moved, Node, Value
from xevolver.analysis.pointers.interpreter import Interpreter
from xevolver.analysis.pointers.memory import ANYWHERE, LITERALS, State, may_meet
from xevolver.project.restricted_c.faults import Fault, Finding
from xevolver.tree.diagnostics import locate


def faults_in(interpreter: Interpreter) -> Iterator[Finding]:
    for function, traces in interpreter.traces.items():
        for number, node in enumerate(function.nodes):
            states = {state for trace in traces.values() for state in trace.states.get(number, ())}
            for found in (found for state in states for found in _faults(node, state)):
                yield Finding(function.path, locate(node.statement), *found)
    linker = interpreter.linker
    for function in linker.functions:
        if function.is_opaque and function not in linker.recursive and function.nodes:
            detail = (
                f"part of `{function.name}` is text that is not understood, or is missing from some builds"
            )
            yield Finding(function.path, locate(function.nodes[0].statement), Fault.NOT_FOLLOWED, detail)


def _faults(node: Node, state: State) -> Iterator[tuple[Fault, str]]:
    for value in _values(node.instruction):
        if isinstance(value, Moved) and value.distance != 0:
            places = (place.seen_as(value.type) for place in value.pointer.places(state))
            for place in (place for place in places if place.is_scalar_member):
                yield Fault.MEMBER_BOUNDS, f"a pointer to the member `{place.path[-2].choice}` moves off it"
    if isinstance(call := node.instruction, Call):
        passed = (
            [place.moved(None) if not place.is_scalar_member else place for place in argument.places(state)]
            for argument in call.arguments
        )
        known = ([p for p in places if p.region not in (ANYWHERE.region, LITERALS)] for places in passed)
        for (m, ones), (n, others) in combinations(enumerate(known, 1), 2):
            if any(may_meet(one, other) for one in ones for other in others):
                yield Fault.ONE_REGION_TWICE, f"arguments {m} and {n} of `{call.name}` may overlap"


def _values(holder: object) -> Iterator[Value]:
    for field in vars(holder).values() if holder else ():
        for value in field if isinstance(field, tuple) else [field]:
            if isinstance(value, Value):
                yield value
                yield from _values(value)
