"""Whether two accesses of a function are to different memory, in every call that the program makes of it."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from lxml import etree

from xevolver.analysis.access import Access
from xevolver.analysis.accesses import Accesses
from xevolver.analysis.pointers.code import UNKNOWN, Blurred, Function, Node, Unknowable, Value, address
from xevolver.analysis.pointers.interpreter import Interpreter, Trace
from xevolver.analysis.pointers.memory import Place, State, may_meet
from xevolver.analysis.pointers.statements import Statements, lowered
from xevolver.c.program import CProgram
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import BLOCK, Element

_latest: "WeakKeyDictionary[CProgram, tuple[Element, bytes, list[Trace]]]" = WeakKeyDictionary()
"""Rules ask about one function many times before they change it."""


def may_any_meet(ones: Iterable[Place], others: Iterable[Place]) -> bool:
    others = list(others)
    return any(may_meet(one, other) for one in ones for other in others)


class Pointers:
    """For one function, as it is now."""

    def __init__(self, program: CProgram, definition: Element) -> None:
        self._program, self._definition = program, definition
        self._answers: dict[object, bool] = {}

    def are_apart(self, first: Access, second: Access, loop: Element | None) -> bool:
        """It holds for all accesses to the two symbols, whatever their subscripts.

        Without a `loop`, that is throughout a call. With one, which must not change the pointers, it is
        throughout each run of that.
        """
        if not self._traces:
            return False
        key = frozenset((a.symbol, a.statement if loop is None else loop) for a in (first, second))
        if key not in self._answers:
            self._answers[key] = (
                self._in_call(first, second) if loop is None else self._in(loop, first, second)
            )
        return self._answers[key]

    def _in(self, loop: Element, first: Access, second: Access) -> bool:
        one, other = (self._memory(access.symbol, access.statement) for access in (first, second))
        states = [state for trace in self._traces for state in self._states(trace, {loop})]
        return bool(states) and not any(may_any_meet(one.places(s), other.places(s)) for s in states)

    def _in_call(self, first: Access, second: Access) -> bool:
        values = [self._memory(access.symbol, access.statement) for access in (first, second)]
        users = [{access.statement, *self._users.get(access.symbol, ())} for access in (first, second)]
        if not all(access.statement in self._nodes for access in (first, second)):
            return False
        for trace in self._traces:
            ones, others = (
                {self._ageless(place) for state in self._states(trace, own) for place in value.places(state)}
                for value, own in zip(values, users, strict=True)
            )
            if may_any_meet(ones, others):
                return False
        return True

    def _ageless(self, place: Place) -> Place:
        """What the call itself allocates changes its name when that is done again."""
        is_own = place.region.sites and place.region.owner == self._function.key
        return Place(place.region._replace(is_many=True), place.path) if is_own else place

    def _memory(self, symbol: Symbol, at: Element) -> Value:
        """The addresses that accesses to the symbol may have."""
        program, function = self._program, self._function
        lowering = Statements(program, Function(function.path, function.name), at)
        root = symbol
        while root.holder:
            root = root.holder
        if "unknown" in root.flags or root.definition is None:
            return UNKNOWN
        if root is symbol:
            return Blurred(address(lowering.names.region(symbol)))
        pointer = program.hidden.parse_expression(symbol.name)
        if pointer is None or program.symbol(root.name, at) is not root:
            return UNKNOWN
        return lowering.element(lowering.value(pointer), program.variables.type_of[symbol], None)

    def _states(self, trace: Trace, statements: set[Element]) -> Iterator[State]:
        """Those before, during and after the own lines of these statements."""
        numbers = {number for statement in statements for number in self._nodes.get(statement, ())}
        return iter({state for number in numbers for state in trace.states.get(number, ())})

    @property
    def _function(self) -> Function:
        return self._traces[0].function

    @cached_property
    def _nodes(self) -> dict[Element, list[int]]:
        nodes: dict[Element, list[int]] = {}
        for number, node in enumerate(self._function.nodes):
            nodes.setdefault(node.statement, []).append(number)
        return nodes

    @cached_property
    def _users(self) -> dict[Symbol, set[Element]]:
        users: dict[Symbol, set[Element]] = {}
        body = self._definition.iterfind(f"SgFunctionDefinition/{BLOCK}")
        for access in Accesses(self._program, frozenset()).inside(body):
            users.setdefault(access.symbol, set()).add(access.statement)
        return users

    @cached_property
    def _traces(self) -> list[Trace]:
        """None unless all its calls are known."""
        program, definition = self._program, self._definition
        found = program.whole_program()
        if found is None:
            return []
        shape = etree.tostring(definition)
        known = _latest.get(program)
        is_current = known is not None and known[:2] == (definition, shape)
        if not is_current or not all(_is_in(node.statement, definition) for node in _nodes_of(known)):
            _latest[program] = definition, shape, _followed(*found, program, definition)
        return _latest[program][2]


def _nodes_of(known: tuple[Element, bytes, list[Trace]] | None) -> list[Node]:
    return known[2][0].function.nodes if known and known[2] else []


def _is_in(statement: Element, definition: Element) -> bool:
    return statement is definition or definition in statement.iterancestors("SgFunctionDeclaration")


def _followed(interpreter: Interpreter, path: Path, program: CProgram, definition: Element) -> list[Trace]:
    originals = [f for f in interpreter.linker.named(definition.get("name", ""), path) if f.path == path]
    if len(originals) != 1 or originals[0] in interpreter.linker.open:
        return []
    try:
        function = lowered(program, path, definition)
        is_alike = not function.is_opaque and function.parameter_count == originals[0].parameter_count
        is_linked = all(interpreter.linker.named(name, path) for name in function.calls)
        return interpreter.rerun(function, originals[0]) if is_alike and is_linked else []
    except (Unknowable, RecursionError):
        return []
