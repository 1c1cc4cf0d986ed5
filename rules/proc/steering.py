"""How much it gains to know a parameter: in its own procedure, or in one that it is passed on to."""

from collections.abc import Iterator
from functools import cache

from xevolver.api import (
    BLOCK,
    CALL,
    COMMENT,
    ENTITY,
    INDEXED,
    Element,
    Refusal,
    Symbol,
    is_inside,
    name_of,
    parent_of,
)

from .body import Body, receiver
from .calls import calls_in
from .syntax import KEYWORD, LOOPS

_CALL_GAIN, _LOOP_GAIN, _BRANCH_GAIN, _ADDRESS_GAIN = 40, 8, 4, 4
"""In statements. A loop or a branch also gains its own size."""
TRIPS = 8
"""The guess for a loop, and for a recursion."""
_MOST_DEPTH = 3
_ADDRESSING = (INDEXED, "SgPointerDerefExp", "SgArrowExp")

Variable = tuple[Body, Symbol]


def size_of(code: Element) -> int:
    """In statements, with the headers of procedures."""
    return len(code.xpath(f".//SgFunctionDefinition | .//{BLOCK}/*[not(self::{COMMENT} or self::{BLOCK})]"))


def frequency(code: Element) -> int:
    return int(TRIPS ** min(len(list(code.iterancestors(*LOOPS))), _MOST_DEPTH))


class Steering:
    def __init__(self) -> None:
        self.own_gain = cache(self._own_gain)
        self.gain = cache(self._gain)
        self.varying = cache(self._varying)
        self._receivers = cache(self._receivers_of)
        self._own_calls = cache(self._own_calls_of)

    def local_gain(self, body: Body, variable: Symbol) -> int:
        return self._gain(body, variable, is_local=True)

    def _gain(self, body: Body, variable: Symbol, is_local: bool = False) -> int:
        """The most that it gains anywhere. A sum could double at each level."""
        reached = {(body, variable): None}
        for found in (pending := list(reached)):
            new = [v for v in self._receivers(*found) if v not in reached and (v[0] is body or not is_local)]
            reached.update(dict.fromkeys(new))
            pending += new
        return max(self.own_gain(*found) for found in reached)

    def _own_gain(self, body: Body, variable: Symbol) -> int:
        uses = (use for use in body.uses.get(variable, ()) if use.tag != ENTITY)
        total = sum(_gain_at(use, body) * frequency(use) for use in uses)
        return total * (TRIPS if total and self._own_calls(body) else 1)

    def _receivers_of(self, body: Body, variable: Symbol) -> list[Variable]:
        return list(dict.fromkeys(v for use in body.uses.get(variable, ()) for v in _flows(use, body)))

    @staticmethod
    def _own_calls_of(body: Body) -> list[Element]:
        is_named = any(
            body.program.key(name_of(c[0])) == body.program.key(body.name) for c in body.block.iter(CALL)
        )
        return (
            [call for call, callee in calls_in(body.block, body.bodies) if callee is body] if is_named else []
        )

    def _varying(self, body: Body) -> set[Symbol]:
        """The parameters for which it passes itself something other than a parameter or a literal."""
        found = set()
        for call in self._own_calls(body):
            try:
                arguments = body.arguments(call)
            except Refusal:
                continue
            for dummy, actual in arguments.items():
                symbol = body.symbol(actual) if name_of(actual) else None
                is_local = symbol is not None and body.is_local(symbol) and symbol not in body.dummies
                if is_local or (len(actual) and actual.find(".//SgVarRefExp") is not None):
                    found.add(dummy)
        return found


def _gain_at(use: Element, body: Body) -> int:
    statement = body.statement_at(use).element
    inner = use
    for outer in use.iterancestors():
        is_called = outer.tag == CALL or (
            outer.tag == INDEXED and body.program.callee(outer, outer) and not body.is_c
        )
        if is_called and outer[0] is inner:
            return _CALL_GAIN
        if outer.tag == "SgConditionalExp" and outer[0] is inner:
            return _BRANCH_GAIN
        if outer is statement:
            break
        inner = outer
    if statement.tag in LOOPS:
        return _LOOP_GAIN + size_of(statement)
    if statement.tag in ("SgIfStmt", "SgSwitchStatement"):
        return _BRANCH_GAIN + size_of(statement)
    addressing = (outer for outer in use.iterancestors(*_ADDRESSING) if is_inside(outer, statement))
    return _ADDRESS_GAIN * (next(addressing, None) is not None)


def _flows(use: Element, body: Body) -> Iterator[Variable]:
    """The parameters and variables that are given a value made from it."""
    statement = body.statement_at(use).element
    for part in (use, *use.iterancestors()) if use.tag != ENTITY else ():
        if part is statement:
            return
        parent = parent_of(part)
        if parent.tag in ("SgExprListExp", KEYWORD) and (passed := receiver(part, body.bodies)):
            yield passed
            return
        if parent.tag == "SgAssignOp" and part is parent[1] and name_of(parent[0]):
            yield body, body.symbol(parent[0])
        elif parent.tag == ENTITY and part.tag == "SgAssignInitializer":
            yield body, body.symbol(parent)
