"""Whether copied code keeps its meaning in another place, and what must be declared there for it."""

import re
from collections.abc import Iterator

from xevolver.api import (
    AFTER,
    BEFORE,
    COMMENT,
    ENTITY,
    INDEXED,
    PROCEDURES,
    Element,
    File,
    Procedure,
    Program,
    Refusal,
    Site,
    Symbol,
    duplicate,
    is_inside,
    name_of,
    node,
    parent_of,
)

from .body import Body
from .renames import unseen_source
from .syntax import names_in, outermost, shape, type_in, without_layout

_NEED_MEMBERS = ("SgDotExp", "SgArrowExp", INDEXED, "SgPointerDerefExp", "SgAddOp", "SgPlusPlusOp")
_STATIC = "3"


def _macro_lines(code: Element) -> Iterator[Element]:
    return (line for line in code.iter(COMMENT) if re.search(r"#\s*(define|undef|include)", line.text or ""))


class Destination:
    """A calling procedure, or the place of a new one."""

    def __init__(self, file: File, unit: Element, site: Site, is_new: bool = False) -> None:
        """A new procedure comes after the `unit`."""
        self.file, self.program, self.unit, self.site, self.is_new = file, file.program, unit, site, is_new
        self.needs: dict[object, Element] = {}
        """USE statements for the procedure, or C declarations to go before it."""
        self.taken: set[str] = set()
        """Names that must not be brought in."""

    def admit(self, body: Body, symbol: Symbol, name: str, at: Element) -> str:
        """The name here for something that the body does not declare."""
        raise NotImplementedError

    def admit_body(self, body: Body, at: Element) -> None:
        """All but its names."""
        self.admit_macros(body, {*body.element.xpath(".//@name"), *body.macros, *body.hidden}, at)

    def admit_macros(self, body: Body, words: set[str], at: Element) -> None:
        own, there = (program.expander.macros.definitions for program in (body.program, self.program))
        between = self._text_between(body.element) if body.file is self.file else ""
        changed = set(re.findall(r"#\s*(?:define|undef)\s+(\w+)", between))
        for word in sorted(words):
            if own.get(word) != there.get(word) or word in changed:
                hint = "define it in a header that both include first"
                raise Refusal(
                    f"the macro {word} differs between {body.name} and here", [at, body.element], hint
                )

    def _text_between(self, other: Element) -> str:
        """The lines between the two procedures that may give or take macros."""
        tops = self.program.root[0]
        first, last = sorted(map(outermost, (self.unit, other)), key=tops.index)
        own = {line for line in first.iterchildren(COMMENT) if line.get("pos") == BEFORE}
        own |= {line for line in last.iterchildren(COMMENT) if line.get("pos") == AFTER}
        span = range(tops.index(first), tops.index(last) + 1)
        lines = (line for line in self.program.memory.listed(tops, _macro_lines) if line not in own)
        return "\n".join(line.text or "" for line in lines if tops.index(outermost(line)) in span)

    def _hidden(self, body: Body, name: str, at: Element) -> Refusal:
        return Refusal(f"{body.name} uses {name}, which another {name} hides here", at, "rename one of them")


def destination(file: File, unit: Element, site: Site, is_new: bool = False) -> Destination:
    return (CDestination if file.is_c else FortranDestination)(file, unit, site, is_new)


