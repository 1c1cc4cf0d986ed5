"""The parts of C's declarators and expressions that layouts are about."""

from xevolver.api import SELECTIONS, Element, Expr, name_of, parent_of, uncast

ARRAY, POINTER, MODIFIER = "SgArrayType", "SgPointerType", "SgModifierType"
EQUALITIES = ("SgEqualityOp", "SgNotEqualOp")
UPDATES = ("AssignOp", "SgPlusPlusOp", "SgMinusMinusOp")
_CONDITIONS = ("SgIfStmt", "SgWhileStmt", "SgDoWhileStmt", "SgForStatement")


def type_in(holder: Element) -> Element | None:
    return next((child for child in reversed(holder) if "Type" in str(child.tag)), None)


def levels(holder: Element) -> list[Element]:
    """The dimensions that a declarator spells out, of which the first may be a pointer."""
    found: list[Element] = []
    type = type_in(holder)
    while type is not None and (type.tag in (ARRAY, MODIFIER) or (type.tag == POINTER and not found)):
        found += [type] * (type.tag != MODIFIER)
        type = type[0]
    return found


def extent(level: Element) -> Element | None:
    return level[1] if len(level) > 1 and level[1].tag != "PreprocessingInfo" else None


def initial_value(declaration: Element) -> Element | None:
    found = declaration.xpath("SgAssignInitializer/* | SgAggregateInitializer")
    return found[0] if found else None


def own_designator(name: Element) -> Element:
    """From the `b` of `a.b[i]`, to `a.b`."""
    return parent_of(name) if parent_of(name).tag in SELECTIONS and parent_of(name)[1] is name else name


def is_null(value: Element) -> bool:
    return name_of(uncast(value)) in ("NULL", "nullptr") or Expr(uncast(value)).value == 0


def is_zeros(initializer: Element) -> bool:
    values = initializer.iterfind(".//SgAssignInitializer/*")
    return initializer.find(".//SgDesignatedInitializer") is None and all(
        is_null(value) or value.get("value") in ("0.", "0.0", "0.0f") for value in values
    )


def is_discarded(value: Element) -> bool:
    outer = parent_of(value)
    if outer.tag == "SgCommaOpExp":
        return outer[0] is value or is_discarded(outer)
    is_statement = outer.tag == "SgExprStatement" and parent_of(outer).tag not in _CONDITIONS
    is_void = outer.tag == "SgCastExp" and outer.find("SgTypeVoid") is not None
    return is_statement or is_void or outer.tag == "SgForStatement"


def null_test(pointer: Element) -> tuple[Element, bool] | None:
    """The expression that only asks whether it is null, and whether that is true of a null pointer."""
    outer = parent_of(pointer)
    if outer.tag in EQUALITIES and any(is_null(side) for side in outer):
        return outer, outer.tag == EQUALITIES[0]
    is_condition = outer.tag == "SgExprStatement" and parent_of(outer).tag in _CONDITIONS
    is_choice = outer.tag == "SgConditionalExp" and outer[0] is pointer and len(outer) == 3
    is_asserted = outer.tag == "SgExprListExp" and name_of(parent_of(outer)[0]) == "assert"
    is_tested = is_condition or is_choice or is_asserted or outer.tag in ("SgNotOp", "SgAndOp", "SgOrOp")
    return (pointer, False) if is_tested else None


def factors(product: Element) -> list[Element]:
    if product.tag == "SgMultiplyOp":
        return [factor for side in product for factor in factors(side)]
    is_widened = product.tag == "SgCastExp" and name_of(product[-1]) == "size_t"
    return factors(product[0]) if is_widened else [product]


def call_of(argument: Element) -> Element | None:
    call = parent_of(argument).getparent() if parent_of(argument).tag == "SgExprListExp" else None
    return call if call is not None and call.tag == "SgFunctionCallExp" else None
