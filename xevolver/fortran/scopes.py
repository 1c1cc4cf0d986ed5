"""What each name means at a place in a Fortran tree.

Declarations in all `#if` branches count. Where a module or an included file has no source, only the
names that could come from it are unknown.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Protocol

from lxml import etree

from xevolver.fortran.declared import Declarations, statement_list, type_class
from xevolver.fortran.intrinsics import MODULE_NAMES
from xevolver.tree.expr import Expr, child_towards, node
from xevolver.tree.symbols import Symbol
from xevolver.tree.vocabulary import PROGRAM_UNITS, Element

SCOPING = PROGRAM_UNITS | {"XevBlockStatement", "SgAssociateStatement", "XevSelectType", "XevSelectRank"}


class Sources(Protocol):
    """The files around the one being read."""

    defines: list[str]

    def module(self, name: str) -> "Scope | None": ...

    def included(self, name: str, folder: Path, fixed: bool) -> Element | None: ...


class Scopes:
    """The scopes of one file, each built when it is first asked for."""

    def __init__(self, root: Element, folder: Path, sources: Sources) -> None:
        self.root = root
        self.folder = folder
        self.sources = sources
        self._built: dict[Element, Scope] = {}
        self.macro_constant: Callable[[str], Symbol | None] = lambda name: None
        """The symbol for a macro that stands for a number."""
        self.expanded: Callable[[Element], list[list[Element]] | None] = lambda code: None
        self.hidden_names: Callable[[str], set[str]] = lambda code: set()
        self._constants: dict[str, Symbol | None] = {}

    def constant(self, spelling: str) -> Symbol | None:
        if spelling not in self._constants:
            self._constants[spelling] = self.macro_constant(spelling)
        return self._constants[spelling]

    def forget(self, element: Element) -> None:
        """Read this unit's declarations again when they are next needed."""
        for inner in (element, *element.iter(*SCOPING)):
            self._built.pop(inner, None)

    def of(self, element: Element) -> "Scope":
        """The scope that this unit or construct opens."""
        if element not in self._built:
            host = None if element is self.root else self.at(element)
            self._built[element] = Scope(element, host, self)
        return self._built[element]

    def at(self, element: Element) -> "Scope":
        """The scope in which this statement or expression stands."""
        for outer in element.iterancestors(*SCOPING):
            # A selector is evaluated outside its construct.
            if outer.tag in PROGRAM_UNITS or child_towards(element, outer).tag == "SgBasicBlock":
                return self.of(outer)
        return self.of(self.root)

    def included(self, name: str) -> Element | None:
        return self.sources.included(name, self.folder, self.root.get("ofmt") == "1")

    def module(self, name: str) -> "Scope | None":
        return next(iter(self.modules_named(name)), None) or self.sources.module(name)

    def modules_named(self, name: str) -> "list[Scope]":
        """In this file."""
        modules = self.root.iterfind("SgGlobal/SgModuleStatement")
        return [self.of(module) for module in modules if module.get("name", "").lower() == name]


