"""Declarations and other specification statements as XML text.

Entity and attribute lists are split here, so that they take what fparser lacks: assumed rank, coarrays,
CUDA attributes and `/value/` initialisers.
"""

import re
from collections.abc import Callable
from functools import partial

from xevolver.fortran.grammar import markup
from xevolver.fortran.grammar.expressions import binary, convert, dimensions, each, expression, type_spec
from xevolver.fortran.grammar.library import Node, NoMatch, listed, match, rule_of
from xevolver.fortran.grammar.markup import NULL, Parsed, element, expression_list, statement, variable
from xevolver.fortran.lexical import NAME, group_end, split_list, squeeze, take_group
from xevolver.tree.text import escape_attribute
from xevolver.tree.vocabulary import ATTRIBUTE_STATEMENTS, INTENTS, ORDINAL_MODIFIERS, TypeModifier

_NAME = re.compile(rf"\s*({NAME})\s*")
_TYPE_WORD = re.compile(r"(?:double\s*)?[a-z]+\s*(?:\*\s*\d*\s*)?", re.I)
_SIZE = re.compile(r"\*\s*(\d*)")
_GENERIC_NAME = re.compile(rf"/{NAME}/|{NAME}(?:\([^()]+\))?")
_OLD_INITIALISER = re.compile(r"(?<!\()/(?!\))")
OTHER_ATTRIBUTES = frozenset(
    """contiguous kind len nopass pass deferred non_overridable automatic static device managed
    constant shared pinned texture unified""".split()
)
"""Those with no modifier bit. They are listed in the `attributes` attribute."""


def take_name(text: str) -> tuple[str, str]:
    found = _NAME.match(text)
    if not found:
        raise NoMatch(text)
    return found[1], text[found.end() :]


def take_type(text: str) -> tuple[str, str]:
    word = _TYPE_WORD.match(text)
    if not word:
        raise NoMatch(text)
    end = word.end()
    if text.startswith("(", end) and not word[0].rstrip()[-1].isdecimal():
        end = group_end(text, end)
    return text[:end], text[end:].lstrip()


def scalar_type(text: str, size: Node = None) -> str:
    inner, _ = take_group(text[4:]) if text[:4].lower() == "type" else (None, "")
    if inner == "*":
        return element("SgClassType", name="*", type=1)
    if inner and re.match(r"(integer|real|double|complex|logical|character)\b", inner, re.I):
        text = inner
    return type_spec(match("Declaration_Type_Spec", text), size)


def split_attributes(text: str) -> tuple[list[str], str, bool]:
    """The attributes before `::`, the rest, and whether there was a `::`."""
    text = text.strip()
    if text.startswith(","):
        items = split_list(text[1:])
        for position, item in enumerate(items):
            last, colons, entity = item.partition("::")
            if colons:
                return [*items[:position], last.strip()], ",".join([entity, *items[position + 1 :]]), True
        return [], text[1:], False
    return [], text.removeprefix("::"), text.startswith("::")


class Attributes:
    """An attribute list, as ROSE's modifiers."""

    def __init__(self, items: list[str]) -> None:
        self.values: dict[str, markup.Value] = {"declaration_modifier": 2, "access_modifier": 4}
        self.pointer = False
        self.shape: str | None = None
        self.coshape: str | None = None
        self.bits = TypeModifier.DEFAULT
        self.others: list[str] = []
        # Where two share an ordinal, the order of the source must not matter.
        for item in sorted(items, key=lambda item: item.lower() == "protected"):
            self._add(*take_name(item))
        if self.bits != TypeModifier.DEFAULT:
            self.values["type_modifier"] = int(self.bits)
        self.values["attributes"] = ",".join(self.others)

    def _add(self, word: str, rest: str) -> None:
        word = word.lower()
        argument, rest = take_group(rest, "[" if word == "codimension" else "(")
        if rest:
            raise NoMatch(rest)
        if word == "intent":
            word = squeeze(argument or "").lower()
        if word.upper() in TypeModifier.__members__:
            self.bits |= TypeModifier[word.upper()]
        if word == "dimension" and argument:
            self.shape = argument
        elif word == "codimension" and argument:
            self.coshape = argument
        elif word == "bind":
            self.values |= binding(match("Language_Binding_Spec", f"bind({argument})"))
        elif word == "extends":
            self.values["extends"] = argument
        elif word == "pass" and argument:
            self.values["pass_argument"] = argument
        elif word == "pointer":
            self.pointer = True
        elif word in ORDINAL_MODIFIERS and self.values.get(ORDINAL_MODIFIERS[word][0], 4) == 4:
            name, ordinal = ORDINAL_MODIFIERS[word]
            self.values[name] = ordinal
        elif word in OTHER_ATTRIBUTES or word == "protected":
            self.others.append(word)
        elif word.upper() not in TypeModifier.__members__ or (argument and word not in INTENTS):
            raise NoMatch(word)


