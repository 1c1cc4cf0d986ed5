"""Inlining in Fortran: binding the arguments, and copying the body."""

from dataclasses import replace

from xevolver.api import (
    CALL,
    INDEXED,
    TRIPLET,
    Element,
    Expr,
    Refusal,
    Storage,
    Symbol,
    is_member,
    name_of,
    node,
    parent_of,
    statements_of,
)

from .arrays import triplet
from .body import receiver
from .designators import parts_of, text_length, type_key
from .fortran_access import require_access
from .fortran_arrays import FortranArrays
from .fortran_scalars import DEFERRED
from .syntax import KEYWORD, bare, bracketed, names_in
from .values import RELATIONS

_OPTIONAL_KEYWORDS = frozenset("back boundary dim mask order pad".split())
_REQUIRED = {
    **dict.fromkeys("all any count lbound maxloc maxval minloc minval product size sum ubound".split(), 1),
    **dict.fromkeys("cshift eoshift index max min reshape scan verify".split(), 2),
}
"""How many arguments the intrinsics need that may be given more."""


def _may_be_final(storage: Storage) -> bool:
    type = storage.type
    return isinstance(type, Element) and bool(type.xpath("@extends | .//XevFinalBinding"))


class FortranFrame(FortranArrays):
    def bind(self, dummy: Symbol, actual: Element | None) -> None:
        if actual is not None and "pointer" not in dummy.flags and self._is_null(actual):
            actual = None
        if "optional" in dummy.flags:
            self.present[dummy] = actual is not None
        if actual is None:
            return
        if dummy.flags & {"varies", "conflicting", "conditional"}:
            raise Refusal(f"{dummy.name} of {self.body.name} is declared in an #if", self.at)
        if dummy.flags & {"procedure", "external"} or self.body.is_called(dummy):
            self._require_same_keywords(dummy, actual)
            self.meanings[dummy] = self.argument(actual)
            return
        parts = parts_of(actual, self.caller)
        last = parts[-1][0] if parts else None
        self._require_matching(dummy, actual, parts)
        self._require_target(dummy, actual, parts)
        if last is not None and "optional" in dummy.flags:
            self._note_presence(dummy, actual, parts)
        if dummy.flags & DEFERRED:
            self._bind_deferred(dummy, actual, parts)
        elif dummy.shape is not None:
            self._arrays[dummy] = self._array(dummy, actual, parts)
        else:
            self._bind_scalar(dummy, actual, parts)

    def _is_null(self, actual: Element) -> bool:
        is_named = actual.tag == CALL and name_of(actual[0]).lower() == "null"
        return is_named and self.site.facts.is_intrinsic_call(Expr(actual))

    def _require_same_keywords(self, dummy: Symbol, actual: Element) -> None:
        found = self.site.project.procedures_meant(name_of(actual), self.invocation.statement)
        if not self.body.keeps_keywords(dummy, self.body.bodies.of(found[0]) if len(found) == 1 else None):
            message = f"{self.body.name} calls {dummy.name} with keywords that this procedure may lack"
            raise Refusal(message, actual, "give its dummy arguments the same names")

    def extents_of(self, array: Symbol) -> list[int | None]:
        if array not in self._arrays:
            return super().extents_of(array)
        sizes = (self._size(array, dimension) for dimension in range(len(self._association(array).lower)))
        return [None if size is None else size.value for size in sizes]

    def code(self, element: Element) -> Element:
        head = element[0] if element.tag == INDEXED else element
        dummy = self.body.symbol(head) if head.tag == "SgVarRefExp" and not is_member(head) else None
        new = None
        if dummy in self._arrays:
            new = self._reference(dummy, element) if head is not element else self._whole(dummy, element)
        elif element.tag == CALL:
            new = self._inquiry(element)
        if new is not None:
            return bracketed(new) if element.get("paren") else new
        require_access(element, self.body, self.at)
        twin = super().code(element)
        if (
            element.tag == "XevSelectType"
            and not name_of(element)
            and name_of(twin[0][0]) != name_of(element[0][0])
        ):
            inner = self.program.symbol(name_of(element[0][0]), next(element.iterchildren("SgBasicBlock")))
            twin.set("name", str(self.meaning(inner, element[0][0])))
        elif element.tag == "XevSelectType" and name_of(element):
            inner = self.program.symbol(name_of(element), next(element.iterchildren("SgBasicBlock")))
            twin.set("name", str(self.meaning(inner, element)))
        if twin.tag == INDEXED and twin[0].tag == "SgDotExp" and not len(element[0]):
            return node("SgDotExp", twin[0][0], node(INDEXED, twin[0][1], twin[1]), **dict(twin.attrib))
        return twin

    def length_of(self, text: Symbol) -> int | str | None:
        length, actual = super().length_of(text), self.actuals.get(text)
        if length != "*" or actual is None:
            return length
        if actual.tag == "SgStringVal":
            return len(actual.get("value", ""))
        parts = parts_of(actual, self.caller)
        return text_length(parts[-1][0], self.caller) if parts and parts[-1][0] else None

    def rebuilt(self, element: Element) -> Element:
        """An absent argument that is passed on is left out, if no later one depends on its position."""
        if element.tag != "SgExprListExp" or parent_of(element).tag != CALL:
            return super().rebuilt(element)
        items = list(element)
        for item in reversed(element):
            value = item[0] if item.tag == KEYWORD else item
            is_absent = value.tag == "SgVarRefExp" and self.present.get(self.body.symbol(value)) is False
            is_last = all(later.tag == KEYWORD for later in items[items.index(item) + 1 :])
            if is_absent and is_last and self._is_optional(item, value):
                items.remove(item)
        return node("SgExprListExp", *map(self.code, items))

    def _is_optional(self, item: Element, value: Element) -> bool:
        """Whether its call can surely do without it."""
        head = parent_of(parent_of(item))[0]
        if not self._is_intrinsic(head):
            passed = receiver(value, self.body.bodies)
            return passed is not None and "optional" in passed[1].flags
        if item.tag == KEYWORD:
            return name_of(item).lower() in _OPTIONAL_KEYWORDS
        return parent_of(item).index(item) >= _REQUIRED.get(name_of(head).lower(), len(parent_of(item)))

    def local(self, symbol: Symbol, use: Element) -> Element | str:
        if symbol in self._arrays:  # In a directive.
            return self._arrays[symbol].code
        if "dummy" not in symbol.flags:
            return super().local(symbol, use)
        # It is absent, as is an allocatable that is not allocated.
        if symbol.flags & {"procedure", "external", *DEFERRED}:
            raise Refusal(
                f"{symbol.name} is absent here, and {self.body.name} may still name it", [use, self.at]
            )
        shape = None if symbol.shape is None else node("SgExprListExp", *(triplet() for _ in symbol.shape))
        model = self._of_any_length(symbol) if text_length(symbol, self.body) == "*" else symbol
        return self.declared(replace(model, flags={"allocatable"}, shape=shape))

    def formula(self) -> Element | None:
        body, only = self.body, self.only_statement(self.body.executable)
        result = body.result
        if (
            result is None
            or only is None
            or only.get("label")
            or not len(only)
            or only[0].tag != "SgAssignOp"
        ):
            return None
        target, value = only[0]
        names = [body.symbol(name) for name in names_in(value)]
        if (
            not Expr(target).name
            or body.symbol(target) is not result
            or result in names
            or result.shape is not None
        ):
            return None
        spellings = {(body.site.type_of(Expr(side)) or str(id(side))).lower() for side in (target, value)}
        is_test = self._is_default_logical(target) and self._is_default_logical(value)
        if type_key(result, body)[0] in ("SgTypeString", "SgClassType") or not (
            is_test or len(spellings) == 1
        ):
            return None
        return bracketed(bare(self.code(value)))

    def _is_default_logical(self, value: Element) -> bool:
        if value.tag in ("SgAndOp", "SgOrOp", "SgNotOp"):
            return all(map(self._is_default_logical, statements_of(value)))
        return value.tag in RELATIONS or (self.body.site.type_of(Expr(value)) or "").lower() == "logical"

    def _require_no_finalisation(self) -> None:
        """The copy's variables last to the end of the calling statement."""
        body = self.body
        own = (s for s in body.uses if body.is_local(s) and s not in body.dummies and s.type is not None)
        for symbol in own if self.site.project.mentioning("final") else ():
            if self._has_part(symbol, _may_be_final):
                raise Refusal(f"{symbol.name} of {body.name} may be finalised when it returns", self.at)

    def copied_body(self) -> Element:
        body = self.body
        block = self.copied(body.executable)
        if label := body.element.get("elabel"):
            block.append(node("SgLabelStatement", nlabel=label))
        if body.result is not None:
            self._require_no_finalisation()
            if "pointer" in body.result.flags or text_length(body.result, body) == "*":
                raise Refusal(f"the result of {body.name} is a pointer, or has an assumed length", self.at)
            self.result = Expr.variable(str(self.meaning(body.result, body.element))).element
            if body.result.shape is not None and body.result.shape.find(TRIPLET) is not None:
                self.result.set("paren", "1")  # The bounds of a call's value start at 1.
        return block
