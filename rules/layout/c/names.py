"""C's variables and members across files, and how pointers to them pass from one name to another."""

from collections.abc import Container, Hashable, Iterator
from functools import cache

from xevolver.api import (
    INDEXED,
    NAMES,
    SELECTIONS,
    Element,
    Expr,
    Layers,
    Procedure,
    Refusal,
    Site,
    Symbol,
    is_member,
    name_of,
    parent_of,
    uncast,
)

from ..names import Names, Passing, procedure_of
from .syntax import UPDATES, call_of, initial_value, is_null, is_zeros, levels, own_designator, type_in

SIZES = {"malloc": 0, "alloca": 0, "calloc": 0, "aligned_alloc": 1, "realloc": 1}
"""Where the size begins among each allocator's arguments."""
BYTEWISE = ("memset", "memcpy", "memmove")
_SCANNERS = ("scanf", "fscanf", "sscanf")
_FUNCTION = "SgFunctionDeclaration"


def members_of(definition: Element) -> list[Element]:
    return definition.findall("SgClassDefinition/SgVariableDeclaration/SgInitializedName")


def record_key(definition: Element | None) -> Hashable:
    """The same for each file's copy of a structure."""
    if definition is None:
        return None
    alias = next((name_of(outer) for outer in definition.iterancestors("SgTypedefDeclaration")), "")
    return alias if definition.get("unnamed") else name_of(definition), *map(name_of, members_of(definition))