class Scope:
    def __init__(self, element: Element, host: "Scope | None", scopes: Scopes) -> None:
        self.element = element
        self.host = host
        self.scopes = scopes
        self.declared = Declarations(element, self, scopes)
        self.declared.saves_all |= "XEV_SAVE_ALL" in scopes.sources.defines and not element.get("recursive")
        self._imported: dict[str, Symbol | None] = {}
        self._imported_conditionally: set[str] = set()
        self._implied: dict[str, Symbol] = {}

    def chain(self) -> Iterator["Scope"]:
        scope: Scope | None = self
        while scope:
            yield scope
            scope = scope.host

    @property
    def unit(self) -> "Scope":
        """The program unit that this scope is, or is in."""
        return next((scope for scope in self.chain() if scope.element.tag in PROGRAM_UNITS), self)

    def lookup(self, name: str) -> Symbol | None:
        """None if nothing declares the name, and nothing unseen could."""
        name = name.lower()
        doubt: Symbol | None = None
        for scope in self.chain():
            symbol = scope.declared.symbols.get(name) or scope.imported(name)
            if symbol and symbol.origin and "maybe" in symbol.flags:
                doubt = doubt or symbol
            elif symbol:
                is_conditional = "conditional" in symbol.flags or name in scope._imported_conditionally
                outer = scope.host.lookup(name) if is_conditional and scope.host else None
                if doubt or (outer and outer is not symbol and "maybe" not in outer.flags):
                    origin = doubt.origin if doubt else "an #if branch"
                    return Symbol(name, {"unknown"}, origin=origin, shape=symbol.shape)
                return symbol
        return doubt

    def symbol(self, name: str) -> Symbol:
        """The same object for the same entity, also where it is implicitly declared."""
        if constant := self.scopes.constant(name):
            return constant
        name = name.lower()
        if name not in self._implied:
            found = self.lookup(name)
            unit = self.unit
            if found is None and unit is not self:
                found = unit.symbol(name)
            elif found is None:
                host = self.host if self.host and self.host.element.tag != "SgSourceFile" else None
                shared = host and host.element.tag != "SgModuleStatement" and host.mentions(name)
                found = host.symbol(name) if host and shared else Symbol(name, {"implicit"}, owner=self)
            self._implied[name] = found
        return self._implied[name]

    def mentions(self, name: str) -> bool:
        """Whether this unit's own statements use the name."""
        for statement in statement_list(self.element):
            if statement.tag == "SgContainsStatement":
                break
            if any(use.get("name", "").lower() == name for use in statement.iter("SgVarRefExp")):
                return True
        return False

    def type_of(self, symbol: Symbol) -> Element | None:
        """The scalar type, declared or implicit. None if it is unknown."""
        if symbol.flags & {"unknown", "conflicting", "associate"}:
            return None
        if symbol.type is None:
            return self._implicit_type(symbol)
        other = (
            self._implicit_type(symbol)
            if "conditional" in symbol.flags and "varies" not in symbol.flags
            else None
        )
        if other is not None and type_class(other) != type_class(symbol.type):
            return None
        if "varies" not in symbol.flags and other is None:
            return symbol.type
        kind = Expr.call("kind", Expr.variable(symbol.name)).element
        return node("SgTypeFloat" if symbol.type.tag == "SgTypeDouble" else str(symbol.type.tag), kind)

    def _implicit_type(self, symbol: Symbol) -> Element | None:
        owner = symbol.owner if isinstance(symbol.owner, Scope) else self
        for scope in owner.chain():
            letters = scope.declared.implicit
            if scope.declared.missing:
                return None
            if symbol.name[0] in letters:
                return letters[symbol.name[0]]
            if scope.declared.implicit_none:
                return None
        return etree.Element("SgTypeInt" if symbol.name[0] in "ijklmn" else "SgTypeFloat")

    def component(self, type_name: str, name: str) -> Symbol | None:
        """A component of a derived type, or of the types that it extends."""
        seen = set()
        symbol = self.lookup(type_name)
        while symbol and symbol.definition is not None and "type" in symbol.flags and symbol not in seen:
            seen.add(symbol)
            owner = symbol.owner if isinstance(symbol.owner, Scope) else self
            found = owner.declared.components(symbol).get(name.lower())
            if found:
                return found
            symbol = owner.lookup(symbol.definition.get("extends", ""))
        return None

    def imported(self, name: str) -> Symbol | None:
        if name not in self._imported:
            self._imported[name] = None  # Ends the search if modules use each other.
            self._imported[name] = self._search_uses(name)
        return self._imported[name]

    def _search_uses(self, name: str) -> Symbol | None:
        doubt = self.declared.missing
        uses = self.declared.uses
        alternatives: set[Symbol] = set()
        for use in uses:
            module_name = use.module
            remote = use.renames.get(name)
            if remote is None and (
                use.only or any(name in u.renames.values() for u in uses if u.module == module_name)
            ):
                continue
            module = None if use.intrinsic else self.scopes.module(module_name)
            if module:
                symbol = module.exported(remote or name)
                if symbol and "maybe" not in symbol.flags:
                    if not use.is_conditional:
                        return symbol
                    alternatives.add(symbol)
                    continue
                if symbol and remote:
                    return Symbol(name, {"unknown"}, origin=symbol.origin)
                doubt = doubt or (symbol.origin if symbol else "")
            elif remote or (module_name in MODULE_NAMES and name.startswith(MODULE_NAMES[module_name])):
                return Symbol(name, {"unknown"}, origin=f"module {module_name}")
            elif module_name not in MODULE_NAMES:
                doubt = doubt or f"module {module_name}"
        if alternatives:
            self._imported_conditionally.add(name)
            symbol = alternatives.pop()
            is_exposed = symbol.flags & {"target", "pointer"} or symbol.common is not None
            is_certain = not (alternatives or doubt) and (self.declared.implicit_none or not is_exposed)
            return (
                symbol
                if is_certain
                else Symbol(name, {"unknown"}, origin="an #if branch", shape=symbol.shape)
            )
        if ancestor := self.element.get("ancestor"):
            parent = self.scopes.module((self.element.get("parent") or ancestor).lower())
            if parent:
                return parent.lookup(name)
            doubt = doubt or f"module {ancestor}"
        return Symbol(name, {"unknown", "maybe"}, origin=doubt) if doubt else None

    def exported(self, name: str) -> Symbol | None:
        if not self.declared.access.get(name, self.declared.public_by_default):
            return None
        return self.declared.symbols.get(name) or self.imported(name)
