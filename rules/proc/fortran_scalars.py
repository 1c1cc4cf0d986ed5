"""Inlining in Fortran: what scalar, pointer and allocatable dummies become."""

from collections.abc import Callable
from dataclasses import replace

from xevolver.api import (
    CALL,
    ENTITY,
    INDEXED,
    NULL,
    TRIPLET,
    Element,
    Expr,
    Refusal,
    Storage,
    Symbol,
    duplicate,
    is_inside,
    name_of,
    node,
    parent_of,
)

from .arrays import triplet
from .body import Body, call_taking, receiver
from .designators import Part, has_rank, may_be_array, parts_of, text_length, type_key
from .fortran_scope import FortranScope
from .frame import Invocation, Opening
from .syntax import bracketed, designator_of, is_name, shallow

DEFERRED = frozenset({"allocatable", "pointer"})
_LITERALS = ("SgIntVal", "SgFloatVal", "SgBoolValExp", "SgComplexVal")
_MODEST_REAL = 1024
"""Arithmetic on a larger constant may overflow as it is compiled."""


def _is_reset(storage: Storage) -> bool:
    marks = "@extends | .//SgAssignInitializer | .//SgAggregateInitializer | .//SgContainsStatement"
    is_marked = isinstance(storage.type, Element) and storage.type.xpath(marks)
    return bool(is_marked or storage.flags & {"unknown", "allocatable"})


