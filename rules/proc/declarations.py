"""Making and removing declarations."""

from collections.abc import Callable, Collection

from xevolver.api import (
    COMMENT,
    ENTITY,
    Element,
    Refusal,
    Symbol,
    duplicate,
    name_of,
    node,
    parent_of,
    statements_of,
)

from .body import Body
from .syntax import is_remark, type_in, without_layout

_KEPT_ATTRIBUTES = ("allocatable", "pointer", "target", "volatile", "contiguous", "asynchronous", "parameter")
DECLARING = (
    "SgVariableDeclaration",
    "SgAttributeSpecificationStatement",
    "XevProcedureDeclaration",
    "SgInterfaceStatement",
)
_DATA = "6"


def fortran_declaration(
    symbol: Symbol, name: str, body: Body, copy: Callable[[Element], Element], *added: str
) -> Element:
    """One statement with all that a variable's or a constant's declarations say."""
    type = body.program.scalar_type(symbol)
    if type is None or symbol.flags & {"varies", "conflicting", "conditional", "cray", "equivalenced"}:
        cause = "is declared in an #if or an EQUIVALENCE, or has no known type"
        raise Refusal(f"{symbol.name} of {body.name} {cause}", body.element)
    attributes = "".join(
        f", {word}" for word in (*_KEPT_ATTRIBUTES, *added) if word in {*symbol.flags, *added}
    )
    [declaration] = body.site.statements(f"real{attributes} :: {name}{'(:)' * (symbol.shape is not None)}")
    entity = declaration.element[0]
    placeholder = next(entity.iter("SgTypeFloat"))
    if symbol.shape is not None:
        parent_of(placeholder).set("rank", str(len(symbol.shape)))
        parent_of(placeholder)[1][:] = map(copy, symbol.shape)
    parent_of(placeholder).replace(placeholder, copy(type))
    if (value := initial_value(symbol)) is not None:
        entity.insert(0, copy(value) if "Initializer" in str(value.tag) else _initializer(copy(value)))
    return duplicate(declaration.element)


def _initializer(value: Element) -> Element:
    return node("SgAssignInitializer", value, cast="0")


def initial_value(symbol: Symbol) -> Element | None:
    entities = () if symbol.definition is None else symbol.definition.iterchildren(ENTITY)
    own = (entity for entity in entities if name_of(entity).lower() == symbol.name)
    return next((part for entity in own for part in entity if "Initializer" in str(part.tag)), symbol.value)


def is_data(statement: Element) -> bool:
    return statement.tag == "SgAttributeSpecificationStatement" and statement.get("kind") == _DATA


def data_statements(symbol: Symbol, body: Body) -> list[Element]:
    holders = (next(use.iterancestors("SgAttributeSpecificationStatement"), use) for use in body.uses[symbol])
    found = list(dict.fromkeys(holder for holder in holders if is_data(holder)))
    if not found and "save" in symbol.flags and body.block.find("SgFortranIncludeLine") is not None:
        raise Refusal(f"an included file may give {symbol.name} its first value", body.element)
    return found


def c_variable(name: str, type: Element, value: Element | None = None) -> Element:
    initializer = [] if value is None else [_initializer(value)]
    return node("SgVariableDeclaration", node(ENTITY, *initializer, type, name=name))


def c_parameter_type(parameter: Symbol, body: Body, copy: Callable[[Element], Element]) -> Element:
    """With an array or a function made the pointer that it is."""
    assert parameter.definition is not None
    written = type_in(parameter.definition)
    if written.tag == "SgArrayType":
        return node("SgPointerType", copy(written[0]))
    plain = written
    while plain.tag == "SgModifierType":
        plain = type_in(plain)
    if body.program.layers(written, body.block).levels.startswith("["):
        raise Refusal(f"a typedef makes the parameter {parameter.name} an array", parameter.definition)
    is_function = "parameter" in parameter.flags or plain.tag == "SgFunctionType"
    return node("SgPointerType", copy(written)) if is_function else copy(written)


def cast(value: Element, type: Element) -> Element:
    return node("SgCastExp", value, unqualified(type), ctype="2")


def unqualified(type: Element) -> Element:
    while type.tag == "SgModifierType":
        type = type_in(type)
    return without_layout(type)


def declared_name(item: Element) -> str:
    """For an item of a Fortran specification statement."""
    return next((name_of(part) for part in item.iter() if name_of(part)), item.get("value", "")).lower()


def without_entities(declaration: Element, names: Collection[str]) -> list[Element]:
    """A Fortran specification statement that no longer declares these. Its comments alone, if it is empty."""
    twin = duplicate(declaration)
    items = statements_of(twin)
    for item in items:
        if declared_name(item) in names and not twin.get("abstract"):
            twin.remove(item)
    if statements_of(twin) or not items:
        return [twin]
    lines = [line for line in twin.iterchildren(COMMENT) if not is_remark(line)]
    for line in lines:
        line.set("pos", "4")
    return lines
