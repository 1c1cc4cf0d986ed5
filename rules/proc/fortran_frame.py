"""Inlining in Fortran: binding the arguments, and copying the body."""

from dataclasses import replace

from xevolver.api import Element, Expr, Refusal, Symbol, is_member, node

from .arrays import triplet
from .designators import parts_of, text_length, type_key
from .fortran_arrays import FortranArrays
from .fortran_scalars import DEFERRED
from .syntax import (
    CALL,
    INDEXED,
    KEYWORD,
    TRIPLET,
    bare,
    bracketed,
    code_in,
    is_inside,
    name_of,
    names_in,
    parent_of,
)
from .values import RELATIONS


class FortranFrame(FortranArrays):
    def bind(self, dummy: Symbol, actual: Element | None) -> None:
        if "optional" in dummy.flags:
            self.present[dummy] = actual is not None
        if actual is None:
            return
        if dummy.flags & {"varies", "conflicting", "conditional"}:
            raise Refusal(f"{dummy.name} of {self.body.name} is declared in an #if", self.at)
        if dummy.flags & {"procedure", "external"} or self.body.is_called(dummy):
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
        self._require_access(element)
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

    def _require_access(self, element: Element) -> None:
        """To private components and to defined operators, from outside their module."""
        host = self.body.procedure.host
        is_at_home = host is not None and is_inside(self.at, host.element)
        is_operation = str(element.tag).endswith("Op") and parent_of(element).tag != "SgFortranDo"
        sees_all = is_at_home and self.body.block.find("SgUseStatement") is None
        if (
            is_operation
            and not sees_all
            and self.program.is_overloaded(element, self.body.statement_at(element).element)
        ):
            raise Refusal("this operator may be a procedure that the caller does not see", [element, self.at])
        if element.tag == "SgDotExp" and not is_at_home:
            for symbol, _ in parts_of(element, self.body)[1:]:
                listed = None if symbol is None or symbol.definition is None else parent_of(symbol.definition)
                is_closed = (
                    listed is not None
                    and listed.find("SgAttributeSpecificationStatement[@kind='1']") is not None
                )
                if symbol and ("private" in symbol.flags or (is_closed and "public" not in symbol.flags)):
                    raise Refusal(f"the component {symbol.name} is private", [element, self.at])

    def rebuilt(self, element: Element) -> Element:
        """An absent argument that is passed on is left out, if no later one depends on its position."""
        if element.tag != "SgExprListExp" or parent_of(element).tag != CALL:
            return super().rebuilt(element)
        items = list(element)
        for item in reversed(element):
            value = item[0] if item.tag == KEYWORD else item
            is_absent = value.tag == "SgVarRefExp" and self.present.get(self.body.symbol(value)) is False
            if is_absent and all(later.tag == KEYWORD for later in items[items.index(item) + 1 :]):
                items.remove(item)
        return node("SgExprListExp", *map(self.code, items))

    def local(self, symbol: Symbol, use: Element) -> Element | str:
        if symbol in self._arrays:  # In a directive.
            return self._arrays[symbol].code
        if "dummy" not in symbol.flags:
            return super().local(symbol, use)
        # It is absent, as is an allocatable that is not allocated.
        if symbol.flags & {"procedure", "external", *DEFERRED} or text_length(symbol, self.body) == "*":
            raise Refusal(
                f"{symbol.name} is absent here, and {self.body.name} may still name it", [use, self.at]
            )
        shape = None if symbol.shape is None else node("SgExprListExp", *(triplet() for _ in symbol.shape))
        return self.declared(replace(symbol, flags={"allocatable"}, shape=shape))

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
            return all(map(self._is_default_logical, code_in(value)))
        return value.tag in RELATIONS or (self.body.site.type_of(Expr(value)) or "").lower() == "logical"

    def copied_body(self) -> Element:
        body = self.body
        block = self.copied(body.executable)
        if label := body.element.get("elabel"):
            block.append(node("SgLabelStatement", nlabel=label))
        if body.result is not None:
            if "pointer" in body.result.flags or text_length(body.result, body) == "*":
                raise Refusal(f"the result of {body.name} is a pointer, or has an assumed length", self.at)
            self.result = Expr.variable(str(self.meaning(body.result, body.element))).element
            if body.result.shape is not None and body.result.shape.find(TRIPLET) is not None:
                self.result.set("paren", "1")  # The bounds of a call's value start at 1.
        return block
