"""Cyclic index notation, for formulas in three dimensions."""

import re
from itertools import product

from xevolver.api import Element, Expr, Refusal, Region, Rewrite, Site, Statement, rule

from .terms import call_of

FAMILIES = "ijk"
_INDICES = {f"{family}{place + 1}": (family, place) for family in FAMILIES for place in range(3)}
_ATOMIC = re.compile(r"(?im)^\s*(?:[!c*]\$)?(?:omp|acc)\s+atomic")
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
    for code in (s.element for top in region.statements for s in top.walk()):
        lines = code.xpath("PreprocessingInfo/text() | preceding-sibling::*[1]/SgPragma/@pragma")
        if _ATOMIC.search("\n".join(lines)) and _uses(code, site):
            raise Refusal("only the first instance would be atomic", code, "use a critical region instead")
    # Not site.copy, which drops the labels that only code outside the region uses.
    result = []
    for twin in (statement.twin() for statement in region.statements):
        block = twin.element.makeelement("SgBasicBlock")
        block.append(twin.element)
        for statement in [s for s in twin.walk() if s.stored is not None and not s.declares]:
            _write_out(statement.element, site)
        for use in _uses(block, site):
            raise Refusal(f"the cyclic index {use.get('name')} is not in an assignment", use)
        result += [twin, *map(Statement, block[1:])]
    return result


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
    """The statement becomes its first instance, and the others follow it."""
    if statement[0][0] in _uses(statement, site):
        raise Refusal("a cyclic index cannot be assigned to", statement)
    for code in list(statement.iter())[::-1]:
        name, arguments = call_of(code, site)
        if name in _SUMS and len(arguments) == 1:
            first, second, third = (Expr(_instance(arguments[0], {name[-1]: n}, site)) for n in range(3))
            total = Expr.operation("SgAddOp", Expr.operation("SgAddOp", first, second), third).copy()
            if code.get("paren"):
                total.set("paren", "1")
            next(code.iterancestors()).replace(code, total)
    used = sorted({_INDICES[site.key(use.get("name", ""))][0] for use in _uses(statement, site)})
    every = [dict(zip(used, turns, strict=True)) for turns in product(range(3), repeat=len(used))]
    own, *others = (_instance(statement[0], turns, site) for turns in every)
    statement[0] = own
    last = statement
    for assignment in others:
        last.addnext(last := statement.makeelement(statement.tag, dict(statement.items())))
        last.attrib.pop("label", None)
        last.append(assignment)
    last.extend(statement.xpath("PreprocessingInfo[@pos = 3 and not(@trailing)]"))
