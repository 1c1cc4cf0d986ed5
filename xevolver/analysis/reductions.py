"""Find the variables that a loop only accumulates into."""

from collections.abc import Sequence
from itertools import chain, takewhile
from typing import TYPE_CHECKING

from xevolver.analysis.access import Access
from xevolver.analysis.flow import is_inside
from xevolver.tree.expansion import Expansions
from xevolver.tree.linear import code_shape
from xevolver.tree.program import Program, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import AnyLoop, Assignment, If, Loop, statements_before, view
from xevolver.tree.vocabulary import Element

if TYPE_CHECKING:
    from xevolver.analysis.facts import Facts

_UPDATES = {
    "SgPlusAssignOp": "+",
    "SgMinusAssignOp": "+",
    "SgPlusPlusOp": "+",
    "SgMinusMinusOp": "+",
    "SgMultAssignOp": "*",
    "SgAndAssignOp": "&",
    "SgIorAssignOp": "|",
    "SgXorAssignOp": "^",
}
_OPERATORS = {
    "SgAddOp": "+",
    "SgSubtractOp": "+",
    "SgMultiplyOp": "*",
    "SgBitAndOp": "&",
    "SgBitOrOp": "|",
    "SgBitXorOp": "^",
    "SgAndOp": "&&",
    "SgOrOp": "||",
}
_EQUIVALENCES = {"SgEqualityOp": "==", "SgNotEqualOp": "!="}
"""Of Fortran's logicals."""
FUNCTIONS = {"iand": "&", "ior": "|", "ieor": "^"} | {
    spelling.format(name): name
    for name in ("min", "max")
    for spelling in ("{}", "{}0", "a{}1", "d{}1", "f{}", "f{}f", "f{}l")
}
_IS_GREATER = {
    "SgGreaterThanOp": True,
    "SgGreaterOrEqualOp": True,
    "SgLessThanOp": False,
    "SgLessOrEqualOp": False,
}
_TESTS = (*_IS_GREATER, *_EQUIVALENCES, "SgNotOp", "SgAndOp", "SgOrOp")
_GIVE_INTEGERS = ("count", "int", "nint", "floor", "ceiling", "len_trim", "popcnt")
_KEEP_TYPE = dict.fromkeys(("sum", "product", "maxval", "minval", "merge", "abs", "mod"), 1) | {
    "dot_product": 2,
    "min": None,
    "max": None,
}
"""How many of the first arguments decide the result's type."""
_ARITHMETIC = ("SgAddOp", "SgSubtractOp", "SgMultiplyOp", "SgDivideOp", "SgMinusOp")
_MAGNITUDES = ("abs", "dabs", "cabs", "fabs", "fabsf", "fabsl")


