"""Find the variables that a loop only accumulates into."""

from collections.abc import Sequence

from xevolver.analysis.access import Access
from xevolver.tree.program import Program, Purity
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import Element

_UPDATES = {
    "SgPlusAssignOp": "+",
    "SgMinusAssignOp": "+",
    "SgPlusPlusOp": "+",
    "SgMinusMinusOp": "+",
    "SgMultAssignOp": "*",
}


def reductions(accesses: Sequence[Access], program: Program, reassociate: bool) -> set[Symbol]:
    """Scalars whose updates may run in any order: integers always, reals only if the user allows it."""
    by_symbol: dict[Symbol, dict[Element, list[Access]]] = {}
    for access in accesses:
        by_symbol.setdefault(access.symbol, {}).setdefault(access.statement, []).append(access)
    found = set()
    for symbol, statements in by_symbol.items():
        numeric = program.type_class(symbol)
        if symbol.shape is None and (numeric == "integer" or (numeric == "real" and reassociate)):
            operations = {_operation(uses, program, numeric == "integer") for uses in statements.values()}
            if len(operations) == 1 and None not in operations:
                found.add(symbol)
    return found


def _operation(uses: list[Access], program: Program, is_integer: bool) -> str | None:
    """How one statement updates the variable, if it is `s = s + ...` or the like."""
    if (
        len(uses) != 2
        or any(use.is_hidden or use.element is use.statement for use in uses)
        or uses[0].writes
        or not uses[1].replaces
    ):
        return None
    statement = uses[0].statement
    if statement.tag != "SgExprStatement" or program.expander.of_statement(statement):
        return None
    update, value = statement[0], statement[0][-1]
    if update.tag in _UPDATES:
        return _UPDATES[str(update.tag)] if not is_integer or program.integer_type(value, statement) else None
    if update.tag != "SgAssignOp" or (is_integer and not program.integer_type(value, statement)):
        return None
    operations = set()
    node = uses[0].element
    while node is not value:
        parent = next(node.iterancestors())
        if parent.tag == "SgAddOp" or (parent.tag == "SgSubtractOp" and parent[0] is node):
            operations.add("+")
        elif parent.tag == "SgMultiplyOp":
            operations.add("*")
        elif parent.tag == "SgExprListExp" and (
            callee := program.callee(call := next(parent.iterancestors()), statement)
        ):
            is_extreme = callee.purity == Purity.INTRINSIC and program.key(callee.name) in ("min", "max")
            if not is_extreme:
                return None
            operations.add(program.key(callee.name))
            parent = call
        else:
            return None
        node = parent
    return operations.pop() if len(operations) == 1 else None
