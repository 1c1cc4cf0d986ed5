"""Small pieces of C's tree, to look for and to build."""

from xevolver.api import BEFORE, BLOCK, COMMENT, ENTITY, Element, Expr, duplicate, name_of, node, parent_of

from ..layout.c.syntax import ARRAY, MODIFIER, POINTER, type_in

FUNCTION, FUNCTION_TYPE = "SgFunctionDeclaration", "SgFunctionType"
VARIABLES, TYPEDEF = "SgVariableDeclaration", "SgTypedefDeclaration"
TAGGED, TAG_TYPES = ("SgClassDeclaration", "SgEnumDeclaration"), ("SgClassType", "SgEnumType")
EXTERN, STATIC, AUTO = "2", "3", "4"


def has_body(function: Element) -> bool:
    return function.find("SgFunctionDefinition") is not None


def body_of(function: Element) -> Element:
    return next(function.iterfind(f"SgFunctionDefinition/{BLOCK}"))


def function_around(element: Element) -> Element | None:
    """The innermost definition that it is part of."""
    return next(filter(has_body, element.iterancestors(FUNCTION)), None)


def is_nested(entity: Element) -> bool:
    return entity.tag == FUNCTION and has_body(entity) and function_around(entity) is not None


def is_parameter(entity: Element) -> bool:
    return parent_of(entity).tag in ("SgFunctionParameterList", "SgFunctionParameterTypeList")


def storage_of(entity: Element) -> str:
    return entity.get("storage_modifier") or parent_of(entity).get("storage_modifier", "")


def top_of(element: Element) -> Element:
    """The file's own statement that it is part of."""
    return next(e for e in (element, *element.iterancestors()) if parent_of(e).tag == "SgGlobal")


def group_of(statement: Element) -> list[Element]:
    """The declarators that were typed in one declaration with it."""
    while statement.get("joined"):
        statement = next(statement.itersiblings(preceding=True))
    group = [statement]
    while (following := group[-1].getnext()) is not None and following.get("joined"):
        group.append(following)
    return group


def written_type(holder: Element) -> Element:
    """That of an entity or a cast, or a function's result."""
    found = holder[0] if holder.tag == FUNCTION_TYPE else type_in(holder)
    assert found is not None
    return found


def parameter_types(function: Element) -> list[Element]:
    if function.tag == FUNCTION_TYPE:
        return list(function[1])
    return [written_type(entity) for entity in function.iterfind(f"SgFunctionParameterList/{ENTITY}")]


def key_of(name: Element) -> str:
    """A tag's name has its keyword before it."""
    if name.tag not in (*TAGGED, *TAG_TYPES):
        return name_of(name)
    keyword = "enum" if "Enum" in str(name.tag) else "union" if name.get("type") == "2" else "struct"
    return f"{keyword} {name_of(name)}"


def unqualified(type: Element) -> Element:
    while type.tag == MODIFIER:
        type = type[0]
    return type


def variable(name: str) -> Element:
    return Expr.variable(name).element


def member(record: Element, name: str, through_pointer: bool = False) -> Element:
    return node("SgArrowExp" if through_pointer else "SgDotExp", duplicate(record), variable(name))


def address(value: Element) -> Element:
    return node("SgAddressOfOp", value)


def cast(value: Element, type: Element) -> Element:
    return node("SgCastExp", value, type, ctype="2")


def assign(target: Element, value: Element) -> Element:
    return node("SgAssignOp", target, value)


def sequence(first: Element, *rest: Element) -> Element:
    for value in rest:
        first = node("SgCommaOpExp", first, value)
    return first


def pointer(type: Element) -> Element:
    return node(POINTER, type)


def array(type: Element, size: Element) -> Element:
    return node(ARRAY, type, size, rank="0")


def void_pointer() -> Element:
    return pointer(node("SgTypeVoid"))


def struct(name: str) -> Element:
    return node("SgClassType", name=name, type="1")


def entity(name: str, type: Element, value: Element | None = None) -> Element:
    given = [] if value is None else [node("SgAssignInitializer", value, cast="0")]
    return node(ENTITY, *given, type, name=name)


def declaration(name: str, type: Element, value: Element | None = None) -> Element:
    return node(VARIABLES, entity(name, type, value))


def prototype(function: Element) -> Element:
    parts = (part for part in function if part.tag not in ("SgFunctionDefinition", COMMENT))
    kept = ("name", "storage_modifier", "function_modifier", "specifiers", "no_params")
    return node(FUNCTION, *parts, **{name: value for name, value in function.items() if name in kept})


def blank_line() -> Element:
    return node(COMMENT, pos=BEFORE, type="5")
