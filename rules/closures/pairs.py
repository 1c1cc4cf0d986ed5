"""Closures as values: each is a pointer to a pair of code and environment.

So a closure is still one word, which can be null, compared, and put in a static table.
"""

from collections import defaultdict

from xevolver.api import (
    BLOCK,
    CALL,
    ENTITY,
    NAMES,
    VERBATIM,
    Element,
    Expr,
    Refusal,
    duplicate,
    name_of,
    node,
    parent_of,
)

from ..layout.c.syntax import MODIFIER, UPDATES
from . import syntax as c
from .draft import Draft, Once
from .flow import Flow
from .hoisting import Hoisting
from .nests import is_automatic, is_called

PAIR = "xev_closure"
_DEFINITION = f"""\
#ifndef XEV_CLOSURE
#define XEV_CLOSURE
struct {PAIR} {{ void (*code)(void); void *env; }};
#endif"""
_FIRST, _ADAPTORS = 0, 4


def any_code(function: str) -> Element:
    """The one pointer type that all pairs hold. A call casts it back."""
    type = node(c.FUNCTION_TYPE, node("SgTypeVoid"), node("SgFunctionParameterTypeList"))
    return c.cast(c.variable(function), c.pointer(type))


def _constant_pair() -> Element:
    return node(MODIFIER, c.struct(PAIR), modifier="2", cv_modifier="2")


