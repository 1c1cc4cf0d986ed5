"""The ways in which Fortran lays storage bare, and those in which it sets a variable."""

from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest

from xevolver.api import SUBSCRIPTED, Element, Refusal, Symbol, name_of, parent_of, statement_of

from ..names import value_of
from .calls import Calls
from .entities import SUBROUTINES, last_part, own_designator, whole_designator
from .forms import BOUNDS, TYPE_INQUIRIES

_READ_SPECIFIERS = ("unit", "fmt", "rec", "source", "mold")
_TRANSFERS = ("SgReadStatement", "SgWriteStatement", "SgPrintStatement", "SgInquireStatement")
_OBSTACLES = {
    "equivalenced": "is in an EQUIVALENCE",
    "cray": "is a Cray pointee",
    "bind": "has BIND(C)",
    "result": "is a function's result",
    "parameter": "is a constant",
    "conflicting": "is declared differently in two #if branches",
    "unknown": "is not declared in any source that is given",
    "external": "is a procedure",
}


def transfer_of(item: Element) -> Element | None:
    """The I/O statement that has this in its list."""
    holder = next(o for o in item.iterancestors() if o.tag not in ("SgImpliedDo", "SgExprListExp"))
    return holder if holder.tag in _TRANSFERS else None


def is_declaring(name: Element) -> bool:
    """Whether it is an item of a COMMON, DIMENSION or similar statement."""
    holder = parent_of(own_designator(name))
    return holder.tag == "SgAttributeSpecificationStatement" or parent_of(holder).tag == "SgCommonBlockObject"


