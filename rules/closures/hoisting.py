"""Local types, constants and static variables that lifted code uses go to file scope."""

from xevolver.api import BLOCK, ENTITY, VERBATIM, Element, Refusal, name_of, parent_of

from . import syntax as c
from .draft import Draft
from .nests import Nest, is_shared_declaration, names_in
from .sources import Sources, has_linkage

HOISTED = 1
"""Their place among the declarations before a function."""


class Hoisting:
    def __init__(self, sources: Sources, draft: Draft) -> None:
        self.sources, self.draft = sources, draft
        self.names: dict[Element, str] = {}
        """What each entity is called at file scope."""
        self._taken = set(sources.declarations(sources.project.files))
        self._moved: set[Element] = set()

    def name(self, entity: Element, nest: Nest) -> str:
        """Its own, if that is free. Its uses follow."""
        if entity not in self.names:
            key, name = c.key_of(entity), name_of(entity)
            program = self.sources.program(entity)
            is_free = key not in self._taken and "unknown" in program.symbol(key, program.root[0]).flags
            if not has_linkage(entity) and (entity.get("unnamed") or not is_free):
                stem = "type" if entity.get("unnamed") else name
                name = self.sources.fresh(f"{name_of(nest.top)}_{stem}")
                for at in nest.spelt.get(entity, ()):
                    message = f"{key} needs another name at file scope, but a macro or unparsed code uses it"
                    raise Refusal(message, [at, entity], "rename it")
                for element in (entity, *nest.uses.get(entity, ())):
                    self.draft.set(element, name=name, unnamed=None)
            self._taken.add(key)
            self.names[entity] = name
        return self.names[entity]

    def hoist_names_in(self, code: Element, nest: Nest) -> None:
        """For code that will stand at file scope."""
        inside = set(code.iter())
        for name in names_in(code):
            entity = self.sources.local(name)
            if entity is not None and entity not in inside and is_shared_declaration(entity):
                self.hoist(entity, nest)
            elif (entity is not None and entity not in inside) or nest.top in self.sources.entities(name):
                message = f"this declaration must leave its function, but depends on {name_of(name)}"
                raise Refusal(message, name, "declare it without that")

    def hoist(self, entity: Element, nest: Nest) -> None:
        unit = [entity, *entity.iterancestors(*c.TAGGED)][-1]
        unit = parent_of(unit) if unit.tag == ENTITY else unit
        if unit in self._moved:
            return
        if not any(outer.tag == BLOCK for outer in list(unit.iterancestors())[:2]) or unit.tag == VERBATIM:
            raise Refusal(
                f"the declaration of {c.key_of(entity)} cannot leave its function", unit, "move it out"
            )
        self._moved.add(unit)
        nest.require_unconditional(unit)
        nest.require_macros_kept(unit, is_moved_up=True)
        for inner in unit.iter(ENTITY, c.TYPEDEF, c.FUNCTION, *c.TAGGED):
            is_field = inner.tag == ENTITY and parent_of(parent_of(inner)).tag == "SgClassDefinition"
            is_anonymous = inner.get("unnamed") and inner is not unit
            if not (is_field or is_anonymous or c.is_parameter(inner)):
                self.name(inner, nest)
        self.hoist_names_in(unit, nest)
        end = list(nest.top.iter()).index(list(unit.iter())[-1])
        depth = sum(1 for _ in unit.iterancestors())

        def moved(twin: Element) -> None:
            for attribute in ("autonomous", "column"):
                twin.attrib.pop(attribute, "")
            self.draft.precede(nest.top, twin, HOISTED, end, -depth)

        self.draft.change(unit, moved)
