"""The shapes that `xevparse` gives to Fortran, so that declared names look like those in expressions."""

from collections.abc import Iterator
from contextlib import contextmanager

from xevolver.fortran.declared import attribute_words, unwrap_type
from xevolver.fortran.write.expressions import parts, required, unknown
from xevolver.tgen.entities import common_type, full_type
from xevolver.tree.digest import digest
from xevolver.tree.expr import node
from xevolver.tree.legacy import is_type
from xevolver.tree.vocabulary import BLOCK, COMMENT, ENTITY, INTENTS, ORDINAL_MODIFIERS, Element

_IF, _BARE_IF = "SgIfStmt", "SgIfStmtWithoutElse"
_NAME, _MODIFIERS, _MODIFIER = "SgVarRefExp", "modifier_list", "modifier"
_MODIFIER_ATTRIBUTES = {"type_modifier", "attributes", *(name for name, _ in ORDINAL_MODIFIERS.values())}
_ASSIGN, _POINT = "SgAssignOp", "SgPointerAssignOp"


@contextmanager
def _keeping_text(root: Element) -> Iterator[None]:
    """A change of shape is no edit."""
    intact = [found for found in root.iterfind(".//*[@digest]") if found.get("digest") == digest(found)]
    yield
    for statement in intact:
        statement.set("digest", digest(statement))


def reshape(root: Element) -> None:
    with _keeping_text(root):
        for statement in root.findall(f".//{_IF}"):
            if not len(otherwise := statement.findall(BLOCK)[-1]):
                statement.remove(otherwise)
                statement.tag = _BARE_IF
        for declaration in root.findall(".//SgVariableDeclaration"):
            if declaration.find(f"{ENTITY}[@prev]") is None:  # A Cray pointer has no one type.
                _reshape_declaration(declaration)
        for dummies in root.findall(".//SgFunctionParameterList"):
            dummies[:] = [node(_NAME, name=dummy.get("name", "")) for dummy in dummies]
        for pair in root.xpath("//SgUseStatement[@only = '1']/SgRenamePair[@lname = @uname]"):
            pair.getparent().replace(pair, node(_NAME, name=pair.get("lname")))


def _reshape_declaration(declaration: Element) -> None:
    entities = declaration.findall(ENTITY)
    common = common_type(entities, is_c=False)
    assert common is not None
    type, shape, is_pointer = unwrap_type(node(ENTITY, common))
    assert type is not None
    words = attribute_words(declaration) - {"dimension"}
    words |= {"pointer"} if is_pointer else set()
    names = sorted(f"intent({word})" if word in INTENTS else word for word in words)
    modifiers = node(_MODIFIERS, *(node(_MODIFIER, name=name) for name in names))
    if shape is not None:
        modifiers.append(node(_MODIFIER, shape, name="dimension"))
    declaration[:] = [modifiers, type, *map(_as_expression, entities), *declaration.findall(COMMENT)]
    for name in _MODIFIER_ATTRIBUTES:
        declaration.attrib.pop(name, None)


def _as_expression(entity: Element) -> Element:
    """What no expression can say, such as a length of its own, goes inside the name."""
    type, shape, _ = unwrap_type(entity)
    own = [type] if type is not None and type.get("sized") else []
    result = node(_NAME, *own, *entity.iterchildren("XevCoshape", "XevDataInitializer"))
    result.set("name", entity.get("name", ""))
    if shape is not None and not next(shape.iterancestors()).get("shared"):
        result = node("SgPntrArrRefExp", result, shape)
    for value in entity.iterchildren("SgAssignInitializer", "SgAggregateInitializer"):
        is_wrapped = value.tag == "SgAssignInitializer"
        result = node(_POINT if value.get("pointer") else _ASSIGN, result, value[0] if is_wrapped else value)
    return result


def restore(root: Element) -> None:
    """Enough to print the tree. Dummy arguments get their types when it is read again."""
    with _keeping_text(root):
        for statement in root.findall(f".//{_BARE_IF}[{BLOCK}]"):
            statement.tag = _IF
            statement.findall(BLOCK)[-1].addnext(node(BLOCK))
        for declaration in root.findall(f".//SgVariableDeclaration[{_MODIFIERS}]"):
            _restore_declaration(declaration)
        for dummy in root.findall(f".//SgFunctionParameterList/{_NAME}"):
            dummy.tag, dummy[:] = ENTITY, [node("SgTypeDefault")]
        for item in root.findall(f".//SgUseStatement/{_NAME}"):
            name = required(item, "name")
            next(item.iterancestors()).replace(item, node("SgRenamePair", lname=name, uname=name))


def _restore_declaration(declaration: Element) -> None:
    children = parts(declaration)
    if len(children) < 3 or children[0].tag != _MODIFIERS or not is_type(children[1]):
        raise unknown(declaration, f"declaration: it needs a {_MODIFIERS}, a type and entities")
    modifiers, type, *entities = children
    words = [required(m, "name").lower().removeprefix("intent(").removesuffix(")") for m in parts(modifiers)]
    if words:
        declaration.set("attributes", ",".join(words))
    shape = modifiers.find("*/SgExprListExp")
    restored = (_as_entity(entity, type, shape, "pointer" in words) for entity in entities)
    declaration[:] = [*restored, *declaration.findall(COMMENT)]


def _as_entity(item: Element, type: Element, shape: Element | None, is_pointer: bool) -> Element:
    values, is_shared = [], True
    if item.tag in (_ASSIGN, _POINT) and len(item) == 2:
        values = [node("SgAssignInitializer", item[1], **({"pointer": "1"} if item.tag == _POINT else {}))]
        item = item[0]
    if item.tag in ("SgPntrArrRefExp", "SgFunctionCallExp") and len(item) == 2:
        item, shape, is_shared = item[0], item[1], False
    if item.tag not in (_NAME, "SgFunctionRefExp"):
        raise unknown(item, "entity")
    type = next(filter(is_type, item), type)
    type = full_type(type, shape, is_pointer, is_shared)
    others = (child for child in item if not is_type(child))
    return node(ENTITY, *values, type, *others, name=required(item, "name"))
