"""Whether two integers in different places are equal: the extents of an array, and those of its alias.

A value is a polynomial. A variable is replaced by what all its assignments give it, if they agree, and
otherwise stands for itself provided that nothing can set it once it has been read.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import cache
from itertools import product
from typing import TypeAlias

from xevolver.api import Element, Expr, Procedure, Refusal, Symbol, name_of, statement_of

from .names import Names, Passing, procedure_of

Value: TypeAlias = frozenset[tuple[frozenset[tuple[Hashable, int]], int]]
"""Terms: the powers of some atoms, and a factor."""
_SIGNS = {"SgAddOp": (1, 1), "SgSubtractOp": (1, -1), "SgMinusOp": (-1,), "SgUnaryAddOp": (1,)}
_LOOPS = ("SgFortranDo", "SgWhileStmt", "SgForStatement", "SgDoWhileStmt", "SgForAllStatement", "XevVerbatim")
_JUMPS = ("SgGotoStatement", "SgComputedGotoStatement", "SgAssignedGotoStatement", "SgArithmeticIfStatement")
_WORD = re.compile(r"\b[A-Za-z_]\w*")


class Unknown(Exception):
    """A value cannot be told."""


def constant(number: int) -> Value:
    return frozenset([(frozenset(), number)] if number else [])


def atom(*key: Hashable) -> Value:
    return frozenset([(frozenset([(key, 1)]), 1)])


def total(*terms: tuple[int, Value]) -> Value:
    factors: Counter[frozenset[tuple[Hashable, int]]] = Counter()
    for sign, value in terms:
        for powers, factor in value:
            factors[powers] += sign * factor
    return frozenset(term for term in factors.items() if term[1])


def times(left: Value, right: Value) -> Value:
    pairs = ((Counter(dict(p)) + Counter(dict(q)), a * b) for (p, a), (q, b) in product(left, right))
    return total(*((factor, frozenset([(frozenset(powers.items()), 1)])) for powers, factor in pairs))


def unanimous(values: list[Value]) -> Value:
    if len(set(values)) != 1:
        raise Unknown
    return values[0]


class Values:
    def __init__(self, names: Names, within: Element | None = None) -> None:
        """With `within`, values are compared in one run of that procedure, and otherwise anywhere."""
        self.names = names
        self.within = within
        self.inquiry: Callable[[Element, Passing | None], Value | None] = lambda call, passing: None
        """For the language's own questions about an array."""
        self._open: set[Symbol] = set()
        self._routes = cache(self._find_routes)

    def of(self, expression: Element, passing: Passing | None = None) -> Value:
        """With `passing`, the expression is one of the callee's, as that call makes it."""
        try:
            return self._of(expression, passing)
        except Refusal:
            raise Unknown from None

    def _of(self, node: Element, passing: Passing | None) -> Value:
        program = self.names.program(node)
        if (number := Expr(node).value) is not None:
            return constant(number)
        if node.tag in _SIGNS:
            return total(*zip(_SIGNS[str(node.tag)], (self.of(side, passing) for side in node), strict=True))
        if node.tag == "SgMultiplyOp":
            return times(self.of(node[0], passing), self.of(node[1], passing))
        if node.tag in ("SgDivideOp", "SgModOp", "SgExponentiationOp", "SgLshiftOp"):
            return atom(node.tag, *(self.of(side, passing) for side in node))
        if (
            node.tag == "SgCastExp"
            and program.integer_type(node, node)
            and program.integer_type(node[0], node)
        ):
            return self.of(node[0], passing)
        macros = program.expander.macros
        if name_of(node) in macros.definitions:
            used = sorted(macros.involved_in(name_of(node), constants=True))
            definitions = tuple((name, tuple(macros.definitions[name])) for name in used)
            words = {
                word for _, known in definitions for macro in known for word in _WORD.findall(macro.body)
            }
            if not words <= set(used):
                raise Unknown
            return atom(name_of(node), definitions)
        if (asked := self.inquiry(node, passing)) is not None:
            return asked
        variable = self.names.designated(node)
        if variable is None or program.integer_type(node, node) is None:
            raise Unknown
        if passing and self.names.position(variable) == passing.procedure:
            if variable.name not in passing.arguments or self._may_change(variable, node, procedure_of(node)):
                raise Unknown
            return self.of(passing.arguments[variable.name])
        if "parameter" in variable.flags or "const" in variable.flags:
            if (number := program.constant(node, node)) is not None:
                return constant(number)
            if "parameter" in variable.flags:
                is_plain = variable.value is not None and variable.value.tag in (*_SIGNS, "SgVarRefExp")
                return self.of(variable.value) if is_plain and variable.value is not None else atom(variable)
        return self._of_variable(variable, passing.call if passing else node)

    def _of_variable(self, variable: Symbol, at: Element) -> Value:
        if variable in self._open:
            raise Unknown
        self._open.add(variable)
        try:
            writes = list(self.names.writes(variable))
            is_final = not self.names.is_member(variable)
            if self.within is None:
                is_final &= self._has_one_instance(variable)
            elif procedure_of(at) is not self.within:
                raise Unknown
            with suppress(Unknown):
                return self._agreed(variable, [value for _, value in writes])
            if not is_final or any(self.may_follow(write, at) for write, _ in writes):
                raise Unknown
            return atom(variable)
        finally:
            self._open.remove(variable)

    def _agreed(self, variable: Symbol, given: list[Element | None]) -> Value:
        """The one value that it is ever given."""
        if self.within is None:
            given += (argument for argument, _ in self.names.suppliers(variable))
        elif not self.is_local(variable):
            raise Unknown
        known = [value for value in given if value is not None]
        if len(known) < len(given):
            raise Unknown
        return unanimous([self.of(value) for value in known if self.names.designated(value) is not variable])

    def is_local(self, variable: Symbol) -> bool:
        """Whether each run of the procedure has a new one."""
        is_kept = "dummy" in variable.flags or self.names.site.program.keeps_value(variable)
        return self.names.home(variable) is self.within and not is_kept and variable.common is None

    def _has_one_instance(self, variable: Symbol) -> bool:
        home = self.names.home(variable)
        return home is None or self._runs_once(home)

    def _runs_once(self, procedure: Element) -> bool:
        calls = [passing.call for passing in self.names.callers(Procedure(procedure))]
        return not any(self.may_follow(one, other) for one, other in product(calls, repeat=2))

    def _may_change(self, parameter: Symbol, read: Element, procedure: Element | None) -> bool:
        local = Values(self.names, procedure)
        return any(local.may_follow(read, write) for write, _ in self.names.writes(parameter))

    def _find_routes(self, code: Element) -> Mapping[Element | None, set[Element]]:
        """For each procedure that may be running when this code runs, its calls that lead there."""
        routes: dict[Element | None, set[Element]] = {}
        pending = [code]
        for step in pending:
            procedure = procedure_of(step)
            if procedure is not None and procedure not in routes:
                pending += (passing.call for passing in self.names.callers(Procedure(procedure)))
            routes.setdefault(procedure, set()).add(step)
        return routes

    def may_follow(self, later: Element, earlier: Element) -> bool:
        """Whether the first code may run after the second has."""
        if procedure_of(later) is None:  # An initial value.
            return False
        after, before = self._routes(later), self._routes(earlier)
        if None in before:
            return True
        shared = after.keys() & before.keys() & ({self.within} if self.within is not None else after.keys())
        return any(_follows(one, other) for unit in shared for one in after[unit] for other in before[unit])


def _follows(later: Element, earlier: Element) -> bool:
    """For code of one procedure."""
    first, second = ([code, *code.iterancestors()][::-1] for code in (earlier, later))
    common = [one for one, other in zip(first, second, strict=False) if one is other]
    procedure = procedure_of(later)
    assert procedure is not None
    if any(outer.tag in _LOOPS for outer in common) or next(procedure.iter(*_JUMPS), None) is not None:
        return True
    if later is earlier:
        return False
    if statement_of(later) is statement_of(earlier):
        return True
    depth = len(common)
    return depth >= min(len(first), len(second)) or common[-1].index(second[depth]) > common[-1].index(
        first[depth]
    )


def are_equal(names: Names, at: Element, test: Callable[[Values], bool]) -> bool:
    """Whether the test holds with the values of one run of the procedure here, or with those of any."""
    for within in (procedure_of(at), None):
        try:
            if test(Values(names, within)):
                return True
        except (Unknown, Refusal):
            continue
    return False
