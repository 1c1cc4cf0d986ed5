"""The declarations of Fortran arrays that stand for the components of an array of a derived type."""

from collections.abc import Iterator
from functools import partial

from xevolver.api import (
    NULL,
    TRIPLET,
    Edit,
    Element,
    Expr,
    Procedure,
    Refusal,
    Statement,
    Symbol,
    name_of,
    node,
    parent_of,
    replace,
)

from ..splitting import Splitting, declaration_like, in_place_of, require_fixed_fields
from .forms import colon, has_explicit_shape
from .imports import Imports
from .storage import FortranNames, is_declaring


def dimensions_of(entity: Element) -> list[Element]:
    return entity.findall("SgArrayType/SgExprListExp/*") or entity.findall("*/SgArrayType/SgExprListExp/*")


def default_of(field: Element) -> Element | None:
    return field.find("SgAssignInitializer/*")


class Fields(Splitting):
    def __init__(self, names: FortranNames) -> None:
        super().__init__(names)
        self.names = names
        self.imports = Imports(names, self.new_name)
        self.portable = self.imports.portable

    def fields_of(self, entity: Symbol, at: Element) -> list[Element]:
        names = self.names
        type = names.type_of(entity)
        definition = type.definition if type else None
        if entity.type is None or type is None or definition is None or not names.file(definition):
            raise Refusal(f"{entity.name} is not of a derived type that the sources define", at)
        if entity.type.get("polymorphic") or definition.get("extends") or definition.get("parameters"):
            raise Refusal(f"the type of {entity.name} is polymorphic, extended or parameterised", at)
        for binding in definition.iter("XevFinalBinding", "XevGenericBinding", "XevProcedureDeclaration"):
            raise Refusal(f"{type.name} has procedures that need the whole structure", binding)
        require_fixed_fields(definition)
        fields = definition.findall("SgClassDefinition/SgVariableDeclaration/SgInitializedName")
        for field in fields:
            if names.declared(field).flags & {"allocatable", "pointer"}:
                message = f"{name_of(field)} is allocatable or a pointer, and an array's elements cannot be"
                raise Refusal(message, field, "put it in a derived type of its own")
        return fields

    def is_copied_plainly(self, assignment: Element, fields: list[Element]) -> bool:
        """No procedure stands behind it, nor would behind the assignment of one component."""
        names = self.names
        inner = [e for e in map(names.declared, fields) if e.type is not None and e.type.tag == "SgClassType"]
        if not inner:
            return not names.program(assignment).is_overloaded(assignment, assignment)
        roots = [file.program.root for file in names.project.mentioning("assignment", "final")]
        generics = (
            g
            for root in roots
            for g in root.iter("SgInterfaceStatement", "XevGenericBinding", "XevFinalBinding")
        )
        is_defined = any(
            g.tag == "XevFinalBinding" or name_of(g).lower().startswith("assignment") for g in generics
        )
        types = [names.type_of(entity) for entity in inner]
        return not is_defined and all(type and type.definition is not None for type in types)

    def defined_transfers(self) -> Iterator[Element]:
        """The interfaces that give derived types their own input and output."""
        roots = (file.program.root for file in self.names.project.mentioning("formatted", "unformatted"))
        interfaces = (interface for root in roots for interface in root.iter("SgInterfaceStatement"))
        return (interface for interface in interfaces if "formatted)" in name_of(interface).lower())

    def require_distinct_specifics(self) -> None:
        """A generic name must still tell its procedures apart, once they take the components."""
        names = self.names
        for procedure in dict.fromkeys(filter(None, map(names.position, self.family))):
            for rival in names.rivals(procedure):
                if self._signature(rival) == self._signature(procedure):
                    message = f"{procedure.name} and {rival.name} share a generic name, and would be alike"
                    raise Refusal(message, [procedure, rival], "call one of them by its own name only")

    def _signature(self, procedure: Procedure) -> list[object]:
        """The types and ranks of the dummies that it will require."""
        names, found = self.names, list[object]()
        for dummy in (names.parameter(procedure, name) for name in procedure.parameters):
            fields = list(map(names.declared, self.family.get(dummy, ())))
            rank = names.rank_of(dummy) or 0
            parts = [(field, rank + (names.rank_of(field) or 0)) for field in fields] or [(dummy, rank)]
            found += ((names.storage(part)[0], own) for part, own in parts if "optional" not in dummy.flags)
        return found

    def declarations(self) -> Iterator[Edit]:
        statements: dict[Element, dict[int, list[Element]]] = {}
        for entity, fields in self.family.items():
            for name in self.names.declarations(entity):
                made = [self._pattern(entity, name, field) for field in fields]
                statements.setdefault(parent_of(name), {})[parent_of(name).index(name)] = made
            yield from self._in_lists(entity, fields)
        for statement, made_for in statements.items():
            yield replace(Statement(statement), partial(_declared, made_for))

    def _pattern(self, entity: Symbol, name: Element, field: Element) -> Element:
        """The new entity, with the component's own dimensions only."""
        names, default = self.names, default_of(field)
        is_dynamic = bool(entity.flags & {"allocatable", "pointer"})
        own = [self.portable(dimension, name) for dimension in dimensions_of(field)]
        if is_dynamic:
            own = [colon() for _ in own]
        elif entity.shape is not None and not has_explicit_shape(entity):
            own = [node(TRIPLET, d[0], node(NULL), d[2]) if d.tag == TRIPLET else colon() for d in own]
        type = names.declared(field).type
        assert type is not None
        new = node("SgInitializedName", self.portable(type, name), node("SgExprListExp", *own))
        new.set("name", self.new_name(name_of(name), field))
        new.extend(Expr(value).copy() for value in name.iterfind("SgAssignInitializer") if is_dynamic)
        if not is_dynamic and name.find("SgAssignInitializer") is not None:
            raise Refusal(f"{entity.name} has an initial value", name, "assign it in a statement")
        is_set = not is_dynamic and ("dummy" not in entity.flags or "out" in entity.flags)
        if is_set and default is not None:
            home = names.home(entity)
            is_static = home is None or (
                home.tag == "SgProgramHeaderStatement" and names.unit(entity) is home
            )
            if not (is_static or "save" in entity.flags) or (own and names.rank(default) != 0):
                hint = "make it allocatable, or assign the value in a statement"
                raise Refusal(
                    f"{entity.name} would lose the default of {name_of(field)}", [name, field], hint
                )
            new.append(node("SgAssignInitializer", self.portable(default, name), cast="0"))
        return new

    def _in_lists(self, entity: Symbol, fields: list[Element]) -> Iterator[Edit]:
        """Those of dummy arguments, USE, PUBLIC, SAVE and the like."""
        names, home = self.names, self.names.home(entity)
        for use in filter(is_declaring, names.references(entity)):
            if parent_of(use).tag != "SgAttributeSpecificationStatement":
                hint = "give its dimensions in its type declaration, and keep it in a module"
                raise Refusal(f"{entity.name} is in a COMMON or DIMENSION statement", use, hint)
            yield self.repeated(use, fields, self.renamed)
        procedure: Procedure | None = names.position(entity)
        for dummy in procedure.element[0] if procedure else ():
            if name_of(dummy).lower() == entity.name:
                yield self.repeated(dummy, fields, self.renamed)
        spellings = names.spellings(entity)
        for root in () if names.is_member(entity) else names.roots(spellings, home):
            for item in root.xpath(".//SgRenamePair | .//SgAttributeSpecificationStatement/SgStringVal"):
                keys = ("lname", "uname") if item.tag == "SgRenamePair" else ("value",)
                name = item.get(keys[0], "").lower()
                if name in spellings and names.lookup(name, item) is entity:
                    yield self.repeated(item, fields, lambda old, f, keys=keys: self.renamed(old, f, *keys))  # type: ignore[misc]


def _declared(patterns: dict[int, list[Element]], old: Statement) -> list[Statement]:
    return in_place_of(old.element, list(_each_declared(old.element, patterns)))


def _each_declared(old: Element, patterns: dict[int, list[Element]]) -> Iterator[Element]:
    """In the old order, since one entity's bounds may ask about another's."""
    for position, name in enumerate(old.iterchildren("SgInitializedName")):
        if position not in patterns:
            yield declaration_like(old, name)
        for pattern in patterns.get(position, ()):
            type, own, *initial = pattern
            if dimensions := [*own, *dimensions_of(name)]:
                shape = node("SgExprListExp", *dimensions)
                type = node("SgArrayType", type, shape, node(NULL), rank=str(len(dimensions)))
            if name.find("SgPointerType") is not None:
                type = node("SgPointerType", type)
            new = declaration_like(old, node("SgInitializedName", *initial, type, name=name_of(pattern)))
            new.set("colons", "1")
            new[0].set("split_from", name_of(name))
            yield new
