"""Cyclic index notation, for formulas in three dimensions."""

from itertools import product

from xevolver.api import Assignment, Element, Expr, Refusal, Region, Rewrite, Site, Statement, rule

from .terms import call_of

FAMILIES = "ijk"
_INDICES = {f"{family}{place + 1}": (family, place) for family in FAMILIES for place in range(3)}
_SUMS = [f"sum{family}" for family in FAMILIES]


@rule("cyclic")
def cyclic(region: Region, site: Site) -> Rewrite:
    """Write out assignments in which i1, i2, i3 take the values (1,2,3), (2,3,1) and (3,1,2).

    c(i1) = p(i2)*q(i3)           c(1) = p(2)*q(3)
                            ->    c(2) = p(3)*q(1)
                                  c(3) = p(1)*q(2)
    s = sumi(p(i1)*q(i1))         s = p(1)*q(1) + p(2)*q(2) + p(3)*q(3)

    The families j and k, with sumj and sumk, cycle on their own.
    """
    copies = site.copy(region.statements, is_only_copy=True)
    block = next(copies[0].element.iterancestors())
    for statement in [s for copy in copies for s in copy.walk() if isinstance(s, Assignment)]:
        _write_out(statement.element, site)
    for use in _uses(block, site):
        raise Refusal(f"the cyclic index {use.get('name')} is not in an assignment", use)
    return [Statement(element) for element in block]


def _uses(code: Element, site: Site) -> list[Element]:
    names = (use for use in code.iter("SgVarRefExp") if site.key(use.get("name", "")) in _INDICES)
    return [use for use in names if not use.xpath("parent::SgDotExp and preceding-sibling::*")]


def _instance(code: Element, turns: dict[str, int], site: Site) -> Element:
    copy = Expr(code).copy()
    for use in _uses(copy, site):
        family, place = _INDICES[site.key(use.get("name", ""))]
        if family in turns:
            use.tag = "SgIntVal"
            use.attrib.clear()
            use.set("value", str((place + turns[family]) % 3 + 1))
    return copy


def _write_out(statement: Element, site: Site) -> None:
    for code in list(statement.iter())[::-1]:
        name, arguments = call_of(code, site)
        if name in _SUMS and len(arguments) == 1:
            first, second, third = (Expr(_instance(arguments[0], {name[-1]: n}, site)) for n in range(3))
            total = Expr.operation("SgAddOp", Expr.operation("SgAddOp", first, second), third).copy()
            if code.get("paren"):
                total.set("paren", "1")
            next(code.iterancestors()).replace(code, total)
    used = sorted({_INDICES[site.key(use.get("name", ""))][0] for use in _uses(statement, site)})
    every = list(product(range(3), repeat=len(used)))
    for number, turns in enumerate(every):
        copy = _instance(statement, dict(zip(used, turns, strict=True)), site)
        for line in copy.findall("PreprocessingInfo"):
            is_closing = line.get("pos") == "3" and not line.get("trailing")
            if number != (len(every) - 1 if is_closing else 0):
                copy.remove(line)
        if number:
            copy.attrib.pop("label", None)
        statement.addprevious(copy)
    next(statement.iterancestors()).remove(statement)
