"""From one function's names and types to regions, noting what the linker must know of them."""

from collections.abc import Hashable, Iterable
from functools import lru_cache

from xevolver.analysis.pointers.code import UNKNOWN, Function, Value, address
from xevolver.analysis.pointers.memory import Region
from xevolver.c.macro_code import declaration_of, is_own
from xevolver.c.program import CProgram
from xevolver.c.scopes import Binding
from xevolver.c.types import CType, Kind
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import COMMENT, Element

_NAMED = ("SgInitializedName", "SgTypedefType")


def element_type(type: CType) -> CType:
    while type.kind == Kind.ARRAY:
        type = type.inner
    return type


def signature(type: CType) -> Hashable:
    """Equal for one type in every file. An array has that of its elements."""
    type = element_type(type)
    if type.definition is not None:
        return _layout(type.definition)
    return f"{type.kind.name}{type.bytes * type.is_number}"


@lru_cache(maxsize=1024)
def _layout(record: Element) -> str:
    parts = (node for node in record.iterdescendants() if node.tag != COMMENT)
    return " ".join(f"{node.tag!s}:{node.get('name', '') * (node.tag in _NAMED)}" for node in parts)


class Names:
    def __init__(self, program: CProgram, function: Function) -> None:
        self.program, self.function = program, function

    def is_function(self, name: str, at: Element) -> bool:
        return self.program.types.of_name(name, at).kind == Kind.FUNCTION

    def is_library(self, name: str, at: Element) -> bool:
        return self.program.is_standard(name, at)

    def address(self, use: Element, at: Element) -> Value:
        """Of a variable. A function or a constant gives an unknown one."""
        if not is_own(use):
            return self.named(use.get("name", ""), at)
        region = Region(self.function.key, declaration_of(use))
        return address(region, signature(self.program.types.of_expanded(use, at)))

    def named(self, name: str, at: Element) -> Value:
        program, function = self.program, self.function
        symbol = program.symbol(name, at)
        if self.is_function(name, at):
            function.addressed.add(name)
            self.need(name, at)
        if "parameter" in symbol.flags:
            return UNKNOWN
        if symbol.definition is None and name not in program.types.announced:
            self.need(name, at)
            return UNKNOWN
        region = self.region(symbol)
        if not region.owner:
            self._note_static(symbol, region, at)
        return address(region, signature(program.variables.type_of[symbol]))

    def need(self, name: str, at: Element) -> None:
        if not self.is_library(name, at):
            self.function.needed.setdefault(name, at)

    def in_text(self, words: Iterable[str], at: Element) -> list[Value]:
        """The addresses of all that some unparsed text may name."""
        known = [word for word in sorted(words) if self.program.symbol(word, at).definition is not None]
        self.function.addressed.update(word for word in words if word not in known)
        return [self.named(word, at) for word in known]

    def region(self, symbol: Symbol) -> Region:
        path, home = str(self.function.path), symbol.owner
        if isinstance(home, Element) and "save" in symbol.flags:
            # Several of a function's blocks may each have one of this name.
            holder = [home, *home.iterancestors("SgFunctionDeclaration")][-1]
            return Region("", (path, holder.get("name"), symbol.name), is_many=True)
        if "global" not in symbol.flags:
            return Region(self.function.key, symbol)
        is_static = "static" in self._storage(self._at_file_scope(symbol.name))
        return Region("", (path, symbol.name) if is_static else symbol.name)

    def _at_file_scope(self, name: str) -> Binding:
        return next(self.program.scopes.bindings(name, self.program.root), Binding(None, []))

    def _storage(self, binding: Binding) -> set[str]:
        return self.program.variables.storage(binding)

    def _note_static(self, symbol: Symbol, region: Region, at: Element) -> None:
        function, name = self.function, symbol.name
        is_new = region not in function.statics
        if not element_type(self.program.variables.type_of[symbol]).is_number:
            function.statics.add(region)
        entities = [entity for entity, _ in self._at_file_scope(name).declarations] * (symbol.owner is None)
        holders = [next(e.iterancestors(), e) for e in (*entities, symbol.definition) if e is not None]
        if region.name == name and all("extern" in self.program.types.words(h) for h in holders):
            self.need(name, at)
        # A header's initializers are not among the file's own.
        included = [e for e in entities if e.getroottree().getroot() is not self.program.root]
        words = {word for entity in included for word in entity.xpath("*[1]//SgVarRefExp/@name")}
        is_odd = "unknown" in symbol.flags or any(holder.get("thread_local") for holder in holders)
        if region in function.statics and (words or is_odd or self.is_library(name, at)):
            function.exposed.add(region)
            if is_new:
                self.expose(words, self.program.root[0])

    def expose(self, words: Iterable[str], at: Element) -> None:
        """Code that is not followed names these, and may run at any time."""
        for value in self.in_text(set(words), at):
            self.function.exposed |= {p.region for p in value.places(frozenset())} & self.function.statics
