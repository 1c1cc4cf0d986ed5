"""The types of Fortran expressions, the kinds of integers, and the values of constants."""

from xevolver.fortran.intrinsics import DEFAULT_INTEGER_RESULT, TYPE_OF_ARGUMENTS
from xevolver.fortran.scopes import Scope
from xevolver.tree.expr import literal_value
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import SUBSCRIPTED, Element

DEFAULT_KIND = ""
ARITHMETIC = (
    "SgAddOp",
    "SgSubtractOp",
    "SgMultiplyOp",
    "SgDivideOp",
    "SgExponentiationOp",
    "SgMinusOp",
    "SgUnaryAddOp",
)
_ARRAY_RESULTS = ("lbound", "ubound")
_KNOWN_BYTES = {
    "int8": 1,
    "int16": 2,
    "int32": 4,
    "int64": 8,
    "c_int8_t": 1,
    "c_int16_t": 2,
    "c_signed_char": 1,
    "c_short": 2,
}
_MOST_STEPS = 100


def designated(expression: Element, scope: Scope) -> tuple[Symbol | None, bool]:
    """The variable or component that a designator ends in, and whether the whole is an array."""
    if expression.tag == "SgDotExp":
        owner, is_array = designated(expression[0], scope)
        member, subscripts = _split(expression[1])
        symbol = component(owner, member.get("name", ""), scope) if owner else None
    else:
        (member, subscripts), is_array = _split(expression), False
        symbol = scope.symbol(member.get("name", "")) if member.get("name") and not len(member) else None
    if symbol and symbol.shape is not None:
        is_array |= subscripts is None or not all(integer_kind(s, scope) is not None for s in subscripts)
    return symbol, is_array


def _split(part: Element) -> tuple[Element, Element | None]:
    subscripts = None
    while part.tag in SUBSCRIPTED:
        part, subscripts = part[0], part[1]
    return part, subscripts


def selected(symbol: Symbol) -> Symbol:
    """The variable or component whose type an associate name has. Any other symbol is itself."""
    owner = symbol.owner
    if (
        "associate" not in symbol.flags
        or symbol.value is None
        or not isinstance(owner, Scope)
        or not owner.host
    ):
        return symbol
    is_plain = owner.element.tag == "SgAssociateStatement" and symbol.value.tag in (
        "SgVarRefExp",
        "SgDotExp",
        "SgPntrArrRefExp",
    )
    found = designated(symbol.value, owner.host)[0] if is_plain else None
    return selected(found) if found else symbol


def component(owner: Symbol, name: str, scope: Scope) -> Symbol | None:
    owner = selected(owner)
    type = scope.type_of(owner)
    if type is not None and type.tag == "SgTypeComplex" and name.lower() in ("re", "im"):
        return Symbol(name.lower(), {"conflicting"})
    home = owner.owner if isinstance(owner.owner, Scope) else scope
    return None if type is None or type.tag != "SgClassType" else home.component(type.get("name", ""), name)


def intrinsic_name(reference: Element, scope: Scope) -> str:
    """The name of a function that nothing but an INTRINSIC or type statement declares."""
    name = (
        reference[0].get("name", "").lower() if reference.tag in SUBSCRIPTED and not len(reference[0]) else ""
    )
    return name if name and is_free_for_intrinsic(name, scope, typed=True) else ""


def is_free_for_intrinsic(name: str, scope: Scope, typed: bool = False) -> bool:
    symbol = scope.lookup(name)
    if symbol is None or "intrinsic" in symbol.flags or (symbol.flags == {"unknown", "maybe"}):
        return True
    return typed and symbol.shape is None and not symbol.flags


def kind_of(symbol: Symbol, scope: Scope) -> str | None:
    """An integer's kind, as a key that is equal for kinds known to be equal. None if it is no integer."""
    type = scope.type_of(symbol)
    if type is None or type.tag != "SgTypeInt":
        return None
    if not len(type):
        return DEFAULT_KIND
    home = symbol.owner if isinstance(symbol.owner, Scope) else scope
    name = type[0].get("name", "") if type[0].tag == "SgVarRefExp" else ""
    is_visible = name and _is_same_entity(home.symbol(name), scope.symbol(name))
    is_by_range = intrinsic_name(type[0], home) == "selected_int_kind" and len(type[0][1]) == 1
    digits = type[0][1][0].get("value") if is_by_range else None
    unnamed = f"({digits} digits)" if digits else f"({id(symbol.definition)})"
    return name if is_visible else type[0].get("value") or unnamed


