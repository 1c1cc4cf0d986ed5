"""Refusals that name two accesses which may touch the same memory."""

from xevolver.analysis.access import Access
from xevolver.tree.diagnostics import Refusal


class Overlap(Refusal):
    """A refusal whose only cause is that two variables may share memory."""

    def __init__(self, message: str, first: Access, second: Access) -> None:
        self.symbols = first.symbol, second.symbol
        names = [access.variable.name for access in (first, second)]
        self.names = frozenset(names)
        hint = f"if they never overlap, add assume(noalias({','.join(names)}))"
        is_testable = any(symbol.holder for symbol in self.symbols)
        hint += "; `version` tests that at run time" * is_testable
        if len(self.names) == 1:  # Two members of one variable, which the clauses cannot name.
            hint = "if they never overlap, add assume(independent)"
        super().__init__(message, [first, second], hint)


def conflict(first: Access, second: Access, message: str, hint: str) -> Refusal:
    if first.why or second.why:
        hint = "assume(pure(f)) vouches for a procedure; -I finds modules and included files"
    elif first.symbol is not second.symbol:
        return Overlap(message, first, second)
    elif first.replaces and first.symbol.shape is None and "target" in first.symbol.flags:
        hint = f"a pointer might reach {first.symbol.name}, so it is no temporary; use a new variable"
    elif first.symbol.shape is None and first.type_class == "real" and not first.subscripts:
        hint += "; `reassociate` lets a real sum change its order"
    return Refusal(message, [first, second], hint)
