"""What the names and the expressions of a whole C program stand for, in the trees that can be edited."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from xevolver.api import (
    BLOCK,
    CALL,
    COMMENT,
    ENTITY,
    NAMES,
    Element,
    Expr,
    File,
    Program,
    Site,
    duplicate,
    is_member,
    name_of,
    parent_of,
)

from ..layout.c.syntax import ARRAY, MODIFIER, POINTER
from . import syntax as c

_WORD = re.compile(r'"(?:\\.|[^"\\])*"|\d\w*|(\w+)')
SELECTION = r"(?:\.|->|offsetof\s*\([^,]*,)\s*"
"""What comes before the name of a member."""
_MARK = "xev_argument"
_ARGUMENTS = re.compile(r"\w\s*\(([^()]+)\)")
_LIKE_FIRST = ("AssignOp", "SgPlusPlusOp", "SgMinusMinusOp", "XevExtensionOp")


class Typed(NamedTuple):
    core: Element
    """A type without pointers, arrays, qualifiers and typedefs. For a function's name, that very use."""
    depth: int = 0
    """How many pointers and dimensions lead to it."""

    @property
    def is_function(self) -> bool:
        return self.core.tag in (c.FUNCTION_TYPE, *NAMES)


def has_linkage(entity: Element) -> bool:
    if entity.tag == c.FUNCTION:
        return not c.is_nested(entity) and c.storage_of(entity) != c.AUTO
    is_variable = entity.tag == ENTITY and parent_of(entity).tag == c.VARIABLES
    return is_variable and (
        parent_of(parent_of(entity)).tag == "SgGlobal" or c.storage_of(entity) == c.EXTERN
    )


def _declared_in(top: Element) -> set[str]:
    return set(map(c.key_of, top.iterdescendants(ENTITY, c.FUNCTION, c.TYPEDEF, *c.TAGGED)))