def binding(node: Node) -> dict[str, markup.Value]:
    """`bind(c, name=...)`. A label that is not a plain string is kept as typed."""
    label = node.items[0]
    if label is None:
        return {"link": "C"}
    if rule_of(label) == "Char_Literal_Constant" and label.items[0][1:-1].isidentifier():
        return {"link": "C", "bind": label.items[0][1:-1]}
    return {"link": "C", "bind_expression": str(label)}


def _array_type(base: str, shape: str, shared: bool) -> str:
    bounds = dimensions(shape)
    return element("SgArrayType", base, expression_list(*bounds), NULL, rank=len(bounds), shared=shared)


def _entity(text: str, type_text: str, base: str, attributes: Attributes) -> str:
    name, rest = take_name(text)
    shape, rest = take_group(rest)
    coshape, rest = take_group(rest, "[")
    if size := _SIZE.match(rest):
        end = size.end() if size[1] else group_end(rest, size.end())
        base, rest = scalar_type(type_text, match("Char_Length", rest[1:end])), rest[end:].lstrip()
        if shape is None:
            shape, rest = take_group(rest)
    initialiser = ""
    if rest.startswith("="):
        is_pointer = rest.startswith("=>")
        initialiser = element(
            "SgAssignInitializer", expression(rest[1 + is_pointer :]), cast=0, pointer=is_pointer
        )
    elif rest.startswith("/"):
        initialiser = element("XevDataInitializer", *_data_values(match("Data_Stmt_Value_List", rest[1:-1])))
    elif rest:
        raise NoMatch(rest)
    if bounds := shape or attributes.shape:
        base = _array_type(base, bounds, shared=not shape)
    if attributes.pointer:
        base = element("SgPointerType", base)
    cobounds = coshape or attributes.coshape
    return element(
        "SgInitializedName",
        initialiser,
        base,
        element("XevCoshape", *dimensions(cobounds)) if cobounds else "",
        name=name,
    )


def _entities(text: str, colons: bool) -> list[str]:
    items = split_list(text)
    if colons or "/" not in text:
        return items
    joined: list[str] = []
    for item in items:  # Commas between the slashes of `a/1,2/` separate no entities.
        if joined and len(_OLD_INITIALISER.findall(re.sub(r"'[^']*'|\([^()]*\)", "", joined[-1]))) % 2:
            joined[-1] += "," + item
        else:
            joined.append(item)
    return joined


def declaration(text: str) -> Parsed:
    type_text, rest = take_type(text)
    items, rest, colons = split_attributes(rest)
    attributes, base = Attributes(items), scalar_type(type_text)
    entities = [_entity(item, type_text, base, attributes) for item in _entities(rest, colons)]
    if not entities:
        raise NoMatch(text)
    return statement("SgVariableDeclaration", *entities, **attributes.values, colons=int(colons))


def _enumerator(text: str) -> Parsed:
    parsed = declaration(f"integer, parameter :: {text.removeprefix('::')}")
    return parsed._replace(attributes=parsed.attributes + ' enumerator="1"')


def _derived_type(text: str) -> Parsed:
    items, rest, colons = split_attributes(text)
    name, rest = take_name(rest)
    parameters, rest = take_group(rest)
    if rest:
        raise NoMatch(rest)
    values = Attributes(items).values
    values |= {"parameters": squeeze(parameters or ""), "colons": int(colons)}
    return statement("SgDerivedTypeStatement", name=name, type=1, **values)