class Reductions:
    """Integers and truth values always count. Reals count if their result is exact, or the user allows it."""

    def __init__(
        self, accesses: Sequence[Access], program: Program, reassociate: bool, may_run_ahead: bool = False
    ) -> None:
        """With `may_run_ahead`, the user vouches for the elements that C's `&&` and `||` would skip."""
        self.may_run_ahead = may_run_ahead
        self.program = program
        self.reassociate = reassociate
        self.uses: dict[Symbol, dict[Element, list[Access]]] = {}
        for access in accesses:
            self.uses.setdefault(access.symbol, {}).setdefault(access.statement, []).append(access)

    def operator(self, symbol: Symbol) -> str | None:
        """`+`, `*`, `min`, `max`, or a bitwise or logical operator in C's spelling."""
        statements = self.uses[symbol]
        uses = [use for own in statements.values() for use in own]
        if any(use.is_hidden or use.reference is None or len(use.parts) != 1 for use in uses):
            return None
        operators = set()
        for statement, own in statements.items():
            guard = next(next(statement.iterancestors()).iterancestors(), None)
            if guard in statements and guard.tag == "SgIfStmt":
                continue  # It is judged with its test.
            operators.add(self._tested(own) if statement.tag == "SgIfStmt" else self._updated(own))
        operator = operators.pop() if len(operators) == 1 else None
        if operator in ("min", "max") and uses[0].type_class not in ("integer", "real"):
            return None
        is_rounded = uses[0].type_class != "integer" and operator in ("+", "*")
        return None if is_rounded and not (self.reassociate and uses[0].type_class == "real") else operator

    def _alike(self, *expressions: Element) -> bool:
        first, *others = (code_shape(expression, self.program.key) for expression in expressions)
        return all(other == first for other in others)

    def _store(self, statement: Element) -> Element | None:
        """Its expression, with macros expanded."""
        expansions = self.program.expander.of_statement(statement)
        if expansions is not None and (not isinstance(expansions, Expansions) or len(expansions.lines) != 1):
            return None
        line = expansions.lines[0] if expansions else statement
        return line[0] if line.tag in ("SgExprStatement", "SgIfStmt") and len(line) else None

    def _updated(self, uses: list[Access]) -> str | None:
        """How one statement updates the variable, if it is `s = s + ...` or the like."""
        *reads, write = uses
        update, at = self._store(write.statement), write.statement
        if update is None or not write.writes or any(read.writes for read in reads) or not reads:
            return None
        references = [use.reference for use in uses if use.reference is not None]
        is_whole = update[0].tag == "SgVarRefExp" if write.symbol.shape is None else self._is_element(write)
        if update[0] is not write.reference or not is_whole or not self._alike(*references):
            return None
        value = update[-1]
        if update.tag == "SgAssignOp" and value.tag == "SgConditionalExp" and len(reads) == 2:
            chosen = value[1:] if self._alike(value[2], update[0]) else value[:0:-1]
            extreme = self._extreme(value[0], chosen[0], write) if self._alike(chosen[1], update[0]) else None
            if extreme and chosen[0] is value[2]:  # It would take a NaN.
                return {"min": "max", "max": "min"}[extreme] if write.type_class == "integer" else None
            return extreme
        operator = _UPDATES.get(str(update.tag))
        if update.tag == "SgAssignOp":
            operator = self._operator_above(references[0], value, at)
        if len(reads) != 1:
            return None
        if operator in ("&&", "||") and self.program.is_c:
            is_truth = write.type_class == "integer" or self._is_bool(write)
            return operator if is_truth and self._may_skip_nothing(references[0], value, at) else None
        if operator == "^" and self.program.is_c and self._is_bool(write):
            return operator if self._is_truth(value, at) else None
        is_truncated = write.type_class == "integer" and not self._is_integer(value, at)
        return None if is_truncated and operator not in ("&", "|", "^") else operator

    def _is_integer(self, value: Element, at: Element) -> bool:
        """Arrays of integers count too, for Fortran's functions of them."""
        if self.program.integer_type(value, at):
            return True
        name = self._intrinsic(value, at)
        if self.program.is_c or name in _GIVE_INTEGERS or self.program.is_overloaded(value, at):
            return not self.program.is_c and name in _GIVE_INTEGERS
        if name in _KEEP_TYPE or value.tag in _ARITHMETIC:
            operands = value[1][: _KEEP_TYPE[name]] if name else list(value)
            return all(self._is_integer(operand, at) for operand in operands)
        uses = (use for own in self.uses.values() for use in own.get(at, ()))
        return any(use.reference is value and use.type_class == "integer" for use in uses)

    def _is_element(self, write: Access) -> bool:
        subscripts = write.subscripts
        return bool(subscripts) and all(self.program.integer_type(s, write.statement) for s in subscripts)

    def _is_bool(self, use: Access) -> bool:
        assert use.reference is not None
        return self._is_truth(use.reference, use.statement)

    def _is_truth(self, value: Element, at: Element) -> bool:
        """Whether a C value is 0 or 1."""
        if value.tag in ("SgBitAndOp", "SgBitOrOp", "SgBitXorOp"):
            return (any if value.tag == "SgBitAndOp" else all)(self._is_truth(term, at) for term in value)
        is_plain = value.tag in _TESTS or (value.tag == "SgIntVal" and value.get("value") == "1")
        return is_plain or self.program.writer.type_spelling(value, at) in ("_Bool", "bool")

    def _may_skip_nothing(self, variable: Element, value: Element, at: Element) -> bool:
        """Whether the operands to its right can do no harm on the trips on which they are now skipped."""
        operands = takewhile(lambda node: node is not value, (variable, *variable.iterancestors()))
        skipped = {inner for node in operands for right in node.itersiblings() for inner in right.iter()}
        for node in skipped:
            is_division = node.tag in ("SgDivideOp", "SgModOp") and self.program.integer_type(node, at)
            if is_division and (self.program.constant(node[1], at) or 0) < 1:
                return False
            if node.tag == "SgFunctionCallExp" and not self._intrinsic(node, at):
                return False
        stores = (s for s in at.itersiblings(preceding=True) if isinstance(view(s), Assignment))
        plain = [s for s in stores if not s.xpath(".//SgAndOp | .//SgOrOp | .//SgConditionalExp")]
        for symbol, own in self.uses.items():
            touched = [use.reference for s in plain for use in own.get(s, ()) if use.reference is not None]
            for use in (use for use in own.get(at, ()) if use.reference in skipped):
                assert use.reference is not None
                is_variable = not use.subscripts and not symbol.holder and not use.is_to_unknown_memory
                is_there = is_variable or any(self._alike(use.reference, other) for other in touched)
                if use.writes or not (is_there or self.may_run_ahead):
                    return False
        return True

    def suits_start(self, symbol: Symbol, operator: str, loop: Loop, facts: "Facts") -> bool:
        """Combining the parts would turn a 2 that no trip has touched into 1."""
        use = next(iter(self.uses[symbol].values()))[0]
        if not self.program.is_c or operator not in ("&&", "||") or self._is_bool(use):
            return True
        return start_of(use, operator, loop, facts, self.program).lower() in ("0", "1", "false", "true")

    def _operator_above(self, node: Element, value: Element, at: Element) -> str | None:
        operators = set()
        while node is not value:
            parent = node.getparent()
            if parent is None or (parent.tag == "SgSubtractOp" and parent[0] is not node):
                return None
            if parent.tag == "SgExprListExp":
                parent = next(parent.iterancestors())
                operators.add(FUNCTIONS.get(self._intrinsic(parent, at)))
            else:
                known = _EQUIVALENCES if parent.get("logical") else _OPERATORS
                operators.add(None if self.program.is_overloaded(parent, at) else known.get(str(parent.tag)))
            node = parent
        return operators.pop() if len(operators) == 1 else None

    def _intrinsic(self, call: Element, at: Element) -> str:
        callee = (
            self.program.callee(call, at) if call.tag in ("SgFunctionCallExp", "SgPntrArrRefExp") else None
        )
        return self.program.key(callee.name) if callee and callee.purity == Purity.INTRINSIC else ""

    def _tested(self, uses: list[Access]) -> str | None:
        """For `if (x > s) s = x`."""
        branch = view(uses[0].statement)
        assert isinstance(branch, If)
        if len(uses) != 1 or branch.otherwise or [type(inner) for inner in branch.then] != [Assignment]:
            return None
        stores = self.uses[uses[0].symbol].get(branch.then[0].element, [])
        test, store = self._store(branch.element), self._store(branch.then[0].element)
        if len(stores) != 1 or not stores[0].replaces or test is None or store is None:
            return None
        return self._extreme(test[0], store[1], stores[0])

    def _extreme(self, test: Element, value: Element, write: Access) -> str | None:
        """What the variable becomes if it takes the value wherever the test holds."""
        variable, at = write.reference, write.statement
        if test.tag not in _IS_GREATER or variable is None:
            return None
        first, second = test[:2] if self._alike(test[1], variable) else test[1::-1]
        changes = (u.writes for own in self.uses.values() for u in own.get(at, ()) if u is not write)
        if not self._alike(first, value) or not self._alike(second, variable) or any(changes):
            return None
        if write.type_class == "integer":
            own, given = (self.program.integer_type(e, at) for e in (variable, value))
            is_exact = bool(
                own and given and own.is_signed == given.is_signed and (given.bytes or 4) <= (own.bytes or 4)
            )
        else:
            # Of 0.0 and -0.0, the first that is met stays.
            is_exact = write.type_class == "real" and (self.reassociate or self._is_magnitude(value, at))
        return ("min", "max")[_IS_GREATER[str(test.tag)] == (first is test[0])] if is_exact else None

    def _is_magnitude(self, value: Element, at: Element) -> bool:
        values = [(value, at)]
        if value.tag == "SgVarRefExp":
            statements = self.uses.get(self.program.symbol(value.get("name", ""), at), {})
            stored = (view(s) for s, own in statements.items() if any(use.writes for use in own))
            values = [((s.stored or s).element, s.element) for s in stored]
        return bool(values) and all(self._intrinsic(*found) in _MAGNITUDES for found in values)


def start_of(use: Access, operator: str, loop: Loop, facts: "Facts", program: Program) -> str:
    """What is assigned to a variable before the loop, if it is only reduced into from there on."""
    for earlier in chain([loop], statements_before(loop.element)):
        is_around = earlier == loop or is_inside(loop.element, earlier.element)
        is_header = is_around and not isinstance(earlier, AnyLoop)
        accesses = facts.own_accesses(earlier) if is_header else facts.accesses([earlier])
        writes = [access for access in accesses if access.writes and facts.may_overlap(access, use)]
        if any(write.symbol is not use.symbol for write in writes) or (
            writes and facts.is_conditional(earlier, loop)
        ):
            return ""
        if writes and not isinstance(earlier, AnyLoop):
            is_store = (
                len(writes) == 1
                and writes[0].replaces
                and (isinstance(earlier, Assignment) or earlier.declares)
            )
            return program.writer.spell(earlier.stored.element) if is_store and earlier.stored else ""
        if facts.is_jumped_to(earlier) or (
            writes and Reductions(accesses, program, True, True).operator(use.symbol) != operator
        ):
            return ""
    return ""
