"""What a Fortran actual argument is: a variable or a value, a scalar or an array."""

from xevolver.api import CALL, INDEXED, TRIPLET, Element, Expr, Symbol, name_of

from .body import Body
from .syntax import KEYWORD

_SCALAR_RESULTS = frozenset("allocated associated dot_product kind len present size".split())
_REDUCTIONS = frozenset("all any count maxval minval norm2 product sum".split())
_ARRAY_RESULTS = frozenset("lbound ubound shape spread reshape transfer pack".split())

Part = tuple[Symbol | None, list[Element]]
"""A variable or a component, with its lists of subscripts."""


def parts_of(designator: Element, caller: Body) -> list[Part]:
    """Empty for an expression."""
    steps, rest = [], designator
    while rest.tag == "SgDotExp":
        steps.append(rest[1])
        rest = rest[0]
    parts: list[Part] = []
    for step in [rest, *reversed(steps)]:
        lists: list[Element] = []
        while step.tag == INDEXED:
            if step[0].tag == "SgVarRefExp" and not parts and caller.program.callee(step, step):
                return []
            lists.insert(0, step[1])
            step = step[0]
        if step.tag != "SgVarRefExp" or designator.get("paren") or caller.program.expander.used_by(step):
            return []
        symbol = caller.facts.member(parts[-1][0], name_of(step)) if parts else caller.symbol(step)
        parts.append((symbol, lists))
    return parts


def has_rank(part: Part, caller: Body) -> bool:
    """True if that is not known."""
    symbol, lists = part
    if symbol is None or symbol.flags & {"unknown", "associate"}:
        is_scalar = symbol is not None and "associate" in symbol.flags and not _selects_array(symbol, caller)
        return not is_scalar and (not lists or any(may_be_array(item, caller) for item in lists[0]))
    return symbol.shape is not None and (not lists or any(may_be_array(item, caller) for item in lists[0]))


def _selects_array(name: Symbol, caller: Body) -> bool:
    return name.value is None or may_be_array(name.value, caller)


def may_be_array(expression: Element, caller: Body) -> bool:
    if expression.tag in (TRIPLET, "SgAggregateInitializer", "SgImpliedDo"):
        return True
    if parts := parts_of(expression, caller):
        return any(has_rank(part, caller) for part in parts)
    if expression.tag not in (CALL, INDEXED):
        return "Val" not in str(expression.tag) and _any_array(expression, caller)
    name = name_of(expression[0]).lower()
    if caller.facts.is_intrinsic_call(Expr(expression)):
        is_scalar = name in _SCALAR_RESULTS or (name in _REDUCTIONS and len(expression[1]) == 1)
        is_scalar |= name in ("lbound", "ubound") and len(expression[1]) == 2
        return not is_scalar and (name in _ARRAY_RESULTS or _any_array(expression[1], caller))
    callee = caller.bodies.callee(expression)
    if callee is None or callee.result is None:
        return bool(caller.symbol(expression[0]).flags & {"procedure", "unknown"}) or len(expression[0]) > 0
    is_elemental = bool(callee.element.get("elemental"))
    return callee.result.shape is not None or (is_elemental and _any_array(expression[1], caller))


def _any_array(holder: Element, caller: Body) -> bool:
    if holder.tag == "SgVarRefExp":
        return caller.symbol(holder).shape is not None
    return any(may_be_array(part[0] if part.tag == KEYWORD else part, caller) for part in holder)


def type_key(symbol: Symbol, body: Body) -> tuple[str, int | None]:
    """Its kind is None where that is not a known number."""
    type = body.program.scalar_type(symbol)
    if type is None:
        return "", None
    if type.tag == "SgTypeDouble":
        return "SgTypeFloat", 8
    if type.tag in ("SgTypeInt", "SgTypeFloat"):
        return str(type.tag), Expr(type[0]).value if len(type) else 4
    return str(type.tag).replace("SgTypeChar", "SgTypeString"), None


def text_length(symbol: Symbol, body: Body) -> int | str | None:
    """`*` if it is assumed, and None if it is no literal."""
    type = body.program.scalar_type(symbol)
    if type is None or type.tag == "SgTypeChar" or not len(type):
        return None if type is None else 1
    if not type.get("len"):
        return 1
    return "*" if type[0].tag == "SgAsteriskShapeExp" else Expr(type[0]).value