def _bindings(text: str) -> list[str]:
    pairs = [squeeze(item).partition("=>") for item in split_list(text)]
    if not pairs or not all(re.fullmatch(NAME, name) for name, _, _ in pairs):
        raise NoMatch(text)
    return [element("XevBinding", name=name, target=target) for name, _, target in pairs]


def _procedure(text: str) -> Parsed:
    """A procedure declaration, a procedure component or a type-bound procedure."""
    interface, rest = take_group(text)
    items, rest, colons = split_attributes(rest)
    attributes = Attributes(items)
    values = attributes.values | {"pointer": attributes.pointer, "colons": int(colons)}
    head = "" if interface is None else f' interface="{escape_attribute(interface)}"'
    return Parsed("XevProcedureDeclaration", head + markup.attributes(**values), "".join(_bindings(rest)))


def _generic(text: str) -> Parsed:
    items, rest, _ = split_attributes(text)
    name, _, targets = squeeze(rest).rpartition("=>")
    if not _GENERIC_NAME.fullmatch(name):
        raise NoMatch(text)
    return statement("XevGenericBinding", *_bindings(targets), name=name, **Attributes(items).values)


def _names(text: str) -> list[str]:
    names = [squeeze(item) for item in split_list(text.strip().removeprefix("::"))]
    if not all(_GENERIC_NAME.fullmatch(name) for name in names):
        raise NoMatch(text)
    return names


def _shaped_name(text: str) -> str:
    name, rest = take_name(text)
    shape, rest = take_group(rest)
    coshape, rest = take_group(rest, "[")
    if rest:
        raise NoMatch(rest)
    shaped = markup.reference(variable(name), dimensions(shape)) if shape else variable(name)
    return element("SgCAFCoExpression", shaped, expression_list(*dimensions(coshape))) if coshape else shaped


def _attribute_statement(keyword: str, text: str) -> Parsed:
    argument, rest = take_group(text)
    values: dict[str, markup.Value] = {"kind": ATTRIBUTE_STATEMENTS[keyword], "colons": rest.startswith("::")}
    if keyword == "pointer" and argument:
        return _cray_pointers(text)
    if keyword == "intent" and squeeze(argument or "").lower() in INTENTS:
        values["intent"] = INTENTS[squeeze(argument or "").lower()]
    elif keyword == "bind":
        values |= binding(match("Language_Binding_Spec", f"bind({argument})"))
    elif keyword == "attributes" and argument:
        values["attributes"] = squeeze(argument).lower()
    elif argument is not None:
        raise NoMatch(text)
    items = split_list(rest.removeprefix("::"))
    if keyword in ("allocatable", "dimension", "codimension"):
        children = [_shaped_name(item) for item in items]
    elif keyword in ("pointer", "target"):
        children = [_shaped_name(item) if "(" in item else markup.string(_names(item)[0]) for item in items]
    elif keyword == "external":
        children = [element("SgFunctionRefExp", name=name) for name in _names(rest)]
    elif keyword == "bind":
        children = [markup.string(name) if name[0] == "/" else variable(name) for name in _names(rest)]
    else:
        children = [markup.string(name) for name in _names(rest)]
    return statement("SgAttributeSpecificationStatement", *children, **values)


def _cray_pointers(text: str) -> Parsed:
    entities = []
    for item in split_list(text):
        pair = split_list(take_group(item)[0] or "")
        if len(pair) != 2:
            raise NoMatch(text)
        pointee, rest = take_name(pair[1])
        shape, _ = take_group(rest)
        base = _array_type("<SgTypeDefault/>", shape, False) if shape else "<SgTypeDefault/>"
        entities.append(element("SgInitializedName", "<SgTypeCrayPointer/>", name=pair[0], prev=pointee))
        entities.append(element("SgInitializedName", base, name=pointee))
    return statement("SgVariableDeclaration", *entities, declaration_modifier=2)


def _parameter(text: str) -> Parsed:
    definitions = listed(match("Parameter_Stmt", f"parameter {text}").items[1])
    children = [binary("=", *map(convert, definition.items)) for definition in definitions]
    return statement("SgAttributeSpecificationStatement", *children, kind=ATTRIBUTE_STATEMENTS["parameter"])


