"""What `omp parallel` and `omp simd` share: their clauses, and the code that goes around the loop."""

import re
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import and_

from xevolver.api import Expr, Loop, Refusal, Sharing, Site, Statement, Symbol, assignment, branch

from ..loop.guards import guard

_FORTRAN_OPERATORS = {
    "&": "iand",
    "|": "ior",
    "^": "ieor",
    "&&": ".and.",
    "||": ".or.",
    "==": ".eqv.",
    "!=": ".neqv.",
}


def reduction_clauses(sharing: Sharing, site: Site, own_names: Mapping[Symbol, str]) -> list[str]:
    by_operator: dict[str, list[Symbol]] = {}
    for symbol, operator in sharing.reductions.items():
        name = own_names.get(symbol, operator) if site.is_c else _FORTRAN_OPERATORS.get(operator, operator)
        # In Fortran, `reduction(max:x)` means whatever `max` means there.
        if not site.is_c and name.isalpha() and site.key(site.text(site.intrinsic(name))) != f"{name}()":
            needed = f"the clause for {sharing.names[symbol].name} needs the intrinsic {name}"
            raise Refusal(f"{needed}, which a name here hides", hint="rename it")
        by_operator.setdefault(name, []).append(symbol)
    return [f"reduction({operator}:{sharing.listed(symbols)})" for operator, symbols in by_operator.items()]


def data_clauses(
    loop: Loop,
    sharing: Sharing,
    site: Site,
    lists_indices: bool = False,
    reductions: Mapping[Symbol, str] | None = None,
) -> list[str]:
    # In Fortran the index of a DO loop inside is private in any case, until that loop gets a directive.
    is_listed = site.is_c or lists_indices
    implied = set() if is_listed else {site.facts.symbol(inner.index) for inner in loop.loops()}
    lists = {
        "private": [symbol for symbol in sharing.private if symbol not in implied],
        "firstprivate": sharing.firstprivate,
        "lastprivate": sharing.lastprivate,
    }
    listed = [f"{clause}({sharing.listed(symbols)})" for clause, symbols in lists.items() if symbols]
    return [*listed, *reduction_clauses(sharing, site, reductions or {})]


def own_directive(loop: Loop, site: Site, wanted: re.Pattern[str] | None) -> str:
    """The one that a new directive is to be merged with, if any. Refuses where a new one cannot stand."""
    facts = site.facts
    directives = facts.directives(loop)
    own = [text for text in directives.spellings if re.match(r"(?i)(omp|acc|cuf|gcc|clang)\b", text)]
    if own and (len(own) > 1 or not wanted or not wanted.match(own[0])):
        raise Refusal(f"the loop already has the directive `{own[0]}`", loop)
    if directives.obstacle and not (own and re.search("lastprivate clause", directives.obstacle)):
        raise Refusal(f"the loop cannot take a directive because of {directives.obstacle}", loop)
    is_conditional = any((line.text or "").lstrip().startswith("#") for line in directives.lines)
    if facts.has_conditional_bounds(loop) or (own and is_conditional):
        raise Refusal("lines around this loop are compiled only in some builds", loop)
    return "".join(own)


def keeping_extremes(statements: list[Statement], sharing: Sharing, site: Site) -> list[Statement]:
    """A maximum or minimum that no value has passed ends as it started, be that NaN or -0.0."""
    for symbol in sharing.tested_extremes:
        extreme = sharing.names[symbol]
        start = site.fresh(f"{extreme.name}_start", extreme)
        is_passed = extreme.compared(">" if sharing.reductions[symbol] == "max" else "<", start)
        statements = [
            assignment(start, extreme),
            *statements,
            branch(~is_passed, [assignment(extreme, start)]),
        ]
    return statements


def completed(
    loop: Loop, new: Statement, sharing: Sharing, site: Site, tests: Sequence[Expr] = ()
) -> list[Statement]:
    """The loop with its directive, and what makes it leave its variables as the old one did."""
    range = site.ranges.of(loop)
    statements = keeping_extremes([new], sharing, site)
    # OpenMP does not say what a loop with no trips leaves in a lastprivate variable.
    if sharing.lastprivate or site.ranges.needs_entry_test(loop):
        statements = guard(site.ranges.is_entered(range), statements)
    if site.ranges.leaves_index(loop):
        statements.append(assignment(loop.index, site.ranges.final(range)))
    return or_old_loop(statements, loop, sharing, site, tests)


def or_old_loop(
    statements: list[Statement], loop: Loop, sharing: Sharing, site: Site, tests: Sequence[Expr] = ()
) -> list[Statement]:
    """The old loop runs instead where one of the `tests` fails, or `fmax` or `fmin` starts from NaN."""
    starts = (sharing.names[symbol] for symbol in sharing.maybe_nan)
    tests = [*tests, *(start.compared("==", start) for start in starts)]
    if not tests:
        return statements
    old = [statement.as_leftover() for statement in site.copy([loop])]
    absent = [sharing.names[symbol] for symbol in sharing.reductions if "allocatable" in symbol.flags]
    if not absent:
        return [branch(reduce(and_, tests), statements, old)]
    # The loop may not reach an array that is not allocated, but a clause and SIZE always do.
    fits = site.fresh("fits", "logical")
    allocated = reduce(and_, (site.intrinsic("allocated", name) for name in absent))
    testing = [assignment(fits, allocated), branch(fits, [assignment(fits, reduce(and_, tests))])]
    return [*testing, branch(fits, statements, old)]
