"""The loops and tests that decide whether an access happens."""

from collections.abc import Iterable
from dataclasses import dataclass

from xevolver.api import Access, Element, Expr, Facts, Loop, Statement, view

_BRANCHING = ("SgIfStmt", "SgConditionalExp")
_PASSING = (
    "SgBasicBlock",
    "SgExprStatement",
    "SgAssociateStatement",
    "XevBlockStatement",
    "SgVariableDeclaration",
)


@dataclass(frozen=True)
class Guard:
    """A counted loop, a test with its outcome, or, with neither, a construct that is not understood."""

    at: Element
    """The statement that it stands in."""
    loop: Loop | None = None
    test: Element | None = None
    holds: bool = True


def guards_of(access: Access, nest: Loop, facts: Facts) -> tuple[Guard, ...]:
    """Outermost first, up to and with the nest."""
    statement = access.statement
    found: list[Guard] = []
    inner = access.reference
    # A macro's expansion is not in the tree, so the statement may not be among these.
    for outer in () if inner is None else inner.iterancestors():
        if outer is statement or inner is None:
            break
        found += _guard(outer, inner, statement)
        inner = outer
    inner = statement
    skips = [jump.element for loop in nest.loops() for jump in facts.jumps(loop)]
    for outer in () if statement is nest.element else statement.iterancestors():
        if outer.tag == "SgBasicBlock" and skips:
            earlier = set(inner.itersiblings(preceding=True))
            found += (Guard(skip) for skip in skips if not earlier.isdisjoint([skip, *skip.iterancestors()]))
        loop = view(outer)
        is_counted = isinstance(loop, Loop) and not facts.count_obstacle(loop)
        found += (
            [Guard(outer, loop)] if isinstance(loop, Loop) and is_counted else _guard(outer, inner, outer)
        )
        if outer is nest.element:
            break
        inner = outer
    if (
        facts.is_conditional(Statement(statement), nest)
        or nest.element.find(".//SgGotoStatement") is not None
    ):
        found.append(Guard(statement))
    return tuple(reversed(found))


def _guard(outer: Element, inner: Element, at: Element) -> list[Guard]:
    if outer.tag in (*_BRANCHING, "SgAndOp", "SgOrOp"):
        test = outer[0][0] if outer.tag == "SgIfStmt" else outer[0]
        holds = inner is outer[1] and outer.tag != "SgOrOp"
        return [] if inner is outer[0] else [Guard(at, test=test, holds=holds)]
    is_construct = outer.find("SgBasicBlock") is not None and outer.tag not in _PASSING
    return [Guard(outer)] * is_construct


def without_both_ways(paths: Iterable[tuple[Guard, ...]]) -> set[tuple[Guard, ...]]:
    """For one access: what happens in both branches of a test does not depend on it."""
    known = set(paths)
    pending = list(known)
    while pending:
        path = pending.pop()
        last = path[-1] if path else None
        if (
            last
            and last.test is not None
            and (*path[:-1], Guard(last.at, None, last.test, not last.holds)) in known
        ):
            pending += [path[:-1]] * (path[:-1] not in known)
            known.add(path[:-1])
    return {path for path in known if not any(path[:length] in known for length in range(len(path)))}


def only_value(
    name: Expr, at: Element, accesses: Iterable[Access], facts: Facts
) -> tuple[Expr, Element] | None:
    """The value that an integer has here, and where it got it, if only one earlier statement sets it."""
    symbol = facts.symbol_at(name.name, Statement(at))
    writes = [access for access in accesses if access.writes and access.symbol is symbol]
    if len(writes) != 1 or not writes[0].replaces or not facts.is_plain_scalar(symbol):
        return None
    setter = view(writes[0].statement)
    values = setter.element.xpath(
        "SgAssignOp[SgVarRefExp[1] = *[1]]/*[2] | SgInitializedName[@name = $name]/SgAssignInitializer/*",
        name=name.name,
    )
    is_earlier = any(
        setter.element in outer.itersiblings(preceding=True) for outer in (at, *at.iterancestors())
    )
    type = facts.integer_type(name, Statement(at))
    is_whole = (
        type is not None and (type.bytes or 4) >= 4 and values and facts.integer_type(Expr(values[0]), setter)
    )
    is_own = writes[0].reference is None or writes[0].reference.getparent() is setter.element[0]
    is_sure = is_earlier and is_own and not facts.is_conditional(setter, Statement(at))
    return (Expr(values[0]), setter.element) if is_whole and is_sure else None