class CDestination(Destination):
    def _is_shared(self, body: Body) -> bool:
        return body.file is self.file or body.file.path.resolve() in self.file.included

    def _is_earlier(self, declaration: Element) -> bool:
        """Of the file's own. What a header declares is taken to be, unless an #include follows."""
        tops = self.program.root[0]
        if declaration.getroottree().getroot() is not self.program.root:
            return True
        return tops.index(outermost(declaration)) <= tops.index(outermost(self.unit))

    def admit_body(self, body: Body, at: Element) -> None:
        super().admit_body(body, at)
        is_later = body.file is self.file and not self._is_earlier(body.element)
        if is_later and re.search(r"#\s*include", self._text_between(body.element)):
            raise Refusal(f"an #include stands between here and {body.name}", at, "move it to the top")
        tagged = list(body.element.iter("SgClassType", "SgEnumType"))
        hiding = set() if self.is_new or not tagged else _tags_in(self.unit) - _tags_in(body.element)
        for use in tagged:
            if name_of(use) in hiding:
                raise self._hidden(body, name_of(use), at)
        packings = (re.search(r"#\s*pragma\s+pack", file.text) for file in (body.file, self.file))
        if _tags_in(body.element) and any(packings):
            raise Refusal(f"a `#pragma pack` may apply to the types of {body.name}", at)
        tags = (
            tag
            for tag in body.block.iter("SgClassType", "SgEnumType")
            if parent_of(tag).tag != "SgPointerType"
        )
        for use in (*(use[0] for use in body.block.iter(*_NEED_MEMBERS)), *tags):
            is_enum = use.tag == "SgEnumType"
            record = _enumeration(use, body.program) if is_enum else body.program.layers(use, use).record
            if record is not None and not is_inside(record, body.element):
                self._admit_record(body, record, at)

    def _admit_record(self, body: Body, record: Element, at: Element) -> None:
        is_own = record.getroottree().getroot() is body.program.root
        tag = "" if name_of(record).startswith("__unnamed") else name_of(record)
        named = node("SgClassType", name=tag, type=record.get("type", ""))
        there = self.program.layers(named, at).record if tag else None
        there = _enumeration(record, self.program) if record.tag == "SgEnumDeclaration" else there
        if self._is_shared(body):
            is_seen = self._is_earlier(record) and (there is None or not is_inside(there, self.unit))
        else:
            is_seen = shape(there) == shape(record) if there is not None else not is_own and not tag
        if not is_seen:
            hint = "define it in a header that both include"
            raise Refusal(f"{body.name} needs the members of {tag or 'a structure'} here", at, hint)

    def admit(self, body: Body, symbol: Symbol, name: str, at: Element) -> str:
        there, own = self.program.symbol(name, at), symbol.definition
        if name in body.program.expander.macros.definitions or name.startswith("__builtin_"):
            return name
        if self.program.declaring_element(there) is not None:
            raise self._hidden(body, name, at)
        if own is None:
            if self._is_shared(body) or (there.definition is None and there.origin == symbol.origin):
                return name
            raise Refusal(f"{body.name} uses {name}, whose declaration is not seen", at)
        is_declared = there.definition is not None and self._is_earlier(there.definition)
        if not self._is_shared(body):
            self._require_same(body, symbol, there, at)
        seen = there.definition if is_declared else own
        is_open = (
            seen is not None and seen.xpath("SgArrayType[count(*) < 2]") and not (is_declared and seen is own)
        )
        if is_open and any(parent_of(use).tag == "SgSizeOfOp" for use in body.uses.get(symbol, ())):
            raise Refusal(f"{body.name} needs the size of {name}, which is not known here", at)
        if not is_declared and name not in self.needs:
            self.needs[name] = self._declaration(body, name, own, at)
        return name

    def _require_same(self, body: Body, symbol: Symbol, there: Symbol, at: Element) -> None:
        """Whether two files mean one thing by a name."""
        own, other = symbol.definition, there.definition
        assert own is not None
        is_own = own.getroottree().getroot() is body.program.root
        if _is_linked(own):
            if other is not None and not _is_linked(other):
                raise self._hidden(body, symbol.name, at)
        elif _is_static(own) and (is_own or not symbol.flags & {"parameter", "const"}):
            raise Refusal(f"{body.name} uses {symbol.name}, which is static in {body.file.path.name}", at)
        elif other is None or shape(_holder(own)) != shape(_holder(other)):
            hint = "include the header that declares it"
            raise Refusal(f"{body.name} uses {symbol.name}, which is not declared alike here", at, hint)

    def _declaration(self, body: Body, name: str, own: Element, at: Element) -> Element:
        is_own = own.getroottree().getroot() is body.program.root
        if not is_own or not (_is_linked(own) or own.tag in PROCEDURES):
            hint = "move its declaration up" if is_own else "include the header that declares it"
            raise Refusal(f"{body.name} uses {name}, which is not declared before this procedure", at, hint)
        self.admit_types(body, own, at)
        if own.tag in PROCEDURES:
            return prototype(own)
        return node("SgVariableDeclaration", node(ENTITY, type_in(own), name=name), storage_modifier="2")

    def admit_types(self, body: Body, declaration: Element, at: Element) -> None:
        """Those of a variable, or of a function's parameters and result."""
        parts = [type_in(declaration), *declaration.iterchildren("SgFunctionParameterList")]
        for use in (use for use in names_in(*parts) if use.tag != ENTITY):
            symbol = body.program.symbol(name_of(use), use)
            if use.tag in ("SgClassType", "SgEnumType"):
                self._admit_tag(body, use, at)
            elif body.program.declaring_element(symbol) is None:
                self.admit(body, symbol, name_of(use), at)

    def _admit_tag(self, body: Body, use: Element, at: Element) -> None:
        """A tag that is first seen in a parameter list names another type."""
        earlier = (top for top in self.program.root[0] if self._is_earlier(top) and top is not self.unit)
        parts = (part for top in earlier for part in top.iter(str(use.tag), "SgClassDeclaration"))
        record = self.program.layers(duplicate(use), at).record
        is_in_header = record is not None and self._is_earlier(record)
        if use.tag == "SgClassType" and not is_in_header and name_of(use) not in map(name_of, parts):
            raise Refusal(f"{body.name} uses the tag {name_of(use)}, which is not declared here", at)


def _enumeration(tag: Element, program: Program) -> Element | None:
    """Its definition, if that is in the file itself."""
    found = (enum for enum in program.root.iter("SgEnumDeclaration") if name_of(enum) == name_of(tag))
    return next((enum for enum in found if len(enum)), None)


