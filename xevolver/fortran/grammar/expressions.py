"""fparser's expression and type nodes as XML text."""

import re
from collections.abc import Callable
from functools import reduce

from xevolver.fortran.grammar import markup
from xevolver.fortran.grammar.library import Node, NoMatch, listed, match, rule_of
from xevolver.fortran.grammar.markup import ASTERISK, NULL, element, expression_list, variable
from xevolver.fortran.lexical import HOLLERITH_KIND, NAME, split_list, squeeze, unquote
from xevolver.fortran.operators import BINARY, LOGICAL_EQUALITY, SYNONYMS, UNARY

_QUOTED = re.compile(r"""(?:(\w+)_|([BOZXbozx]))?(['"].*)""", re.S)
_INTEGER = re.compile(r"\d+(?:_\w+)?")
_PLAIN = re.compile(rf"\s*(?:({NAME})|(\d+))\s*")
_TYPE_TAGS = {
    "INTEGER": "SgTypeInt",
    "REAL": "SgTypeFloat",
    "DOUBLE PRECISION": "SgTypeDouble",
    "LOGICAL": "SgTypeBool",
}


def expression(text: str) -> str:
    if plain := _PLAIN.fullmatch(text):
        return variable(plain[1]) if plain[1] else literal(plain[2])
    return convert(match("Expr", text))


def convert(node: Node) -> str:
    rule = rule_of(node)
    if rule == "Name":
        return variable(node.string)
    if rule.endswith("_Constant") and rule != "Complex_Literal_Constant":
        return literal(squeeze(node.string))
    if rule not in _CONVERTERS:
        raise NoMatch(str(node))
    return _CONVERTERS[rule](node)


def optional(node: Node) -> str | None:
    return None if node is None else convert(node)


def each(node: Node) -> list[str]:
    return [convert(item) for item in listed(node)]


def literal(text: str) -> str:
    """A number, logical or string, which keeps its spelling."""
    if text[0] in "+-":
        return unary(text[0], literal(text[1:]))
    if quoted := _QUOTED.fullmatch(text):
        kind, base, body = quoted.groups()
        if base:
            return element("SgIntVal", value=text)
        if kind == HOLLERITH_KIND:
            return markup.string(unquote(body), hollerith=True)
        return markup.string(unquote(body), single=body[0] == "'", kind=kind)
    if text[0] == "." and text[1].isalpha():
        return element("SgBoolValExp", value=int(text[1] in "tT"), kind=text.partition("_")[2])
    return f'<{"SgIntVal" if _INTEGER.fullmatch(text) else "SgFloatVal"} value="{text}"/>'


def binary(operator: str, left: str, right: str) -> str:
    spelling = SYNONYMS.get(operator.lower(), operator.lower())
    if spelling in BINARY:
        tag = BINARY[spelling][0]
        return f"<{tag}>{left}{right}</{tag}>"
    if spelling in LOGICAL_EQUALITY:
        return element(LOGICAL_EQUALITY[spelling], left, right, logical=True, xor=spelling == ".xor.")
    return element("SgUserDefinedBinaryOp", left, right, name=spelling)


def unary(operator: str, operand: str) -> str:
    spelling = operator.lower()
    if spelling in UNARY:
        return element(UNARY[spelling][0], operand)
    if spelling in BINARY | SYNONYMS | LOGICAL_EQUALITY:
        raise NoMatch(operator)  # fparser takes any dotted word for a defined operator.
    return element("SgUserDefinedUnaryOp", operand, name=spelling)


def constructor(values: list[str], square: bool, type_spec: str = "") -> str:
    return element("SgAggregateInitializer", expression_list(*values), type_spec, square=square)


def implied_do(values: list[str], index: str, bounds: list[str]) -> str:
    start, stop, step = [*bounds, NULL][:3]
    return element("SgImpliedDo", binary("=", index, start), stop, step, expression_list(*values))


def dimensions(text: str) -> list[str]:
    """The bounds of an array or coarray declaration."""
    return [_dimension(item) for item in split_list(text)]


def _dimension(text: str) -> str:
    if text == "..":
        return "<XevAssumedRank/>"
    bounds = [ASTERISK if bound == "*" else bound and expression(bound) for bound in split_list(text, ":")]
    if len(bounds) not in (1, 2):
        raise NoMatch(text)
    return markup.triplet(*bounds) if len(bounds) == 2 else bounds[0]


def _parts(node: Node) -> list[str]:
    """The pieces of `a%b(i)%c`. Brackets after it belong to the last piece."""
    rule = rule_of(node)
    if rule == "Data_Ref":
        return [convert(part) for part in node.items]
    if rule in ("Procedure_Designator", "Data_Pointer_Object", "Type_Param_Inquiry", "Proc_Component_Ref"):
        return [*_parts(node.items[0]), variable(node.items[2])]
    if rule in ("Type_Name", "Derived_Type_Spec", "Intrinsic_Name"):
        name, *parameters = node.items if rule == "Derived_Type_Spec" else [node]
        return [reduce(markup.reference, map(each, parameters), variable(name.string))]
    return [convert(node)]


def _members(parts: list[str]) -> str:
    return reduce(lambda whole, member: binary("%", whole, member), parts)