class FortranNames(Calls):
    def declarations(self, entity: Symbol) -> list[Element]:
        """Its names in type declarations, of which each #if branch may have one."""
        statement = entity.definition
        found = (
            ()
            if statement is None
            else parent_of(statement).iterfind("SgVariableDeclaration/SgInitializedName")
        )
        return [name for name in found if name_of(name).lower() == entity.name]

    def shapes(self, entity: Symbol) -> list[Element]:
        """The lists of dimensions that declare it."""
        typed = (
            shape
            for name in self.declarations(entity)
            for shape in name.iterfind(".//SgArrayType/SgExprListExp")
        )
        listed = (parent_of(use) for use in self.references(entity) if is_declaring(use))
        return [*typed, *(item[1] for item in listed if item.tag in SUBSCRIPTED)]

    def require_hidden_storage(self, entity: Symbol, at: Element) -> None:
        """Nothing but its name reaches its elements, and no declaration counts on their order."""
        place = [*self.declarations(entity), at]
        for flag in sorted(entity.flags & _OBSTACLES.keys()):
            uses = (statement_of(use) for use in self.references(entity)) if flag == "equivalenced" else ()
            lines = [statement for statement in uses if statement.tag == "SgEquivalenceStatement"]
            raise Refusal(f"{entity.name} {_OBSTACLES[flag]}, so its layout is fixed", [*lines, *place])
        if any(part is not None and not self.file(part) for part in (entity.definition, entity.shape)):
            hint = "declare it in a module that is among the sources"
            raise Refusal(
                f"{entity.name} is declared by a macro, in an included file, or in one that gets no output",
                at,
                hint,
            )
        for name in self.declarations(entity):
            value = name.find("SgAssignInitializer/*")
            is_array = value is not None and not name[0].get("pointer") and self.rank(value) != 0
            if is_array or name.find("XevDataInitializer") is not None:
                hint = "assign them in a statement"
                raise Refusal(f"the initial values of {entity.name} are listed in storage order", name, hint)
            if name.find("XevCoshape") is not None or "codimension" in parent_of(name).get("attributes", ""):
                raise Refusal(f"{entity.name} is a coarray", name)
        for use in self.references(entity):
            if next(use.iterancestors("SgDataStatementObject"), None) is not None:
                raise Refusal(f"DATA fills {entity.name} in storage order", use, "assign it in a statement")
        for group in self.namelists_with(entity):
            raise Refusal(f"a NAMELIST reads and writes {entity.name} in storage order", group)
        if self.is_member(entity):
            self.require_plain_holders(entity)

    def namelists_with(self, entity: Symbol) -> Iterator[Element]:
        spellings = self.spellings(entity)
        for root in () if self.is_member(entity) else self.roots(spellings, self.home(entity)):
            for group in root.iter("SgNameGroup"):
                listed = set(group.get("names", "").lower().split(",")) & spellings
                if any(self.lookup(name, group) is entity for name in listed):
                    yield group

    def require_plain_holders(self, component: Symbol) -> None:
        """No object that has this component is built from a list, or is taken as a run of bytes."""
        definition = self.type_holding(component)
        assert definition is not None
        types, entities = self._holders(self.lookup(name_of(definition), definition))
        if definition.get("link") or definition.find("*/XevSequenceStatement") is not None:
            raise Refusal(f"{types[0].name} has SEQUENCE or BIND(C), so its layout is fixed", definition)
        owners = [
            t for t in types if t is types[0] or (t.definition is not None and t.definition.get("extends"))
        ]
        for owner in owners:
            for use in self.named(self.renamed(owner.name), "SgClassType", "SgFunctionRefExp"):
                is_built = parent_of(use).tag in ("SgConstructorInitializer", "SgFunctionCallExp")
                if is_built and len(parent_of(use).findall("SgExprListExp/*")) and not self._is_function(use):
                    hint = "assign the components one by one"
                    raise Refusal(f"a constructor of {owner.name} may set {component.name}", use, hint)
        for entity in entities:
            for group in self.namelists_with(entity):
                raise Refusal(f"a NAMELIST reads and writes {component.name} as part of {entity.name}", group)
        spellings = {"*"}.union(*(self.renamed(type.name) for type in types))
        for value in (value for value in self._laid_bare if self._may_be_of(value, spellings)):
            raise Refusal(
                f"the storage of {component.name} is laid bare, as part of {self.text(value)}", value
            )

    @cached_property
    def _laid_bare(self) -> list[Element]:
        """The values that are read, written or passed without regard to any derived type."""
        found = []
        for file in self.project.files:
            file.parse()
            for listed in file.program.root.iter("SgExprListExp"):
                values, call = list(map(value_of, listed)), parent_of(listed)
                if values and transfer_of(values[0]) is not None:
                    found += values
                elif call.tag in SUBSCRIPTED and self.is_call(call) and self.constructed(call) is None:
                    name = self.intrinsic(call)
                    found += (
                        v for v in values if (name == "transfer" if name else not self._keeps_type(call, v))
                    )
        return found

    def _keeps_type(self, call: Element, argument: Element) -> bool:
        types = (dummy.type for dummy, _ in self.receivers(call, argument))
        return self.has_bodies(call, argument) and all(
            t is not None and t.tag == "SgClassType" for t in types
        )

    def _may_be_of(self, value: Element, types: set[str]) -> bool:
        """Whether its type may have one of these names."""
        call = value[1] if value.tag == "SgDotExp" else value
        if value.tag == "SgConstructorInitializer" or self.constructed(value) is not None:
            return name_of(value[value.tag == "SgConstructorInitializer"]).lower() in types
        if self.is_designator(value):
            entities = [self.entity(last_part(value))]
        elif call.tag in SUBSCRIPTED and (name := self.intrinsic(call)):
            given = () if name in BOUNDS | TYPE_INQUIRIES else call[1]
            return any(self._may_be_of(value_of(each), types) for each in given)
        elif call.tag in SUBSCRIPTED:
            entities = [self.result_of(passing.procedure) for passing in self.passings(call)]
            entities = entities or [self.entity(last_part(call[0]))]
        elif str(value.tag).endswith("Op"):
            return self.program(value).is_overloaded(value, value) and value.tag != "SgAssignOp"
        else:
            return any(self._may_be_of(part, types) for part in value)
        for entity in filter(None, entities):
            if entity.type is not None and entity.type.tag == "SgClassType":
                if name_of(entity.type).lower() in types:
                    return True
            elif (
                "associate" in entity.flags
                and entity.value is not None
                and self._may_be_of(entity.value, types)
            ):
                return True
        return any(entity is None for entity in entities) and name_of(last_part(value)).lower() in types

    def _is_function(self, name: Element) -> bool:
        return name.tag == "SgFunctionRefExp" and bool(self.passings(parent_of(name)))

    def has_bodies(self, call: Element, argument: Element) -> bool:
        """Whether all that the call may do with the argument is in the sources."""
        receivers = self.receivers(call, argument)
        return bool(receivers) and all(
            passing.procedure.has_body and not (dummy.type is not None and dummy.type.tag == "SgTypeDefault")
            for dummy, passing in receivers
        )

    def require_scalar_dummy(self, call: Element, element: Element, may_be_array: bool = False) -> None:
        """The callee does not take what is stored after its argument."""
        head, receivers = name_of(call[0]), self.receivers(call, element)
        is_macro = head in self.program(call).expander.macros.definitions
        if (
            self.intrinsic(call)
            or is_macro
            or self.lookup(head or "_", call).flags & {"type", "statement function"}
        ):
            return
        text = self.text(element)
        if not receivers:
            message = f"{text} is passed to a procedure that has no source, and may take it as an array"
            raise Refusal(message, element, f"give its source, or pass ({text}) if it only reads that")
        for dummy, _ in receivers:
            if dummy.shape is not None and not may_be_array:
                message = f"{text} is passed as the array {dummy.name}, which takes the elements after it"
                raise Refusal(message, [element, dummy.shape], "pass a section")

    def common_twins(self, entity: Symbol) -> list[Symbol]:
        """The other names of a variable in COMMON. It refuses unless all see the block alike up to there."""
        unit = self.unit(entity)
        if entity.common is None or unit is None:
            return []
        block, word = entity.common, entity.common or "common"
        self.require_whole_program({word})
        self.require_own_language(word, unit)
        self.require_no_text({word}, None)
        lists: dict[Element | None, list[tuple[Symbol, Element]]] = {}
        for file in self.project.mentioning(word):
            for listed in file.program.root.iter("SgCommonBlockObject"):
                for item in listed[0] if name_of(listed).lower() == block else ():
                    member = self.lookup(name_of(last_part(item)), item)
                    lists.setdefault(self.unit(member), []).append((member, item))
        own = lists.get(unit, [])
        count = next((position + 1 for position, (member, _) in enumerate(own) if member is entity), 0)
        for members in lists.values():
            for first, other in zip_longest(own[:count], members[:count]):
                if other is None or self.storage(first[0]) != self.storage(other[0]):
                    hint = "declare the block alike everywhere"
                    at = [members[0][1], own[0][1]]
                    raise Refusal(
                        f"COMMON /{block}/ is divided differently here, so its layout is fixed", at, hint
                    )
            for member, item in members:
                if "equivalenced" in member.flags:
                    raise Refusal(
                        f"{member.name} is in an EQUIVALENCE, which may overlay COMMON /{block}/", item
                    )
        return [members[count - 1][0] for members in lists.values() if count and members is not own]

    def storage(self, member: Symbol) -> list[object]:
        """Equal for variables of one type and shape."""

        def spelt(part: Element) -> object:
            value = self.program(part).constant(part, part)
            return (
                (part.tag, name_of(part).lower(), part.get("value"), *map(spelt, part))
                if value is None
                else value
            )

        type = self.site.program.scalar_type(member)
        return [
            object() if type is None else spelt(type),
            *map(spelt, () if member.shape is None else member.shape),
        ]

    def _holders(self, type: Symbol) -> tuple[list[Symbol], list[Symbol]]:
        """The types that have an object of this type in them, itself first, and the entities of those."""
        types, entities = [type], []
        for held in types:
            spellings = self.renamed(held.name)
            for use in self.named(spellings, "SgClassType"):
                entity = next(use.iterancestors("SgInitializedName"), None)
                if entity is None or parent_of(entity).tag != "SgVariableDeclaration":
                    continue
                symbol = self.declared(entity)
                if self.type_of(symbol) is held:
                    entities.append(symbol)
                    outer = self.type_holding(symbol)
                    if outer is not None and self.lookup(name_of(outer), outer) not in types:
                        types.append(self.lookup(name_of(outer), outer))
            for file in self.project.mentioning(*spellings):
                for child in file.program.root.iter("SgDerivedTypeStatement"):
                    extension = self.lookup(name_of(child), child)
                    types += [extension] * (
                        child.get("extends", "").lower() in spellings and extension not in types
                    )
        return types, entities

    def writes(self, entity: Symbol) -> Iterator[tuple[Element, Element | None]]:
        if entity.flags & {"target", "pointer", "volatile", "equivalenced", "unknown", "associate", "bind"}:
            raise Refusal(f"{entity.name} has other names", ())
        if self.is_member(entity):
            self.require_plain_holders(entity)
        for twin in (entity, *self.common_twins(entity)):
            for declaration in () if twin.definition is None else twin.definition.iter("SgInitializedName"):
                if name_of(declaration).lower() == twin.name and len(declaration) > 1:
                    yield (
                        declaration,
                        declaration[0][0] if declaration[0].tag == "SgAssignInitializer" else None,
                    )
            for group in self.namelists_with(twin):
                yield from (
                    (use, None) for use in self.references(self.lookup(group.get("group", ""), group))
                )
            for use in self.references(twin):
                yield from self._write(whole_designator(use), [twin])

    def _write(self, use: Element, seen: list[Symbol]) -> Iterator[tuple[Element, Element | None]]:
        outer, statement = parent_of(use), statement_of(use)
        if use.get("paren"):
            return
        if outer.tag == "SgAssignOp" and outer[0] is use:
            yield use, outer[1] if parent_of(outer).tag == "SgExprStatement" else None
        elif (call := self.call_of(use)) is not None:
            if self.is_changed_by(call, use, seen):
                yield use, None
        elif outer.tag == "SgActualArgumentExpression":
            is_buffer = name_of(outer) == "unit" or parent_of(outer).tag == "SgExprListExp"
            yield from [(use, None)] * (not is_buffer and name_of(outer) not in _READ_SPECIFIERS)
        elif outer.tag == "SgExprListExp" and parent_of(outer).tag not in SUBSCRIPTED:
            holder = next(o for o in outer.iterancestors() if o.tag not in ("SgImpliedDo", "SgExprListExp"))
            yield from [(use, None)] * (holder.tag in ("SgReadStatement", "SgDataStatementObject"))
        elif statement.tag == "SgAssociateStatement":
            yield from [(use, None)] * (parent_of(outer).tag == "SgInitializedName")
        elif outer is statement and statement.tag in ("SgAllocateStatement", "SgDeallocateStatement"):
            yield use, None

    def is_changed_by(self, call: Element, argument: Element, seen: list[Symbol] | None = None) -> bool:
        """Whether a call may set this scalar argument."""
        seen = [] if seen is None else seen
        if name := self.intrinsic(call):
            return name in SUBROUTINES
        receivers = self.receivers(call, argument)
        for dummy, passing in receivers:
            if dummy in seen or dummy.flags & {"in", "value"}:
                continue
            seen.append(dummy)
            if not passing.procedure.has_body or dummy.flags & {"out", "target", "pointer"}:
                return True
            if any(True for use in self.references(dummy) for _ in self._write(whole_designator(use), seen)):
                return True
        return not receivers
