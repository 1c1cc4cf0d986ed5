"""A copy of a procedure in which some parameters are constants."""

from xevolver.api import (
    CALL,
    COMMENT,
    INDEXED,
    Element,
    Expr,
    Refusal,
    Symbol,
    duplicate,
    name_of,
    node,
    statements_of,
)

from .body import Body
from .constants import Constant, Constants, fortran_literal, names_of, needs_variable
from .copier import Copier
from .declarations import DECLARING, c_parameter_type, c_variable, cast, declared_name, without_entities
from .destination import Destination
from .state import State
from .syntax import bare, bracketed, renamed, shallow

_LINKAGE = ("specifiers", "suffix", "storage_modifier", "bind", "bind_expression", "binding_label")


class Specialiser(Copier):
    def __init__(self, body: Body, constants: Constants, name: str, place: Destination, state: State) -> None:
        super().__init__(body)
        self.constants, self.new_name, self.place, self.state = constants, name, place, state
        self.at = place.unit if not self.is_c else place.program.root[0]
        """Where the names that it does not declare are looked up."""
        self.calls: list[Element] = []
        """Those of the original that have survived."""
        self._meanings: dict[Symbol, Element | str] = {}
        self._is_moved = place.file is not body.file or place.unit.getparent() is not body.element.getparent()
        self._dropped: set[str] = set()
        self._variables: list[Element] = []
        self._brought = {self.program.key(name_of(n)) for c in constants.values() for n in names_of(c)}
        place.taken |= body.words - {self.program.key(dummy.name) for dummy in constants}
        for dummy, constant in constants.items():
            self.present.update({dummy: True} if "optional" in dummy.flags else {})
            if constant.value is not None:
                self.known[dummy] = constant.value

    def procedure(self) -> Element:
        body = self.body
        body.require_copyable()
        self._require_plain()
        if self.place.unit is not body.element:
            self.place.admit_body(body, self.at)
        for dummy, constant in self.constants.items():
            self._meanings[dummy] = self._fixed(dummy, constant)
        twin = shallow(body.element)
        twin.set("name", self.new_name)
        for attribute in _LINKAGE:
            twin.attrib.pop(attribute, None)
        for part in body.element:
            if part is body.element[0]:
                kept = (
                    p
                    for p, dummy in zip(statements_of(part), body.dummies, strict=True)
                    if dummy not in self.constants
                )
                twin.append(node(str(part.tag), *map(self._parameter, kept)))
            elif part.tag == "SgInitializedName":
                twin.append(renamed(part, body.element.get("result") or self.new_name))
            elif part.tag != COMMENT:
                twin.append(self.code(part))
        self.twins[body.block][:0] = self._variables
        return twin

    def _parameter(self, entity: Element) -> Element:
        return self.code(entity) if self.is_c else duplicate(entity)

    def _require_plain(self) -> None:
        body = self.body
        pragmas = [pragma[0].get("pragma", "") for pragma in body.procedure.pragmas]
        is_marked = any(not text.lower().startswith("xev") for text in pragmas)
        if is_marked or "target" in body.element.get("specifiers", "") + body.element.get("suffix", ""):
            raise Refusal(f"a pragma or an attribute says how {body.name} is compiled", body.element)
        untyped = (s for s in (*body.uses, *body.dummies) if body.is_local(s) and not body.is_called(s))
        if self._is_moved and not self.is_c:
            for symbol in (
                s for s in untyped if s.type is None and s.flags <= {"implicit", "dummy", "result"}
            ):
                raise Refusal(
                    f"the clone must stand elsewhere, and {symbol.name} is typed implicitly", body.element
                )
            is_internal = self.place.unit.getparent() is not None and self.place.unit.xpath(
                "parent::SgBasicBlock"
            )
            if body.block.find(".//SgImportStatement") is not None:
                raise Refusal(f"the clone must stand elsewhere, and {body.name} has an IMPORT", body.element)
            if is_internal and body.block.find("SgContainsStatement") is not None:
                raise Refusal(
                    f"the clone must be internal, and {body.name} has procedures of its own", body.element
                )

    def _fixed(self, dummy: Symbol, constant: Constant) -> Element | str:
        value = self._c_value(dummy, constant) if self.is_c else self._fortran_value(dummy, constant)
        if not self.is_c or not needs_variable(dummy, self.body):
            return value
        self._variables.append(
            c_variable(dummy.name, c_parameter_type(dummy, self.body, self.code), bare(value))
        )
        if dummy.name in self._brought:
            raise Refusal(f"the parameter {dummy.name} has the name of its argument", self.body.element)
        return dummy.name

    def _admitted(self, constant: Constant) -> Element:
        """Its code, as the clone must write it."""
        assert constant.code is not None and constant.source
        source, twin = constant.source, bare(constant.code)
        for name, new in zip(constant.code.iter(), twin.iter(), strict=True):
            if name in names_of(constant):
                self.place.admit_macros(source, {name_of(name)}, self.at)
                new.set("name", self.place.admit(source, source.symbol(name), name_of(name), self.at))
        return twin

    def _c_value(self, dummy: Symbol, constant: Constant) -> Element:
        body = self.body
        spelling = self.program.writer.type_spelling(Expr.variable(dummy.name).element, body.block)
        if constant.code is not None:
            value = self._admitted(constant)
            is_exact = constant.procedure is not None and self._is_function_pointer(dummy)
        else:
            value = body.site.expression(constant.text).element
            is_exact = spelling == ("int" if isinstance(constant.value, int) else "double")
        value = bracketed(value) if len(value) else value
        return value if is_exact else cast(value, c_parameter_type(dummy, body, self.code))

    def _is_function_pointer(self, dummy: Symbol) -> bool:
        """Unlike a `void *` that is cast back."""
        return not any(next(use.iterancestors()).tag == "SgCastExp" for use in self.body.uses.get(dummy, ()))

    def _fortran_value(self, dummy: Symbol, constant: Constant) -> Element:
        callee = constant.procedure
        if callee is not None and callee.procedure.host is None:
            if (
                "procedure" in dummy.flags
                or "optional" in dummy.flags
                or callee.name.lower() in self.place.taken
            ):
                raise Refusal(
                    f"the declaration of {dummy.name} cannot serve for {callee.name}", self.body.element
                )
            if dummy.type is None and any(
                use.get("kind") != "2"
                for use in self.body.uses[dummy]
                if use.tag == "SgFunctionRefExp" and next(use.iterancestors()).tag == CALL
            ):
                raise Refusal(
                    f"the function {dummy.name} is typed implicitly", self.body.element, "declare its type"
                )
            return Expr.variable(callee.name).element
        self._dropped.add(dummy.name)
        if callee is not None:
            return self._admitted(constant)
        assert constant.value is not None
        type = self.program.scalar_type(dummy)
        has_kind = type is not None and len(type) and not isinstance(constant.value, str)
        kind = self.code(type[0]) if type is not None and has_kind else None
        return fortran_literal(
            constant.value, dummy, self.body, "" if kind is None else name_of(kind) or kind.get("value", "")
        )

    # Names.

    def meaning(self, symbol: Symbol, use: Element) -> Element | str:
        if symbol not in self._meanings:
            self._meanings[symbol] = self._new_meaning(symbol, name_of(use))
        return self._meanings[symbol]

    def _new_meaning(self, symbol: Symbol, name: str) -> str:
        body = self.body
        if symbol in self.state.names:
            return self.state.name_at(symbol, self.place, self.at)
        if symbol is body.result and not body.element.get("result"):
            return self.new_name
        if body.is_local(symbol):
            if (
                "implicit" in symbol.flags
                and self._is_moved
                and not self.place.program.symbol(name, self.at).flags <= {"implicit", "intrinsic"}
            ):
                raise Refusal(
                    f"{body.name} uses {name}, which means something else where the clone must stand", self.at
                )
            return body.site.fresh_name(name).name if self.is_c and name in self._brought else name
        is_own = not self.is_c and self.program.symbol(name, body.element) is not symbol
        is_intrinsic = "maybe" in symbol.flags and body.is_called(symbol)
        if (
            self.place.unit is body.element
            or not (self.is_c or self._is_moved)
            or is_own
            or (
                is_intrinsic
                and self.place.program.symbol(name, self.at).flags <= {"implicit", "unknown", "maybe"}
                and self._is_intrinsic(symbol)
            )
        ):
            return name
        self.place.taken.discard(name.lower())
        return self.place.admit(body, symbol, name, self.at)

    def _is_intrinsic(self, symbol: Symbol) -> bool:
        return self.body.facts.is_intrinsic_call(Expr(next(self.body.uses[symbol][0].iterancestors())))

    def name_in_text(self, name: str, line: Element) -> str:
        symbol = self.program.symbol(name, line)
        if self.program.key(name) == self.program.key(self.body.name) and line.tag == COMMENT:
            return self.new_name
        if symbol.flags & {"unknown", "implicit"} and symbol not in self.body.uses:
            return name
        new = self.meaning(symbol, Expr.variable(name).element)
        return new if isinstance(new, str) else name_of(new)

    # Code.

    def code(self, element: Element) -> Element:
        if self.is_c and element.tag in ("SgClassType", "SgEnumType"):
            return duplicate(element)
        twin = super().code(element)
        if twin.tag == CALL and twin[0].tag == "SgPointerDerefExp" and self.callee_at(element):
            twin.replace(twin[0], node("SgFunctionRefExp", name=name_of(twin[0][0])))
        if element.tag in (CALL, INDEXED) and self.twins.get(element) is twin:
            self.calls.append(element)
        return twin

    def callee_at(self, call: Element) -> Body | None:
        """The procedure that a parameter now names."""
        head = call[0][0] if call[0].tag == "SgPointerDerefExp" else call[0]
        symbol = self.body.symbol(head) if name_of(head) else None
        new = self._meanings.get(symbol, "") if symbol else ""
        is_name = not isinstance(new, str) and bool(name_of(new))
        return self.constants[symbol].procedure if symbol and symbol in self.constants and is_name else None

    def statement(self, element: Element) -> list[Element]:
        if element in self.state.statements:
            rest = self.state.remainder(element)
            return [self._declaration(element, part) for part in rest]
        if self.is_c or element.tag not in DECLARING or element.getparent() is not self.body.block:
            return super().statement(element)
        if not (rest := without_entities(element, self._dropped)) or rest[0].tag == COMMENT:
            return rest
        return [self._declaration(element, rest[0])]

    def _declaration(self, original: Element, rest: Element) -> Element:
        """A copy of the entities that are left in it."""
        if rest.tag == COMMENT:
            return rest
        left = [declared_name(item) for item in statements_of(rest)]
        twin = self.twins[original] = shallow(original)
        for item in original:
            if item.tag == COMMENT:
                twin.extend(super().statement(item))
            elif declared_name(item) in left:
                twin.append(duplicate(item) if item.tag == "SgInterfaceBody" else self.code(item))
                if item.get("value", "").isidentifier():
                    twin[-1].set("value", self._listed_name(item.get("value", ""), item))
        if interface := original.get("interface"):
            twin.set("interface", self._listed_name(interface, original))
        return twin

    def _listed_name(self, name: str, at: Element) -> str:
        new = self.meaning(self.program.symbol(name, at), Expr.variable(name).element)
        return new if isinstance(new, str) else name_of(new)
