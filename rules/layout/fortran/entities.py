"""Fortran's ways from one name of an entity to another: USE, and components."""

from functools import cache

from xevolver.api import (
    NAMES,
    PROCEDURES,
    SUBSCRIPTED,
    Element,
    Expr,
    Procedure,
    Site,
    Symbol,
    is_member,
    name_of,
    node,
    parent_of,
)

from ..names import Names

SUBROUTINES = frozenset(
    """cpu_time date_and_time get_command get_command_argument get_environment_variable getarg mvbits
    random_number random_seed system_clock""".split()
)
"""Intrinsic subroutines, which take an element as no more than that."""


def last_part(designator: Element) -> Element:
    """The name `c` of `a%b(i)%c(j)`."""
    while designator.tag in ("SgDotExp", *SUBSCRIPTED):
        designator = designator[designator.tag == "SgDotExp"]
    return designator


def own_designator(name: Element) -> Element:
    """From the `b` of `a%b(i)%c`, to `a%b(i)`."""
    part = parent_of(name) if parent_of(name).tag in SUBSCRIPTED and parent_of(name)[0] is name else name
    return parent_of(part) if parent_of(part).tag == "SgDotExp" and parent_of(part)[1] is part else part


def whole_designator(name: Element) -> Element:
    """From the `b` of `a%b(i)%c`, to all of it."""
    whole = own_designator(name)
    while (outer := parent_of(whole)).tag in ("SgDotExp", "SgPntrArrRefExp") and outer[0] is whole:
        if outer.tag == "SgDotExp" and outer[1].tag == "SgFunctionRefExp":
            break
        whole = outer
    return whole


def subscripts_of(name: Element) -> Element | None:
    return parent_of(name)[1] if parent_of(name).tag in SUBSCRIPTED and parent_of(name)[0] is name else None


def with_subscripts(designator: Expr, subscripts: list[Element] | None) -> Expr:
    """With others after its last name, or with none."""
    twin = designator.copy()
    twin.attrib.pop("paren", None)
    part = last_part(twin)
    if subscripts is not None:
        part = node("SgPntrArrRefExp", Expr(part).copy(), node("SgExprListExp", *subscripts))
    return Expr(node("SgDotExp", twin[0], part) if twin.tag == "SgDotExp" else part)


class Entities(Names):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.entity = cache(self.entity)  # type: ignore[method-assign]

    def lookup(self, name: str, at: Element) -> Symbol:
        return self.program(at).symbol(name, at)

    def entity(self, name: Element) -> Symbol | None:
        if not is_member(name):
            return self.lookup(name_of(name), name)
        owner = self.entity(last_part(own_designator(name)[0]))
        while owner and owner.type is None and "associate" in owner.flags and owner.value is not None:
            owner = self.entity(last_part(owner.value)) if last_part(owner.value).tag in NAMES else None
        return owner and self.program(name).member(owner, name_of(name))

    def designated(self, expression: Element) -> Symbol | None:
        name = expression[1] if expression.tag == "SgDotExp" else expression
        return self.entity(name) if name.tag == "SgVarRefExp" else None

    def declared(self, entity: Element) -> Symbol:
        """The symbol of a name in a type declaration."""
        type = next(entity.iterancestors("SgDerivedTypeStatement"), None)
        if type is None:
            return self.lookup(name_of(entity), entity)
        owner = self.lookup(name_of(type), type)
        sample = Symbol("", type=node("SgClassType", name=name_of(type)), owner=owner.owner)
        return self.program(entity).member(sample, name_of(entity)) or Symbol(name_of(entity), {"unknown"})

    def declared_by(self, statement: Element) -> list[Symbol]:
        typed = map(self.declared, statement.iterchildren("SgInitializedName"))
        items = statement.xpath("self::SgAttributeSpecificationStatement/* | SgCommonBlockObject/*/*")
        listed = (self.lookup(name_of(last_part(item)), item) for item in items if item.tag in SUBSCRIPTED)
        return [entity for entity in (*typed, *listed) if entity.shape is not None]

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        return self.site.program.member(owner, name)

    def unit(self, entity: Symbol) -> Element | None:
        return self.site.program.declaring_element(entity)

    def type_holding(self, entity: Symbol) -> Element | None:
        """The definition of the type that it is a component of."""
        definition = entity.definition
        return None if definition is None else next(definition.iterancestors("SgDerivedTypeStatement"), None)

    def type_of(self, entity: Symbol) -> Symbol | None:
        """Its derived type."""
        if entity.type is None or entity.type.tag != "SgClassType" or entity.definition is None:
            return None
        return self.lookup(name_of(entity.type), entity.definition) if self.file(entity.definition) else None

    def is_member(self, entity: Symbol) -> bool:
        return self.type_holding(entity) is not None

    def home(self, entity: Symbol) -> Element | None:
        unit = self.unit(entity)
        units = () if unit is None or self.is_member(entity) else (unit, *unit.iterancestors())
        return next((outer for outer in units if outer.tag in PROCEDURES), None)

    def position(self, entity: Symbol) -> Procedure | None:
        unit = self.unit(entity)
        return Procedure(unit) if unit is not None and "dummy" in entity.flags else None

    def parameter(self, procedure: Procedure, name: str) -> Symbol:
        return self.lookup(name, procedure.element[0])

    def spellings(self, entity: Symbol) -> set[str]:
        return (
            {entity.name}
            if self.is_member(entity) or self.home(entity) is not None
            else self.renamed(entity.name)
        )

    def renamed(self, name: str) -> set[str]:
        found = {name}
        while True:
            pairs = (
                pair
                for file in self.project.mentioning(*found)
                for pair in file.program.root.iter("SgRenamePair")
            )
            local = {
                pair.get("lname", "").lower() for pair in pairs if pair.get("uname", "").lower() in found
            }
            if local <= found:
                return found
            found |= local

    def call_of(self, argument: Element) -> Element | None:
        """The call that takes this very expression as an argument."""
        listed = parent_of(
            parent_of(argument) if parent_of(argument).tag == "SgActualArgumentExpression" else argument
        )
        call = listed.getparent() if listed.tag == "SgExprListExp" else None
        return call if call is not None and call.tag in SUBSCRIPTED and self.is_call(call) else None

    def is_call(self, reference: Element) -> bool:
        head = reference[0]
        if len(head):
            return head.tag == "SgDotExp" and head[1].tag == "SgFunctionRefExp"
        if is_member(head):
            symbol = self.entity(head)
            return symbol is None or "procedure" in symbol.flags
        return self.program(reference).callee(reference, reference) is not None

    def constructed(self, expression: Element) -> Element | None:
        """The list of its values, if it is a structure constructor."""
        if expression.tag == "SgConstructorInitializer":
            return expression[0]
        is_plain = expression.tag in SUBSCRIPTED and not len(expression[0]) and not is_member(expression[0])
        flags = self.lookup(name_of(expression[0]), expression).flags if is_plain else set()
        return expression[1] if "type" in flags and not flags & {"procedure", "generic"} else None

    def intrinsic(self, call: Element | None) -> str:
        """The name of the intrinsic procedure that this calls, if it calls one."""
        if call is None or call.tag not in SUBSCRIPTED or len(call[0]) or is_member(call[0]):
            return ""
        name = name_of(call[0]).lower()
        if name in (*SUBROUTINES, "move_alloc"):
            flags = self.lookup(name, call).flags
            return name if not flags & {"procedure", "external"} and not self.passings(call) else ""
        is_type = "type" in self.lookup(name, call).flags
        return name if not is_type and self.site.at(Expr(call)).facts.is_intrinsic_call(Expr(call)) else ""