class CNames(Names):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.entity = cache(self.entity)  # type: ignore[method-assign]
        self._shared: dict[Hashable, Symbol] = {}

    def layers(self, code: Element) -> Layers:
        """Of an expression, a type or a declared name."""
        if code.tag == "SgCompoundLiteralExp":
            return self.program(code).layers(code[0][-1], code)
        type = type_in(code) if code.tag in ("SgInitializedName", _FUNCTION, "SgSizeOfOp") else code
        return self.program(code).layers(code[0] if type is None else type, code)

    def lookup(self, name: str, at: Element) -> Symbol:
        symbol = self.program(at).symbol(name, at)
        if "global" not in symbol.flags or symbol.definition is None:
            return symbol
        file = self.file(symbol.definition)
        is_static = parent_of(symbol.definition).get("storage_modifier") == "3"
        is_own = is_static and file and not any(file.path.resolve() in f.included for f in self.project.files)
        flags = symbol.flags | ({"static"} if is_own else set())
        return self._shared.setdefault(
            (name, is_own and file), Symbol(name, flags, definition=symbol.definition)
        )

    def _member(self, record: Element | None, name: str) -> Symbol | None:
        found = () if record is None else (m for m in members_of(record) if name_of(m) == name)
        for definition in found:
            return self._shared.setdefault(
                (record_key(record), name), Symbol(name, {"member"}, definition=definition)
            )
        is_nested = record is None or any(name_of(m) == name for m in record.iter("SgInitializedName"))
        return None if is_nested else Symbol(name, {"member"})

    def entity(self, name: Element) -> Symbol | None:
        if not is_member(name):
            return self.lookup(name_of(name), name)
        if not name.get("member"):
            return self._member(self.layers(parent_of(name)[0]).record, name_of(name))
        holder = parent_of(next(name.iterancestors("SgAggregateInitializer")))
        is_outermost = (
            holder.tag in ("SgInitializedName", "SgCompoundLiteralExp") and len(parent_of(name)) == 1
        )
        return self._member(self.layers(holder).record, name_of(name)) if is_outermost else None

    def declared(self, declaration: Element) -> Symbol:
        if parent_of(parent_of(declaration)).tag != "SgClassDefinition":
            return self.lookup(name_of(declaration), declaration)
        member = self._member(parent_of(parent_of(parent_of(declaration))), name_of(declaration))
        assert member
        return member

    def designated(self, expression: Element) -> Symbol | None:
        name = expression[1] if expression.tag in SELECTIONS else expression
        return self.entity(name) if name.tag == "SgVarRefExp" else None

    def declared_by(self, statement: Element) -> list[Symbol]:
        return [self.declared(name) for name in statement.iterchildren("SgInitializedName") if levels(name)]

    def member(self, owner: Symbol, name: str) -> Symbol | None:
        declared = self.declarations(owner)
        return self._member(self.layers(declared[0]).record, name) if declared else None

    def is_member(self, entity: Symbol) -> bool:
        return "member" in entity.flags

    def home(self, entity: Symbol) -> Element | None:
        block = self.site.program.declaring_element(entity)
        return block if block is None or block.tag == _FUNCTION else procedure_of(block)

    def position(self, entity: Symbol) -> Procedure | None:
        home = self.home(entity)
        return Procedure(home) if home is not None and "dummy" in entity.flags else None

    def parameter(self, procedure: Procedure, name: str) -> Symbol:
        return self.lookup(name, procedure.element[0])

    def declarations(self, entity: Symbol) -> list[Element]:
        """For a parameter, the function's own comes first, and then those of its prototypes."""
        function = self.position(entity)
        if function is None:
            named = self.named({entity.name}, "SgInitializedName", home=self.home(entity))
            return [name for name in named if name.get("name") and self.declared(name) is entity]
        if entity.name not in function.parameters:
            return []
        place = function.parameters.index(entity.name)
        found = [function.element[0][place]]
        for other in map(Procedure, self.named({function.name}, _FUNCTION)):
            if other != function and other.parameters and self._is_linked(function, other):
                if other.has_body or len(other.parameters) != len(function.parameters):
                    raise Refusal(
                        f"{function.name} has two bodies, or two lists of parameters", [other, function]
                    )
                found.append(other.element[0][place])
        return found

    def _is_linked(self, function: Procedure, other: Procedure) -> bool:
        home, file = self.file(function.element), self.file(other.element)
        is_seen = home is file or bool(home and file and file.path.resolve() in home.included)
        return is_seen or not (function.is_static or other.is_static)

    def _passings(self, call: Element) -> list[Passing]:
        callees = self.project.callees(Expr(call)) or []
        return [Passing(call, found, dict(zip(found.parameters, call[1], strict=False))) for found in callees]

    def _callers(self, procedure: Procedure) -> list[Passing]:
        name = procedure.name
        if not procedure.is_static:
            self.require_whole_program({name})
            self.require_own_language(name, procedure.element)
        self.require_no_text({name}, None)
        found: list[Passing] = []
        for use in (use for use in self.named({name}, *NAMES) if not is_member(use)):
            if parent_of(use).tag == "SgFunctionCallExp" and parent_of(use)[0] is use:
                found += (
                    passing for passing in self.passings(parent_of(use)) if passing.procedure == procedure
                )
            elif "parameter" in self.lookup(name, use).flags:
                raise Refusal(
                    f"a pointer leads to {name}, so its callers are not all known", use, "call it directly"
                )
        return found

    def writes(self, entity: Symbol) -> Iterator[tuple[Element, Element | None]]:
        if entity.flags & {"member", "volatile", "unknown"}:
            raise Refusal(f"{entity.name} has other names", ())
        for declaration in self.declarations(entity):
            if (value := initial_value(declaration)) is not None:
                yield declaration, value
        for use in self.references(entity):
            outer = parent_of(use)
            self.require_no_macro(use, is_value=False)
            if outer.tag == "SgAddressOfOp" and self.library_name(call_of(outer)) not in _SCANNERS:
                raise Refusal(f"{entity.name} has other names", ())
            if outer.tag == "SgAddressOfOp" or (str(outer.tag).endswith(UPDATES) and outer[0] is use):
                yield use, outer[1] if outer.tag == "SgAssignOp" else None

    def library_name(self, call: Element | None) -> str:
        """The name of the function that this calls, if the sources do not define it."""
        is_direct = call is not None and call.tag == "SgFunctionCallExp" and not len(call[0])
        return name_of(call[0]) if call is not None and is_direct and not self.passings(call) else ""

    def has_effects(self, code: Element) -> bool:
        """Whether evaluating it twice may differ from doing so once."""
        expansions = self.program(code).expander.of_expression(code)
        parts = (part for found in expansions or () for part in found.iter())
        return expansions is None or any(
            str(part.tag).endswith((*UPDATES, "FunctionCallExp")) for part in parts
        )

    def sources(self, entity: Symbol) -> Iterator[tuple[Element, Passing | None]]:
        """The values that it is given."""
        yield from self.suppliers(entity)
        for declaration in self.declarations(entity):
            value = initial_value(declaration)
            if value is not None and value.tag != "SgAggregateInitializer":
                yield value, None
        for use in map(own_designator, self.references(entity)):
            if parent_of(use).tag == "SgAssignOp" and parent_of(use)[0] is use:
                yield parent_of(use)[1], None

    def sinks(self, value: Element) -> list[Symbol]:
        """The variables that this pointer is given to. Empty if it goes anywhere else."""
        outer, call = parent_of(value), call_of(value)
        if outer.tag == "SgAssignOp" and outer[1] is value:
            return list(filter(None, [self.designated(outer[0])]))
        if outer.tag == "SgAssignInitializer" and parent_of(outer).tag == "SgInitializedName":
            return [self.declared(parent_of(outer))]
        return [] if call is None else [parameter for parameter, _ in self.receivers(call, value)]

    def require_confined(self, pointer: Element, is_row: bool = False) -> None:
        """It reaches only the element that it points to, or with `is_row` is only subscripted."""
        if not self._is_confined(pointer, is_row, set()):
            message = (
                f"{self.text(pointer)} is a pointer into the array, and may reach what is stored after it"
            )
            raise Refusal(message, pointer, "pass the array and the subscripts")

    def _is_confined(self, pointer: Element, is_row: bool, seen: set[Symbol]) -> bool:
        outer, sinks = parent_of(pointer), self.sinks(pointer)
        is_indexed = outer.tag == INDEXED and outer[0] is pointer and (is_row or is_null(outer[1]))
        if is_indexed or outer.tag in ("SgPointerDerefExp", "SgArrowExp"):
            return outer.tag == "SgArrowExp" or parent_of(outer).tag != "SgAddressOfOp"
        if outer.tag == "SgAssignOp" and parent_of(outer).tag == "SgExprStatement" and outer[0] is pointer:
            return True
        if outer.tag == "SgAssignOp" and parent_of(outer).tag != "SgExprStatement":
            return False
        for sink in set(sinks) - seen:
            seen.add(sink)
            uses = map(own_designator, self.references(sink))
            if not all(self._is_confined(use, is_row, seen) for use in uses):
                return False
        return bool(sinks) or self.library_name(call_of(pointer)) in _SCANNERS

    def require_hidden_storage(self, entity: Symbol, at: Element) -> None:
        declarations = self.declarations(entity)
        if not declarations or "unknown" in entity.flags or not all(map(levels, declarations)):
            hint = "write its brackets out in its declaration"
            raise Refusal(
                f"{entity.name} is not plainly declared as an array or pointer", [*declarations, at], hint
            )
        if "global" in entity.flags and "static" not in entity.flags:
            self.require_own_language(entity.name, at)
            if all(
                parent_of(d).get("storage_modifier") == "2" and initial_value(d) is None for d in declarations
            ):
                raise Refusal(f"no source that is given defines {entity.name}", declarations[0])
        for value in map(initial_value, declarations):
            if value is not None and value.tag == "SgAggregateInitializer" and not is_zeros(value):
                raise Refusal(
                    f"the initial values of {entity.name} are listed in storage order",
                    value,
                    "assign them in a statement",
                )
        for use in self.references(entity):
            if use.get("member"):
                raise Refusal(f"an initializer sets {entity.name}", use, "assign it in a statement")
        if self.is_member(entity):
            self._require_plain_holders(entity, parent_of(parent_of(parent_of(declarations[0]))))

    def _require_plain_holders(self, member: Symbol, definition: Element) -> None:
        """No object that has this member is built from a list, or is taken as another type."""
        for file in self.project.files:
            file.parse()
        roots = [file.program.root for file in self.project.files]
        records = [record for root in roots for record in root.iter("SgClassDeclaration") if len(record)]
        holders = {record_key(definition): definition}
        while outer := {
            record_key(record): record
            for record in records
            for layers in map(self.layers, members_of(record))
            if record_key(record) not in holders
            and "*" not in layers.levels
            and record_key(layers.record) in holders
        }:
            holders |= outer
        for record in (record for record in holders.values() if record.get("type") == "2"):
            raise Refusal(f"a union overlays {member.name}", record)
        place = [name_of(other) for other in members_of(definition)].index(member.name)
        for root in roots:
            for listed in root.xpath(
                ".//*[self::SgInitializedName or self::SgCompoundLiteralExp]/SgAggregateInitializer"
            ):
                held, items = record_key(self.layers(parent_of(listed)).record), list(listed[0])
                is_named = all(item.tag == "SgDesignatedInitializer" for item in items)
                is_short = len(items) <= place and not listed.findall("*/SgDesignatedInitializer")
                is_own = held == record_key(definition) and not self.layers(parent_of(listed)).levels
                if held in holders and not (is_zeros(listed) or (is_own and (is_named or is_short))):
                    raise Refusal(
                        f"this list may set {member.name}", listed, "name the members, or assign them"
                    )
            for value, destination in self._conversions(root):
                types = {record_key(self.layers(value).record), destination}
                is_fresh = is_null(value) or self.library_name(value) in SIZES
                if destination in holders and self.library_name(uncast(value)) in SIZES:
                    self._require_whole_objects(uncast(value), holders)
                if len(types) > 1 and not types.isdisjoint(holders) and not is_fresh:
                    message = f"{member.name} is laid bare, as {self.text(value)} is taken as another type"
                    raise Refusal(message, value)

            for call in (c for c in root.iter("SgFunctionCallExp") if name_of(c[0]) in BYTEWISE):
                if record_key(self.layers(uncast(call[1][0])).record) in holders:
                    self._require_whole_objects(call, holders)

    def _require_whole_objects(self, call: Element, holders: Container[Hashable]) -> None:
        """Its size is not added up by hand. One that is in a variable is taken to come from `sizeof`."""
        parts = [part for size in call[1][SIZES.get(name_of(call[0]), 2) :] for part in size.iter()]
        measured = [record_key(self.layers(part).record) for part in parts if part.tag == "SgSizeOfOp"]
        names = (self.lookup(name_of(part), part) for part in parts if part.tag == "SgVarRefExp")
        is_kept = not measured and any(not name.flags & {"parameter", "macro"} for name in names)
        if not is_kept and not any(key in holders for key in measured):
            hint = "write the size as `n * sizeof *p`"
            raise Refusal(f"the size in this {name_of(call[0])} counts on the layout", call, hint)

    def _conversions(self, root: Element) -> Iterator[tuple[Element, Hashable]]:
        """Each value that is given to something, and the structure that that is or points to."""
        for code in root.iter(
            "SgCastExp", "SgAssignOp", "SgInitializedName", "SgReturnStmt", "SgFunctionCallExp"
        ):
            if code.tag == "SgFunctionCallExp":
                yield from self._arguments(code)
                continue
            value = (
                initial_value(code)
                if code.tag == "SgInitializedName"
                else code[code.tag == "SgAssignOp"]
                if len(code)
                else None
            )
            taker = procedure_of(code) if code.tag == "SgReturnStmt" else code
            is_void = code.tag == "SgCastExp" and code.find("SgTypeVoid") is not None
            if (
                value is not None
                and taker is not None
                and value.tag != "SgAggregateInitializer"
                and not is_void
            ):
                yield value, record_key(self.layers(taker).record)

    def _arguments(self, call: Element) -> Iterator[tuple[Element, Hashable]]:
        name, given = self.library_name(call), list(call[1])
        if name in BYTEWISE[1:]:
            yield uncast(given[1]), record_key(self.layers(uncast(given[0])).record)
        elif name not in ("free", "memset", "assert", *SIZES):
            for argument in given:
                takers = (p.definition for p, _ in self.receivers(call, argument) if p.definition is not None)
                yield from (
                    (argument, key) for key in [record_key(self.layers(t).record) for t in takers] or [None]
                )