class Sources:
    def __init__(self, site: Site) -> None:
        self.site, self.project = site, site.project
        self.entities = cache(self._entities)
        self.type_of = cache(self._type_of)
        self._table = cache(self._file_scope)
        self._with_headers = cache(self._file_and_headers)
        self._declared_in = cache(_declared_in)
        self._system: dict[Element, Program] = {}
        """The trees of declarations from the system's headers, with a file that includes them."""
        for file in self.project.files:
            file.parse()

    def file(self, element: Element) -> File | None:
        return self.project.file_of(Expr(element))

    def program(self, element: Element) -> Program:
        file = self.file(element)
        return file.program if file else self._system[element.getroottree().getroot()]

    def fresh(self, stem: str) -> str:
        """One that no file has."""
        while True:
            name = self.site.fresh_name(stem).name
            if not any(re.search(rf"\b{name}\b", file.text) for file in self.project.files):
                return name

    # Names.

    def _file_scope(self, file: File) -> dict[str, list[Element]]:
        table = defaultdict(list)
        for found in file.code.element.iter(c.FUNCTION, ENTITY, c.TYPEDEF, *c.TAGGED):
            is_listed = found.tag == ENTITY and parent_of(found).tag == c.TAGGED[1]
            is_type = found.tag == c.TYPEDEF or is_listed or (found.tag in c.TAGGED and len(found) > 0)
            if has_linkage(found) or (is_type and c.function_around(found) is None):
                table[c.key_of(found)].append(found)
        return table

    def declarations(self, files: Iterable[File]) -> dict[str, list[Element]]:
        """Those that are not local."""
        merged: dict[str, list[Element]] = defaultdict(list)
        for each in files:
            for name, found in self._table(each).items():
                merged[name] += found
        return merged

    def visible(self, key: str, file: File) -> list[Element]:
        return self._with_headers(file).get(key, [])

    def _file_and_headers(self, file: File) -> dict[str, list[Element]]:
        included = set(file.included)
        return self.declarations(f for f in self.project.files if f is file or f.path.resolve() in included)

    def _entities(self, name: Element) -> list[Element]:
        return (
            [] if is_member(name) or self._is_selected_by_macro(name) else self.lookup(c.key_of(name), name)
        )

    def _is_selected_by_macro(self, name: Element) -> bool:
        """As the `b` of `offsetof(T, b)` is."""
        call = parent_of(name).getparent() if parent_of(name).tag == "SgExprListExp" else None
        if call is None or call.tag != CALL or not self.is_macro(call[0]):
            return False
        program, twin = self.program(call), duplicate(call)
        twin[1][call[1].index(name)].set("name", _MARK)
        texts = program.expander.texts(program.writer.spell(twin))
        return any(re.search(f"{SELECTION}{_MARK}", text) for text in texts)

    def declaring_in_macro(self, key: str, at: Element) -> Element | None:
        """The function in which a macro or unparsed code declares the name, if one does."""
        symbol = self.program(at).symbol(key, at)
        found, home = symbol.definition, symbol.owner
        if found is None or not isinstance(home, Element):
            return None
        is_written = self.file(found) and found.tag in (ENTITY, c.FUNCTION, c.TYPEDEF, *c.TAGGED)
        return None if is_written else home if home.tag == c.FUNCTION else c.function_around(home)

    def lookup(self, key: str, at: Element) -> list[Element]:
        """Its declarations. For a nested function, its definition."""
        file, program = self.file(at), self.program(at)
        is_global = file and key not in self._declared_in(c.top_of(at))
        if file and is_global and (visible := self.visible(key, file)):
            return visible
        if file and self.declaring_in_macro(key, at) is not None:
            return []
        found = program.symbol(key, at if file else program.root[0]).definition
        if found is not None and self.file(found) and c.function_around(found) is not None:
            namesakes = (f for f in parent_of(found).iterchildren(c.FUNCTION) if name_of(f) == key)
            found = next(filter(c.has_body, namesakes), found) if found.tag == c.FUNCTION else found
            if not has_linkage(found) or found.tag == c.FUNCTION:
                return [found]
        if file and (visible := self.visible(key, file)):
            return visible
        if found is not None and not self.file(found):
            self._system.setdefault(found.getroottree().getroot(), program)
        return [] if found is None else [found]

    def local(self, name: Element) -> Element | None:
        """What it stands for, if a function declares that."""
        return next(
            (e for e in self.entities(name) if self.file(e) and c.function_around(e) is not None), None
        )

    def function(self, name: Element) -> Element | None:
        """The most telling declaration of the function that it names."""
        found = [entity for entity in self.entities(name) if entity.tag == c.FUNCTION]
        return min(found, key=lambda each: bool(each.get("no_params")), default=None)

    def is_macro(self, name: Element) -> bool:
        return name.tag in NAMES and bool(self.program(name).expander.used_by(name))

    def hidden(self, code: Element) -> Iterator[tuple[Element, str]]:
        """The text that its macros and unparsed statements hold, without the macros' parameters."""
        macros = self.program(code).expander.macros
        for element in code.iter():
            own = element.get("code") or element.get("verbatim") or element.get("pragma") or ""
            own = own or " ".join(
                _ARGUMENTS.findall(element.get("suffix", "") + element.get("specifiers", ""))
            )
            is_use = element.tag in (*NAMES, "SgTypedefType")
            if element.tag == COMMENT and element.get("type") == "21" and not element.get("dead"):
                own = element.text or ""
            texts = [] if own.startswith("xev") else [own]
            for used in macros.used_in(f"{own} {name_of(element) * is_use}") if own or is_use else ():
                for macro in macros.definitions[used]:
                    texts.append(_without(macro.parameters or (), macro.body))
            if text := " ; ".join(filter(None, texts)):
                yield element, text

    # Types.

    def resolved(self, type: Element) -> Element:
        """Without the qualifiers and typedefs at its top."""
        seen = set()
        while type not in seen:
            seen.add(type)
            if type.tag == MODIFIER or (type.tag == "SgTypeOfType" and "Type" in str(type[0].tag)):
                type = type[0]
            elif type.tag == "SgTypedefType":
                found = (e for e in self.entities(type) if e.tag == c.TYPEDEF)
                type = next(map(c.written_type, found), type)
        return type

    def typed(self, type: Element) -> Typed:
        type = self.resolved(type)
        if type.tag in (POINTER, ARRAY):
            inner = self.typed(type[0])
            return Typed(inner.core, inner.depth + 1)
        return (self.type_of(type[0]) if type.tag == "SgTypeOfType" else None) or Typed(type)

    def of_variable(self, entity: Element) -> Typed:
        found = self.typed(c.written_type(entity))
        return Typed(found.core, 1) if found.is_function and not found.depth else found

    def shape(self, signature: Element) -> Element:
        """What has the parameters and the result of a function's type or name."""
        found = signature if signature.tag == c.FUNCTION_TYPE else self.function(signature)
        assert found is not None
        return found

    def fields(self, record: Element) -> list[Element]:
        """A structure's members in order. An anonymous one stands as its own declaration."""
        has_own = record.find("SgClassDefinition") is not None
        holders = [record] if has_own else self.entities(record) if record.tag == "SgClassType" else []
        path = f"SgClassDefinition/{c.VARIABLES}/{ENTITY}[@name != ''] | SgClassDefinition/{c.TAGGED[0]}"
        return [field for holder in holders for field in holder.xpath(path)]

    def named_fields(self, record: Element) -> Iterator[Element]:
        for field in self.fields(record):
            yield from [field] if field.tag == ENTITY else self.named_fields(field)

    def _type_of(self, value: Element) -> Typed | None:
        """None for a plain number, and where it is not known."""
        tag = str(value.tag)
        if tag in NAMES:
            entity = None if self.is_macro(value) else next(iter(self.entities(value)), None)
            if entity is None or entity.tag not in (c.FUNCTION, ENTITY):
                return None
            return Typed(value) if entity.tag == c.FUNCTION else self.of_variable(entity)
        if tag in ("SgCastExp", "SgCompoundLiteralExp"):
            return self.typed(c.written_type(value if tag == "SgCastExp" else value[0]))
        if tag == "SgStatementExpression":
            last = value.xpath(f"{BLOCK}/*[not(self::{COMMENT})][last()]/self::SgExprStatement/*[1]")
            return self.type_of(last[0]) if last else None
        if tag == "SgCommaOpExp":
            return self.type_of(value[1])
        if tag in ("SgAddOp", "SgSubtractOp", "SgConditionalExp", "SgPntrArrRefExp"):
            operands = (
                value[1:] if tag == "SgConditionalExp" and value[1].tag != "SgNullExpression" else value
            )
            types = [found for found in map(self.type_of, operands) if found]
            found = max(types, key=lambda each: (each.is_function, each.depth > 0), default=None)
            if found and tag == "SgSubtractOp" and sum(each.depth > 0 for each in types) == 2:
                return None
            return Typed(found.core, found.depth - 1) if found and tag == "SgPntrArrRefExp" else found
        is_derived = tag in ("SgDotExp", "SgArrowExp", "SgPointerDerefExp", "SgAddressOfOp", CALL)
        first = self.type_of(value[0]) if is_derived or tag.endswith(_LIKE_FIRST) else None
        return first and self._derived(value, first)

    def _derived(self, value: Element, first: Typed) -> Typed | None:
        if value.tag in ("SgDotExp", "SgArrowExp"):
            found = (f for f in self.named_fields(first.core) if name_of(f) == name_of(value[1]))
            return next(map(self.of_variable, found), None)
        if value.tag == CALL:
            return self.typed(c.written_type(self.shape(first.core))) if first.is_function else None
        step = {"SgPointerDerefExp": -1, "SgAddressOfOp": 1}.get(str(value.tag), 0)
        return Typed(first.core, max(0, first.depth + step))


def words_in(text: str) -> set[str]:
    return set(_WORD.findall(text)) - {""}


def _without(parameters: Container[str], body: str) -> str:
    return re.sub(r"\w+", lambda word: "$" if word[0] in parameters else word[0], body)
