from collections.abc import Collection
from itertools import pairwise

from xevolver.api import (
    Access,
    Element,
    Expr,
    Facts,
    JumpKind,
    Loop,
    Refusal,
    Rewrite,
    Site,
    Statement,
    Symbol,
    assignment,
    conflict,
    rule,
)

from . import checks
from .guards import if_entered


@rule("loop scalar_replace")
def scalar_replace(loop: Loop, site: Site) -> Rewrite:
    """Keep in a scalar each array element that the loop uses on every trip, and reaches in no other way.

    do k = 1, n                           if (1 <= n) then
      c(i,j) = c(i,j) + a(k)*b(k)           c_kept = c(i,j)
    end do                          ->      do k = 1, n
                                              c_kept = c_kept + a(k)*b(k)
                                            end do
                                            c(i,j) = c_kept
    """
    facts = site.facts
    checks.require_movable_body(loop, facts, allowed={JumpKind.NEXT, JumpKind.LEAVE})
    checks.require_unshared(loop, facts)
    checks.require_no_synchronisation(loop, facts)
    elements: dict[str, list[Access]] = {}
    for access in facts.accesses(loop):
        if is_holdable(access, loop, site):
            elements.setdefault(site.key(site.text(Expr(access.element))), []).append(access)

    loads: list[Statement] = []
    stores: list[Statement] = []
    replacing: dict[Element, Expr] = {}
    refusal = Refusal("no array element is the same on every trip", loop)
    certain = {statement.element for statement in checks.run_on_every_trip(loop, facts)}
    for uses in elements.values():
        # Loading the element early is safe only if the loop would have touched it.
        if not any(use.statement in certain and not may_be_skipped(use) for use in uses):
            continue
        if rival := _rival(uses, loop, site):
            message = f"{facts.describe(rival)} may touch the same element as {facts.describe(uses[0])}"
            refusal = conflict(rival, uses[0], message, "it must be reached in one way only")
            continue
        element = Expr(uses[0].element)
        scalar = site.fresh(f"{uses[0].variable.name}_kept", element)
        loads.append(assignment(scalar, element))
        stores += [assignment(element, scalar)] * any(use.writes for use in uses)
        replacing |= dict.fromkeys((use.element for use in uses), scalar)
    if not loads:
        raise refusal
    new = loop.with_body(site.copy(loop.body, replacing=replacing, is_only_copy=True))
    return if_entered(loop, [*loads, new, *stores], site)


def is_holdable(access: Access, loop: Loop, site: Site, but_for: Collection[Symbol] = ()) -> bool:
    """Whether a scalar could stand for it, and it is one element throughout the loop but for some indices."""
    if not access.subscripts or access.is_hidden or access.bounds_only or access.element is access.statement:
        return False
    facts, element, statement = site.facts, Expr(access.element), Statement(access.statement)
    address = (read for read in facts.reads(element, statement) if read.reference is not access.reference)
    is_fixed = not any(
        read.writes or (read.symbol not in but_for and facts.changes(loop, read)) for read in address
    )
    names = (Expr(name) for name in access.element.iter("SgVarRefExp", "SgFunctionRefExp"))
    names = (name for name in names if not name.name or facts.symbol(name) not in but_for)
    is_operand = next(access.element.iterancestors()).tag not in (
        "SgAddressOfOp",
        "SgPointerAssignOp",
        "SgAssignInitializer",
    )
    return (
        is_fixed
        and is_operand
        and _is_plain_value(access, facts)
        and all(facts.means_the_same(name, access.statement, loop.element) for name in names)
        and not facts.is_local_to(access.symbol, loop)
        and site.type_of(element) is not None
    )


def _is_plain_value(access: Access, facts: Facts) -> bool:
    """A scalar cannot stand in for a component that may have no memory, or that cuts down what is stored."""
    if len(access.parts) == 1 and access.element.tag in ("SgDotExp", "SgArrowExp"):
        return False  # A bit field, or a member of a union, counts as the whole record.
    last: Symbol | None = access.symbol
    for part in access.parts[1:]:
        last = facts.member(last, part.name)
    if last is None or "volatile" in access.symbol.flags | last.flags:
        return False
    return bool(access.parts[-1].subscripts) or not last.flags & {"pointer", "allocatable", "bit_field"}


def may_be_skipped(use: Access) -> bool:
    """The test of C's `?:` is not."""
    skippers = ("SgAndOp", "SgOrOp", "SgConditionalExp", "SgImpliedDo", "SgSizeOfOp")
    path = pairwise([use.element, *use.element.iterancestors()])
    return any(o.tag in skippers and not (o.tag == "SgConditionalExp" and o[0] is part) for part, o in path)


def _rival(uses: list[Access], loop: Loop, site: Site) -> Access | None:
    """Another access that may reach the element while the scalar holds it."""
    own, facts = set(uses), site.facts
    unrelated = {a.symbol for a in facts.accesses(loop)} - {
        a.symbol for a in facts.accesses(loop) if facts.may_overlap(a, uses[0])
    }
    for dependence in facts.dependences(loop, "*", ignoring=unrelated):
        if (dependence.source in own) != (dependence.sink in own):
            return dependence.sink if dependence.source in own else dependence.source
    if any(use.writes for use in uses):  # The store comes after all reads, not only after the other writes.
        for bound in loop.bounds:
            for read in site.facts.reads(bound, loop):
                if site.facts.may_overlap(read, uses[0]):
                    return read
    return None
