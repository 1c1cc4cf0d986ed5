"""C arrays with their dimensions permuted or padded, and the pointers that lead to their first rows."""

from collections.abc import Iterator
from functools import reduce

from xevolver.api import (
    INDEXED,
    Edit,
    Element,
    Expr,
    Refusal,
    Symbol,
    name_of,
    node,
    parent_of,
    replace,
    uncast,
)

from ..change import VOUCH, Change
from ..names import Passing
from ..values import Value, Values, are_equal, constant, times
from .names import BYTEWISE, SIZES, CNames
from .syntax import (
    ARRAY,
    EQUALITIES,
    call_of,
    extent,
    factors,
    initial_value,
    is_discarded,
    is_null,
    levels,
    null_test,
    own_designator,
    type_in,
)

Extent = list[Element]
"""The factors of its value. Empty if it is not stated."""


class Dimensions:
    def __init__(self, names: CNames, change: Change, is_vouched: bool) -> None:
        self.names = names
        self.change = change
        self.is_vouched = is_vouched
        self.moves_first = change.order[0] != 0
        self.family: dict[Symbol, list[Element]] = {}
        """With their declarations."""
        self._sizes: set[Element] = set()
        """The `sizeof`s that have been seen to."""

    def edits(self, arrays: list[Symbol], at: Element) -> Iterator[Edit]:
        names = self.names
        for array in arrays:
            shapes = [level for declaration in names.declarations(array) for level in levels(declaration)[:1]]
            if not any(self.change.is_made(shape, array.name) for shape in shapes):
                self._add(array, at)
        for entity, declarations in self.family.items():
            yield from (self._declared(d, entity, entity not in arrays) for d in declarations)
            for value, passing in names.sources(entity):
                yield from self._given(value, entity, passing)
        uses = [(own_designator(use), entity) for entity in self.family for use in names.references(entity)]
        for use, entity in uses:
            call = call_of(use)
            if call is not None and names.library_name(call) in BYTEWISE and call[1][0] is use:
                yield from self._bytewise(call, entity)
        for use, entity in uses:
            if self._sizes.isdisjoint(use.iterancestors()):
                yield from self._use(use, entity)

    def _add(self, entity: Symbol, at: Element) -> None:
        if entity in self.family:
            return
        names, rank = self.names, self.change.rank
        names.require_hidden_storage(entity, at)
        names.require_no_sections_in_directives(entity)
        self.family[entity] = names.declarations(entity)
        for declaration in (d for d in self.family[entity] if len(levels(d)) != rank):
            raise Refusal(
                f"{entity.name} is not declared as an array of {rank} dimensions", [at, declaration]
            )
        values = [value for value, _ in names.sources(entity)]
        for use in map(own_designator, names.references(entity)):
            for sink in names.sinks(use):
                self._add(sink, use)
            call = call_of(use)
            values += call[1][:2] if call is not None and names.library_name(call) in BYTEWISE[1:] else []
        for value in values:
            if other := names.designated(value):
                self._add(other, value)

    def _written(self, holder: Element) -> list[Extent]:
        return [[] if (size := extent(level)) is None else [size] for level in levels(holder)]

    def _extents(self, declaration: Element, entity: Symbol) -> list[Extent]:
        """If the first has to move and is not stated, it comes from the allocation or from another array."""
        names, own, value = self.names, self._written(declaration), initial_value(declaration)
        if own[0] or not self.moves_first:
            return own
        if value is not None and names.library_name(uncast(value)) in SIZES:
            return [self._count(uncast(value), own), *own[1:]]
        firsts = [self._written(other)[0] for others in self.family.values() for other in others]
        for holder, others in self.family.items():
            made = (uncast(value) for value, _ in names.sources(holder))
            firsts += (
                self._count(m, self._written(others[0])) for m in made if names.library_name(m) in SIZES
            )
        for first in filter(None, firsts):
            if all(self._means_the_same(factor, declaration) for factor in first):
                return [first, *own[1:]]
        hint = "declare it with both, as in `double a[n][m]`, or allocate it where it is declared"
        raise Refusal(
            f"the first extent of {entity.name} must be in its type, and is not known here", declaration, hint
        )

    def _means_the_same(self, code: Element, at: Element) -> bool:
        """Whether a copy has the same value there. That is checked again where arrays meet."""
        names, there = self.names, self.names.program(at).expander.macros.definitions
        if names.has_effects(code):
            return False
        is_in_body = bool(at.xpath("ancestor::SgFunctionDefinition"))
        for name in code.iter("SgVarRefExp"):
            known = names.program(code).expander.macros.definitions.get(name_of(name))
            symbol = names.lookup(name_of(name), name)
            is_seen = symbol is names.lookup(name_of(name), at) and (
                is_in_body or "parameter" in symbol.flags
            )
            if known != there.get(name_of(name)) or not (known or is_seen):
                return False
        return are_equal(names, at, lambda values: values.of(code) is not None)

    def _declared(self, declaration: Element, entity: Symbol, has_followed: bool) -> Edit:
        sizes = self._new(self._extents(declaration, entity))
        first = Expr(levels(declaration)[0]).copy()
        for level, size in zip(levels(node("SgInitializedName", first)), sizes, strict=True):
            if level.tag == ARRAY and size is not None:
                level[1:] = [size.copy()]
        return replace(
            Expr(levels(declaration)[0]), Expr(self.change.noted(first) if has_followed else first)
        )

    def _new(self, extents: list[Extent]) -> list[Expr | None]:
        def padded(old: Extent, pad: int) -> Expr:
            for factor in old:
                if any(self.names.entity(name) in self.family for name in factor.iter("SgVarRefExp")):
                    raise Refusal(
                        "an extent depends on an array that changes", factor, "put it in a variable first"
                    )
            if old[0].tag == "SgAsteriskShapeExp":
                return Expr(old[0])
            product = reduce(
                Expr.__mul__, (self.names.site.at(Expr(factor)).sealed(Expr(factor)) for factor in old)
            )
            return product + pad if pad else product

        pairs = zip(self.change.permuted(extents), self.change.pads, strict=True)
        return [padded(old, pad) if old else None for old, pad in pairs]

    def _are_equal(self, one: Extent, other: Extent, at: Element, passing: Passing | None = None) -> bool:
        """`other` is the callee's, if there is a call."""

        def product(values: Values, extent: Extent, passing: Passing | None) -> Value:
            return reduce(times, (values.of(factor, passing) for factor in extent), constant(1))

        if one == other and passing is None:
            return True
        return bool(one and other) and are_equal(
            self.names, at, lambda values: product(values, one, None) == product(values, other, passing)
        )

    def _require_alike(
        self, value: Element, given: list[Extent], entity: Symbol, passing: Passing | None
    ) -> None:
        own = self._extents(self._fullest(entity), entity)
        for dimension in range(0 if self.moves_first else 1, self.change.rank):
            if not self.is_vouched and not self._are_equal(given[dimension], own[dimension], value, passing):
                message = f"{self.names.text(value)} and {entity.name} may differ in extent {dimension + 1}"
                raise Refusal(message, [value, self._fullest(entity)], VOUCH)

    def _fullest(self, entity: Symbol) -> Element:
        """A function's own parameter, or a declaration with all extents."""
        declarations = self.family[entity]
        return (
            declarations[0]
            if "dummy" in entity.flags
            else max(declarations, key=lambda d: bool(self._written(d)[0]))
        )

    def _count(self, call: Element, inner: list[Extent]) -> Extent:
        """The number of rows in the size that an allocator, `memset` or `memcpy` is given."""
        names, name = self.names, self.names.library_name(call)
        parts = [factor for size in call[1][SIZES.get(name, 2) :] for factor in factors(size)]
        sizes = [part for part in parts if part.tag == "SgSizeOfOp"]
        unclear = Refusal(f"it is not clear how many rows this {name} is for", call, "write `n * sizeof *a`")
        left = [part for part in parts if part not in sizes]
        if len(sizes) != 1 or any(map(names.has_effects, left)):
            raise unclear
        self._sizes.add(sizes[0])
        measured = self._measured(sizes[0])
        if not all(measured) or len(measured) != len(names.layers(sizes[0]).levels.partition("*")[0]):
            raise unclear
        left += (factor for size in measured for factor in factors(size[0]))
        for wanted in (factor for size in reversed(inner[1:]) for factor in factors(size[0])):
            is_spelt = self.is_vouched and names.text(wanted)
            matches = [
                f
                for f in left
                if f is wanted or is_spelt == names.text(f) or self._are_equal([f], [wanted], call)
            ]
            if not matches:
                raise unclear
            left.remove(wanted if wanted in matches else matches[-1])
        if not left:
            raise unclear
        return left

    def _measured(self, size: Element) -> list[Extent]:
        """The extents of the operand of `sizeof`."""
        if type_in(size) is not None:
            return self._written(size)
        operand, depth = size[0], 0
        while operand.tag in (INDEXED, "SgPointerDerefExp"):
            operand, depth = operand[0], depth + 1
        entity = self.names.designated(operand)
        declarations = self.names.declarations(entity) if entity else []
        if not entity or not declarations or ("dummy" in entity.flags and not depth):
            return [[]]
        return max(map(self._written, declarations), key=lambda extents: all(extents))[depth:]

    def _resized(
        self, call: Element, extents: list[Extent], array: Element, is_padded: bool
    ) -> list[Element]:
        """The call's new arguments from its size on."""
        names = self.names
        for factor in extents[self.change.order[0]] if self.moves_first else ():
            if not self.is_vouched and not self._means_the_same(factor, call):
                raise Refusal(f"{names.text(factor)} may have another value here", [call, factor], VOUCH)
        if names.has_effects(array) or any(
            names.entity(n) in self.family for n in list(array.iter("SgVarRefExp"))[:-1]
        ):
            raise Refusal(f"{names.text(array)} cannot be named again in its size", array)
        count = self._new(extents)[0]
        assert count
        count = count if is_padded else count - self.change.pads[0]
        row = Expr(node("SgSizeOfOp", node("SgPointerDerefExp", Expr(array).copy())))
        return [count.copy(), row.element] if names.library_name(call) == "calloc" else [(count * row).copy()]

    def _given(self, value: Element, entity: Symbol, passing: Passing | None) -> Iterator[Edit]:
        names, call = self.names, uncast(value)
        name, own = names.library_name(call), self._extents(self._fullest(entity), entity)
        if other := names.designated(value):
            self._require_alike(value, self._extents(self._fullest(other), other), entity, passing)
        elif name in SIZES and name != "realloc" and passing is None:
            extents = [self._count(call, own), *own[1:]]
            self._require_alike(value, extents, entity, None)
            is_assigned = parent_of(value).tag == "SgAssignOp"
            array = parent_of(value)[0] if is_assigned else node("SgVarRefExp", name=entity.name)
            size = self._resized(call, extents, array, is_padded=True)
            kept = map(Expr, [*call[1][: SIZES[name]], *size])
            if name == "aligned_alloc" and any(self.change.pads):
                raise Refusal("the padded size need not be a multiple of the alignment", call)
            yield replace(Expr(value), Expr.call(name, *kept))
        elif not is_null(value):
            message = f"{entity.name} is given {names.text(value)}, which cannot have the new layout"
            raise Refusal(message, value, "give it a whole array, or memory from malloc")
        elif value.tag == "SgCastExp":
            yield replace(Expr(value), Expr(call))

    def _bytewise(self, call: Element, entity: Symbol) -> Iterator[Edit]:
        """Filling or copying the padding too does no harm."""
        names, own = self.names, self._extents(self._fullest(entity), entity)
        if names.library_name(call) != "memset":
            other = names.designated(call[1][1])
            if other is None:
                raise Refusal(f"this copies the bytes of {names.text(call[1][1])} in storage order", call)
            self._require_alike(call[1][1], self._extents(self._fullest(other), other), entity, None)
        extents = [self._count(call, own), *own[1:]]
        self._require_alike(call[1][2], extents, entity, None)
        if not is_discarded(call):
            raise Refusal(f"the result of {names.library_name(call)} leads to the array's bytes", call)
        size = call[1][2]
        if size.tag != "SgSizeOfOp" or names.designated(size[0]) is not entity:
            yield replace(Expr(size), Expr(self._resized(call, extents, call[1][0], is_padded=False)[0]))

    def _use(self, use: Element, entity: Symbol) -> Iterator[Edit]:
        names, change, part, depth = self.names, self.change, use, 0
        while parent_of(part).tag == INDEXED and parent_of(part)[0] is part and depth < change.rank:
            part, depth = parent_of(part), depth + 1
        names.require_no_macro(part, is_value=depth == change.rank or null_test(part) is not None)
        if not depth:
            self._require_plain(use)
            return
        is_row = not any(change.pads[depth + 1 :]) and change.order[depth:] == tuple(
            range(depth, change.rank)
        )
        if depth < change.rank:
            # Code that starts from the first row often means all that follow it.
            if not is_row or Expr(part[1]).value is not None or depth < change.rank - 1:
                raise Refusal(f"{names.text(part)} is taken as it is stored", part, "name its elements")
            names.require_confined(part, is_row=True)
        elif parent_of(part).tag == "SgAddressOfOp":
            names.require_confined(parent_of(part))
        order = change.order[:depth]
        if list(order) != sorted(order):
            if sum(names.has_effects(step[1]) for step in _steps(part, depth)) > 1:
                raise Refusal("the effects of these subscripts might come in another order", part)
            yield replace(Expr(part), lambda old: _permuted(old, order))

    def _require_plain(self, array: Element) -> None:
        """The array as a whole goes only where the family's other members take it."""
        names, outer, call = self.names, parent_of(array), call_of(array)
        name = names.library_name(call)
        if outer.tag == "SgAssignOp" and (outer[0] is array or names.sinks(array)):
            is_plain = is_discarded(outer) or null_test(outer) is not None
        elif call is not None and name in BYTEWISE:
            is_plain = names.designated(call[1][0]) in self.family
        else:
            is_plain = bool(names.sinks(array) or null_test(array)) or is_discarded(array) or name == "free"
            is_plain |= outer.tag in EQUALITIES and all(map(names.designated, outer))
        if not is_plain:
            taker = (
                f"{name}, which has no source," if name else "a cast" if outer.tag == "SgCastExp" else "this"
            )
            raise Refusal(f"{taker} may see how {names.text(array)} is stored", array, "name its elements")


def _steps(element: Element, depth: int) -> list[Element]:
    """`a[i]` and `a[i][j]`."""
    return [*_steps(element[0], depth - 1), element] if depth else []


def _permuted(old: Expr, order: tuple[int, ...]) -> Expr:
    steps = _steps(old.copy(), len(order))
    subscripts = [Expr(step[1]).copy() for step in steps]
    for step, place in zip(steps, order, strict=True):
        step[1] = subscripts[place]
    return Expr(steps[-1])