def subscripted(base: Node, arguments: Node) -> str:
    *owners, last = _parts(base)
    return _members([*owners, markup.reference(last, each(arguments))])


def _intrinsic_call(node: Node) -> str:
    name = node.string.partition("(")[0].strip()  # fparser's own copy is in upper case.
    return markup.reference(variable(name), each(node.items[1]))


def _array_constructor(node: Node) -> str:
    opener, values, _ = node.items
    if rule_of(values) == "Ac_Spec":
        return constructor(each(values.items[1]), opener == "[", type_spec(values.items[0]))
    return constructor(each(values), opener == "[")


def _implied_do(node: Node) -> str:
    values, *control = node.items
    if len(control) == 1:
        control = list(control[0].items)
    index, *bounds = control
    bounds = bounds[0] if isinstance(bounds[0], list) else bounds
    return implied_do(each(values), convert(index), [convert(bound) for bound in bounds if bound is not None])


def _parameter_value(node: Node) -> str:
    return ASTERISK if node.string.strip() == "*" else "<SgColonShapeExp/>"


def _for_rules(names: str, converter: Callable[[Node], str]) -> dict[str, Callable[[Node], str]]:
    return dict.fromkeys(names.split(), converter)


_CONVERTERS: dict[str, Callable[[Node], str]] = {
    **_for_rules(
        "Expr Level_5_Expr Equiv_Operand Or_Operand Level_4_Expr Level_3_Expr Level_2_Expr Add_Operand "
        "Mult_Operand",
        lambda n: binary(n.items[1], convert(n.items[0]), convert(n.items[2])),
    ),
    **_for_rules(
        "And_Operand Level_2_Unary_Expr Level_1_Expr", lambda n: unary(n.items[0], convert(n.items[1]))
    ),
    **_for_rules(
        "Part_Ref Array_Section Substring Structure_Constructor Function_Reference Allocation",
        lambda n: subscripted(*n.items),
    ),
    **_for_rules(
        "Data_Ref Procedure_Designator Data_Pointer_Object Type_Param_Inquiry Proc_Component_Ref",
        lambda n: _members(_parts(n)),
    ),
    **_for_rules(
        "Subscript_Triplet Substring_Range Case_Value_Range Bounds_Spec Bounds_Remapping Allocate_Shape_Spec",
        lambda n: markup.triplet(*map(optional, n.items)),
    ),
    **_for_rules(
        "Actual_Arg_Spec Component_Spec Type_Param_Spec",
        lambda n: markup.keyword_argument(n.items[0], convert(n.items[1])),
    ),
    **_for_rules("Ac_Implied_Do Io_Implied_Do Data_Implied_Do", _implied_do),
    "Parenthesis": lambda n: markup.parenthesised(convert(n.items[1])),
    "Intrinsic_Function_Reference": _intrinsic_call,
    "Array_Constructor": _array_constructor,
    "Complex_Literal_Constant": lambda n: element("SgComplexVal", *map(convert, n.items)),
    "Type_Param_Value": _parameter_value,
    "Char_Length": lambda n: convert(n.items[1]),
    "Label": markup.label,
    "Alt_Return_Spec": lambda n: markup.label(n.items[0]),
    "Stop_Code": lambda n: literal(n.string),
}


def type_spec(node: Node, size: Node = None) -> str:
    """A scalar type. `size` is an entity's own `*n`, which replaces the statement's length or kind."""
    rule = rule_of(node)
    if rule == "Declaration_Type_Spec":
        return _derived_type(node.items[1], node.items[0] == "CLASS")
    if rule != "Intrinsic_Type_Spec":
        return _derived_type(node, False)
    word, selector = node.items
    spelling = squeeze(node.string).lower()
    star = size is not None or (selector is not None and selector.items[0] == "*")
    style: dict[str, markup.Value] = {"star": star, "sized": size is not None, "keyword": "=" in spelling}
    if word == "CHARACTER":
        length, kind = None, None
        if selector is not None:
            length, kind = (
                selector.items if rule_of(selector) == "Char_Selector" else (selector.items[1], None)
            )
        length = size or length
        children = [convert(part) for part in (length, kind) if part is not None]
        style["keyword"] = "len=" in spelling and not star
        return element(
            "SgTypeChar" if length is None else "SgTypeString", *children, len=bool(length), **style
        )
    kind = size or (selector.items[1] if selector else None)
    if word == "BYTE":
        return element("SgTypeInt", markup.ONE, byte=True)
    if word == "DOUBLE COMPLEX":
        return element("SgTypeComplex", "<SgTypeDouble/>")
    if word != "COMPLEX":
        return element(_TYPE_TAGS[word], optional(kind) or "", **style)
    # `complex*16` counts the bytes of both parts.
    half = literal(str(int(str(kind)) // 2)) if star and str(kind).isdecimal() else None
    return element("SgTypeComplex", half or optional(kind) or "", "<SgTypeFloat/>", **style)


def _derived_type(node: Node, polymorphic: bool) -> str:
    name, parameters = node.items if rule_of(node) == "Derived_Type_Spec" else (node, None)
    children = expression_list(*each(parameters)) if parameters else ""
    return element("SgClassType", children, name=str(name), type=1, polymorphic=polymorphic)
