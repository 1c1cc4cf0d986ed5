"""Inlining in C. A parameter becomes its argument where nothing can tell them apart, or else a variable."""

from xevolver.api import (
    BEFORE,
    BLOCK,
    COMMENT,
    ENTITY,
    INDEXED,
    Element,
    Expr,
    Refusal,
    Symbol,
    duplicate,
    name_of,
    node,
    parent_of,
    statements_of,
)

from .body import Body
from .declarations import c_parameter_type, c_variable, cast, unqualified
from .frame import Frame, Invocation, Opening
from .syntax import RETURN, bare, bracketed, names_in, shape, type_in
from .values import ADDRESS, Value

_SEE_TYPE = ("SgSizeOfOp", "SgAlignOfOp", "SgAddressOfOp")
_ARITHMETIC = ("SgAddOp", "SgSubtractOp", "SgMultiplyOp", "SgMinusOp")
_CHEAP = (*_ARITHMETIC, "SgVarRefExp", "SgIntVal", "SgAddressOfOp", INDEXED)
_STACK_BOUND = {"alloca", "__builtin_alloca", "setjmp", "_setjmp", "sigsetjmp", "va_start", "vfork"}


def is_typed_alike(first: Element, first_in: Body, second: Element, second_in: Body) -> bool:
    """For two expressions of the tree, once arrays have become pointers, and but for qualifiers."""
    sides = (first, first_in), (second, second_in)
    layers = [body.program.layers(code, code) for code, body in sides]
    depth = len(layers[0].levels)
    if len(layers[1].levels) != depth or layers[0].levels[1:] != layers[1].levels[1:]:
        return False
    if layers[0].record is not None and layers[1].record is not None:
        return shape(layers[0].record) == shape(layers[1].record)
    spellings = set()
    for code, body in sides:
        inner = code
        for _ in range(depth):
            inner = node("SgPointerDerefExp", inner)
        spellings.add(body.program.writer.type_spelling(inner, code))
    return len(spellings) == 1 and None not in spellings


def shows_type(parameter: Symbol, body: Body) -> bool:
    """Whether a use could tell a pointer from an array or a function, or a variable from its value."""
    uses = body.uses.get(parameter, ())
    around = (str(outer.tag) for use in uses for outer in use.iterancestors())
    sees_qualifiers = any(tag == "SgTypeOfType" or "Generic" in tag for tag in around)
    return sees_qualifiers or any(parent_of(use).tag in _SEE_TYPE for use in uses)


def typed_constant(value: Value | None, parameter: Symbol, body: Body) -> Value | None:
    """The value, if converting it to the parameter's type surely keeps it."""
    variable = Expr.variable(parameter.name).element
    integer = body.program.integer_type(variable, body.block)
    spelling = body.program.writer.type_spelling(variable, body.block) or ""
    if value is ADDRESS or not isinstance(value, int | float):
        return value if value is ADDRESS and integer is None else None
    if integer is None:
        is_real = spelling in ("float", "double", "long double") and abs(value) < 1 << 24
        is_small = isinstance(value, int) and 0 <= value < 128 and parameter.definition is not None
        return (
            float(value)
            if is_real
            else value
            if is_small and body.program.type_class(parameter) != "real"
            else None
        )
    bits = 31 if (integer.bytes or 0) >= 4 else 7 if "char" in spelling or integer.bytes == 2 else 1
    is_kept = isinstance(value, int) and (value >= 0 or (integer.is_signed and bits > 7))
    return value if is_kept and abs(value) < 1 << bits else None


