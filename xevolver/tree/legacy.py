"""Rewrite the original Xevolver's older tree formats, which old rules still produce, as format 1.1.1."""

from lxml import etree

from xevolver.tree.vocabulary import (
    COMMENT,
    IO_SPECIFIERS,
    NULL,
    ORDINAL_MODIFIERS,
    Element,
    TypeModifier,
)

_RENAMED = {
    "SgSourceFile": {"filename": "file", "language": "lang", "fmt": "ofmt"},
    "SgFunctionRefExp": {"symbol": "name", "subprogram_kind": "kind"},
    "SgProcedureHeaderStatement": {"subprogram_kind": "kind"},
    "SgFortranDo": {"nlabel": "elabel"},
    "SgModuleStatement": {"tag_name": "name"},
    "SgDerivedTypeStatement": {"tag_name": "name"},
    "SgClassType": {"tag_name": "name"},
    "SgLabelRefExp": {"type": "ltype"},
}
_KINDED = ("SgTypeInt", "SgTypeFloat", "SgTypeDouble", "SgTypeBool", "SgTypeChar", "SgTypeComplex")
_SPELT = ("SgIntVal", "SgFloatVal", "SgDoubleVal", "SgLongDoubleVal")


def is_type(element: Element) -> bool:
    tag = str(element.tag)
    return tag.startswith("SgType") or (tag.startswith("Sg") and tag.endswith("Type"))


def upgrade(root: Element) -> None:
    if root.get("format") in ("0", "1", "2"):
        root.set("ofmt", root.attrib.pop("format"))
    for node in root.iter(*_RENAMED):
        for old, new in _RENAMED[str(node.tag)].items():
            value = node.attrib.pop(old, "")
            if value and not node.get(new):
                node.set(new, value)
    for node in root.iter(*_SPELT):
        spelling = node.attrib.pop("string", "")
        if spelling:
            node.set("value", spelling)
    for node in root.iter(*_KINDED):
        kind = node.attrib.pop("kind", "") or node.attrib.pop("type_kind", "")
        if kind:
            tag, attribute = ("SgIntVal", "value") if kind.isdecimal() else ("SgVarRefExp", "name")
            node.insert(0, etree.Element(tag, {attribute: kind}))
    for node in root.iter("SgInitializedName", "SgProcedureHeaderStatement", "SgProgramHeaderStatement"):
        if len(node) > 1 and is_type(node[0]):
            _move_type_last(node)
    for node in root.iter("SgAssignInitializer"):
        node[:] = [child for child in node if not is_type(child)]
    for node in root.iter("SgArrayType"):
        if len(node) > 1 and node[1].tag != "SgExprListExp" and node.get("rank") != "0":
            dimensions = etree.Element("SgExprListExp")
            dimensions.extend(node[1:])
            node.extend([dimensions, etree.Element(NULL)])
    for node in root.iter("SgVariableDeclaration"):
        _number_modifiers(node)
    for node in root.iter(*IO_SPECIFIERS):
        _name_specifiers(node)
    for node in root.iter(COMMENT):
        if node.get("line") is None and node.text:
            node.text = node.text.strip("\n").rstrip()


def _move_type_last(node: Element) -> None:
    others = [child for child in node[1:] if child.tag not in (COMMENT, "XevCoshape")]
    if others:
        others[-1].addnext(node[0])


def _number_modifiers(declaration: Element) -> None:
    for word in declaration.attrib.pop("modifier", "").lower().replace(",", " ").split():
        word = {"const": "parameter"}.get(word, word.removeprefix("intent(").removesuffix(")"))
        if word in ORDINAL_MODIFIERS:
            declaration.set(*ORDINAL_MODIFIERS[word])
        elif word.upper() in TypeModifier.__members__:
            bits = int(declaration.get("type_modifier", "2")) | TypeModifier[word.upper()]
            declaration.set("type_modifier", str(int(bits)))


def _name_specifiers(statement: Element) -> None:
    """Specifiers were bare children, and flag attributes said which ones they were."""
    skipped = ("SgActualArgumentExpression", "SgExprListExp", COMMENT)
    bare = [child for child in statement if child.tag not in skipped]
    if not bare:
        return
    order = IO_SPECIFIERS[str(statement.tag)].split()
    flagged = [name for name in order if statement.get(name, "0") != "0"]
    positional = [name for name in ("unit", "fmt") if name in order and name not in flagged]
    present = flagged + positional[: len(bare) - len(flagged)]
    for child, name in zip(bare, sorted(present, key=order.index), strict=False):
        specifier = etree.Element("SgActualArgumentExpression", name=name)
        child.addprevious(specifier)
        specifier.append(child)