def _is_same_entity(first: Symbol, second: Symbol) -> bool:
    return first is second or ("unknown" in first.flags and first.origin == second.origin)


def integer_kind(expression: Element, scope: Scope) -> str | None:
    """The kind of a scalar integer expression; `?` if it mixes kinds. None unless it is known to be one."""
    kinds = set()
    pending = [expression]
    while pending:
        node = pending.pop()
        name = intrinsic_name(node, scope)
        kind: str | None
        if node.tag in ARITHMETIC or node.tag == "SgActualArgumentExpression":
            pending += node
            continue
        if name in TYPE_OF_ARGUMENTS:
            pending += node[1]
            continue
        if node.tag == "SgIntVal":
            kind = node.get("value", "").partition("_")[2]
        elif name in DEFAULT_INTEGER_RESULT:
            kind = _intrinsic_kind(name, node[1], scope)
        elif node.tag in ("SgVarRefExp", "SgDotExp", *SUBSCRIPTED):
            symbol, is_array = designated(node, scope)
            is_function = symbol is not None and symbol.shape is None and node.tag in SUBSCRIPTED
            kind = None if symbol is None or is_array or is_function else kind_of(symbol, scope)
        else:
            kind = None
        if kind is None:
            return None
        kinds.add(kind.lower())
    return kinds.pop() if len(kinds) == 1 else "?"


def _intrinsic_kind(name: str, arguments: Element, scope: Scope) -> str | None:
    """Only where the result is surely a scalar."""
    if name in ("size", "len", "kind") or (
        name in _ARRAY_RESULTS and len(arguments) == 2 and arguments[1].get("name") != "kind"
    ):
        has_kind = len(arguments) > 1 + (name not in ("len", "kind")) or any(
            a.get("name") == "kind" for a in arguments
        )
        return "?" if has_kind else DEFAULT_KIND
    return "?" if name == "int" and integer_kind(arguments[0], scope) is not None else None


def constant_value(expression: Element, scope: Scope, steps: int = _MOST_STEPS) -> int | None:
    """The value of an integer literal, a named constant, or a sum or product of them."""
    value = literal_value(expression)
    if value is not None or not steps:
        return value
    if expression.tag == "SgVarRefExp":
        symbol = scope.symbol(expression.get("name", ""))
        is_constant = (
            "parameter" in symbol.flags
            and "varies" not in symbol.flags
            and kind_of(symbol, scope) is not None
            and symbol.shape is None
        )
        if not is_constant or symbol.value is None or not isinstance(symbol.owner, Scope):
            return None
        return constant_value(symbol.value, symbol.owner, steps // 2)
    if expression.tag not in ("SgAddOp", "SgSubtractOp", "SgMultiplyOp", "SgMinusOp"):
        return None
    operands = [constant_value(operand, scope, steps // 2) for operand in expression]
    left, right = [0, *operands][-2:]
    if left is None or right is None:
        return None
    return (
        left * right
        if expression.tag == "SgMultiplyOp"
        else left + (right if expression.tag == "SgAddOp" else -right)
    )


def integer_bytes(symbol: Symbol, scope: Scope) -> int | None:
    """The least size that an integer variable can have, if its declaration tells."""
    type = scope.type_of(symbol)
    if type is None or not len(type):
        return None if type is None else 4
    kind: Element | None = type[0]
    for _ in range(_MOST_STEPS):
        scope = symbol.owner if isinstance(symbol.owner, Scope) else scope
        if kind is None or kind.tag != "SgVarRefExp" or kind.get("name", "").lower() in _KNOWN_BYTES:
            break
        symbol = scope.symbol(kind.get("name", ""))
        kind = None if symbol.flags & {"conflicting", "varies"} else symbol.value
    if kind is None:
        return None
    if intrinsic_name(kind, scope) == "selected_int_kind" and (digits := literal_value(kind[1][0])):
        return next((size for size in (1, 2, 4, 8) if 10**digits < 2 ** (8 * size - 1)), 16)
    if intrinsic_name(kind, scope) == "kind":
        return 4 if literal_value(kind[1][0], any_kind=False) is not None else None
    return _KNOWN_BYTES.get(kind.get("name", "").lower()) or literal_value(kind)
