"""Fortran arrays of a derived type, split into one array for each component.

A dummy argument, pointer or associate name that takes such an array, or may change one of its elements, is
split too. A component's own dimensions come first, so its elements stay together.
"""

from collections.abc import Iterator

from xevolver.api import (
    NAMES,
    SUBSCRIPTED,
    Edit,
    Element,
    Expr,
    Refusal,
    Statement,
    Symbol,
    assignment,
    branch,
    name_of,
    node,
    parent_of,
    replace,
    statement_of,
)

from ..names import value_of
from ..splitting import Part
from .entities import last_part, own_designator, subscripts_of, whole_designator, with_subscripts
from .fields import Fields, default_of, dimensions_of
from .forms import BOUNDS, colon
from .storage import is_declaring, transfer_of
from .ties import is_allocated, twins_of

_STATUS = ("allocated", "associated", "present")
_MASKS = ("SgWhereStatement", "SgForAllStatement")


class Structures(Fields):
    def edits(self, arrays: list[Symbol], at: Element) -> Iterator[Edit]:
        names = self.names
        for array in arrays:
            if array.shape is None:
                raise Refusal(f"{array.name} is not an array", at)
            self._add(array, at)
        self.require_distinct_specifics()
        passed = {source: dummy for dummy in self.family for source, _ in names.suppliers(dummy)}
        for source, dummy in passed.items():
            yield self._passed(source, dummy)
        statements: dict[Element, list[Element]] = {}
        for entity, fields in self.family.items():
            for name in (name for name in names.references(entity) if not is_declaring(name)):
                own = own_designator(name)
                names.require_no_macro(whole_designator(name), is_value=not _is_whole(own))
                if not _is_whole(own):
                    yield self._component(name, entity)
                elif self._is_repeated(own, fields):
                    statements[statement_of(own)] = fields
                elif own not in passed:
                    yield from self._whole(own, entity)
        yield from (self._statement(statement, fields) for statement, fields in statements.items())
        yield from self._defaults()
        yield from self.declarations()
        yield from self.imports.edits()
        yield from self.directives()

    def _add(self, entity: Symbol, at: Element, fields: list[Element] | None = None) -> None:
        if entity in self.family:
            return
        names = self.names
        own = fields if fields and "associate" in entity.flags else self.fields_of(entity, at)
        if (fields or own) != own or names.rank_of(entity) is None:
            raise Refusal(f"{entity.name} takes the structure as another type, or with any rank", at)
        self.family[entity] = own
        names.require_hidden_storage(entity, at)
        for twin in twins_of(entity, names):
            self._add(twin, at, own)
        for source, _ in names.suppliers(entity):
            given = self._variable(source)
            is_bound = entity.flags & {"allocatable", "pointer"} or (given and "optional" in given.flags)
            if given and (entity.shape is not None or is_bound):
                self._add(given, source, own)
        for name in names.references(entity):
            if _is_whole(use := own_designator(name)) and not is_declaring(name):
                for partner in self._partners(use):
                    self._add(partner, use, own)

    def _variable(self, value: Element) -> Symbol | None:
        is_variable = self.names.is_designator(value) and not value.get("paren")
        return self.names.entity(last_part(value)) if is_variable else None

    def _partners(self, use: Element) -> list[Symbol]:
        """What has to be split because of this use of whole structures."""
        names, outer, call = self.names, parent_of(use), self.names.call_of(use)
        others: list[Element] = []
        if use.get("paren"):
            return []
        if outer.tag == "SgPointerAssignOp":
            others = list(outer)
        elif outer.tag == "SgAssignOp":
            others = [side for side in outer if names.rank(side) != 0]
        elif call is not None and names.intrinsic(call) in ("move_alloc", "associated"):
            others = [value_of(given) for given in call[1][:2]]
        elif outer.tag == "SgAssignInitializer" and statement_of(use).tag == "SgAssociateStatement":
            return [names.lookup(name_of(parent_of(outer)), statement_of(use)[1][0])]
        elif call is not None and not names.intrinsic(call) and not self._is_only_read(use, call):
            if not names.has_bodies(call, use):
                message = f"{names.text(use)} is passed to a procedure that has no source"
                raise Refusal(message, use, "give its source, with -t")
            return [dummy for dummy, _ in names.receivers(call, use)]
        return [found for other in others if (found := self._variable(other))]

    def _is_only_read(self, use: Element, call: Element) -> bool:
        """Whether a copy of the one structure will do as the argument."""
        names = self.names
        if names.constructed(call) is not None:
            return True
        dummies = [dummy for dummy, _ in names.receivers(call, use)]
        entity = self._variable(use)
        is_plain = entity and (entity.shape is not None or not entity.flags & {"optional", "pointer"})
        return bool(dummies and is_plain and names.rank(use) == 0 and self._constructor(use)) and all(
            d.shape is None and d.flags & {"in", "value"} and not d.flags & {"out", "target", "pointer"}
            for d in dummies
        )

    def _constructor(self, use: Element) -> str:
        """The name of its type, if that builds a structure here."""
        names, entity = self.names, self._split(use)
        definition = parent_of(parent_of(parent_of(self.family[entity][0]))) if entity else None
        if definition is None:
            return ""
        type, here = (names.lookup(name_of(definition), at) for at in (definition, use))
        is_hidden = definition[0].get("private") == "1" or any(
            "private" in names.declared(field).flags for field in definition.iter("SgInitializedName")
        )
        is_open = not is_hidden or parent_of(definition) in use.iterancestors()
        is_generic = any(True for _ in names.named({type.name}, "SgInterfaceStatement"))
        return name_of(definition) if type is here and is_open and not is_generic else ""

    def _split(self, value: Element) -> Symbol | None:
        entity = self.names.entity(last_part(value)) if self.names.is_designator(value) else None
        return entity if entity in self.family else None

    def _part(self, value: Element) -> Part:
        """For a designator, which is then evaluated once for each component."""
        names = self.names
        if names.intrinsic(value) == "null":
            return lambda old, field: Expr.call("null").element
        if not names.is_designator(value) or names.calls_procedures(value):
            hint = "assign it, or its subscripts, to a variable first"
            raise Refusal(f"{names.text(value)} cannot be taken apart into its components", value, hint)
        if not self._split(value):
            return lambda old, field: node("SgDotExp", _bare(old), node("SgVarRefExp", name=name_of(field)))
        return lambda old, field: self._array(old, field, [colon() for _ in dimensions_of(field)])

    def _array(self, designator: Element, field: Element, inner: list[Element]) -> Element:
        """`inner` go before its subscripts, if it has any."""
        twin = _bare(designator)
        name = last_part(twin)
        name.set("name", self.new_name(name_of(name), field))
        given = subscripts_of(name) if twin is not name else None
        return twin if given is None else with_subscripts(Expr(twin), [*inner, *given]).element

    def _passed(self, source: Element, dummy: Symbol) -> Edit:
        names, fields, part = self.names, self.family[dummy], self._part(source)
        procedure = names.position(dummy)
        assert procedure is not None
        is_run = dummy.shape is not None and names.rank(source) == 0
        if source.get("paren") or (
            any(map(dimensions_of, fields)) and (is_run or procedure.element.get("elemental"))
        ):
            message = f"the components of {names.text(source)} cannot be passed one by one as {dummy.name}"
            raise Refusal(message, source, "pass a variable of the same rank")
        holder = parent_of(source)
        if holder.tag == "SgExprListExp":
            return self.repeated(source, fields, part)
        if holder.tag != "SgActualArgumentExpression":
            raise Refusal(f"{dummy.name} is the object of a type-bound procedure", source)

        def keyword(old: Element, field: Element) -> Element:
            return node(str(old.tag), part(old[0], field), name=self.new_name(name_of(old), field))

        return self.repeated(holder, fields, keyword)

    def _component(self, name: Element, entity: Symbol) -> Edit:
        names, selection = self.names, parent_of(own_designator(name))
        wanted = name_of(last_part(selection[1])).lower()
        field = next((field for field in self.family[entity] if name_of(field).lower() == wanted), None)
        if field is None:
            raise Refusal(f"{wanted} is no data component, and needs the whole structure", selection)
        inner, rank = dimensions_of(field), names.rank_of(entity) or 0
        outer = parent_of(selection)
        is_operand = names.operands(outer) is not None or (
            outer.tag == "SgAssignOp" and outer[0] is selection
        )
        if rank and selection[1].tag not in SUBSCRIPTED and not is_operand and transfer_of(selection) is None:
            self._require_bounds_from_one(field, selection)
        whole = whole_designator(name)
        call = names.call_of(whole)
        if call is not None and not whole.get("paren") and not names.rank(own_designator(name)):
            names.require_scalar_dummy(call, whole, may_be_array=bool(inner) or whole is not selection)

        def new(old: Expr) -> Expr:
            holder, member = old.element
            given = [member]
            while given[0].tag in SUBSCRIPTED:
                given[:1] = given[0]
            lists = [list(listed) for listed in given[1:]]
            own = lists.pop(0) if inner and lists else [colon() for _ in inner if rank]
            outer = subscripts_of(last_part(holder))
            subscripts = [*own, *([colon() for _ in range(rank)] if outer is None else outer)]
            made = with_subscripts(Expr(self._array(holder, field, [])), subscripts or None).element
            for substring in lists:
                part = made[1] if made.tag == "SgDotExp" else made
                part = node("SgPntrArrRefExp", part, node("SgExprListExp", *substring))
                made = node("SgDotExp", made[0], part) if made.tag == "SgDotExp" else part
            return Expr(made)

        return replace(Expr(selection), new)

    def _require_bounds_from_one(self, field: Element, at: Element) -> None:
        if any(self.names.bounds(dimension)[0].value != 1 for dimension in dimensions_of(field)):
            message = f"{name_of(field)} would be a section here, and lose its lower bounds"
            raise Refusal(message, at, f"write {name_of(field)}(:) if they do not matter")

    def _is_repeated(self, use: Element, fields: list[Element]) -> bool:
        """Whether its statement becomes one for each component."""
        names, outer = self.names, parent_of(use)
        if outer.tag == "SgAssignOp":
            if not self.is_copied_plainly(outer, fields):
                raise Refusal(f"a procedure may stand behind this assignment of {names.text(use)}", use)
            if self._split(outer[0]):
                return use is outer[0] or self._direct(use, outer[0], fields) is not None
            return names.rank(outer[0]) != 0 or not self._constructor(use)
        return outer.tag == "SgPointerAssignOp" or names.intrinsic(names.call_of(use)) == "move_alloc"

    def _whole(self, use: Element, entity: Symbol) -> Iterator[Edit]:
        names, fields, part = self.names, self.family[entity], self._part(use)
        outer, call, statement = parent_of(use), names.call_of(use), statement_of(use)
        intrinsic = names.intrinsic(call)
        plain = next((field for field in fields if not dimensions_of(field)), None)
        if is_allocated(use):
            for option in statement.iterchildren("SgActualArgumentExpression"):
                if name_of(option).lower() in ("source", "mold"):
                    raise Refusal(f"{entity.name} is allocated like other data", use, "assign it afterwards")
            if statement.find("SgClassType") is not None:
                raise Refusal(f"{entity.name} is allocated with its type's name", use, "leave the type out")
            sizes = {f: [self.portable(dimension, use) for dimension in dimensions_of(f)] for f in fields}
            yield self.repeated(
                use,
                fields,
                lambda old, field: self._array(old, field, [Expr(d).copy() for d in sizes[field]]),
            )
        elif intrinsic in _STATUS or (intrinsic in BOUNDS and plain is not None):
            yield self.repeated(use, [fields[0] if plain is None else plain], part)
        elif (
            outer.tag == "SgAssignInitializer"
            and statement.tag == "SgAssociateStatement"
            and not use.get("paren")
        ):
            for field in fields:
                self._require_bounds_from_one(field, use)

            def associated(old: Element, field: Element) -> Element:
                new = self.renamed(old, field)
                new[0][0] = part(old[0][0], field)
                return new

            yield self.repeated(parent_of(outer), fields, associated)
        elif (
            names.rank(use) != 0
            or intrinsic not in ("", "merge")
            or (outer.tag == "SgActualArgumentExpression" and call is None)
        ):
            hint = "name the elements in a loop"
            raise Refusal(f"{names.text(use)} is needed here as it is stored", use, hint)
        elif outer.tag == "SgExprListExp" and transfer_of(use) is not None and not use.get("paren"):
            for interface in self.defined_transfers():
                raise Refusal(f"a procedure may read or write {names.text(use)}", [use, interface])
            self._require_steady(use, use)
            yield self.repeated(use, fields, part)
        elif type := self._constructor(use):
            yield replace(
                Expr(use), lambda old: Expr.call(type, *(Expr(part(old.element, f)) for f in fields))
            )
        else:
            hint = "add the type to a USE"
            raise Refusal(f"{names.text(use)} cannot be put together here by its type's name", use, hint)

    def _may_change(self, code: Iterator[Element], target: Element) -> bool:
        """Whether storing one component of the target may change the value of these names."""
        names, stored = self.names, self.names.entity(last_part(target))
        is_aliased = stored is None or any(
            part is None or part.flags & {"target", "pointer", "associate"}
            for part in map(names.entity, names.parts(target))
        )
        return any(
            entity is None
            or entity is stored
            or entity in self.family
            or "associate" in entity.flags
            or (is_aliased and bool(entity.flags & {"pointer", "target"}))
            for entity in map(names.entity, (name for name in code if not self._is_inquiry(name)))
        )

    def _is_inquiry(self, name: Element) -> bool:
        return self.names.intrinsic(self.names.call_of(whole_designator(name))) in BOUNDS

    def _require_steady(self, designator: Element, target: Element) -> None:
        subscripts = (n for listed in designator.iter("SgExprListExp") for n in listed.iter(NAMES[0]))
        if self._may_change(subscripts, target):
            message = f"the subscripts of {self.names.text(designator)} may change between its components"
            raise Refusal(message, designator, "put them in variables first")

    def _statement(self, statement: Element, fields: list[Element]) -> Edit:
        code = statement[0]
        if code.tag == "SgAssignOp":
            return self._assignment(statement, fields)
        sides = list(code) if code.tag == "SgPointerAssignOp" else [value_of(given) for given in code[1][:2]]
        parts = list(map(self._part, sides))
        self._require_steady(sides[1], sides[0])
        if (
            code.tag == "SgPointerAssignOp"
            and subscripts_of(last_part(code[0])) is not None
            and any(map(dimensions_of, fields))
        ):
            raise Refusal("a pointer with new bounds cannot take the components that are arrays", code)
        for field in fields if code.tag == "SgPointerAssignOp" else ():
            self._require_bounds_from_one(field, code)

        def each(old: Statement) -> Iterator[Statement]:
            for field in fields:
                new = Expr(old.element[0]).copy()
                places = list(new) if new.tag == "SgPointerAssignOp" else list(map(value_of, new[1][:2]))
                for place, part in zip(places, parts, strict=True):
                    parent_of(place).replace(place, part(place, field))
                yield Statement(node("SgExprStatement", new))

        return replace(Statement(statement), each)

    def _assignment(self, statement: Element, fields: list[Element]) -> Edit:
        names, (target, value) = self.names, statement[0]
        left, site = self._part(target), self.names.site.at(Statement(statement))
        self._require_steady(target, target)
        stored = names.entity(last_part(target))
        if (
            not self._split(target)
            and (stored is None or "allocatable" in stored.flags)
            and target.tag not in SUBSCRIPTED
        ):
            raise Refusal(f"this may allocate {names.text(target)}", target, "add the type to a USE")
        is_spread = names.rank(target) != names.rank(value)
        if is_spread and (names.rank(value) != 0 or any(map(dimensions_of, fields))):
            raise Refusal(f"{names.text(value)} cannot be spread over the new arrays", value, "write a loop")
        right, kept, block = self._direct(value, target, fields), None, []
        if right is None:
            type, masks = self._constructor(target), statement.iterancestors(*_MASKS)
            is_masked = any(not outer.get("concurrent") for outer in masks)
            if (
                names.rank(value) != 0
                or not type
                or is_masked
                or site.facts.is_in_workshare(Statement(statement))
            ):
                hint = "assign it to a variable first"
                raise Refusal(f"{names.text(value)} cannot be taken apart into its components", value, hint)
            kept = site.fresh(type, f"type({type})")
            block = site.local_block([kept], [assignment(Expr(target), Expr(value))])

        def each(old: Statement) -> list[Statement]:
            target, value = old.element[0]
            values = (
                right(value, f)
                if right
                else node("SgDotExp", kept.copy(), node("SgVarRefExp", name=name_of(f)))  # type: ignore[union-attr]
                for f in fields
            )
            stores: list[Statement] = [
                assignment(Expr(left(target, f)), Expr(v)) for f, v in zip(fields, values, strict=True)
            ]
            if kept:
                block[0].element[0][-1:] = [new.element for new in (assignment(kept, Expr(value)), *stores)]
            return block or stores

        return replace(Statement(statement), each)

    def _direct(self, value: Element, target: Element, fields: list[Element]) -> Part | None:
        """None if the value must be complete before any component is stored."""
        names = self.names
        if names.is_designator(value):
            subscripts = (n for listed in value.iter("SgExprListExp") for n in listed.iter(NAMES[0]))
            is_steady = not names.calls_procedures(value) and not self._may_change(subscripts, target)
            return self._part(value) if is_steady else None
        listed = names.constructed(value) if self._constructor(target) else None
        if listed is None or len(listed) != len(fields) or names.calls_procedures(value):
            return None
        if self._may_change(value.iter(NAMES[0]), target):
            return None

        def given(old: Element, field: Element) -> Element:
            items = old.findall("SgExprListExp/*")
            named = {name_of(item).lower(): item[0] for item in items if value_of(item) is not item}
            return Expr(named.get(name_of(field).lower(), items[fields.index(field)])).copy()

        return given

    def _defaults(self) -> Iterator[Edit]:
        """ALLOCATE gave each component its default value."""
        made: dict[Element, list[Statement]] = {}
        for entity, fields in self.family.items():
            for use in map(own_designator, self.names.references(entity)):
                if is_allocated(use) and statement_of(use).tag == "SgAllocateStatement":
                    made.setdefault(statement_of(use), []).extend(self._default_stores(use, fields))
        for statement, stores in (pair for pair in made.items() if pair[1]):
            options = [option for option in statement[1:] if option.tag != "PreprocessingInfo"]
            status = next((o for o in options if self.names.program(o).integer_type(o, o)), None)
            after = stores if status is None else [branch(Expr(status).compared("==", 0), stores, [])]
            yield replace(Statement(statement), lambda old, after=after: [old, *after])  # type: ignore[misc]

    def _default_stores(self, use: Element, fields: list[Element]) -> Iterator[Statement]:
        for field, value in ((field, value) for field in fields if (value := default_of(field)) is not None):
            if self.names.rank(value) != 0:
                message = f"{self.names.text(use)} would lose the default of {name_of(field)}"
                raise Refusal(message, [use, field], "assign the value in a statement")
            if use.tag == "SgDotExp":
                self._require_steady(use[0], use)
            array = with_subscripts(Expr(self._array(use, field, [])), None)
            yield assignment(array, Expr(self.portable(value, use)))


def _is_whole(designator: Element) -> bool:
    """Whether no component is selected from it."""
    return parent_of(designator).tag != "SgDotExp" or parent_of(designator)[0] is not designator


def _bare(expression: Element) -> Element:
    twin = Expr(expression).copy()
    twin.attrib.pop("paren", None)
    return twin
