"""The first statements of program units and interfaces as XML text."""

import re
from collections.abc import Callable
from functools import partial

from xevolver.fortran.grammar import markup
from xevolver.fortran.grammar.library import Node, NoMatch, listed, match, rule_of
from xevolver.fortran.grammar.markup import Parsed, element
from xevolver.fortran.grammar.specification import binding, scalar_type
from xevolver.fortran.lexical import NAME, split_prefixes, squeeze

VOID = "<SgTypeVoid/>"
UNKNOWN_TYPE = "<SgTypeDefault/>"
_PARAMETERS = "<SgFunctionParameterList/>"
_FLAG_BITS = {"pure": 128, "elemental": 256, "recursive": 512}
_BIND_BIT = 64
_OTHER_PREFIXES = ("impure", "non_recursive", "simple", "module", "attributes")
_LENGTH_AFTER_NAME = re.compile(rf"(function {NAME})\s*(\*\s*\d+)", re.I)


def _parameters(dummies: Node) -> str:
    """Their types are filled in once the declarations are read."""
    names = [
        element("SgInitializedName", "<SgTypeLabel/>" if str(dummy) == "*" else UNKNOWN_TYPE, name=str(dummy))
        for dummy in listed(dummies)
    ]
    return element("SgFunctionParameterList", *names)


def _suffix(node: Node) -> dict[str, markup.Value]:
    if node is None:
        return {}
    if rule_of(node) == "Language_Binding_Spec":
        return binding(node)
    return {"result": str(node.items[0]), **_suffix(node.items[1])}


def procedure_header(
    name: str, kind: int, parameters: str = _PARAMETERS, result_type: str = VOID, **values: markup.Value
) -> Parsed:
    result = element("SgInitializedName", result_type, name=str(values.get("result") or name))
    head = markup.attributes(name=name, kind=kind, definition=1, declaration_modifier=2, **values)
    return Parsed("SgProcedureHeaderStatement", head, parameters, result + result_type)


def _procedure(is_function: bool, text: str) -> Parsed:
    prefixes, rest = split_prefixes(text)
    size = ""
    if sized := _LENGTH_AFTER_NAME.match(rest):
        size, rest = sized[2], sized[1] + rest[sized.end() :]
    _, name, dummies, suffix = match("Function_Stmt" if is_function else "Subroutine_Stmt", rest).items
    words = [squeeze(prefix).lower() for prefix in prefixes]
    others = [word for word in words if word.startswith(_OTHER_PREFIXES)]
    types = [
        p for p, word in zip(prefixes, words, strict=True) if word not in _FLAG_BITS and word not in others
    ]
    if len(types) > is_function:
        raise NoMatch(text)
    values = _suffix(suffix) | {flag: True for flag in _FLAG_BITS if flag in words}
    bits = sum(bit for flag, bit in _FLAG_BITS.items() if flag in words) + _BIND_BIT * ("link" in values)
    values |= {"function_modifier": bits + 2 if bits else None, "prefix": " ".join(others)}
    if not is_function:
        return procedure_header(str(name), 2, _parameters(dummies), VOID, **values)
    result_type = scalar_type(types[0] + size) if types else UNKNOWN_TYPE
    return procedure_header(str(name), 1, _parameters(dummies), result_type, typed=len(types), **values)


def _entry(text: str) -> Parsed:
    name, dummies, suffix = match("Entry_Stmt", f"entry {text}").items
    return markup.statement(
        "SgEntryStatement", _parameters(dummies), UNKNOWN_TYPE, name=str(name), end_name=0, **_suffix(suffix)
    )


def _name(text: str) -> str:
    return str(match("Name", text))


def program_header(name: str) -> Parsed:
    head = markup.attributes(name=name, definition=1, declaration_modifier=2)
    return Parsed("SgProgramHeaderStatement", head, _PARAMETERS, VOID)


def _submodule(text: str) -> Parsed:
    parents, name = match("Submodule_Stmt", f"submodule {text}").items
    ancestor, parent = parents.items
    return markup.statement(
        "SgModuleStatement", name=str(name), type=1, ancestor=str(ancestor), parent=str(parent or "")
    )


def _interface(text: str, abstract: bool = False) -> Parsed:
    match("Interface_Stmt", f"interface {text}")
    name = squeeze(text)
    kind = {"operator": 3, "assignment": 4}.get(name.lower().partition("(")[0], 2) if name else 1
    head = f' name="{markup.escape_attribute(name)}"' + markup.attributes(type=kind, abstract=abstract)
    return Parsed("SgInterfaceStatement", head)


UNITS: dict[str, Callable[[str], Parsed]] = {
    "abstract interface": partial(_interface, abstract=True),
    "block data": lambda text: procedure_header(text and _name(text), 3),
    "entry": _entry,
    "function": partial(_procedure, True),
    "interface": _interface,
    "module": lambda text: markup.statement("SgModuleStatement", name=_name(text), type=1),
    "module procedure": lambda text: procedure_header(_name(text), 4),
    "program": lambda text: program_header(_name(text)),
    "submodule": _submodule,
    "subroutine": partial(_procedure, False),
}
