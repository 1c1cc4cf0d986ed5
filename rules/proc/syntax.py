"""Small questions and builders on the tree, for the rules that copy procedures."""

from collections.abc import Iterable, Iterator

from xevolver.api import (
    BLOCK,
    COMMENT,
    ENTITY,
    INDEXED,
    NAMES,
    Element,
    Statement,
    duplicate,
    is_member,
    name_of,
    node,
    parent_of,
    statements_of,
    view,
)

KEYWORD = "SgActualArgumentExpression"
RETURN = "SgReturnStmt"
LOOPS = ("SgFortranDo", "SgWhileStmt", "SgForStatement", "SgDoWhileStmt", "SgForAllStatement")
SEQUENCED = ("SgAndOp", "SgOrOp", "SgConditionalExp", "SgCommaOpExp")
LABELS = ("label", "nlabel", "elabel", "ellabel")
_TYPE_NAMES = ("SgTypedefType", "SgTypedefDeclaration", "SgClassType", "SgEnumType")
_LAST_REMARK = 5


def is_name(element: Element) -> bool:
    """Whether it uses or declares something that a scope holds, unlike a member or a keyword."""
    if element.tag in NAMES:
        return not is_member(element)
    if element.tag == ENTITY:
        holders = element.iterancestors("SgClassDefinition", "SgFunctionType", "SgImplicitStatement", BLOCK)
        holder = next(holders, None)
        is_in_module = holder is not None and parent_of(holder).tag == "SgModuleStatement"
        return bool(name_of(element)) and (holder is None or holder.tag == BLOCK or is_in_module)
    return element.tag in _TYPE_NAMES and bool(name_of(element))


def names_in(*code: Element) -> Iterator[Element]:
    return (part for element in code for part in element.iter() if is_name(part))


def designator_of(name: Element) -> Element:
    """From the `a` of `a(i)%b`, to all of it."""
    while (outer := parent_of(name)).tag in (INDEXED, "SgDotExp") and outer[0] is name:
        name = outer
    return name


def kind_of(literal: Element) -> str:
    """The name in a Fortran literal such as `1.0_dp`, if it has one."""
    is_number = literal.tag in ("SgIntVal", "SgFloatVal", "SgDoubleVal")
    kind = literal.get("value", "").partition("_")[2] if is_number else literal.get("kind", "")
    return kind if kind.isidentifier() and "Val" in str(literal.tag) else ""


def with_kind(literal: Element, kind: str) -> Element:
    twin = duplicate(literal)
    if twin.get("kind"):
        twin.set("kind", kind)
    else:
        twin.set("value", f"{twin.get('value', '').partition('_')[0]}_{kind}")
    return twin


def words_in(*code: Element) -> set[str]:
    """Its names, with those in its literals."""
    kinds = (kind_of(part) for element in code for part in element.iter())
    return {*map(name_of, names_in(*code)), *filter(None, kinds)}


def is_remark(line: Element) -> bool:
    """Unlike a cpp line, a directive or conditional code."""
    is_comment = line.tag == COMMENT and int(line.get("type", "0")) <= _LAST_REMARK
    return is_comment and "$" not in (line.text or "").lstrip()[:8]


def shallow(element: Element) -> Element:
    """A copy without children."""
    twin = node(str(element.tag))
    twin.attrib.update(element.attrib)
    twin.text = element.text
    return twin


def renamed(element: Element, name: str) -> Element:
    twin = duplicate(element)
    twin.set("name", name)
    return twin


def bracketed(element: Element) -> Element:
    element.set("paren", "1")
    return element


def bare(element: Element) -> Element:
    twin = duplicate(element)
    twin.attrib.pop("paren", None)
    return twin


def without_layout(element: Element) -> Element:
    """A copy that is printed from the tree alone, with no comments."""
    twin = duplicate(element)
    for part in list(twin.iter()):
        for attribute in ("text", "else_text", "end_text", "digest", "line", "depth", "column", "joined"):
            part.attrib.pop(attribute, None)
        if part.tag == COMMENT:
            parent_of(part).remove(part)
    return twin


def type_in(holder: Element) -> Element:
    """That of a declared entity, or a function's result."""
    return next(child for child in reversed(holder) if "Type" in str(child.tag))


def shape(element: Element) -> tuple[object, ...]:
    """Equal for code that is written alike."""
    parts = (part for part in element.iter() if part.tag != COMMENT)
    return tuple((part.tag, name_of(part), part.get("value"), len(statements_of(part))) for part in parts)


def views(elements: Iterable[Element]) -> list[Statement]:
    """Of a list that may hold pragmas and comments."""
    block = node(BLOCK, *elements)
    return [view(element) for element in statements_of(block)]


def outermost(element: Element) -> Element:
    """The declaration at the top of the file that holds it."""
    return next((e for e in (element, *element.iterancestors()) if _is_top(e)), element)


def _is_top(element: Element) -> bool:
    parent = element.getparent()
    return parent is not None and parent.tag == "SgGlobal"
