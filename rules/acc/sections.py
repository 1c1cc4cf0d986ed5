"""Whether a Fortran array section has gaps that its array has not."""

import re

from xevolver.api import Element, Expr, Site, Statement

from .memory import spelt_datum, spelt_path


def is_packed_part(designator: Element, at: Statement, site: Site) -> bool:
    """Whether it names a variable, an element, or a range of whole leading dimensions."""
    datum = spelt_datum(designator, at, site)
    if datum is None or designator.get("paren"):
        return False
    kinds = []
    for (_, subscripts), step in zip(spelt_path(designator), datum.steps, strict=True):
        if step.bounds and len(subscripts) > len(step.bounds):  # Substrings.
            return False
        kinds.append("".join(_kind(s, at, site) for s in subscripts) or "w" * len(step.bounds))
    return bool(re.fullmatch(r"(e*%)*w*r?e*", "%".join(kinds))) and not renames_gaps(designator, at, site)


def _kind(subscript: Element, at: Statement, site: Site) -> str:
    """`w` for a whole dimension, `r` for a range, and `e` for one element."""
    if subscript.tag != "SgSubscriptExpression":
        return "e" if site.facts.integer_type(Expr(subscript), at) else "?"
    is_whole = subscript[0].tag == subscript[1].tag == "SgNullExpression"
    return "?" if Expr(subscript[2]).value != 1 else "w" if is_whole else "r"


def renames_gaps(designator: Element, at: Statement, site: Site) -> bool:
    """Whether it starts with an ASSOCIATE name for a section that may have gaps."""
    for name, _ in spelt_path(designator)[:1]:
        symbol = site.facts.symbol_at(name.get("name", ""), at)
        if "associate" in symbol.flags and symbol.value is not None and site.facts.storage(symbol).bounds:
            construct = next(symbol.value.iterancestors("SgAssociateStatement"), None)
            outside = None if construct is None else construct.getparent()
            return outside is None or not is_packed_part(symbol.value, Statement(outside), site)
    return False


def may_pass_gaps(argument: Element, at: Statement, site: Site) -> bool:
    """An operator's result has none. A function may return a pointer."""
    is_computed = argument.get("paren") or argument.tag not in (
        "SgVarRefExp",
        "SgDotExp",
        "SgPntrArrRefExp",
        "SgFunctionCallExp",
    )
    return not is_computed and not is_packed_part(argument, at, site)