class CFrame(Frame):
    def __init__(self, body: Body, invocation: Invocation) -> None:
        super().__init__(body, invocation)
        self._parameters: list[Element] = []
        """Declarations of those that a macro needs under their own names."""
        if found := self.body.words & _STACK_BOUND:
            raise Refusal(f"{self.body.name} uses {min(found)}, which depends on its own frame", self.at)

    def bind(self, dummy: Symbol, actual: Element | None) -> None:
        assert actual is not None
        body, value = self.body, self.argument(actual)
        if (direct := self._direct(dummy, actual, value)) is not None:
            self.meanings[dummy] = direct
            if (known := typed_constant(self._known(actual), dummy, body)) is not None:
                self.known[dummy] = known
            return
        type = self._type_of(dummy)
        name = self.meanings[dummy] = self.fresh(dummy.name)
        self.steps.append(Opening([c_variable(name, type, bare(value))]))
        if dummy.name in body.hidden:
            self.meanings[dummy] = dummy.name
            self._parameters.append(c_variable(dummy.name, duplicate(type), Expr.variable(name).element))

    def _type_of(self, dummy: Symbol) -> Element:
        return c_parameter_type(dummy, self.body, self.code)

    def _known(self, actual: Element) -> Value | None:
        value = self.value_of(actual)
        return ADDRESS if self._is_function(actual) else value if isinstance(value, int | float) else None

    def _is_function(self, actual: Element) -> bool:
        name = Expr(actual).name
        return bool(name and self.site.project.procedures_meant(name, self.invocation.statement))

    def _direct(self, dummy: Symbol, actual: Element, value: Element) -> Element | None:
        """What may stand for the parameter throughout."""
        body, caller = self.body, self.invocation.caller.body
        hidden = caller.hidden_in(self.at)
        names = set(map(name_of, names_in(value))) | (hidden and hidden & caller.macros)
        is_same_name = Expr(value).name == dummy.name
        is_in_text = dummy.name in body.hidden or (dummy.name in body.directed and not Expr(value).name)
        is_captured = names & body.hidden or (caller.program.expander.used_by(actual) and body.hidden)
        if (
            body.may_change(dummy)
            or shows_type(dummy, body)
            or ((is_in_text or is_captured) and not is_same_name)
        ):
            return None
        if self._is_function(actual):
            is_typed = (
                dummy.definition is not None
                and not body.program.layers(type_in(dummy.definition), body.block).record
            )
            calls = (next(use.iterancestors()).tag for use in body.uses.get(dummy, ()))
            return value if is_typed and "SgCastExp" not in calls else None
        if not self.is_stable(actual):
            return None
        is_literal = str(actual.tag).endswith("Val") and actual.tag != "SgStringVal"
        is_literal |= isinstance(self.value_of(actual), int | float)
        is_real = (self.site.type_of(Expr(actual)) or "") in ("float", "double", "long double")
        is_cheap = all(part.tag in _CHEAP for part in actual.iter()) and not (is_real and len(actual))
        is_alike = dummy.definition is not None and self._is_alike(dummy, actual)
        if is_alike and (is_cheap or is_literal):
            return value
        return cast(value, self._type_of(dummy)) if is_literal else None

    def is_stable(self, expression: Element) -> bool:
        """An address does not depend on what is stored there."""
        caller = self.invocation.caller.body
        if caller.program.expander.used_by(expression):
            return super().is_stable(expression)
        is_address = expression.tag == "SgAddressOfOp"
        place = expression[0] if is_address else expression
        if is_address or caller.program.layers(place, place).levels.startswith("["):
            return bool(Expr(place).name) or (place.tag == INDEXED and all(map(self.is_stable, place)))
        if expression.tag in _ARITHMETIC:
            return all(map(self.is_stable, expression))
        symbol = caller.symbol(expression) if Expr(expression).name else None
        if (
            symbol
            and caller.is_local(symbol)
            and not symbol.flags & {"target", "save", "volatile", "unknown"}
        ):
            return symbol.name not in caller.updated_in(self.at, self.invocation.call)
        return super().is_stable(expression)

    def _is_alike(self, dummy: Symbol, actual: Element) -> bool:
        uses = self.body.uses.get(dummy)
        is_volatile = (
            dummy.definition is not None and dummy.definition.find(".//*[@cv_modifier='3']") is not None
        )
        return not uses or (
            not is_volatile and is_typed_alike(uses[0], self.body, actual, self.invocation.caller.body)
        )

    def local(self, symbol: Symbol, use: Element) -> Element | str:
        entity = symbol.definition
        is_function = entity is not None and entity.tag == "SgFunctionDeclaration"
        if entity is not None and not is_function and self._is_hoisted(symbol, entity):
            type = self.body.site.type_of(Expr(next(u for u in self.body.uses[symbol] if u is not entity)))
            self.code(type_in(entity))
            return self.temporary(symbol.name, type or "")
        return (
            self.fresh(symbol.name)
            if symbol.name in self.passed and not is_function and not self._is_shadow(symbol)
            else name_of(use)
        )

    def _is_shadow(self, symbol: Symbol) -> bool:
        """A macro needs its name, and no argument that has the name was substituted."""
        used = (m for m in self.meanings.values() if not isinstance(m, str))
        return symbol.name in self.body.hidden and symbol.name not in map(name_of, names_in(*used))

    def _is_hoisted(self, symbol: Symbol, entity: Element) -> bool:
        """A plain integer with no first value, such as a loop's index."""
        declaration = next(entity.iterancestors())
        is_plain = len(entity) == 1 and entity[0].tag in ("SgTypeInt", "SgTypeLong") and not symbol.flags
        is_bare = not {"specifiers", "storage_modifier", "suffix"} & {*declaration.attrib, *entity.attrib}
        return (
            is_plain
            and is_bare
            and declaration.getparent() is self.body.block
            and all("#" not in (line.text or "") for line in declaration.iter(COMMENT))
            and len(self.body.uses[symbol]) > 1
            and symbol.name not in self.body.hidden | self.body.directed
            and not self.invocation.statement.declares
        )

    def code(self, element: Element) -> Element:
        if element.tag in ("SgClassType", "SgEnumType"):
            return duplicate(element)
        twin = super().code(element)
        is_addressed = len(twin) and twin[0].tag == "SgAddressOfOp" and element[0].tag == "SgVarRefExp"
        if is_addressed and twin.tag == "SgPointerDerefExp":
            return bracketed(duplicate(twin[0][0])) if twin.get("paren") else duplicate(twin[0][0])
        if is_addressed and twin.tag == "SgArrowExp":
            twin.tag = "SgDotExp"
            twin.replace(twin[0], duplicate(twin[0][0]))
        return twin

    def _is_declared_elsewhere(self, statement: Element | None) -> bool:
        if statement is None or statement.tag != "SgVariableDeclaration":
            return False
        hoisted = (self._is_hoisted(self.body.symbol(e), e) for e in statement.iterchildren(ENTITY))
        return statement in self.invocation.state.statements or any(hoisted)

    def statement(self, element: Element) -> list[Element]:
        if self._is_declared_elsewhere(element):
            return []
        copies = super().statement(element)
        if element.get("joined") and self._is_declared_elsewhere(element.getprevious()):
            del copies[0].attrib["joined"]
        if element.tag != RETURN or not statements_of(element):
            return copies
        [copy], [value] = copies, statements_of(copies[0])
        lines = [line for line in copy.iterchildren(COMMENT) if not line.get("trailing")]
        if self.result is not None:
            store = self.assigned(name_of(self.result), value)
        else:
            store = node("SgExprStatement", cast(bracketed(duplicate(value)), node("SgTypeVoid")))
        store.extend(line for line in lines if line.get("pos") == BEFORE)
        return [store, node(RETURN, *(line for line in lines if line.get("pos") != BEFORE))]

    def formula(self) -> Element | None:
        only = self.only_statement(self.body.executable)
        if only is None or only.tag != RETURN or not statements_of(only) or self._parameters:
            return None
        value, body = only[0], self.body
        is_alike = is_typed_alike(value, body, self.invocation.call, self.invocation.caller.body)
        levels = self.program.layers(value, value).levels
        is_member = value.tag in ("SgDotExp", "SgArrowExp")  # A bit field is narrower than its type.
        has_effect = any(access.writes for access in body.facts.reads(Expr(value), body.statement_at(value)))
        if has_effect or not (is_alike or levels or body.site.type_of(Expr(value))):
            return None
        [copy] = Frame.statement(self, only)
        twin = duplicate(copy[0])
        twin = bracketed(twin) if len(twin) or self.program.expander.used_by(value) else twin
        is_record = self.program.layers(value, value).record is not None and not levels
        needs_cast = not is_record and (not is_alike or is_member or levels.startswith("["))
        return cast(twin, self.code(type_in(body.element))) if needs_cast else twin

    def copied_body(self) -> Element:
        if self.invocation.is_used:
            if self.program.has_const_part(unqualified(type_in(self.body.element)), self.body.block):
                raise Refusal(f"the result of {self.body.name} is const, and cannot be assigned", self.at)
            name = self.fresh("result")
            self.result = Expr.variable(name).element
            self.steps.append(Opening([c_variable(name, unqualified(self.code(type_in(self.body.element))))]))
        block = self.copied(self.body.executable)
        return node(BLOCK, *self._parameters, *block) if self._parameters else block
