"""C arrays of structures, split into one array for each member.

A pointer that leads to such an array, or to one of its elements, is split too.
"""

from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import product

from xevolver.api import (
    INDEXED,
    SELECTIONS,
    Edit,
    Element,
    Expr,
    Refusal,
    Statement,
    Symbol,
    assignment,
    name_of,
    node,
    parent_of,
    replace,
    uncast,
)

from ..splitting import Part, Splitting, declaration_like, in_place_of, require_fixed_fields
from .names import BYTEWISE, SIZES, CNames, members_of, record_key
from .syntax import (
    ARRAY,
    EQUALITIES,
    MODIFIER,
    POINTER,
    UPDATES,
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

_COMPARISONS = (*EQUALITIES, "SgLessThanOp", "SgLessOrEqualOp", "SgGreaterThanOp", "SgGreaterOrEqualOp")
_STEPS = (INDEXED, "SgPointerDerefExp", "SgAddressOfOp", "SgAddOp", "SgSubtractOp")
_PARTS = (INDEXED, "SgPointerDerefExp", *SELECTIONS)
_MOST_SPELT_OUT = 27


class Structures(Splitting):
    def __init__(self, names: CNames) -> None:
        super().__init__(names)
        self.names = names
        self._covered: set[Element] = set()
        """The code that an edit has taken apart."""

    def edits(self, arrays: list[Symbol], at: Element) -> Iterator[Edit]:
        names = self.names
        for array in arrays:
            self._add(array, at)
        statements: list[Edit] = []
        for entity, fields in self.family.items():
            for value, _ in names.suppliers(entity):
                yield self.repeated(value, fields, self._pointer(value))
            statements += (self._declared(declaration, fields) for declaration in names.declarations(entity))
        uses = [(use, fields) for entity, fields in self.family.items() for use in names.references(entity)]
        for use, fields in uses:
            yield from self._changing(self._widest(use), fields)
        for use, fields in uses:
            if use not in self._covered:
                yield from self._reading(self._widest(use), fields)
        yield from statements
        yield from self.directives()

    def _fields(self, entity: Symbol, at: Element) -> list[Element]:
        names, declarations = self.names, self.names.declarations(entity)
        kinds = {record_key(names.layers(declaration).record) for declaration in declarations}
        is_plain = all(len(names.layers(d).levels) == len(levels(d)) for d in declarations)
        records = (
            r
            for f in names.project.mentioning(*self._words(declarations[0]))
            for r in f.program.root.iter("SgClassDeclaration")
        )
        found = next((record for record in records if len(record) and {record_key(record)} == kinds), None)
        if found is None or not is_plain or found.get("type") == "2":
            raise Refusal(
                f"{entity.name} is not plainly an array of structures that the sources define",
                [at, *declarations],
            )
        require_fixed_fields(found)
        for statement in found.iterfind("SgClassDefinition/*"):
            parts = [part for part in statement if part.tag != "PreprocessingInfo"]
            if statement.tag != "PreprocessingInfo" and (
                len(parts) != 1
                or not name_of(parts[0])
                or any(extent(a) is None for a in statement.iter(ARRAY))
            ):
                raise Refusal("this member cannot be an array's element", statement)
        if any(found in declaration.iterancestors() for declaration in declarations):
            raise Refusal(
                f"the structures point to each other, through {entity.name}", at, "link them by index"
            )
        return members_of(found)

    def _words(self, declaration: Element) -> list[str]:
        record = self.names.layers(declaration).record
        return [] if record is None else [name_of(member) for member in members_of(record)[:1]]

    def _add(self, entity: Symbol, at: Element, fields: list[Element] | None = None) -> None:
        if entity in self.family:
            return
        names = self.names
        names.require_hidden_storage(entity, at)
        own = self.family[entity] = self._fields(entity, at)
        if (fields or own) != own:
            raise Refusal(f"{entity.name} takes the structures as another type", at)
        values = [value for value, _ in names.sources(entity)]
        for use in map(self._widest, names.references(entity)):
            call, outer = call_of(use), parent_of(use)
            for sink in names.sinks(use) if self._is_pointer(use) else ():
                self._add(sink, use, own)
            if self._is_pointer(use) and outer.tag in (*_COMPARISONS, "SgSubtractOp"):
                values += outer
            elif call is not None and names.library_name(call) in BYTEWISE[1:]:
                values += call[1][:2]
        for value in values:
            if (root := self._root(value)) is not None and (other := names.entity(root)):
                self._add(other, value, own)

    def _is_pointer(self, code: Element) -> bool:
        return bool(self.names.layers(code).levels)

    def _widest(self, name: Element) -> Element:
        """The element or pointer that is made from the name by subscripts and sums."""
        code = own_designator(name)
        while parent_of(code).tag in _STEPS and self._root(parent_of(code)) is name:
            code = parent_of(code)
        return code

    def _root(self, code: Element) -> Element | None:
        """The name of the array or pointer that an element, or a pointer to one, comes from."""
        if code.tag not in _STEPS:
            is_array = self.names.designated(code) and not is_null(code) and self._is_pointer(code)
            return (code[1] if len(code) else code) if is_array else None
        if code.tag == "SgAddressOfOp":
            return self._root(code[0]) if code[0].tag in _STEPS and not self._is_pointer(code[0]) else None
        pointers = [operand for operand in code if self._is_pointer(operand)]
        return self._root(pointers[0]) if len(pointers) == 1 else None

    def _split(self, code: Element, is_repeated: bool = True) -> Part:
        """For an element or pointer that has its root in the family."""
        root = self._root(code)
        assert root is not None
        if is_repeated and self.names.has_effects(code):
            hint = "put its subscripts in variables first"
            raise Refusal(f"{self.names.text(code)} would be evaluated once for each member", code, hint)
        self._covered.add(root)
        path = [
            parent_of(part).index(part) for part in (root, *root.iterancestors())[: _distance(root, code)]
        ]

        def part(old: Element, field: Element) -> Element:
            new = Expr(old).copy()
            name = reduce(lambda outer, place: outer[place], reversed(path), new)
            name.set("name", self.new_name(name_of(name), field))
            return new

        return part

    def _is_split(self, code: Element) -> bool:
        root = self._root(code)
        return root is not None and self.names.entity(root) in self.family

    def _pointer(self, value: Element) -> Part:
        """For what a pointer of the family is given."""
        names, bare = self.names, uncast(value)
        if self._is_split(value):
            return self._split(value)
        if is_null(value):
            return lambda old, field: Expr(uncast(old)).copy()
        if names.library_name(bare) in SIZES:
            call = self._call(bare)
            return lambda old, field: call(uncast(old), field)
        if value.tag == "SgAddressOfOp" and names.designated(value[0]) and not names.has_effects(value):
            return lambda old, field: node("SgAddressOfOp", _selected(old[0], field))
        hint = "give it an array, an address in one, or memory from malloc"
        raise Refusal(f"{names.text(value)} cannot be taken apart into its members", value, hint)

    def _call(self, call: Element) -> Part:
        """For the library's functions of memory, which are then called for each member."""
        names, name = self.names, self.names.library_name(call)
        pointers = {"free": 1, "realloc": 1, "memset": 1, "memcpy": 2, "memmove": 2}.get(name, 0)
        parts = {place: self._pointer(call[1][place]) for place in range(pointers)}
        start = SIZES.get(name, 2)
        sizes = [
            (p, f) for p in range(start, len(call[1])) for f in factors(call[1][p]) if f.tag == "SgSizeOfOp"
        ]
        is_whole = len(sizes) == 1 and names.layers(sizes[0][1]).record is not None
        is_whole = (
            is_whole and "*" not in names.layers(sizes[0][1]).levels and self._is_measurable(sizes[0][1])
        )
        if (
            name == "aligned_alloc"
            or (name != "free" and not is_whole)
            or any(map(names.has_effects, call[1]))
        ):
            raise Refusal(
                f"this {name} cannot be made once for each member", call, "write the size as `n * sizeof *p`"
            )
        if sizes:
            parts[sizes[0][0]] = self._size(sizes[0][1])

        def part(old: Element, field: Element) -> Element:
            given = (parts[p](a, field) if p in parts else a for p, a in enumerate(old[1]))
            return Expr.call(name, *map(Expr, given)).element

        return part

    def _is_measurable(self, size: Element) -> bool:
        depth = len(self.names.layers(size).levels)
        is_spelt = (
            depth == len(levels(size)) if type_in(size) is not None else self._is_split(size[0]) or not depth
        )
        return is_spelt and any(
            record_key(self.names.layers(size).record) == record_key(parent_of(parent_of(parent_of(f[0]))))
            for f in self.family.values()
        )

    def _size(self, size: Element) -> Part:
        """For an expression that has this `sizeof` as its only one."""
        operand = self._split(size[0], is_repeated=False) if self._is_split(size[0]) else None

        def part(old: Element, field: Element) -> Element:
            holder = node("SgExprListExp", Expr(old).copy())
            own = next(factor for factor in factors(holder[0]) if factor.tag == "SgSizeOfOp")
            type = type_in(own)
            own[0] = (
                operand(own[0], field)
                if operand
                else _retyped(node("SgTypeVoid") if type is None else type, field)
            )
            return holder[0]

        return part

    def _declared(self, declaration: Element, fields: list[Element]) -> Edit:
        value, statement = initial_value(declaration), parent_of(declaration)
        part = None if value is None or value.tag == "SgAggregateInitializer" else self._pointer(value)

        def entity(old: Element, field: Element) -> Element:
            new = self.renamed(old, field) if name_of(old) else Expr(old).copy()
            type, given = type_in(new), initial_value(new)
            assert type is not None
            new.replace(type, _retyped(type, field))
            new.set("split_from", name_of(old))
            if given is not None and part:
                parent_of(given).replace(given, part(given, field))
            elif given is not None:
                given[0][:] = [node("SgAssignInitializer", Expr.of(0).element, cast="0")]
            return new

        if statement.tag == "SgFunctionParameterList":
            return self.repeated(declaration, fields, entity)
        if (
            parent_of(statement).tag == "SgForInitStatement"
            or statement.find("SgClassDeclaration") is not None
        ):
            hint = "give it a declaration of its own"
            raise Refusal(
                f"{name_of(declaration)} is declared in a loop's header, or with its type", declaration, hint
            )

        def each(old: Statement) -> list[Statement]:
            return in_place_of(
                old.element, [declaration_like(old.element, entity(old.element[0], f)) for f in fields]
            )

        return replace(Statement(statement), each)

    def _require_steady(self, code: Element, may_alias: bool = False) -> None:
        """What is left to evaluate does not depend on the members that are stored before it."""
        for name in (name for name in code.iter("SgVarRefExp") if name not in self._covered):
            is_part = (
                parent_of(name).tag in _PARTS and parent_of(name)[0] is name and not self._is_split(name)
            )
            is_exposed = may_alias and is_part and self._has_other_names
            if is_exposed or self.names.entity(name) in self.family:
                message = f"{self.names.text(code)} may change between one member and the next"
                raise Refusal(message, name, "put that part in a variable first")

    @cached_property
    def _has_other_names(self) -> bool:
        """Whether a member can be reached without the family: by its address, or in a lone structure."""
        names = self.names
        for entity in self.family:
            if any(v.tag == "SgAddressOfOp" and not self._is_split(v) for v, _ in names.sources(entity)):
                return True
            for part in (parent_of(self._widest(use)) for use in names.references(entity)):
                is_selected = part.tag in SELECTIONS
                while (
                    is_selected
                    and parent_of(part).tag in (INDEXED, "SgDotExp")
                    and parent_of(part)[0] is part
                ):
                    part = parent_of(part)
                if is_selected and (
                    parent_of(part).tag == "SgAddressOfOp" or names.layers(part).levels[:1] == "["
                ):
                    return True
        return False

    def _changing(self, code: Element, fields: list[Element]) -> Iterator[Edit]:
        """The assignments and calls that become one for each member."""
        names, outer, call = self.names, parent_of(code), call_of(code)
        if str(outer.tag).endswith(UPDATES) and outer[0] is code and not self._is_pointer(code):
            yield self._stored(outer, fields)
        elif str(outer.tag).endswith(UPDATES) and outer[0] is code:
            left = self._split(code)
            right = self._pointer(outer[1]) if outer.tag == "SgAssignOp" else None
            if not right and any(map(names.has_effects, outer[1:])):
                raise Refusal(f"{names.text(outer)} would be evaluated once for each member", outer)

            def updated(old: Element, field: Element) -> Element:
                rest = [right(old[1], field)] if right else old[1:]
                return node(
                    str(old.tag), left(old[0], field), *rest, **{k: v for k, v in old.items() if k != "paren"}
                )

            yield self._each(outer, fields, updated, left)
        elif call is not None and names.library_name(call) in ("free", *BYTEWISE) and call[1][0] is code:
            yield self._each(call, fields, self._call(call), None)

    def _each(self, code: Element, fields: list[Element], part: Part, pointer: Part | None) -> Edit:
        """`pointer` gives the code's value from its first operand."""
        self._require_steady(code)
        self.names.require_no_macro(code, is_value=False)
        outer, test = parent_of(code), null_test(code) if pointer and code.tag == "SgAssignOp" else None
        if outer.tag == "SgExprStatement" and parent_of(outer).tag == "SgBasicBlock":
            return replace(
                Statement(outer),
                lambda old: [Statement(node(str(outer.tag), part(old.element[0], f))) for f in fields],
            )
        if not (test or is_discarded(code)):
            raise Refusal(f"the value of {self.names.text(code)} is used", code, "make it a statement")
        whole, is_negated = test or (code, False)
        place = None if whole is code else whole.index(code)

        def each(old: Expr) -> Expr:
            own = old.element if place is None else old.element[place]
            parts = [Expr(part(own, field)) for field in fields]
            parts += [_all_set(own[0], fields, pointer, is_negated)] if test and pointer else []
            return reduce(lambda first, second: Expr.operation("SgCommaOpExp", first, second), parts)

        return replace(Expr(whole), each)

    def _cells(self, field: Element, at: Element) -> list[tuple[int, ...]]:
        """The subscripts of a member's elements, since C cannot assign an array."""
        sizes = [extent(level) for level in levels(field) if levels(field)[0].tag == ARRAY]
        counts = [size is not None and self.names.program(field).constant(size, size) for size in sizes]
        cells = list(product(*(range(min(count or 0, _MOST_SPELT_OUT + 1)) for count in counts[:3])))
        if not 0 < len(cells) <= _MOST_SPELT_OUT or len(counts) > 3:
            hint = "copy the members one by one"
            raise Refusal(
                f"the elements of {name_of(field)} are too many to copy, or of unknown number", at, hint
            )
        return cells

    def _stored(self, store: Element, fields: list[Element]) -> Edit:
        names, statement, (target, value) = self.names, parent_of(store), store
        if statement.tag != "SgExprStatement" or parent_of(statement).tag != "SgBasicBlock":
            raise Refusal(f"the value of {names.text(store)} is used", store, "make it a statement")
        left, site = self._split(target), names.site.at(Statement(statement))
        self._require_steady(target, may_alias=True)
        others = sum(names.entity(name) in self.family for name in value.iter("SgVarRefExp"))
        is_element = self._is_split(value) and others == 1 and not names.has_effects(value)
        is_element &= sum(1 for _ in value.iter(*_PARTS)) < 2 or not self._has_other_names
        right: Part = self._split(value) if is_element else _selected
        is_named = value.tag == "SgVarRefExp" and not names.has_effects(value)
        kept = None if is_element or is_named else site.fresh("element", self._spelling(target))
        cells = [(field, cell) for field in fields for cell in self._cells(field, store)]

        def each(old: Statement) -> list[Statement]:
            target, value = old.element[0]
            source = kept.element if kept else value
            stores: list[Statement] = [
                assignment(_at(left(target, f), cell), _at(right(source, f), cell)) for f, cell in cells
            ]
            return site.local_block([kept], [assignment(kept, Expr(value)), *stores]) if kept else stores

        return replace(Statement(statement), each)

    def _type(self, element: Element) -> Element:
        """The structure's type, as its array's declaration names it."""
        root = self._root(element)
        entity = None if root is None else self.names.entity(root)
        assert entity
        declaration = self.names.declarations(entity)[0]
        type = next(declaration[-1].iter("SgTypedefType", "SgClassType"))
        if record_key(self.names.program(element).layers(type, element).record) != record_key(
            self.names.layers(element).record
        ):
            raise Refusal(f"the type {name_of(type)} cannot be named here", element)
        return type

    def _spelling(self, element: Element) -> str:
        type = self._type(element)
        return "struct " * (type.tag == "SgClassType") + name_of(type)

    def _reading(self, code: Element, fields: list[Element]) -> Iterator[Edit]:
        names, outer, is_pointer = self.names, parent_of(code), self._is_pointer(code)
        is_selected = outer.tag == ("SgArrowExp" if is_pointer else "SgDotExp") and outer[0] is code
        test = null_test(code) if is_pointer else None
        names.require_no_macro(outer if is_selected else code, is_value=is_selected or test is not None)
        is_count = outer.tag == "SgSizeOfOp" and parent_of(outer).tag == "SgDivideOp"
        is_count = is_count and all(
            s.tag == "SgSizeOfOp" and self._is_split(s[0]) and "*" not in names.layers(s).levels
            for s in parent_of(outer)
        )
        if is_selected:
            yield self._member(outer, fields)
        elif test:
            part, place = self._split(code), None if test[0] is code else outer.index(code)
            yield replace(
                Expr(test[0]),
                lambda old: _all_set(
                    old.element if place is None else old.element[place], fields, part, test[1]
                ),
            )
        elif (
            is_count
            or is_discarded(code)
            or (
                is_pointer
                and outer.tag in (*_COMPARISONS, "SgSubtractOp")
                and all(map(self._is_split, outer))
            )
        ):
            yield self.repeated(code, fields[:1], self._split(code, is_repeated=False))
        elif is_pointer:
            name = names.library_name(call_of(code))
            taker = (
                f"{name}, which has no source," if name else "a cast" if outer.tag == "SgCastExp" else "this"
            )
            raise Refusal(f"{taker} needs {names.text(code)} as it is stored", code, "name the members")
        else:
            part, type = self._split(code), Expr(self._type(code)).copy()
            cells = [(field, cell) for field in fields for cell in self._cells(field, code)]

            def literal(old: Expr) -> Expr:
                values = (_at(part(old.element, field), cell).copy() for field, cell in cells)
                items = node(
                    "SgExprListExp", *(node("SgAssignInitializer", value, cast="0") for value in values)
                )
                return Expr(
                    node("SgCompoundLiteralExp", node("SgAggregateInitializer", items, type, need_brace="1"))
                )

            yield replace(Expr(code), literal)

    def _member(self, selection: Element, fields: list[Element]) -> Edit:
        field = next(field for field in fields if name_of(field) == name_of(selection[1]))
        part = self._split(selection[0], is_repeated=False)
        if parent_of(selection).tag == "SgAddressOfOp":
            self.names.require_confined(parent_of(selection))
        cell = (0,) * (selection.tag == "SgArrowExp")
        return replace(Expr(selection), lambda old: _at(part(old.element[0], field), cell))


def _distance(inner: Element, outer: Element) -> int:
    return [inner, *inner.iterancestors()].index(outer)


def _selected(structure: Element, field: Element) -> Element:
    return node("SgDotExp", Expr(structure).copy(), node("SgVarRefExp", name=name_of(field)))


def _at(array: Element, cell: tuple[int, ...]) -> Expr:
    return reduce(lambda outer, index: Expr.operation(INDEXED, outer, index), cell, Expr(array))


def _all_set(pointer: Element, fields: list[Element], part: Part, is_negated: bool) -> Expr:
    """Any of the allocations may have failed."""
    test = reduce(Expr.__and__, (Expr(part(pointer, field)) for field in fields))
    return ~test if is_negated else test


def _retyped(type: Element, field: Element) -> Element:
    """With the member's type in place of the structure's."""
    own = type_in(field)
    assert own is not None
    if type.tag not in (ARRAY, POINTER, MODIFIER):
        return Expr(own).copy()
    new, inner = Expr(type).copy(), _retyped(type[0], field)
    if (
        type.tag == MODIFIER and inner.tag == ARRAY
    ):  # A qualifier belongs to the elements, and `const` can go.
        return inner
    new[0] = inner
    return new