class FortranScalars(FortranScope):
    def __init__(self, body: Body, invocation: Invocation) -> None:
        super().__init__(body, invocation)
        self._presence: dict[Symbol, Element] = {}
        """For optional dummies whose actual may itself be absent."""

    def _require_matching(self, dummy: Symbol, actual: Element, parts: list[Part]) -> None:
        body, last = self.body, parts[-1][0] if parts else None
        if dummy.shape is None and body.element.get("elemental") and may_be_array(actual, self.caller):
            raise Refusal(f"the elemental {body.name} may be given an array here", actual, "write the loop")
        own, given = type_key(dummy, body), type_key(last, self.caller) if last else ("", None)
        type, passed = body.program.scalar_type(dummy), last and self.caller.program.scalar_type(last)
        is_class = type is not None and type.get("polymorphic")
        if given[0] and not is_class and (own[0] != given[0] or (own[1] and given[1] and own != given)):
            raise Refusal(f"this argument does not have the type of {dummy.name}", actual)
        if type is None or own[0] != "SgClassType":
            return
        is_given_class = isinstance(passed, Element) and bool(passed.get("polymorphic"))
        is_same = isinstance(passed, Element) and name_of(passed).lower() == name_of(type).lower()
        if is_given_class and not is_class:
            raise Refusal(f"only one of {dummy.name} and its argument is polymorphic", actual)
        for use in body.uses.get(dummy, ()) if is_class and not (is_same and is_given_class) else ():
            if use.tag != ENTITY and not self._takes_any_extension(use, is_same):
                message = f"this needs the declared type of {dummy.name}, and the argument may have another"
                raise Refusal(message, [use, actual], "pass a variable that is declared as the dummy is")
        if "out" in dummy.flags and not dummy.flags & DEFERRED and self._has_part(dummy, _is_reset):
            raise Refusal(f"INTENT(OUT) may reset or finalise the components of {dummy.name}", actual)

    def _takes_any_extension(self, use: Element, is_same_type: bool) -> bool:
        """Whether a component is selected from a polymorphic dummy, or it is passed on as one."""
        whole = designator_of(use)
        passed = receiver(whole, self.body.bodies)
        is_class = passed and passed[1].type is not None and passed[1].type.get("polymorphic")
        return whole.tag == "SgDotExp" or bool(is_class or (is_same_type and call_taking(whole) is not None))

    def _require_target(self, dummy: Symbol, actual: Element, parts: list[Part]) -> None:
        """During a call, a TARGET dummy lets pointers reach an argument that is not one."""
        is_target = any(symbol and symbol.flags & {"target", "pointer"} for symbol, _ in parts)
        if "target" not in dummy.flags or (is_target and "value" not in dummy.flags):
            return
        for use in self.body.uses.get(dummy, ()):
            for outer in use.iterancestors("SgPointerAssignOp", CALL):
                if outer.tag != CALL or name_of(outer[0]).lower() in ("c_loc", "associated"):
                    message = f"{self.body.name} points at {dummy.name}, whose argument is not a TARGET"
                    raise Refusal(message, actual, "pass a variable that is declared TARGET")

    def _has_part(self, variable: Symbol, test: Callable[[Storage], bool]) -> bool:
        """Whether it or a component passes the test. What a pointer leads to is no part of it."""
        pending, seen = [self.body.facts.storage(variable)], set()
        for storage in pending:
            if test(storage):
                return True
            if "pointer" not in storage.flags and storage.type not in seen:
                seen.add(storage.type)
                pending += storage.members()
        return False

    def _is_read_only(self, parts: list[Part]) -> bool:
        """Whether the caller could not assign to the argument."""
        first = parts[0][0] if parts else None
        if first is None or any(symbol and "pointer" in symbol.flags for symbol, _ in parts):
            return not parts
        if "associate" in first.flags and first.value is not None:
            return self._is_read_only(parts_of(first.value, self.caller))
        home = self.site.facts.home_of(first) if "protected" in first.flags else None
        is_protected = "protected" in first.flags and not (home and is_inside(self.at, home.element))
        return is_protected or bool(first.flags & {"parameter", "in"})

    def _note_presence(self, dummy: Symbol, actual: Element, parts: list[Part]) -> None:
        last, lists = parts[-1]
        assert last is not None
        tests = {"allocatable": "allocated", "pointer": "associated"}
        asked = [tests[flag] for flag in last.flags & DEFERRED if not dummy.flags & DEFERRED]
        asked += ["present"] * ("optional" in last.flags)
        if lists or not asked:
            return
        if len(asked) > 1 or "value" in dummy.flags or actual.find(".//SgExprListExp") is not None:
            raise Refusal(
                f"the argument for {dummy.name} may be absent in a way that cannot be copied", actual
            )
        del self.present[dummy]
        self._presence[dummy] = self.site.intrinsic(asked[0], Expr(actual)).element

    def _bind_deferred(self, dummy: Symbol, actual: Element, parts: list[Part]) -> None:
        last = parts[-1][0] if parts else None
        if last is None or not last.flags & dummy.flags & DEFERRED or parts[-1][1]:
            raise Refusal(f"{dummy.name} is a pointer or allocatable, and its argument is not", actual)
        self.meanings[dummy] = variable = self._frozen(actual)
        if {"out", "allocatable"} <= dummy.flags:
            test = self.site.intrinsic("allocated", Expr(variable))
            source = "if ({test}) deallocate({x})"
            if dummy in self._presence:
                source = "if ({given}) then\n" + source + "\nend if"
            given = {"given": Expr(self._presence[dummy])} if dummy in self._presence else {}
            [reset] = self.site.statements(source, test=test, x=Expr(variable), **given)
            self.steps.append(duplicate(reset.element))

    def _frozen(self, designator: Element) -> Element:
        """A copy whose subscripts are evaluated now."""
        if designator.tag in ("SgDotExp", INDEXED, "SgExprListExp", TRIPLET):
            twin = shallow(designator)
            is_list = designator.tag in ("SgExprListExp", TRIPLET)
            twin.extend(self._subscript(part) if is_list else self._frozen(part) for part in designator)
            return twin
        return duplicate(designator)

    def _subscript(self, item: Element) -> Element:
        if item.tag in (TRIPLET, NULL):
            return self._frozen(item)
        value = self.argument(item)
        if self.is_stable(item):
            return value
        return self._stored("at", self.site.type_of(Expr(item)) or self.site.wide_integer, value)

    def _stored(self, stem: str, type: str, value: Element) -> Element:
        name = self.temporary(stem, type)
        self.steps.append(self.assigned(name, value))
        return Expr.variable(name).element

    def _is_movable(self, parts: list[Part]) -> bool:
        """Whether the call could make the same designator stand for other memory."""
        pointers = [symbol for symbol, _ in parts if symbol is None or "pointer" in symbol.flags]
        moves = (
            s for s in self.body.block.iter("SgPointerAssignOp", "SgNullifyStatement", "SgAllocateStatement")
        )
        is_open = any(write.is_to_unknown_memory and not write.is_input_or_output for write in self.effects)
        plain = [
            actual
            for dummy, actual in self.actuals.items()
            if not dummy.flags & DEFERRED and type_key(dummy, self.body)[0] != "SgClassType"
        ]
        is_set = bool(parts) and any(
            w.symbol is parts[0][0] and w.reference not in plain for w in self.effects
        )
        return bool(pointers) and (is_open or is_set or next(moves, None) is not None)

    def _associated(self, dummy: Symbol, actual: Element) -> Element:
        """ASSOCIATE evaluates it once, as a call does."""
        if dummy in self._presence:
            raise Refusal(f"the argument for {dummy.name} may be absent, and is not a plain variable", actual)
        value, name = self.argument(actual), self.fresh(dummy.name)
        [construct] = self.site.statements(
            "associate ({name} => {value})\nend associate", name=name, value=Expr(value)
        )
        self.steps.append(Opening([duplicate(construct.element)]))
        self._in_block.add(name.lower())
        return Expr.variable(name).element

    def _bind_scalar(self, dummy: Symbol, actual: Element, parts: list[Part]) -> None:
        body = self.body
        uses = [use for use in body.uses.get(dummy, ()) if use.tag != ENTITY]
        is_changed, is_text = body.may_change(dummy), type_key(dummy, body)[0] == "SgTypeString"
        first = parts[0][0] if parts else None
        is_constant = self._is_read_only(parts)
        is_variable = (
            bool(parts) and not (is_constant and is_changed) and not self._is_loop_index(actual, is_changed)
        )
        if any(has_rank(part, self.caller) and part[0] and part[0].shape is not None for part in parts):
            raise Refusal(f"an array is passed for the scalar {dummy.name}", actual)
        is_listed = dummy.name in body.directed and (
            not Expr(actual).name
            or "parameter" in (first.flags if first else ())
            or self._is_repeated(dummy, actual)
        )
        has_parts = body.needs_name(dummy)
        if "value" in dummy.flags:
            is_variable &= not is_changed and self.is_stable(actual)
        if is_text:
            self._bind_text(dummy, actual, parts if is_variable else [])
        elif not self.invocation.takes_literals and self._is_constant_scalar(dummy, actual):
            self._copy_in(dummy, actual)
        elif is_variable and not (is_listed and not is_changed):
            if not Expr(actual).name and any(
                parent_of(parent_of(use)).tag in ("SgFortranDo", "SgImpliedDo")
                and parent_of(use).tag == "SgAssignOp"
                and parent_of(use)[0] is use
                for use in uses
            ):
                raise Refusal(f"{dummy.name} is a DO variable, and its argument is not a plain name", actual)
            self.meanings[dummy] = (
                self._associated(dummy, actual) if self._is_movable(parts) else self._frozen(actual)
            )
            self._note_value(dummy, actual)
        elif not (is_changed or is_listed or parts or has_parts) and self._is_cheap(actual):
            value = self.argument(actual)
            self.meanings[dummy] = bracketed(value) if len(value) and value.tag != "SgComplexVal" else value
            self._note_value(dummy, actual)
        elif type_key(dummy, body)[0] == "SgClassType":
            if is_changed:
                raise Refusal(f"{dummy.name} would need a copy of a derived type", actual)
            self.meanings[dummy] = self._associated(dummy, actual)
        else:
            self._copy_in(dummy, actual)

    def _of_any_length(self, text: Symbol) -> Symbol:
        """An allocatable like a dummy of assumed length."""
        assert text.type is not None
        type = duplicate(text.type)
        type[0] = node("SgColonShapeExp")
        return replace(text, type=type, flags={"allocatable"})

    def _copy_in(self, dummy: Symbol, actual: Element, model: Symbol | None = None) -> None:
        value = self.argument(actual)
        self.meanings[dummy] = name = self.declared(model or dummy, "target")
        self.steps.append(self.assigned(name, value))

    def _is_loop_index(self, actual: Element, is_changed: bool) -> bool:
        """The call cannot change it, but a compiler would not believe that of the copy."""
        loops = (loop for loop in self.at.iterancestors("SgFortranDo") if len(loop[0]))
        return is_changed and Expr(actual).name.lower() in (name_of(loop[0][0]).lower() for loop in loops)

    def _is_repeated(self, dummy: Symbol, actual: Element) -> bool:
        """A directive may list a variable only once."""
        others = (
            Expr(a).name.lower()
            for d, a in self.actuals.items()
            if d is not dummy and d.name in self.body.directed
        )
        return Expr(actual).name.lower() in others

    def _is_cheap(self, actual: Element) -> bool:
        is_literal = actual.tag in _LITERALS or (actual.tag == "SgMinusOp" and actual[0].tag in _LITERALS)
        is_integer = self.site.program.integer_type(actual, self.at) is not None
        return is_literal or (is_integer and self.is_stable(actual) and actual.find(f".//{CALL}") is None)

    def _note_value(self, dummy: Symbol, actual: Element) -> None:
        value = self.value_of(actual)
        if isinstance(value, int | float | str) and not self.body.may_change(dummy):
            self.known[dummy] = value
        is_modest = dummy in self.known and not (isinstance(value, float) and abs(value) > _MODEST_REAL)
        if not is_modest and self._is_constant_scalar(dummy, actual):
            self.unvalued.add(dummy)

    def _is_constant_scalar(self, dummy: Symbol, actual: Element) -> bool:
        symbols = (self.caller.symbol(name) for name in actual.iter("SgVarRefExp") if is_name(name))
        is_number = type_key(dummy, self.body)[0] in ("SgTypeInt", "SgTypeFloat", "SgTypeComplex")
        is_written = is_number and all("parameter" in symbol.flags for symbol in symbols)
        return is_written or self.value_of(actual) is not None

    def _bind_text(self, dummy: Symbol, actual: Element, parts: list[Part]) -> None:
        length, last = text_length(dummy, self.body), parts[-1][0] if parts else None
        is_cut = any(parent_of(use).tag == INDEXED for use in self.body.uses.get(dummy, ()))
        if last is not None and not last.flags & {"unknown", "associate"}:
            is_substring = len(parts[-1][1]) > (last.shape is not None)
            is_whole = not is_substring and not last.flags & DEFERRED
            if is_whole and length is not None and length in ("*", text_length(last, self.caller)):
                self.meanings[dummy] = self._frozen(actual)
                return
            if not is_substring and isinstance(length, int) and not is_cut:
                cut = node("SgExprListExp", triplet(Expr.of(1), Expr.of(length)))
                variable = self._frozen(actual)
                holder = variable if variable.tag == "SgDotExp" else node("SgUnaryAddOp", variable)
                holder.replace(holder[-1], node(INDEXED, holder[-1], cut))
                self.meanings[dummy] = holder if holder is variable else duplicate(holder[0])
                return
        text = (
            actual.get("value", "") if actual.tag == "SgStringVal" and not actual.get("hollerith") else None
        )
        is_changed = self.body.may_change(dummy)
        if (
            text is not None
            and not self.body.needs_name(dummy)
            and not is_changed
            and length in ("*", len(text))
        ):
            self.meanings[dummy] = duplicate(actual)
            self._note_value(dummy, actual)
        elif length == "*" and parts:
            self.meanings[dummy] = self._associated(dummy, actual)
        elif length == "*":  # gfortran 12 cannot associate a name with a string that it computes.
            self._copy_in(dummy, actual, self._of_any_length(dummy))
        elif length != "*" and not (parts and is_changed):
            self._copy_in(dummy, actual)
        else:
            raise Refusal(f"{dummy.name} and its argument may differ in length", actual, "declare it LEN=*")
