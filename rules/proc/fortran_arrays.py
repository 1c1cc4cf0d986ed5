"""Inlining in Fortran: what references to array dummies become."""

from functools import cache, partial

from xevolver.api import (
    CALL,
    ENTITY,
    INDEXED,
    NULL,
    TRIPLET,
    Element,
    Expr,
    Refusal,
    Symbol,
    duplicate,
    name_of,
    node,
    parent_of,
)

from .arrays import Actual, Association, Axis, triplet
from .body import Body, call_taking, receiver
from .designators import Part, has_rank, may_be_array, parts_of, text_length, type_key
from .fortran_scalars import FortranScalars
from .frame import Invocation
from .syntax import KEYWORD, bracketed, names_in, shape

_SEE_ADDRESSES = ("is_contiguous", "c_loc", "loc")


class FortranArrays(FortranScalars):
    def __init__(self, body: Body, invocation: Invocation) -> None:
        super().__init__(body, invocation)
        self._arrays: dict[Symbol, Actual] = {}
        self._associations: dict[Symbol, Association] = {}

    def _array(self, dummy: Symbol, actual: Element, parts: list[Part]) -> Actual:
        assert dummy.shape is not None
        last, lists = parts[-1] if parts else (None, [])
        is_text = type_key(dummy, self.body)[0] == "SgTypeString"
        if is_text and text_length(dummy, self.body) not in (
            "*",
            (last and text_length(last, self.caller)) or 0,
        ):
            raise Refusal(f"the elements of {dummy.name} and of its argument may differ in length", actual)
        if "value" in dummy.flags:
            raise Refusal(f"the array {dummy.name} is passed by value", actual)
        if self._is_read_only(parts) and self.body.defines(dummy):
            raise Refusal(f"{self.body.name} may assign to {dummy.name}, whose argument is constant", actual)
        is_plain = (
            last is not None and last.shape is not None and len(lists) <= 1 and "unknown" not in last.flags
        )
        is_plain &= not any(has_rank(part, self.caller) for part in parts[:-1]) and not self._is_movable(
            parts
        )
        items = list(lists[0]) if lists else []
        if (
            last is not None
            and last.shape is not None
            and is_plain
            and not any(i.tag != TRIPLET and may_be_array(i, self.caller) for i in items)
        ):
            return self._of_variable(self._frozen(actual), last, is_local=len(parts) == 1)
        is_shaped = self._is_shaped(dummy)
        is_list = actual.tag == "SgAggregateInitializer" or (
            last is not None and last.shape is not None and len(last.shape) == 1 and not lists
        )
        if not is_shaped and not (is_list and not any(has_rank(part, self.caller) for part in parts[:-1])):
            hint = "pass an array or a section, or give the dummy an assumed shape"
            raise Refusal(f"the rank and bounds of the argument for {dummy.name} are not known", actual, hint)
        name = self._associated(dummy, actual)
        ranks = node("SgExprListExp", *(triplet() for _ in (dummy.shape if is_shaped else [0])))
        return self._of_variable(name, Symbol(name_of(name), {"pointer"}, shape=ranks), is_local=False)

    @staticmethod
    def _is_shaped(dummy: Symbol) -> bool:
        assert dummy.shape is not None
        return dummy.shape[-1].tag == TRIPLET and dummy.shape[-1][1].tag == NULL

    def _of_variable(self, code: Element, array: Symbol, is_local: bool) -> Actual:
        assert array.shape is not None
        reference = code[1] if code.tag == "SgDotExp" else code
        items = list(reference[1]) if reference.tag == INDEXED else [triplet() for _ in array.shape]
        named = duplicate(reference[0] if reference.tag == INDEXED else reference)
        whole = node("SgDotExp", code[0], named) if code.tag == "SgDotExp" else named
        storage = self.site.facts.storage(array)
        declared = storage.bounds or [(None, None)] * len(items)

        def bound(position: int, end: int) -> Expr:
            written = declared[position][end]
            is_literal = written is not None and next(names_in(written.element), None) is None
            if written is not None and (is_literal or (is_local and self._keeps(written, array))):
                return self.site.sealed(written)
            return self.site.intrinsic(("lbound", "ubound")[end], Expr(whole), position + 1)

        def axis(position: int, item: Element) -> Axis:
            is_range = item.tag == TRIPLET
            first = Expr(item[0]) if is_range and item[0].tag != NULL else bound(position, 0)
            step = Expr(item[2]) if is_range else Expr.of(1)

            def extent() -> Expr:
                last = Expr(item[1]) if is_range and item[1].tag != NULL else bound(position, 1)
                return last - first + 1 if step.value == 1 else (last - first + step) / step

            start = Expr.of(0) if is_range else Expr(item) - first
            return Axis(position, first, step, extent, start, item if is_range else None)

        ranges = [position for position, item in enumerate(items) if item.tag == TRIPLET]
        is_full = [item.tag == TRIPLET and item[0].tag == item[1].tag == NULL for item in items]
        is_packed = "gapped" not in storage.flags and "pointer" not in array.flags
        is_packed &= all(Expr(items[p][2]).value == 1 for p in ranges) and all(
            is_full[: max(ranges, default=0)]
        )
        axes = [axis(position, items[position]) for position in ranges or range(len(items))]
        return Actual(code, whole, items, axes, is_packed)

    def _keeps(self, bound: Expr, array: Symbol) -> bool:
        """Whether a bound in the caller's declaration still has its value, and keeps it through the call."""
        program = self.site.program
        if (
            self.site.facts.home_of(array) != self.caller.procedure
            or bound.element.find(f".//{CALL}") is not None
        ):
            return False
        for name in names_in(bound.element):
            symbol = self.caller.named(name_of(name))
            is_own = "dummy" in symbol.flags and not self.caller.may_change(symbol)
            is_host_free = self.caller.block.find("SgContainsStatement") is None or "in" in symbol.flags
            is_fixed = "parameter" in symbol.flags or (is_own and is_host_free)
            if not is_fixed or program.symbol(name_of(name), self.at) is not symbol:
                return False
        return True

    def _on_entry(self, dummy: Symbol, bound: Element) -> Expr:
        """A bound of a dummy, which is evaluated before the body runs."""
        body, value = self.body, self.code(bound)
        symbols = [body.symbol(name) for name in names_in(bound) if name.tag == "SgVarRefExp"]
        is_quiet = not any(not body.is_local(w.symbol) or w.symbol.common is not None for w in body.writes)
        is_fixed = all(
            "parameter" in s.flags or (not body.may_change(s) if "dummy" in s.flags else is_quiet)
            for s in symbols
        )
        if is_fixed and all(self._is_intrinsic(call[0]) for call in bound.iter(CALL)):
            return Expr(bracketed(value) if self.program.expander.used_by(bound) else value)
        if dummy in self._presence:
            raise Refusal(f"the bounds of the optional {dummy.name} may change in {body.name}", self.at)
        is_default = (body.site.type_of(Expr(bound)) or "integer").lower() == "integer"
        return Expr(self._stored("bound", "integer" if is_default else self.site.wide_integer, value))

    def _association(self, dummy: Symbol) -> Association:
        if dummy not in self._associations:
            assert dummy.shape is not None
            bounds = self.body.facts.storage(dummy).bounds
            evaluated = partial(self._on_entry, dummy)
            lower = [Expr.of(1) if first is None else evaluated(first.element) for first, _ in bounds]

            @cache
            def upper(dimension: int) -> Expr | None:
                last = bounds[dimension][1]
                is_open = dimension == len(bounds) - 1 and "open" in self.body.facts.storage(dummy).flags
                is_one = is_open and last is not None and not self._is_indexed(dummy)
                return None if last is None or (is_open and not is_one) else evaluated(last.element)

            found = Association(self._arrays[dummy], lower, upper, self.site, self.invocation.is_in_bounds)
            found.is_shaped = self._is_shaped(dummy)
            self._associations[dummy] = found
        return self._associations[dummy]

    def _is_indexed(self, dummy: Symbol) -> bool:
        """Before `*` existed, a last extent of 1 meant the same."""
        uses = (use for use in self.body.uses[dummy] if use.tag != ENTITY)
        return all(parent_of(use).tag == INDEXED and parent_of(use)[1].find(TRIPLET) is None for use in uses)

    def _reference(self, dummy: Symbol, reference: Element) -> Element:
        self._require_no_view_of_copy(dummy, reference)
        association, items = self._association(dummy), list(reference[1])
        subscripts = [self._operand(item) for item in items]
        if any(may_be_array(item, self.body) for item in items) and not association.is_direct:
            raise self._no_section(dummy, reference)
        if any(item.tag == TRIPLET for item in items):
            if (section := association.section(subscripts)) is None:
                raise self._no_section(dummy, reference)
            return section
        if not association.is_direct and not all(self._is_intrinsic(c[0]) for c in reference[1].iter(CALL)):
            raise self._no_section(dummy, reference)
        if not association.actual.is_contiguous and self._may_start_sequence(reference):
            raise Refusal(
                f"an element of {dummy.name} is passed on, and its argument may have gaps",
                [reference, self.at],
            )
        return association.element([Expr(subscript) for subscript in subscripts])

    def _is_packed(self, dummy: Symbol) -> bool:
        """Whether its elements are adjacent whatever is passed."""
        return not self._is_shaped(dummy) or "contiguous" in dummy.flags

    def _require_no_view_of_copy(self, dummy: Symbol, use: Element) -> None:
        """A call packs an argument that has gaps, and the copy of the body does not."""
        if not self._is_packed(dummy) or self._arrays[dummy].is_contiguous:
            return
        call, parent = call_taking(use), parent_of(use)
        name = "" if call is None else name_of(call[0]).lower()
        is_passed = call is not None and self.program.callee(call, call) and not self._is_intrinsic(call[0])
        is_seen = name in _SEE_ADDRESSES or (is_passed and self.site.project.mentioning("is_contiguous"))
        if parent.tag == "SgPointerAssignOp":
            pointer, bounds = (parts_of(parent[0], self.body) or [(None, [])])[-1]
            is_seen = pointer is None or "contiguous" in pointer.flags or bool(bounds)
        if is_seen:
            message = f"this may count on {dummy.name} being contiguous, and its argument may have gaps"
            raise Refusal(message, [use, self.at], "pass a contiguous array")

    def _operand(self, item: Element) -> Element:
        twin = self.code(item)
        for part, own in zip(twin, item, strict=True) if item.tag == TRIPLET else [(twin, item)]:
            if self.body.site.sealed(Expr(own)).element is not own:
                part.attrib.update({"paren": "1", "sealed": "1"})
        return twin

    def _no_section(self, dummy: Symbol, use: Element) -> Refusal:
        hint = "add `inbounds` if the procedure stays within the argument's columns"
        return Refusal(
            f"this part of {dummy.name} need not be a section of its argument", [use, self.at], hint
        )

    def _may_start_sequence(self, argument: Element) -> bool:
        """Whether it goes to a dummy that may be an array of explicit shape or assumed size."""
        call = call_taking(argument)
        if call is None or self.program.callee(call, call) is None or self._is_intrinsic(call[0]):
            return False
        passed = receiver(argument, self.body.bodies)
        if passed is None:
            has_interface = len(call[0]) or self.body.symbol(call[0]).flags & {"procedure", "unknown"}
            return not has_interface or argument.tag == INDEXED
        dimensions = passed[1].shape
        return (
            dimensions is not None
            and dimensions[-1].tag != "XevAssumedRank"
            and not self._is_shaped(passed[1])
        )

    def _may_be_pointed_at(self, dummy: Symbol, use: Element) -> bool:
        """Whether it may be passed to a pointer, which takes its bounds."""
        call = call_taking(use)
        if "target" not in dummy.flags or call is None or call.tag != CALL or self._is_intrinsic(call[0]):
            return False
        passed = receiver(use, self.body.bodies)
        return "pointer" in passed[1].flags if passed else not self._may_start_sequence(use)

    def _whole(self, dummy: Symbol, use: Element) -> Element:
        self._require_no_view_of_copy(dummy, use)
        actual, association = self._arrays[dummy], self._association(dummy)
        is_pointed_at = self._may_be_pointed_at(dummy, use)
        is_passed = call_taking(use) is not None and not self._is_intrinsic(
            next(use.iterancestors(CALL, INDEXED))[0]
        )
        is_open = (
            "open" in self.body.facts.storage(dummy).flags
            and self.body.facts.storage(dummy).bounds[-1][1] is None
        )
        is_as_given = (association.is_shaped and not is_pointed_at) or is_open
        if is_passed and (is_as_given or self._may_start_sequence(use)):
            return duplicate(actual.code)
        if is_passed and dummy in self._presence:
            raise Refusal(f"the optional {dummy.name} is passed on with a shape of its own", [use, self.at])
        if any(lower.value != 1 for lower in association.lower) and (
            is_pointed_at or self._shows_bounds(use)
        ):
            raise Refusal(
                f"this takes the lower bounds of {dummy.name}", [use, self.at], f"write {dummy.name}(:)"
            )
        if (section := association.whole()) is None:
            raise self._no_section(dummy, use)
        return section

    def _shows_bounds(self, use: Element) -> bool:
        parent = parent_of(use)
        if parent.tag == "SgAssignOp" and parent[1] is use:
            parts = parts_of(parent[0], self.body)
            return (
                not parts
                or parts[-1][0] is None
                or ("allocatable" in parts[-1][0].flags and not parts[-1][1])
            )
        call = call_taking(use)
        is_asked = call is not None and name_of(call[0]).lower() in ("lbound", "ubound")
        is_allocation = parent.tag == KEYWORD and call is None
        return (
            is_asked
            or is_allocation
            or parent.tag in ("SgPointerAssignOp", "SgAssignInitializer")
            or parent_of(parent).tag in ("SgConstructorInitializer", "XevSelectType")
        )

    def _inquiry(self, call: Element) -> Element | None:
        """PRESENT, IS_CONTIGUOUS, SIZE, LBOUND or UBOUND of a dummy."""
        name = name_of(call[0]).lower()
        if name not in ("present", "is_contiguous", "size", "lbound", "ubound") or not self._is_intrinsic(
            call[0]
        ):
            return None
        given = sorted(call[1], key=lambda item: item.tag == KEYWORD and name_of(item).lower() != "array")
        first, *rest = (item[0] if item.tag == KEYWORD else item for item in given)
        dummy = self.body.symbol(first) if name_of(first) else None
        if name == "present" and dummy in self.present:
            return node("SgBoolValExp", value=str(int(self.present[dummy])))
        if name == "present":
            return duplicate(self._presence[dummy]) if dummy in self._presence else None
        if dummy is None or dummy not in self._arrays or call[1].xpath("*[@name='kind' or @name='KIND']"):
            return None
        if name == "is_contiguous":
            return node("SgBoolValExp", value="1") if self._is_packed(dummy) else None
        lowers = self._association(dummy).lower
        dimension = (
            self.values.of(rest[0])
            if len(rest) == 1
            else 1
            if name == "size" and not rest and len(lowers) == 1
            else None
        )
        if not isinstance(dimension, int) or not 0 < dimension <= len(lowers):
            return None
        if (size := self._size(dummy, dimension - 1)) is None:
            return None
        lower = lowers[dimension - 1]
        if name == "size" or lower.value == 1:
            return (Expr.of(1) if name == "lbound" else size).element
        value, empty = (lower, 1) if name == "lbound" else (lower + size - 1, 0)
        value = value if lower.value is not None else self.site.intrinsic("int", value)
        if (size.value or 0) > 0:
            return bracketed(value.copy())
        return self.site.intrinsic("merge", value, empty, size.compared(">", 0)).element

    def _size(self, dummy: Symbol, dimension: int) -> Expr | None:
        """If it can, without the other subscripts, so that loop rules see that it is invariant."""
        association = self._association(dummy)
        axis = association.axes[dimension] if association.is_shaped else None
        if axis is not None and axis.whole is not None and shape(axis.whole) == shape(triplet()):
            is_open = axis.extent().value is None
            return (
                self.site.intrinsic("size", Expr(association.actual.array), axis.position + 1)
                if is_open
                else Expr.of(max(axis.extent().value or 0, 0))
            )
        extent = axis.extent() if axis is not None else association.extent(dimension)
        return (
            None
            if extent is None
            else self.site.intrinsic("int", self.site.intrinsic("max", extent, 0))
            if extent.value is None
            else Expr.of(max(extent.value, 0))
        )
