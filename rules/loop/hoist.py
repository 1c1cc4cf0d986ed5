from collections.abc import Iterator
from itertools import takewhile

from xevolver.api import (
    Assignment,
    Element,
    Expr,
    Facts,
    Loop,
    Refusal,
    Rewrite,
    Site,
    Statement,
    Symbol,
    assignment,
    rule,
)

from . import checks
from .guards import if_entered

_ARITHMETIC = (
    "SgAddOp",
    "SgSubtractOp",
    "SgMultiplyOp",
    "SgDivideOp",
    "SgExponentiationOp",
    "SgFunctionCallExp",
)


@rule("loop hoist")
def hoist(loop: Loop, site: Site) -> Rewrite:
    """Compute before the loop what is the same on every trip: scalar assignments, and arithmetic on reals.

    do i = 1, n                  if (1 <= n) then
      t = x/y                      t = x/y
      a(i) = t*b(i)       ->       do i = 1, n
    end do                           a(i) = t*b(i)

    No operation is regrouped, so `a(i)*x*y` keeps both its products.
    """
    facts = site.facts
    checks.require_movable_body(loop, facts)
    checks.require_unshared(loop, facts)
    checks.require_no_synchronisation(loop, facts, but_of=loop.loops())
    if facts.may_change_arithmetic(loop):
        raise Refusal("a call in the loop may set the rounding mode, or read the floating-point flags", loop)
    certain = checks.run_on_every_trip(loop, facts)
    moved: list[Assignment] = []
    fixed: set[Symbol] = set()
    for statement in certain:
        if isinstance(statement, Assignment) and _is_fixed_assignment(statement, loop, fixed, facts):
            moved.append(statement)
            fixed.add(facts.symbol(statement.target))
    temporaries: dict[str, Expr] = {}
    computed: list[Assignment] = []
    replacing: dict[Element, Expr | list[Statement]] = {statement.element: [] for statement in moved}
    for statement in certain:
        if statement.stored and statement not in moved and not facts.has_macros(statement):
            for part in _fixed_parts(statement.stored, statement, loop, fixed, site):
                if site.text(part) not in temporaries:
                    temporaries[site.text(part)] = site.fresh("fixed", part)
                    computed.append(assignment(temporaries[site.text(part)], part))
                replacing[part.element] = temporaries[site.text(part)]
    if not replacing:
        raise Refusal("nothing that every trip computes is the same each time", loop)
    new = loop.with_body(site.copy(loop.body, replacing=replacing, is_only_copy=True))
    statements = [*site.copy(moved, remarks=False), *computed, new]
    may_fail = any(facts.may_fail(s.value, loop) for s in (*moved, *computed))
    is_seen = any(facts.is_read_after(symbol, loop) for symbol in fixed)
    return if_entered(loop, statements, site) if may_fail or is_seen else statements


def _is_fixed(expression: Expr, statement: Statement, loop: Loop, fixed: set[Symbol], facts: Facts) -> bool:
    reads = facts.reads(expression, statement)
    may_change = any(r.writes or (r.symbol not in fixed and facts.changes(loop, r)) for r in reads)
    return not may_change and facts.means_the_same(expression, statement.element, loop.element)


def _is_fixed_assignment(statement: Assignment, loop: Loop, fixed: set[Symbol], facts: Facts) -> bool:
    if not statement.target.name or facts.has_macros(statement):
        return False
    if not _is_fixed(statement.value, statement, loop, fixed, facts):
        return False
    symbol = facts.symbol(statement.target)
    writes = [access for access in facts.accesses([statement]) if access.writes]
    others = [access for access in facts.accesses(loop) if access.writes and access.symbol is symbol]
    bounds = [read.symbol for bound in loop.bounds for read in facts.reads(bound, loop)]
    return (
        len(writes) == len(others) == 1
        and writes[0].replaces
        and facts.is_private_scalar(symbol, loop, [loop.body])
        and not facts.is_local_to(symbol, loop)
        and symbol not in bounds
        and symbol.name.lower() not in facts.directives(loop).names
    )


def _fixed_parts(
    value: Expr, statement: Statement, loop: Loop, fixed: set[Symbol], site: Site
) -> Iterator[Expr]:
    """The largest ones, outside any operand that may be skipped."""
    facts = site.facts
    # Found once, since asking at each level of a long sum would be quadratic.
    varying: set[Element] = set()
    for read in facts.reads(value, statement):
        if read.reference is not None and read.symbol not in fixed and facts.changes(loop, read):
            varying.update(takewhile(lambda outer: outer not in varying, read.reference.iterancestors()))
    pending = [value.element]
    while pending:
        part = Expr(node := pending.pop())
        if node.tag not in _ARITHMETIC or (node not in varying and facts.integer_type(part, statement)):
            continue
        if (
            node not in varying
            and site.type_of(part)
            and facts.reads(part, statement)
            and _is_fixed(part, statement, loop, fixed, facts)
        ):
            yield part
        elif node.tag != "SgFunctionCallExp":
            pending += reversed(node)
