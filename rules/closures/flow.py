"""Which pointers to functions must become closures.

Each function type that is written in the program, and each use of a function's name as a value, is a
signature. Signatures between which a value moves form a class, which changes as one. A class is lost if
a value may go where the rule cannot follow it.

Types such as `void *`, which may carry a structure's address, form classes in the same way.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise

from xevolver.api import CALL, COMMENT, ENTITY, NAMES, Element, Refusal, name_of, parent_of, uncast

from ..layout.c.syntax import ARRAY, EQUALITIES, is_null
from ..layout.completeness import has_main, left_out
from . import syntax as c
from .sources import Sources, Typed, has_linkage, words_in

_MEMORY = ("malloc", "calloc", "realloc", "free", "memset")
"""They take or give a table of pointers, and neither call nor copy what it holds."""
_UNSEEN = "code that is not among the sources"
_HINT = "give it a function that uses no variable of its parent, and pass those through a structure"
_OPAQUE_HINT = "if it only hands the address back, write `proc lift opaque({})`"


class Flow:
    def __init__(self, sources: Sources, seeds: Iterable[Element], opaque: Collection[str]) -> None:
        """`seeds` are signatures that are closures in any case. `opaque` code reads through no `void *`."""
        self.sources, self._opaque = sources, opaque
        self._leader: dict[Element, Element] = {}
        self._lost: dict[Element, tuple[Element, str]] = {}
        self._stored: set[Element] = set()
        self._compared: set[Element] = set()
        self._met: set[tuple[Element, Element]] = set()
        self._erased: list[tuple[Element, Element]] = []
        """Each structure with a type that carries its address."""
        self._exposed: dict[Element, tuple[Element, str]] = {}
        """The structures and carriers through which unseen code, or a pointer of another type, may read."""
        self._system_carrier: Element | None = None
        self._linked = sources.declarations(sources.project.files)
        self._seeds = list(seeds)
        if self._seeds:
            self._link()
            for file in sources.project.files:
                for element in file.code.element.iter():
                    self._visit(element)
            self._join_erased()
            self._lose_exposed()
        self._closures = {self._class(seed): seed for seed in reversed(self._seeds)}
        self._stored, self._compared = (set(map(self._class, s)) for s in (self._stored, self._compared))
        if self._seeds:
            self._require_seen()

    def is_closure(self, signature: Element) -> bool:
        return self._class(signature) in self._closures

    def holds_closure(self, type: Typed | None) -> bool:
        return type is not None and type.is_function and self.is_closure(type.core)

    def is_stored(self, signature: Element) -> bool:
        """If not, it only passes down through arguments, and cannot be called once that call is over."""
        return self._class(signature) in self._stored

    def is_compared(self, signature: Element) -> bool:
        return self._class(signature) in self._compared

    # Classes.

    def _class(self, signature: Element) -> Element:
        leader = signature
        while leader in self._leader:
            leader = self._leader[leader]
        if leader is not signature:
            self._leader[signature] = leader
        return leader

    def _join(self, one: Typed | None, other: Typed | None, at: Element) -> None:
        if not (one and other) or one.is_function != other.is_function:
            for type in (one, other):
                self._lose(type, at, "a value of another type, or of one that is not known")
                if one and other and type and not type.is_function and max(one.depth, other.depth) > 1:
                    self._exposed.setdefault(type.core, (at, "a pointer to its structure's first member"))
        elif one.core is not other.core and (one.core, other.core) not in self._met:
            self._met.add((one.core, other.core))
            if one.is_function:
                self._unite(one.core, other.core)
                self._join_shapes(self.sources.shape(one.core), self.sources.shape(other.core), at)
            elif carriers := [type.core for type in (one, other) if not self.sources.fields(type.core)]:
                self._carry(carriers, [type.core for type in (one, other) if type.core not in carriers])
            else:  # Two files may each define a structure, and one structure may begin like another.
                fields = (self.sources.named_fields(type.core) for type in (one, other))
                for pair in zip(*fields, strict=False):
                    types = [self.sources.of_variable(field) for field in pair]
                    if types[0].is_function == types[1].is_function:
                        self._join(types[0], types[1], at)

    def _unite(self, one: Element, other: Element) -> None:
        first, second = self._class(one), self._class(other)
        self._leader |= {second: first} if first is not second else {}

    def _carry(self, carriers: list[Element], records: list[Element]) -> None:
        """What one of the system's functions takes as `void *`, any other may give back."""
        self._unite(carriers[0], carriers[-1])
        self._erased += ((record, carriers[0]) for record in records)
        for carrier in carriers:
            if carrier.tag == "SgTypeVoid" and not self.sources.file(carrier):
                self._system_carrier = carrier if self._system_carrier is None else self._system_carrier
                self._unite(self._system_carrier, carrier)

    def _join_erased(self) -> None:
        """A structure may come back as another that has a like member in the same place."""
        alike: dict[tuple[object, ...], Typed] = {}
        for record, carrier in list(self._erased):
            for position, field in enumerate(self.sources.named_fields(record)):
                if (type := self.sources.of_variable(field)).is_function:
                    count = len(c.parameter_types(type.core))
                    for key in ((position, name_of(field)), (position, count, self._class(carrier))):
                        self._join(alike.setdefault(key, type), type, field)

    def _lose_exposed(self) -> None:
        """All that can be reached from there."""
        carried = defaultdict(list)
        for record, carrier in self._erased:
            carried[self._class(carrier)].append(record)
        pending, seen = list(self._exposed.items()), set()
        for core, cause in pending:
            if core.tag == c.FUNCTION_TYPE:
                self._lost.setdefault(core, cause)
            elif core not in seen:
                seen.add(core)
                members = (inner for f in self.sources.named_fields(core) for inner in self._cores(f, False))
                pending += ((inner, cause) for inner in (*carried[self._class(core)], *members))

    def _join_shapes(self, one: Element, other: Element, at: Element) -> None:
        lists = [[c.written_type(shape), *c.parameter_types(shape)] for shape in (one, other)]
        for first, second in zip(*lists, strict=False):
            self._join(self.sources.typed(first), self.sources.typed(second), at)
        for extra in max(lists, key=len)[min(map(len, lists)) :]:
            self._lose(self.sources.typed(extra), at, "a declaration that does not list it")

    def _lose(self, type: Typed | None, at: Element, where: str) -> None:
        if type and type.is_function and type.core not in self._lost:
            self._lost[type.core] = at, where
            self._lose_parts(self.sources.shape(type.core), at, where)

    def _lose_parts(self, function: Element, at: Element, where: str) -> None:
        for type in (c.written_type(function), *c.parameter_types(function)):
            self._lose(self.sources.typed(type), at, where)

    def _reached(self, entity: Element, through_records: bool) -> Iterator[Element]:
        """The signatures in its type."""
        return (core for core in self._cores(entity, through_records) if core.tag == c.FUNCTION_TYPE)

    def _cores(self, entity: Element, through_records: bool) -> Iterator[Element]:
        pending, seen = [entity], set()
        for holder in pending:
            is_function = holder.tag in (c.FUNCTION, c.FUNCTION_TYPE)
            for type in (c.written_type(holder), *(c.parameter_types(holder) if is_function else ())):
                core = self.sources.typed(type).core
                if core not in seen:
                    seen.add(core)
                    yield core
                    if core.tag == c.FUNCTION_TYPE:
                        pending.append(core)
                    elif through_records:
                        pending += self.sources.named_fields(core)

    # What the program does with values.

    def _link(self) -> None:
        """All declarations of one thing."""
        sources = self.sources
        lists = [
            [entity for entity in found if has_linkage(entity) and c.storage_of(entity) != c.STATIC]
            for found in self._linked.values()
        ]
        lists += (
            sources.visible(key, file)
            for file in sources.project.files
            for key in sources.declarations([file])
        )
        for one, other in (pair for found in lists for pair in pairwise(found)):
            self._join_declared(one, other)

    def _join_declared(self, one: Element, other: Element) -> None:
        if one.tag == other.tag == c.FUNCTION:
            self._join_shapes(one, other, other)
        elif one.tag == other.tag == c.TAGGED[0]:
            self._join(Typed(one), Typed(other), other)
        elif one.tag == other.tag and one.tag in (ENTITY, c.TYPEDEF):
            self._join(self.sources.of_variable(one), self.sources.of_variable(other), other)

    def _visit(self, element: Element) -> None:
        sources, tag = self.sources, element.tag
        if tag in NAMES:
            self._name(element)
        elif tag == CALL:
            self._call(element)
        elif tag == "SgAssignOp":
            self._move(sources.type_of(element[0]), element[1], self._stored)
        elif tag in EQUALITIES and not any(map(is_null, element)):
            self._move(sources.type_of(element[0]), element[1], self._compared)
        elif tag == "SgConditionalExp":
            for choice in element[1:] if element[1].tag != "SgNullExpression" else element[2:]:
                self._move(sources.type_of(element), choice)
        elif tag == "SgCastExp" and element[-1].tag != "SgTypeVoid":
            self._move(sources.type_of(element), element[0])
        elif tag == "SgReturnStmt" and len(element) and element[0].tag != COMMENT:
            function = c.function_around(element)
            assert function is not None
            self._move(sources.typed(c.written_type(function)), element[0], self._stored)
        elif tag == ENTITY and "Initializer" in str(element[0].tag):
            self._initialise(c.written_type(element), [element[0]])
        elif tag == "SgCompoundLiteralExp":
            self._initialise(c.written_type(element[0]), [element[0]])
        elif tag in ("XevGenericSelection", "XevGenericAssociation"):
            self._lose(sources.type_of(element[0]), element, "_Generic")
        elif tag == "SgVarArgOp":
            self._lose(sources.typed(element[1]), element, "a variable argument list")
        elif tag == c.TAGGED[0] and element.get("type") == "2":
            self._overlay(element)

    def _overlay(self, union: Element) -> None:
        """Code may store one kind of function and fetch another, so they change together."""
        types = (self.sources.of_variable(field) for field in self.sources.named_fields(union))
        for one, other in pairwise(type.core for type in types if type.is_function):
            self._unite(one, other)

    def _move(self, to: Typed | None, value: Element, noted: set[Element] | None = None) -> None:
        source = uncast(value)
        if is_null(value) or (source.tag == CALL and name_of(source[0]) in _MEMORY):
            return
        self._join(to, self.sources.type_of(value), value)
        if to and noted is not None:
            noted.add(to.core)

    def _name(self, name: Element) -> None:
        found = [entity for entity in self.sources.entities(name) if has_linkage(entity)]
        if found and not self._is_defined(name):
            for core in self._cores(found[0], through_records=True):
                if core.tag == c.FUNCTION_TYPE:
                    self._lost.setdefault(core, (name, f"{name_of(name)}, which is {_UNSEEN}"))
                elif not self.sources.fields(core):
                    self._expose(core, name)

    def _is_defined(self, name: Element) -> bool:
        return any(map(_is_definition, self._linked.get(name_of(name), ())))

    def _expose(self, core: Element, name: Element) -> None:
        """The system cannot know the program's own structures, but any other library may."""
        is_system = self.sources.program(name).is_standard(name_of(name), name)
        if not is_system and name_of(name) not in self._opaque:
            self._exposed.setdefault(core, (name, f"{name_of(name)}, which is {_UNSEEN}, in a structure"))

    def _call(self, call: Element) -> None:
        callee, name = self.sources.type_of(call[0]), name_of(call[0])
        shape = self.sources.shape(callee.core) if callee and callee.is_function else None
        if shape is not None and shape.get("no_params") and shape.tag == c.FUNCTION:
            shape = next(filter(c.has_body, self._linked.get(name, ())), shape)
        types = [] if shape is None else [t for t in c.parameter_types(shape) if t.tag != "SgTypeEllipse"]
        for position, argument in enumerate(call[1]):
            given = self.sources.type_of(argument)
            if name == "assert" or (name in _MEMORY and given and (given.depth > 1 or not given.is_function)):
                continue
            if position < len(types):
                self._move(self.sources.typed(types[position]), argument)
            else:
                kind = "a macro" if self.sources.is_macro(call[0]) else "which declares no such parameter"
                self._lose(given, argument, f"{name or 'a function'}, {kind}")
                is_unseen = name and not self.sources.is_macro(call[0]) and not self._is_defined(call[0])
                if given and not given.is_function and is_unseen:
                    self._expose(given.core, call[0])

    def _initialise(self, type: Element, items: list[Element]) -> None:
        """Take from the items what one object of this type needs."""
        sources, item = self.sources, items[0]
        resolved = sources.resolved(type)
        fields = sources.fields(resolved)
        is_aggregate = bool(fields) or resolved.tag == ARRAY
        if item.tag == "SgAggregateInitializer":
            del items[0]
            self._fill(resolved, list(item[0]), is_braced=True)
            return
        given = sources.type_of(item[0])
        is_whole = item[0].tag == "SgStringVal" and sources.typed(resolved).depth == 1 and not fields
        is_whole |= bool(fields and given and not given.depth and sources.fields(given.core) == fields)
        if is_aggregate and not is_whole and parent_of(item).tag != ENTITY:
            self._fill(resolved, items, is_braced=False)
        else:
            self._move(sources.typed(type), items.pop(0)[0], self._stored)

    def _fill(self, type: Element, items: list[Element], is_braced: bool) -> None:
        fields = [f if f.tag != ENTITY else c.written_type(f) for f in self.sources.fields(type)]
        if type.tag == ARRAY:
            size = None if is_braced or len(type) < 2 else self.sources.program(type).constant(type[1], type)
            fields = [type[0]] * (len(items) if size is None else min(size, len(items)))
            if size is None and not is_braced:
                self._give_up(type, items)
        position, count = 0, 1 if type.get("type") == "2" else len(fields or [type])
        while items:
            if items[0].tag == "SgDesignatedInitializer":
                if not is_braced:
                    return
                position = self._designated(type, items)
            elif position < count:
                self._initialise((fields or [type])[position], items)
                position += 1
            elif is_braced:
                self._give_up(type, items)
            else:
                return

    def _designated(self, type: Element, items: list[Element]) -> int:
        """Returns the position of the next member."""
        designators, value = items[0]
        inner, position = type, 0
        for designator in designators:
            inner = self.sources.resolved(inner)
            named = [f for f in self.sources.named_fields(inner) if name_of(f) == name_of(designator)]
            if inner.tag != ARRAY and not named:
                self._give_up(type, items)
                return 0
            fields = self.sources.fields(inner)
            if named and inner is type:
                position = fields.index(named[0]) + 1 if named[0] in fields else len(fields)
            inner = c.written_type(named[0]) if named else inner[0]
        items[0] = value
        self._initialise(inner, items)
        if len(designators) > 1 and items and items[0].tag != "SgDesignatedInitializer":
            self._give_up(type, items)
        return position

    def _give_up(self, type: Element, items: list[Element]) -> None:
        where = "an initializer that leaves out braces"
        for value in (
            found for item in items for found in item.xpath("descendant-or-self::SgAssignInitializer/*")
        ):
            self._lose(self.sources.type_of(value), value, where)
            for field in (
                self.sources.named_fields(self.sources.typed(type).core) if not is_null(value) else ()
            ):
                for signature in self._reached(field, through_records=True):
                    self._lost.setdefault(signature, (value, where))
        items.clear()

    # Refusals.

    def _require_seen(self) -> None:
        for signature, (at, where) in self._lost.items():
            if self.is_closure(signature):
                hint = _OPAQUE_HINT.format(name_of(at)) if where.endswith("in a structure") else _HINT
                raise self._refusal(signature, at, f"a closure may pass to or from {where}", hint)
        for signature in list(self._leader) + list(self._closures):
            if self.is_closure(signature) and not self.sources.file(signature):
                raise self._refusal(signature, None, f"a closure may pass to {_UNSEEN}", _HINT)
        self._require_parsed(set(self._changed_entities()))
        self._require_whole()

    def _refusal(self, signature: Element, at: Element | None, message: str, hint: str) -> Refusal:
        seed = self._closures[self._class(signature)]
        return Refusal(message, [seed] if at is None or not self.sources.file(at) else [at, seed], hint)

    def _changed_entities(self) -> Iterator[Element]:
        for file in self.sources.project.files:
            for entity in file.code.element.iter(ENTITY, c.FUNCTION, c.TYPEDEF):
                if name_of(entity) and any(
                    map(self.is_closure, self._reached(entity, through_records=False))
                ):
                    yield entity

    def _require_parsed(self, entities: set[Element]) -> None:
        """No closure may be used where its type cannot be followed."""
        sources, names = self.sources, set(map(name_of, entities))
        members = {name_of(e) for e in entities if parent_of(parent_of(e)).tag == "SgClassDefinition"}
        for file in sources.project.files:
            for at, text in sources.hidden(file.code.element):
                for word in sorted(words_in(text) & names):
                    is_selected = word in members and (f".{word}" in text or f">{word}" in text)
                    if is_selected or not entities.isdisjoint(sources.lookup(word, at)):
                        message = f"{word} changes its type, but a macro or unparsed code uses it here"
                        raise Refusal(message, at, "write that code out")
            for selection in file.code.element.iter("SgDotExp", "SgArrowExp"):
                if name_of(selection[1]) in members and sources.type_of(selection) is None:
                    message = f"this {name_of(selection[1])} may be a closure, but its structure is not known"
                    raise Refusal(message, selection, "put the structure's address in a variable first")

    def _require_whole(self) -> None:
        """What says `closure` itself changes alike in every file that is ever lifted."""
        project = self.sources.project
        inferred = {
            name: entity
            for name, found in self._linked.items()
            for entity in found
            if has_linkage(entity) and c.storage_of(entity) != c.STATIC
            if any(self.is_closure(s) and not s.get("closure") for s in self._reached(entity, True))
        }
        hint = "give all sources with -t, or under [project] in xev.toml"
        for name, entity in inferred.items():
            if not has_main(project) or any(file.mentions([name]) for file in project.foreign):
                raise Refusal(f"{name} changes its type, and {_UNSEEN} may use it", entity, hint)
        for path in left_out(project, set(inferred)) if inferred else ():
            raise Refusal(f"{path} seems to be part of the program, and may use {min(inferred)}", (), hint)


def _is_definition(entity: Element) -> bool:
    if entity.tag == c.FUNCTION:
        return c.has_body(entity)
    return c.storage_of(entity) != c.EXTERN or "Initializer" in str(entity[0].tag)