def _tags_in(function: Element) -> set[str]:
    """Those that it defines."""
    return {name_of(type) for type in function.iter("SgClassDeclaration", "SgEnumDeclaration") if len(type)}


def _holder(entity: Element) -> Element:
    parent = entity.getparent()
    return parent if parent is not None and entity.tag == ENTITY else entity


def _is_static(entity: Element) -> bool:
    holder = _holder(entity)
    return holder.get("storage_modifier") == _STATIC or bool(
        holder.get("specifiers") and holder.get("definition")
    )


def _is_linked(entity: Element) -> bool:
    is_entity = _holder(entity).tag in ("SgVariableDeclaration", "SgFunctionDeclaration")
    return (
        is_entity and not _is_static(entity) and "thread" not in _holder(entity).get("specifiers", "").lower()
    )


def prototype(function: Element) -> Element:
    twin = without_layout(function)
    twin.attrib.pop("definition", None)
    for definition in twin.findall("SgFunctionDefinition"):
        twin.remove(definition)
    return twin


class FortranDestination(Destination):
    def admit(self, body: Body, symbol: Symbol, name: str, at: Element) -> str:
        if "protected" in symbol.flags and body.defines(symbol):
            module = body.facts.home_of(symbol)
            if module is None or not is_inside(self.unit, module.element):
                raise Refusal(f"{body.name} changes {name}, which is PROTECTED here", at)
        there = self.program.symbol(name, at)
        is_unseen = "unknown" in symbol.flags
        source = unseen_source(symbol, name, body.block, self.site.project)
        is_alike = is_unseen and (there.origin, there.flags) == (symbol.origin, symbol.flags)
        is_same = there is symbol or (
            is_alike and source == unseen_source(there, name, at, self.site.project)
        )
        if "macro" in symbol.flags or (is_same and name.lower() not in self.taken):
            return name
        if source:
            return self._of_unseen_module(*source, at)
        if is_unseen:
            hint = "give its source, or name it in an ONLY list"
            raise Refusal(f"{body.name} uses {name}, which may come from {symbol.origin}", at, hint)
        home = body.facts.home_of(symbol)
        if home is None or home.element.tag != "SgModuleStatement" or is_inside(self.unit, home.element):
            raise self._hidden(body, name, at)
        if not self.is_new and self.program.symbol(name, self.unit[1][0]) is symbol:
            raise self._hidden(body, name, at)  # A renaming USE would take the name from the other USE.
        if body.facts.is_private(symbol):
            raise Refusal(f"{body.name} uses {name}, which is private to {home.name}", at, "make it public")
        self.require_compiled_first(home, at)
        return self.use(home.name, name if name.lower() == symbol.name else symbol.name, at)

    def _of_unseen_module(self, module: str, remote: str, at: Element) -> str:
        """A renaming USE would take the name from another USE, so one that is in sight serves."""
        there = unseen_source(self.program.symbol(remote, at), remote, at, self.site.project)
        return (
            remote if there == (module, remote) and remote not in self.taken else self.use(module, remote, at)
        )

    def use(self, module: str, remote: str, at: Element) -> str:
        key = module.lower(), remote.lower()
        if key not in self.needs:
            name = remote if self.is_free(remote, at) else self.site.fresh_name(f"{remote}_{module}").name
            item = remote if name == remote else f"{name} => {remote}"
            self.needs[key] = self.site.statements(f"use {module}, only: {item}")[0].element
            self.taken.add(name.lower())
        return self.needs[key][0].get("lname", "")

    def is_free(self, name: str, at: Element) -> bool:
        used = () if self.is_new else self.unit.xpath(".//@name | .//@slabel")
        is_undeclared = self.program.symbol(name, at).flags == {"implicit"}
        return is_undeclared and name.lower() not in {*self.taken, *map(str.lower, used)}

    def require_compiled_first(self, module: Procedure, at: Element) -> None:
        top, tops = outermost(self.unit), list(self.program.root[0])
        is_later = module.element in tops and tops.index(module.element) > tops.index(top)
        own = {name_of(unit).lower() for unit in self.file.code.element.iter("SgModuleStatement")}
        if is_later or (module.element not in tops and not own.isdisjoint(self._used_by(module))):
            raise Refusal(f"module {module.name} is compiled after this code, which would need it", at)

    def _used_by(self, module: Procedure) -> Iterator[str]:
        """Directly or not."""
        project, modules = self.site.project, [module]
        for user in modules:
            file = project.file_of(user)
            text = file.text if file else ""
            for name in set(re.findall(r"(?im)^\s*use\b[\s:]*(\w+)", text)):
                yield name.lower()
                found = (m for f in project.files if f.mentions([name]) for m in f.modules(name))
                modules += [other for other in found if other not in modules]


def unique_name(stem: str, site: Site) -> str:
    """One that no file of the program has."""
    while True:
        name = site.fresh_name(stem).name
        if not any(file.mentions([name]) for file in (*site.project.files, *site.project.foreign)):
            return name