class Pairs:
    def __init__(self, flow: Flow, hoisting: Hoisting, draft: Draft, with_frames: set[Element]) -> None:
        """`with_frames` are the names of nested functions whose pairs are in their parents' frames."""
        self.flow, self.sources, self.hoisting, self.draft = flow, flow.sources, hoisting, draft
        self._with_frames = with_frames
        self._once = Once()
        self._adapted: dict[Element, list[Element]] = defaultdict(list)
        self._environment = self.sources.fresh("unused_env")

    def retyped(self, type: Element) -> Element:
        """A copy, as it is to be written once everything is lifted."""
        if self._is_closure(type):
            new = _constant_pair()
        else:
            new = node(str(type.tag), *map(self.retyped, type), **dict(type.items()))
            new.text = type.text
            entity = self.sources.local(type) if type.tag in (*NAMES, "SgTypedefType", *c.TAG_TYPES) else None
            if entity in self.hoisting.names:
                new.set("name", self.hoisting.names[entity])
        if self._is_closure_parameter(type):
            new = c.pointer(new)
        if type.get("parameter"):
            new.set("parameter", type.get("parameter", ""))
        return new

    def _is_closure(self, type: Element) -> bool:
        return type.tag == c.FUNCTION_TYPE and self.flow.is_closure(type)

    def _is_closure_parameter(self, type: Element) -> bool:
        """A parameter that is written as a function, and so is a pointer."""
        holder = parent_of(type) if parent_of(type).tag == ENTITY else type
        return (
            "Type" in str(type.tag)
            and c.is_parameter(holder)
            and self._is_closure(self.sources.resolved(type))
        )

    def define_for(self, at: Element) -> None:
        def define() -> str:
            self.draft.precede(at, node(VERBATIM, code=_DEFINITION), _FIRST)
            return PAIR

        self._once.get(PAIR, at, define)

    def rewrite(self, top: Element) -> None:
        """Its types, and what it does with closures."""
        sources, draft = self.sources, self.draft
        for element in top.iter():
            tag = element.tag
            if element.get("closure") and tag == c.FUNCTION:
                draft.set(element, closure=None)
            if "Type" in str(tag) and (self._is_closure(element) or self._is_closure_parameter(element)):
                self._require_pointer(element)
                self.define_for(top)
                draft.put(element, self.retyped(element))
            elif tag in NAMES and not is_called(element) and self.flow.is_closure(element):
                self.define_for(top)
                if element not in self._with_frames:
                    draft.put(element, c.address(c.variable(self._adaptor(element))))
            elif tag in ("SgPointerDerefExp", "SgAddressOfOp"):
                operand = sources.type_of(element[0])
                if (
                    operand
                    and self.flow.holds_closure(operand)
                    and operand.depth < 1 + (tag != "SgAddressOfOp")
                ):
                    draft.change(element, lambda twin: twin[0])
            elif tag == CALL and self.flow.holds_closure(sources.type_of(element[0])):
                self._call(element)

    def _require_pointer(self, type: Element) -> None:
        """`action f;` declares a function, and would come to declare a pair."""
        if parent_of(type).tag == c.TYPEDEF:
            for file in self.sources.project.files:
                path = f".//{c.VARIABLES}/{ENTITY}/SgTypedefType"
                for use in file.code.element.iterfind(path):
                    if self.sources.resolved(use) is type:
                        message = f"{name_of(use)} becomes a closure, so it cannot declare a function"
                        raise Refusal(message, use, "write the prototype out")

    def _call(self, call: Element) -> None:
        callee = self.sources.type_of(call[0])
        assert callee
        shape = self.sources.shape(callee.core)
        listed = node("SgFunctionParameterTypeList", c.void_pointer())
        for type in c.parameter_types(shape):
            listed.append(self.retyped(type))
            if shape.tag == c.FUNCTION and name_of(parent_of(type)):
                listed[-1].set("parameter", name_of(parent_of(type)))
        type = node(c.FUNCTION_TYPE, self.retyped(c.written_type(shape)), listed)
        if shape.get("no_params") and len(call[1]):
            type.set("no_params", "1")
            listed.clear()
        holder = None if self._is_steady(call) else self._holder(call)

        def through_pair(twin: Element) -> Element:
            closure = twin[0]
            closure.tag = "SgVarRefExp" if closure.tag == "SgFunctionRefExp" else closure.tag
            closure.attrib.pop("paren", "")
            pair = c.variable(holder) if holder else closure
            twin[0] = c.cast(c.member(pair, "code", True), c.pointer(duplicate(type)))
            twin[1].insert(0, c.member(pair, "env", True))
            if not holder:
                return twin
            both = c.sequence(c.assign(pair, closure), twin)
            both.set("paren", "1")
            return both

        self.draft.change(call, through_pair)

    def _is_steady(self, call: Element) -> bool:
        """Whether the closure can be evaluated twice, among the arguments."""
        if self._has_effects(call[0]):
            return False
        entity = self.sources.local(call[0]) if call[0].tag in NAMES else None
        home = None if entity is None else c.function_around(entity)
        if entity is None or home is None or not is_automatic(entity):
            return not self._has_effects(call[1])
        uses = (use for use in home.iter("SgVarRefExp") if name_of(use) == name_of(entity))
        is_set = any(
            str(parent_of(u).tag).endswith((*UPDATES, "AddressOfOp")) and parent_of(u)[0] is u for u in uses
        )
        return not (is_set and self._has_effects(call[1]))

    def _has_effects(self, value: Element) -> bool:
        effects = (*UPDATES, CALL, "SgStatementExpression", "SgVarArgOp")
        return any(str(part.tag).endswith(effects) or self.sources.is_macro(part) for part in value.iter())

    def _holder(self, call: Element) -> str:
        function = c.function_around(call)
        if function is None:  # The operand of a sizeof.
            return ""
        name = self.sources.fresh("callee")
        is_threaded = any("omp" in text for text in function.xpath(".//SgPragma/@pragma"))
        block = next(call.iterancestors(BLOCK)) if is_threaded else c.body_of(function)
        self.draft.start(block, [c.declaration(name, c.pointer(_constant_pair()))])
        return name

    # Functions that have no environment, where a closure is wanted.

    def _adaptor(self, use: Element) -> str:
        function = self.sources.shape(use)
        is_own = c.is_nested(function) or any(c.storage_of(e) == c.STATIC for e in self.sources.entities(use))
        key = function if c.is_nested(function) else name_of(use)

        def make() -> str:
            namesakes = self._adapted[function if is_own else self._first_declared(use, function)]
            namesakes.append(use)
            if len(namesakes) > 1 and any(map(self.flow.is_compared, namesakes)):
                message = f"closures are compared, and {name_of(use)} would become two different ones"
                raise Refusal(message, namesakes, "put it in one global variable, and use that")
            return self._new_adaptor(use, function)

        return self._once.get(key, use, make)

    def _first_declared(self, use: Element, function: Element) -> Element:
        namesakes = (known for known, uses in self._adapted.items() if name_of(uses[0]) == name_of(use))
        return next(namesakes, function)

    def _new_adaptor(self, use: Element, function: Element) -> str:
        sources, types = self.sources, c.parameter_types(function)
        if any(type.tag == "SgTypeEllipse" for type in types) or function.get("old"):
            message = f"{name_of(use)} must become a closure, but its arguments cannot be passed on"
            raise Refusal(message, use, "wrap it in a function with a plain prototype")
        target = self.hoisting.names.get(function, name_of(use))
        if sources.local(use) is not None and not c.is_nested(function):
            raise Refusal(
                f"{target} must become a closure, but is declared locally", use, "declare it outside"
            )
        is_own = sources.file(function) is not None
        names = [(is_own and name_of(parent_of(type))) or sources.fresh("argument") for type in types]
        names = [sources.fresh(name) if name == target else name for name in names]
        listed = [c.entity(self._environment, c.void_pointer())]
        listed += (c.entity(name, self.retyped(type)) for name, type in zip(names, types, strict=True))
        call = Expr.call(target, *map(Expr.variable, names)).element
        is_void = sources.resolved(c.written_type(function)).tag == "SgTypeVoid"
        body = node(
            BLOCK,
            node("SgExprStatement", c.cast(c.variable(self._environment), node("SgTypeVoid"))),
            node("SgExprStatement" if is_void else "SgReturnStmt", call),
        )
        code, pair = sources.fresh(f"{target}_code"), sources.fresh(f"{target}_closure")
        parts = node("SgFunctionParameterList", *listed), node("SgFunctionDefinition", body)
        result = self.retyped(c.written_type(function))
        adaptor = node(c.FUNCTION, *parts, result, name=code, definition="1", storage_modifier=c.STATIC)
        values = (
            node("SgAssignInitializer", value, cast="0") for value in (any_code(code), Expr.of(0).element)
        )
        both = node("SgAggregateInitializer", node("SgExprListExp", *values), need_brace="1")
        constant = node(
            c.VARIABLES, node(ENTITY, both, _constant_pair(), name=pair), storage_modifier=c.STATIC
        )
        self.draft.precede(use, c.prototype(adaptor), _ADAPTORS)
        self.draft.precede(use, constant, _ADAPTORS)
        self.draft.follow(use, adaptor, _ADAPTORS)
        return pair
