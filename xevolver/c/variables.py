"""C's variables as symbols: how long they last, and what else may reach them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from xevolver.c.inference import Inference
from xevolver.c.macro_code import LOOPS
from xevolver.c.scopes import Binding
from xevolver.c.standard import ALLOCATORS, PREDEFINED
from xevolver.c.types import UNKNOWN, CType, Kind
from xevolver.tree.cpp import branches_in
from xevolver.tree.expansion import Expansions, LooseCode
from xevolver.tree.expr import Expr, uncast, variables_in
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import statement_of
from xevolver.tree.vocabulary import BLOCK, BODIES, COMMENT, PRAGMA, VERBATIM, Element

UPDATES = ("AssignOp", "SgPlusPlusOp", "SgMinusMinusOp", "SgVarArgOp")
COMPLEX_PARTS = ("SgRealPartOp", "SgImagPartOp", "XevExtensionOp")
_ALIAS = re.compile(r"\b_*(?:alias|asm)_*\s*\(")
_OFFSET_PARTS = ("SgVarRefExp", "SgIntVal", "SgAddOp", "SgSubtractOp", "SgMultiplyOp")


@dataclass
class _Uses:
    """Those of one function, by name and with macros expanded."""

    seen: dict[str, list[Element]] = field(default_factory=dict)
    in_text: set[str] = field(default_factory=set)
    has_unseen_text: bool = False


class Variables:
    def __init__(self, types: Inference) -> None:
        self.types = types
        self.scopes = types.scopes
        self.hidden = types.hidden
        self.type_of: dict[Symbol, CType] = {}
        self._symbols: dict[object, Symbol] = {}
        self._uses: dict[Element, _Uses] = {}

    def forget(self, changed: Element) -> None:
        self.scopes.forget(changed)
        self._uses.clear()

    def symbol(self, name: str, at: Element) -> Symbol:
        bindings = self.scopes.bindings(name, at)
        binding = None if self.hidden.macros.is_constant(name) else next(bindings, None)
        is_local = binding is not None and binding.home is not None and "extern" not in self.storage(binding)
        key = (name, binding.declarations[0].statement) if binding and is_local else name
        if key not in self._symbols:
            type = self.types.of_name(name, at)
            if binding and is_local:
                symbol = self._local(name, binding, type, bindings)
            else:
                symbol = self._global(name, binding, type)
            symbol.flags |= type.qualifiers & {"volatile", "const"}
            symbol.flags -= {"target"} if "const" in symbol.flags else set()
            symbol.shape = symbol.definition if type.kind == Kind.ARRAY else None
            self._symbols[key], self.type_of[symbol] = symbol, type
        return self._symbols[key]

    def pointee(self, holder: Symbol, name: str, type: CType) -> Symbol:
        """What a pointer leads to. `name` is the pointer's, which may be a member of the holder."""
        if (holder, name) not in self._symbols:
            is_exclusive = "exclusive" in holder.flags and name == holder.name
            symbol = Symbol(name, {"pointer", "restrict"} if is_exclusive else {"pointer"}, holder=holder)
            self._symbols[holder, name], self.type_of[symbol] = symbol, type
        return self._symbols[holder, name]

    def is_taken(self, name: str, at: Element) -> bool:
        """Whether code that a rule brings here from elsewhere in the function may use the name."""
        uses = at.xpath("ancestor::SgFunctionDeclaration//SgVarRefExp[@name = $name]", name=name)
        return bool(uses or next(self.scopes.bindings(name, at), None))

    def origin(self, pointer: Symbol, at: Element) -> Element | None:
        """For one that is declared as `x + offset` or `&x[offset]`, a sum that it still equals."""
        entity, home = pointer.definition, pointer.owner
        value = None if entity is None else entity.find("SgAssignInitializer/*")
        if (
            value is None
            or not isinstance(home, Element)
            or home.tag != BLOCK
            or "exclusive" in pointer.flags
        ):
            return None
        expansions = self.hidden.of_expression(value) or []
        if len(expansions) != 1 or value not in home.iter() or _is_conditional(statement_of(value), home):
            return None
        sum = expansions[0]
        if sum.tag == "SgAddressOfOp" and sum[0].tag == "SgPntrArrRefExp":
            sum = Expr.operation("SgAddOp", *map(Expr, sum[0])).element
        symbols = {name: self.symbol(name, value) for name in (v.get("name", "") for v in variables_in(sum))}
        is_fixed = (
            all(node.tag in _OFFSET_PARTS for node in sum.iter())
            and self.types.of_expanded(sum, value).inner.is_like(self.type_of[pointer].inner)
            and all(symbol is self.symbol(name, at) is not pointer for name, symbol in symbols.items())
            and all(self._is_fixed_in(symbol, home) for symbol in (pointer, *symbols.values()))
        )
        return sum if is_fixed else None

    def _is_fixed_in(self, symbol: Symbol, block: Element) -> bool:
        if symbol.shape is not None or "parameter" in symbol.flags:
            return True
        if symbol.flags & {"global", "save", "target", "unknown", "volatile"}:
            return False
        function = next(block.iterancestors("SgFunctionDeclaration"))
        for use in self._uses_in(function).seen.get(symbol.name, []):
            outer = list(use.iterancestors())
            is_set = str(outer[0].tag).endswith(UPDATES) and outer[0][0] is use
            if is_set and (block in outer or function not in outer):  # A macro's expansion may be anywhere.
                return False
        return True

    def storage(self, binding: Binding) -> set[str]:
        holders = (next(entity.iterancestors(), entity) for entity, _ in binding.declarations)
        return {word for holder in holders for word in self.types.words(holder)}

    def _global(self, name: str, binding: Binding | None, type: CType) -> Symbol:
        if self.hidden.macros.is_constant(name) or name in PREDEFINED:
            return Symbol(name, {"parameter", "macro"})
        if binding is None:
            is_new = name in self.types.announced
            return Symbol(name, set() if is_new else {"unknown"}, origin=self.hidden.headers.suspects)
        entity = binding.declarations[0].entity
        is_constant = type.kind == Kind.FUNCTION or entity.tag == "SgTypedefDeclaration" or _is_listed(entity)
        if is_constant:
            return Symbol(name, {"parameter"}, definition=entity)
        holders = (entity, next(entity.iterancestors(), entity))
        if any(_ALIAS.search(e.get("suffix", "") + e.get("specifiers", "")) for e in holders):
            return Symbol(name, {"global", "target", "unknown"}, definition=entity)
        is_scalar = type.is_number or type.kind == Kind.POINTER
        is_static = all(statement.get("storage_modifier") == "3" for _, statement in binding.declarations)
        is_private = is_scalar and is_static and not self.hidden.headers.may_take_address(name)
        return Symbol(name, {"global"} if is_private else {"global", "target"}, definition=entity)

    def _local(self, name: str, binding: Binding, type: CType, outer: Iterator[Binding]) -> Symbol:
        home, (entity, statement) = binding.home, binding.declarations[0]
        assert home is not None
        symbol = Symbol(name, definition=entity, owner=home)
        if type.kind == Kind.FUNCTION or _is_listed(entity):
            symbol.flags.add("parameter")
            return symbol
        function = [home, *home.iterancestors("SgFunctionDeclaration")][-1]
        uses = self._uses_in(function)
        own = uses.seen.get(name, [])
        if home.tag == "SgFunctionDeclaration":
            symbol.flags |= {"dummy", "value"}
        if "static" in self.storage(binding):
            symbol.flags.add("save")
        if uses.has_unseen_text or name in uses.in_text or any(self._exposes(use, type) for use in own):
            symbol.flags.add("target")
        if (entity is statement and entity.tag != "SgInitializedName") or (
            _is_conditional(statement, home) and next(outer, None)
        ):  # Text that need not declare it.
            symbol.flags |= {"unknown", "save"}
        elif type.kind == Kind.POINTER and "target" not in symbol.flags:
            self._add_provenance(symbol, binding, type, own)
        return symbol

    def _add_provenance(self, pointer: Symbol, binding: Binding, type: CType, uses: list[Element]) -> None:
        """An `underived` pointer is made from no other.

        Only an `exclusive` one and its copies reach its target.
        """
        assignments = [p for use in uses for p in use.iterancestors("SgAssignOp") if p[0] is use]
        values = [assignment[1] for assignment in assignments]
        values += (v for entity, _ in binding.declarations for v in entity.iterfind("SgAssignInitializer/*"))
        is_dummy = "dummy" in pointer.flags
        # The promise of `restrict` lasts for one execution of its block, which must hold the whole loop.
        assert binding.home is not None
        is_outermost = not any(outer.tag in (*LOOPS, VERBATIM) for outer in binding.home.iterancestors())
        is_new = not is_dummy and all(map(self._is_new, values))
        if is_new or (is_outermost and "restrict" in type.qualifiers and not assignments):
            pointer.flags |= {"exclusive", "underived"}
        elif is_dummy and not assignments:
            pointer.flags.add("underived")

    def _is_new(self, value: Element) -> bool:
        """Whether it is null, or memory that has just been allocated."""
        expansions = self.hidden.of_expression(value)
        for found in map(uncast, expansions or ()):
            name = found[0].get("name", "") if found.tag == "SgFunctionCallExp" else ""
            if found.get("value") != "0" and not (name in ALLOCATORS and self.hidden.headers.is_system(name)):
                return False
        return expansions is not None

    def _exposes(self, use: Element, type: CType) -> bool:
        """Whether a pointer to the variable, or into it, is made here."""
        for parent in use.iterancestors():
            if parent.tag == "SgDotExp":
                type = self.types.member(type, parent[1].get("name", ""), self.scopes.root)[0]
            elif parent.tag == "SgPntrArrRefExp" and parent[0] is use and type.kind == Kind.ARRAY:
                type = type.inner
            else:
                decays = type.kind in (Kind.ARRAY, UNKNOWN.kind) and parent.tag != "SgSizeOfOp"
                return decays or parent.tag == "SgAddressOfOp"
            use = parent
        return True

    def _uses_in(self, function: Element) -> _Uses:
        if function not in self._uses:
            uses = self._uses[function] = _Uses()
            statements = (s for block in function.iter(BLOCK) for s in block if s.tag not in (BLOCK, PRAGMA))
            for code in {*statements, *function.iterfind(f"SgFunctionDefinition//{COMMENT}")}:
                found = self.hidden.of_statement(code)
                for loose in (found, self.hidden.loose_code(code)):
                    if isinstance(loose, LooseCode):
                        uses.in_text |= loose.names
                        uses.has_unseen_text |= loose.names_everything
                for line in found.lines if isinstance(found, Expansions) else [code]:
                    # A nested function reaches the variables that it names whenever it is called.
                    if line.tag == "SgFunctionDeclaration":
                        uses.in_text |= {use.get("name", "") for use in variables_in(line)}
                    own = (child for child in line if line is not code or child.tag not in BODIES)
                    for use in (use for child in own for use in variables_in(child)):
                        uses.seen.setdefault(use.get("name", ""), []).append(use)
        return self._uses[function]


def _is_listed(entity: Element) -> bool:
    return next(entity.iterancestors(), entity).tag == "SgEnumDeclaration"


def _is_conditional(statement: Element, home: Element) -> bool:
    return home.tag == BLOCK and bool(branches_in(home).get(statement))
