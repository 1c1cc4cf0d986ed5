"""The header of a C `for` loop that counts, in any of its usual spellings."""

from typing import NamedTuple

from xevolver.tree.expr import RELATIONS, Expr, duplicate, node
from xevolver.tree.range import Range
from xevolver.tree.vocabulary import COMMENT, LAYOUT, Element

_RELATIONS = {tag: relation for relation, tag in RELATIONS.items() if relation != "=="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}
_BY_ONE = {"SgPlusPlusOp": 1, "SgMinusMinusOp": -1}
_BY_AMOUNT = {"SgPlusAssignOp": 1, "SgMinusAssignOp": -1}
_SUMS = {"SgAddOp": 1, "SgSubtractOp": -1}


class Header(NamedTuple):
    index: Expr  # type: ignore[assignment]
    start: Expr
    relation: str
    """With the index on its left."""
    limit: Expr
    sign: int
    """Whether the amount is added or subtracted."""
    amount: Expr

    def range_of(self, start: Expr, limit: Expr, amount: Expr) -> Range:
        step = amount * self.sign
        rises = (step.value or 0) > 0 if self.relation == "!=" else self.relation[0] == "<"
        stop = limit if self.relation in ("<=", ">=") else limit - (1 if rises else -1)
        return Range(self.index, start, stop, step, rises)


def _name(element: Element) -> str | None:
    return element.get("name") if element.tag == "SgVarRefExp" else None


def _start(init: Element) -> tuple[str | None, Element] | None:
    statements = [child for child in init if child.tag != COMMENT] if len(init) != 1 else [init[0]]
    if len(statements) != 1:
        return None
    if statements[0].tag == "SgExprStatement":
        store = statements[0][0]
        return (_name(store[0]), store[1]) if store.tag == "SgAssignOp" else None
    entities = [child for child in statements[0] if child.tag == "SgInitializedName"]
    for part in (part for entity in entities for part in entity):
        if part.tag == "SgAssignInitializer" and len(part):
            return entities[0].get("name", ""), part[0]
    return None


def _advance(clause: Element, name: str) -> tuple[int, Expr] | None:
    if not len(clause) or _name(clause[0]) != name:
        return None
    if clause.tag in _BY_ONE:
        return _BY_ONE[str(clause.tag)], Expr.of(1)
    if clause.tag in _BY_AMOUNT:
        return _BY_AMOUNT[str(clause.tag)], Expr(clause[1])
    if clause.tag != "SgAssignOp" or clause[1].tag not in _SUMS:
        return None
    left, right = clause[1][:2]
    if _name(left) == name:
        return _SUMS[str(clause[1].tag)], Expr(right)
    return (1, Expr(left)) if clause[1].tag == "SgAddOp" and _name(right) == name else None


def read(loop: Element) -> Header | None:
    name, start = _start(loop[0]) or (None, loop)
    advance = _advance(loop[2], name) if name else None
    test = loop[1][0] if loop[1].tag == "SgExprStatement" else loop[1]
    relation = _RELATIONS.get(str(test.tag))
    if not advance or not relation:
        return None
    index, limit = test[0], test[1]
    if _name(index) != name:
        index, limit, relation = limit, index, _MIRRORED[relation]
        if _name(index) != name:
            return None
    sign, amount = advance
    value = amount.value
    step = sign * (value or 0)
    # `i < n; i--` relies on wrapping round, and `i != n; i += 2` on landing exactly.
    is_odd = abs(step) != 1 if relation == "!=" else step * (1 if relation[0] == "<" else -1) < 0
    return (
        None
        if is_odd or value == 0
        else Header(Expr(index), Expr(start), relation, Expr(limit), sign, amount)
    )


def with_offset(loop: Element) -> tuple[Header, Expr] | None:
    """For a test like `i + k < n` or `i + k <= n`: the header that it would be without `k`, and `k`."""
    test = loop[1][0] if loop[1].tag == "SgExprStatement" else loop[1]
    if test.tag not in _RELATIONS or read(loop):
        return None
    for side, term in ((side, term) for side in (0, 1) for term in (0, 1) if test[side].tag == "SgAddOp"):
        plain = node(str(loop.tag), *map(duplicate, loop[:3]))
        plain[1][0][side] = duplicate(test[side][term])
        if (
            (header := read(plain))
            and header.relation in ("<", "<=")
            and header.index.name == _name(test[side][term])
        ):
            return header, Expr(test[side][1 - term])
    return None


def declaring(loop: Element, value: Expr) -> Element | None:
    """The declaration in the loop's header, with another value. None if there is none."""
    declaration = loop[0].find("SgVariableDeclaration")
    if declaration is None:
        return None
    twin = duplicate(declaration)
    for name in LAYOUT:
        twin.attrib.pop(name, None)
    twin.xpath("SgInitializedName/SgAssignInitializer")[0][:] = [value.copy()]
    return twin


def write(loop: Element, range: Range) -> None:
    """Give a counting loop another range, in as much of its own spelling as still fits."""
    old = read(loop)
    assert old
    declaration = declaring(loop, range.start) if range.index.name == old.index.name else None
    initial = node("SgExprStatement", Expr.operation("SgAssignOp", range.index, range.start).element)
    is_strict = old.relation not in ("<=", ">=") and range.stop.value is not None
    is_strict &= range.sign > 0 or range.stop.value != 0  # Not `i > -1`.
    amount, mode = range.step * range.sign, loop[2].get("mode", "1")
    if amount.value == 1:
        advance = node("SgPlusPlusOp" if range.sign > 0 else "SgMinusMinusOp", range.index.copy(), mode=mode)
    else:
        advance = node(
            "SgPlusAssignOp" if range.sign > 0 else "SgMinusAssignOp", range.index.copy(), amount.copy()
        )
    test = range.admits(range.index, is_strict).copy()
    loop[:3] = [
        node("SgForInitStatement", initial if declaration is None else declaration),
        node("SgExprStatement", test),
        advance,
    ]