def _data_values(values: Node) -> list[str]:
    """Runs of plain constants share an element; each `n*value` has its own."""
    elements: list[str] = []
    plain: list[str] = []
    for value in [*listed(values), None]:
        if value is not None and rule_of(value) != "Data_Stmt_Value":
            plain.append(convert(value))
            continue
        if plain:
            elements.append(element("SgDataStatementValue", expression_list(*plain), fmt=2))
            plain = []
        if value is not None:
            elements.append(
                element("SgDataStatementValue", expression_list(), *map(convert, value.items), fmt=3)
            )
    return elements


def _data(text: str) -> Parsed:
    groups = [
        element(
            "SgDataStatementGroup",
            element("SgDataStatementObject", expression_list(*each(group.items[0]))),
            *_data_values(group.items[1]),
        )
        for group in match("Data_Stmt", f"data {text}").items
    ]
    return statement("SgAttributeSpecificationStatement", *groups, kind=ATTRIBUTE_STATEMENTS["data"])


def _common(text: str) -> Parsed:
    blocks = [
        element(
            "SgCommonBlockObject",
            expression_list(*(_shaped_name(member.string) for member in listed(members))),
        ).replace(">", f' name="{name or ""}">', 1)
        for name, members in match("Common_Stmt", f"common {text}").items[0]
    ]
    return statement("SgCommonBlock", *blocks)


def _equivalence(text: str) -> Parsed:
    sets = listed(match("Equivalence_Stmt", f"equivalence {text}").items[1])
    lists = [expression_list(convert(one.items[0]), *each(one.items[1])) for one in sets]
    return statement("SgEquivalenceStatement", expression_list(*lists))


def _namelist(text: str) -> Parsed:
    groups = [
        element("SgNameGroup", group=str(name), names=",".join(map(str, listed(members))))
        for name, members in match("Namelist_Stmt", f"namelist {text}").items
    ]
    return statement("SgNamelistStatement", *groups)


def _use(text: str) -> Parsed:
    nature, _, module, separator, names = match("Use_Stmt", f"use {text}").items
    pairs = []
    for name in listed(names):
        local, arrow, remote = squeeze(name.string).partition("=>")
        pairs.append(element("SgRenamePair", lname=local, uname=remote if arrow else local))
    only = int("ONLY" in separator)
    return statement("SgUseStatement", *pairs, name=str(module), only=only, nature=str(nature or "").lower())


def _import(text: str) -> Parsed:
    mode = re.match(r",\s*(none|all|only)\s*:?", text, re.I)
    names = _names(text[mode.end() :] if mode else text)
    return statement("SgImportStatement", *map(variable, names), mode=mode[1].lower() if mode else None)


def _implicit(text: str) -> Parsed:
    if none := re.fullmatch(r"none(?:\(((?:type|external|,)*)\))?", squeeze(text), re.I):
        return statement("SgImplicitStatement", none=(none[1] or "").lower())
    ranges = [
        element("SgInitializedName", type_spec(spec.items[0]), name=squeeze(letters.string))
        for spec in listed(match("Implicit_Stmt", f"implicit {text}").items[0])
        for letters in listed(spec.items[1])
    ]
    return statement("SgImplicitStatement", *ranges)


def _include(text: str) -> Parsed:
    name = match("Char_Literal_Constant", text).items[0]
    return statement("SgFortranIncludeLine", filename=name[1:-1])


_LISTING_NAMES = [keyword for keyword in ATTRIBUTE_STATEMENTS if keyword not in ("data", "parameter")]
SPECIFICATION: dict[str, Callable[[str], Parsed]] = {
    **{keyword: partial(_attribute_statement, keyword) for keyword in _LISTING_NAMES},
    "common": _common,
    "data": _data,
    "declaration": declaration,
    "enumerator": _enumerator,
    "equivalence": _equivalence,
    "final": lambda text: statement("XevFinalBinding", *_bindings(text.removeprefix("::"))),
    "generic": _generic,
    "implicit": _implicit,
    "import": _import,
    "include": _include,
    "namelist": _namelist,
    "parameter": _parameter,
    "procedure": _procedure,
    "type": _derived_type,
    "use": _use,
}
