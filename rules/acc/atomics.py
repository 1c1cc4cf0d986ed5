"""The stores of a kernel that several threads may make to one place."""

from xevolver.api import Element, Expr, Loop, Refusal, Sharing, Site, Statement

from ..loop.work import is_innermost


def atomic_statements(loop: Loop, sharing: Sharing, site: Site) -> dict[Statement, str]:
    """Each with the kind of its directive."""
    return dict.fromkeys(sharing.repeated_stores, "atomic write") | _array_updates(loop, sharing, site)


def _array_updates(loop: Loop, sharing: Sharing, site: Site) -> dict[Statement, str]:
    """Few compilers reduce whole arrays, so each addition to an element is made atomic."""
    updates = {}
    for access in site.facts.accesses(loop):
        if not access.writes or access.symbol.shape is None or access.symbol not in sharing.reductions:
            continue
        has_better_loop = site.is_automatic and not is_innermost(loop)
        if has_better_loop or access.is_hidden or not _is_atomic_form(access.statement, access.element, site):
            raise Refusal(f"several iterations may update one element of {access.variable.name}", access)
        updates[Statement(access.statement)] = "atomic update"
    return updates


def _is_atomic_form(statement: Element, target: Element, site: Site) -> bool:
    operation = statement[0]
    if operation.tag in ("SgPlusAssignOp", "SgMinusAssignOp", "SgPlusPlusOp", "SgMinusMinusOp"):
        return operation[0] is target
    value = operation[1] if operation.tag == "SgAssignOp" and operation[0] is target else None
    if (
        value is None
        or value.tag not in ("SgAddOp", "SgSubtractOp")
        or next(target.iter("SgSubscriptExpression"), None) is not None
    ):
        return False
    sides = [site.key(site.text(Expr(side))) for side in value]
    is_element = target.tag == "SgPntrArrRefExp"
    return is_element and site.key(site.text(Expr(target))) in (
        sides if value.tag == "SgAddOp" else sides[:1]
    )
