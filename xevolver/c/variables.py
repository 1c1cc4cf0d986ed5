"""C's variables as symbols: how long they last, and what else may reach them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice

from xevolver.c.hidden import HiddenCode
from xevolver.c.inference import Inference
from xevolver.c.macro_code import LOOPS, is_own
from xevolver.c.scopes import Binding
from xevolver.c.standard import ALLOCATORS, PREDEFINED, SPLITTING
from xevolver.c.types import UNKNOWN, CType, Kind
from xevolver.tree.cpp import branches_in
from xevolver.tree.expansion import Expansions, LooseCode
from xevolver.tree.expr import Expr, uncast, variables_in
from xevolver.tree.memory import Memory, Survey
from xevolver.tree.regex import regex
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import statement_of
from xevolver.tree.vocabulary import BLOCK, BODIES, CASES, COMMENT, PRAGMA, VERBATIM, Element

UPDATES = ("AssignOp", "SgPlusPlusOp", "SgMinusMinusOp", "SgVarArgOp")
COMPLEX_PARTS = ("SgRealPartOp", "SgImagPartOp", "XevExtensionOp")
_ALIAS = regex(r"\b_*(?:alias|asm)_*\s*\(")
_OFFSET_PARTS = ("SgVarRefExp", "SgIntVal", "SgAddOp", "SgSubtractOp", "SgMultiplyOp")


class _Uses(Survey):
    """Those in one scope, by name and with macros expanded."""

    def __init__(self, scope: Element, hidden: HiddenCode, memory: Memory) -> None:
        self._hidden, self._memory = hidden, memory
        self._seen: dict[str, dict[Element, list[Element]]] = {}
        self._names: dict[Element, set[str]] = {}
        self.in_text: set[str] = set()
        self.has_unseen_text = False
        self.unexposed: dict[str, Callable[[Element], bool]] = {}
        """For each variable that is taken to have no other name, tells a use that would make that wrong."""
        self.enter([], [scope])

    def of(self, name: str) -> list[Element]:
        return [use for uses in self._seen.get(name, {}).values() for use in uses]

    def enter(self, old: Sequence[Element], new: Sequence[Element]) -> bool:
        for code in _lines_in(old):
            for name in self._names.pop(code, ()):
                del self._seen[name][code]
        for code in _lines_in(new):
            if code not in self._names:
                self._read(code)
                watched = self._names[code] & self.unexposed.keys()
                if any(self.unexposed[name](use) for name in watched for use in self._seen[name][code]):
                    self._memory.spoil()
        if self.unexposed and (self.has_unseen_text or not self.in_text.isdisjoint(self.unexposed)):
            self._memory.spoil()
        return True

    def _read(self, code: Element) -> None:
        found, names = self._hidden.of_statement(code), self._names.setdefault(code, set())
        for loose in (found, self._hidden.loose_code(code)):
            if isinstance(loose, LooseCode):
                self.in_text |= loose.names
                self.has_unseen_text |= loose.names_everything
        for line in found.lines if isinstance(found, Expansions) else [code]:
            # A nested function reaches the variables that it names whenever it is called.
            if line.tag == "SgFunctionDeclaration":
                self.in_text |= {use.get("name", "") for use in variables_in(line)}
            own = (child for child in line if line is not code or child.tag not in BODIES)
            for use in (use for child in own for use in variables_in(child)):
                names.add(name := use.get("name", ""))
                self._seen.setdefault(name, {}).setdefault(code, []).append(use)


def _lines_in(code: Iterable[Element]) -> Iterator[Element]:
    """The statements and comment lines."""
    for part in code:
        inside = (statement for block in part.iter(BLOCK) for statement in block)
        lines = chain([part], inside, part.iterdescendants(COMMENT))
        yield from (line for line in lines if line.tag not in (*BODIES, PRAGMA))


class Variables:
    def __init__(self, types: Inference) -> None:
        self.types = types
        self.scopes = types.scopes
        self.hidden = types.hidden
        self.type_of: dict[Symbol, CType] = {}
        self._symbols: dict[object, Symbol] = {}
        self._locals: dict[object, Symbol] = {}
        self._former: dict[object, Symbol] = {}
        """The locals of earlier eras. A rule may still hold one, while a callee is transformed for it."""
        self._uses: dict[Element, _Uses] = {}
        self._era = self.scopes.memory.era

    def forget(self, changed: Element) -> None:
        self.scopes.forget(changed)
        self._uses.clear()

    def symbol(self, name: str, at: Element) -> Symbol:
        if self._era != self.scopes.memory.era:  # New code may have taken a variable's address.
            self._former |= self._locals
            self._era, self._locals, self._uses = self.scopes.memory.era, {}, {}
        binding = None if self.hidden.macros.is_constant(name) else self.scopes.binding(name, at)
        is_local = binding is not None and binding.home is not None and "extern" not in self.storage(binding)
        key = (name, binding.declarations[0].statement) if binding and is_local else name
        symbols = self._locals if is_local else self._symbols
        if key not in symbols:
            type = self.types.of_name(name, at)
            if binding and is_local:
                symbol = self._local(name, binding, type, islice(self.scopes.bindings(name, at), 1, None))
            else:
                symbol = self._global(name, binding, type)
            symbol.flags |= type.qualifiers & {"volatile", "const"}
            symbol.flags -= {"target"} if "const" in symbol.flags else set()
            symbol.shape = symbol.definition if type.kind == Kind.ARRAY else None
            if (former := self._former.get(key)) and vars(former) == vars(symbol):
                symbol = former
            symbols[key], self.type_of[symbol] = symbol, type
        return symbols[key]

    def pointee(self, holder: Symbol, name: str, type: CType) -> Symbol:
        """What a pointer leads to. `name` is the pointer's, which may be a member of the holder."""
        if (holder, name) not in self._symbols:
            is_exclusive = "exclusive" in holder.flags and name == holder.name
            symbol = Symbol(name, {"pointer", "restrict"} if is_exclusive else {"pointer"}, holder=holder)
            self._symbols[holder, name], self.type_of[symbol] = symbol, type
        return self._symbols[holder, name]

    def is_taken(self, name: str, at: Element) -> bool:
        """Whether code that a rule brings here from elsewhere in the function may use the name."""
        function = [at, *at.iterancestors("SgFunctionDeclaration")][-1]
        names = self.scopes.memory.answer((_names_in, function), function, lambda: _names_in(function))
        return (function is not at and name in names) or bool(self.scopes.binding(name, at))

    def is_standard(self, name: str, at: Element) -> bool:
        binding = self.scopes.binding(name, at)
        is_defined = binding is not None and any(
            binding.home is not None or entity.get("definition") for entity, _ in binding.declarations
        )
        return not is_defined and (name.startswith("__builtin_") or self.hidden.headers.is_system(name))

    def second_result(self, call: Element, at: Element) -> Element | None:
        """The `e` of `frexp(x, &e)` and the like, which is set, and whose address is not kept."""
        name = call[0].get("name", "")
        is_plain = name in SPLITTING and len(call[1]) == 2 and call[1][1].tag == "SgAddressOfOp"
        return call[1][1][0] if is_plain and not is_own(call[0]) and self.is_standard(name, at) else None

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
        if (
            len(expansions) != 1
            or value not in home.iter()
            or self._is_conditional(statement_of(value), home)
        ):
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
        for use in self._uses_in(function).of(symbol.name):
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
        uses = self._uses_in(home)
        own = uses.of(name)
        if home.tag == "SgFunctionDeclaration":
            symbol.flags |= {"dummy", "value"}
        if "static" in self.storage(binding):
            symbol.flags.add("save")
        if uses.has_unseen_text or name in uses.in_text or any(self._exposes(use, type) for use in own):
            symbol.flags.add("target")
        if (entity is statement and entity.tag != "SgInitializedName") or (
            self._is_conditional(statement, home) and next(outer, None)
        ):  # Text that need not declare it.
            symbol.flags |= {"unknown", "save"}
        elif type.kind == Kind.POINTER and "target" not in symbol.flags:
            self._add_provenance(symbol, binding, type, own)
        if "target" not in symbol.flags:
            is_traced = "underived" in symbol.flags
            uses.unexposed[name] = lambda use: self._exposes(use, type) or (is_traced and _is_assigned(use))
        return symbol

    def _add_provenance(self, pointer: Symbol, binding: Binding, type: CType, uses: list[Element]) -> None:
        """An `underived` pointer is made from no other.

        Only an `exclusive` one and its copies reach its target.
        """
        assignments = [next(use.iterancestors()) for use in uses if _is_assigned(use)]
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
                return decays or (parent.tag == "SgAddressOfOp" and not self._is_second_result(use))
            use = parent
        return True

    def _is_second_result(self, use: Element) -> bool:
        call = next(use.iterancestors("SgFunctionCallExp"), None)
        is_placed = use.getroottree().getroot() is self.scopes.root  # A macro's expansion has no scope.
        return call is not None and is_placed and self.second_result(call, call) is use

    def _uses_in(self, home: Element) -> _Uses:
        if home not in self._uses:
            scope = home
            if home.tag == "SgFunctionDeclaration":
                scope = next(home.iterchildren("SgFunctionDefinition"), home[0])
            elif next(home.iterancestors(), home).tag in CASES:  # Its names last to the end of the switch.
                scope = next(home.iterancestors("SgSwitchStatement"), next(home.iterancestors(BLOCK), home))
            self._uses[home] = self.scopes.memory.survey(
                scope, _Uses, lambda: _Uses(scope, self.hidden, self.scopes.memory)
            )
        return self._uses[home]

    def _is_conditional(self, statement: Element, home: Element) -> bool:
        return home.tag == BLOCK and bool(branches_in(home, self.scopes.memory).get(statement))


def _names_in(code: Element) -> set[str | None]:
    return {use.get("name") for use in code.iter("SgVarRefExp")}


def _is_assigned(use: Element) -> bool:
    parent = next(use.iterancestors())
    return parent.tag == "SgAssignOp" and parent[0] is use


def _is_listed(entity: Element) -> bool:
    return next(entity.iterancestors(), entity).tag == "SgEnumDeclaration"
