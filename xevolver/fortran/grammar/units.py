"""The first statements of program units and interfaces as XML text."""

import re
from collections.abc import Callable
from functools import partial

from xevolver.fortran.grammar import markup
from xevolver.fortran.grammar.library import Node, NoMatch, match, rule_of
from xevolver.fortran.grammar.markup import Parsed, element
from xevolver.fortran.grammar.specification import binding, scalar_type, take_name
from xevolver.fortran.lexical import NAME, split_list, split_prefixes, squeeze, take_group
from xevolver.tree.text import escape_attribute

VOID = "<SgTypeVoid/>"
UNKNOWN_TYPE = "<SgTypeDefault/>"
_PARAMETERS = "<SgFunctionParameterList/>"
_LABEL = "<SgTypeLabel/>"
_DUMMY = re.compile(rf"{NAME}|\*")
_FLAG_BITS = {"pure": 128, "elemental": 256, "recursive": 512}
_BIND_BIT = 64
_OTHER_PREFIXES = ("impure", "non_recursive", "simple", "module", "attributes")
_LENGTH_AFTER_NAME = re.compile(rf"(function {NAME})\s*(\*\s*\d+)", re.I)


def _signature(text: str) -> tuple[str, str, dict[str, markup.Value]]:
    """A procedure's name, its dummies (whose types only the declarations tell), and RESULT and BIND."""
    name, rest = take_name(text)
    dummies, rest = take_group(rest)
    names = split_list(dummies or "")
    if not all(_DUMMY.fullmatch(dummy) for dummy in names):
        raise NoMatch(text)
    entities = [element("SgInitializedName", _LABEL if n == "*" else UNKNOWN_TYPE, name=n) for n in names]
    return name, element("SgFunctionParameterList", *entities), _suffix(rest and match("Suffix", rest))


def _suffix(node: Node) -> dict[str, markup.Value]:
    if not node:
        return {}
    if rule_of(node) == "Language_Binding_Spec":
        return binding(node)
    return {"result": str(node.items[0]), **_suffix(node.items[1])}


def procedure_header(
    name: str, kind: int, parameters: str = _PARAMETERS, result_type: str = VOID, **values: markup.Value
) -> Parsed:
    result_name = escape_attribute(str(values.get("result") or name))
    result = f'<SgInitializedName name="{result_name}">{result_type}</SgInitializedName>'
    head = f' name="{escape_attribute(name)}"'  # Also where it is empty, as that of a BLOCK DATA may be.
    head += markup.attributes(kind=kind, definition=1, declaration_modifier=2, **values)
    return Parsed("SgProcedureHeaderStatement", head, parameters, result + result_type)


def _procedure(is_function: bool, text: str) -> Parsed:
    prefixes, rest = split_prefixes(text)
    size = ""
    if sized := _LENGTH_AFTER_NAME.match(rest):
        size, rest = sized[2], sized[1] + rest[sized.end() :]
    name, dummies, values = _signature(rest.partition(" ")[2])
    words = [squeeze(prefix).lower() for prefix in prefixes]
    others = [word for word in words if word.startswith(_OTHER_PREFIXES)]
    types = [
        p for p, word in zip(prefixes, words, strict=True) if word not in _FLAG_BITS and word not in others
    ]
    if len(types) > is_function or ("result" in values and not is_function):
        raise NoMatch(text)
    values |= {flag: True for flag in _FLAG_BITS if flag in words}
    bits = sum(bit for flag, bit in _FLAG_BITS.items() if flag in words) + _BIND_BIT * ("link" in values)
    values |= {"function_modifier": bits + 2 if bits else None, "prefix": " ".join(others)}
    if not is_function:
        return procedure_header(name, 2, dummies, VOID, **values)
    result_type = scalar_type(types[0] + size) if types else UNKNOWN_TYPE
    return procedure_header(name, 1, dummies, result_type, typed=len(types), **values)


def _entry(text: str) -> Parsed:
    name, dummies, values = _signature(text)
    return markup.statement("SgEntryStatement", dummies, UNKNOWN_TYPE, name=name, end_name=0, **values)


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
    head = f' name="{escape_attribute(name)}"' + markup.attributes(type=kind, abstract=abstract)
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
