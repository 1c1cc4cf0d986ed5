"""What variables catch, and the names and integers that are computed from it."""

import operator
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from typing import TypeAlias

from xevolver.engine.directives import Argument, Clause, Code, Word, parse_clauses
from xevolver.tgen.folded import CODE
from xevolver.tree.diagnostics import XevError
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import Element

Caught: TypeAlias = list[Element] | str
"""Whole items, or a name or value."""
Bindings: TypeAlias = Mapping[str, Caught]
INTEGER = regex(r"[+-]?\d+")


def _quotient(dividend: int, divisor: int) -> int:
    """Towards zero, as in Fortran and C."""
    return abs(dividend) // abs(divisor) * (1 if (dividend < 0) == (divisor < 0) else -1)


ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": _quotient,
    "mod": lambda dividend, divisor: dividend - _quotient(dividend, divisor) * divisor,
}


def written(argument: Argument) -> str:
    """An option as it is stored. `read` gives it back."""
    if isinstance(argument, Clause):
        return f"{argument.name}({', '.join(map(written, argument.arguments))})"
    if isinstance(argument, tuple):
        return ":".join(map(written, argument))
    if isinstance(argument, str) and not isinstance(argument, Word):
        return "'" + argument.replace("'", "''") + "'"
    return str(argument)


@cache
def read(text: str) -> Argument:
    return parse_clauses(f"option({text})")[0].arguments[0]


def word_in(caught: Caught) -> str | None:
    """The name or value that it is, if it is no more than that."""
    if isinstance(caught, str):
        return caught
    if len(caught) != 1:
        return None
    [item] = caught
    if item.tag in (CODE, "SgMinusOp") and len(item) == 1:
        inner = word_in([item[0]])
        return inner if item.tag == CODE or inner is None else f"-{inner}" if inner.isdecimal() else None
    if item.tag == "SgRenamePair":
        return item.get("lname")
    return item.get("name", item.get("value")) if not len(item) or item.tag == "SgInitializedName" else None


def variables_in(formula: Argument) -> Iterator[str]:
    """In a stored formula, each variable is written `var('name')`."""
    if isinstance(formula, Clause) and formula.name == "var":
        yield str(formula.arguments[0])
    elif isinstance(formula, Clause):
        for argument in formula.arguments:
            yield from variables_in(argument)


def compute(formula: Argument, bindings: Bindings, word: Callable[[Caught], str | None] = word_in) -> str:
    if isinstance(formula, tuple | Code):
        raise XevError(f"cannot compute with {written(formula)}")
    if not isinstance(formula, Clause):
        return str(formula)
    if formula.name == "var":
        name = str(formula.arguments[0])
        found = word(bindings[name]) if name in bindings else None
        if found is None:
            raise XevError(f"{name} has not caught a name or a literal")
        return found
    operands = [compute(argument, bindings, word) for argument in formula.arguments]
    if formula.name == "concat":
        return "".join(operands)
    try:
        return str(ARITHMETIC[formula.name](*map(integer, operands)))
    except ZeroDivisionError:
        raise XevError(f"{formula.name} divides by zero") from None


def integer(text: str) -> int:
    if not INTEGER.fullmatch(text) or len(text) > 40:
        raise XevError(f"{text[:40]} is not an integer of up to 40 digits")
    return int(text)


def holds(formula: Argument, test: Callable[[Argument], bool]) -> bool:
    """`and`, `or` and `not` over whatever `test` answers."""
    if not isinstance(formula, Clause) or formula.name not in ("and", "or", "not"):
        return test(formula)
    answers = (holds(argument, test) for argument in formula.arguments)
    return all(answers) if formula.name == "and" else any(answers) != (formula.name == "not")


def atoms(formula: Argument) -> Iterator[Argument]:
    if isinstance(formula, Clause) and formula.name in ("and", "or", "not"):
        for argument in formula.arguments:
            yield from atoms(argument)
    else:
        yield formula
