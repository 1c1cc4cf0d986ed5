"""Parts of a component's declaration in another scope, which may lack the names in them."""

from collections.abc import Callable, Iterator

from xevolver.api import (
    NAMES,
    PROCEDURES,
    Edit,
    Element,
    Expr,
    Procedure,
    Refusal,
    insert,
    is_member,
    name_of,
    parent_of,
)

from ...proc.renames import unseen_source
from ...proc.syntax import kind_of, with_kind
from .storage import FortranNames


class Imports:
    def __init__(self, names: FortranNames, new_name: Callable[[str, Element], str]) -> None:
        self.names, self.new_name = names, new_name
        self._uses: dict[Element, dict[str, None]] = {}

    def portable(self, code: Element, at: Element) -> Element:
        """A copy of part of a component's declaration, which has the same meaning here."""
        names, new = self.names, Expr(code).copy()
        for old, twin in zip(code.iter(), new.iter(), strict=True):
            kind = kind_of(old)
            name = kind or name_of(old)
            if not kind and (old.tag not in (*NAMES, "SgClassType") or is_member(old)):
                continue
            meant, here = names.lookup(name, code), names.lookup(name, at)
            is_macro = "macro" in meant.flags & here.flags
            source = self._source(name, code)
            is_same = meant is here or (source and source == self._source(name, at))
            if is_same or is_macro or (meant.definition is None and names.intrinsic(parent_of(old))):
                continue
            value = names.program(code).constant(Expr.variable(name).element, code)
            is_number = value is not None and value >= 0
            spelt = str(value) if is_number else self._imported(name, code, at)
            if kind:
                twin.attrib.update(with_kind(old, spelt).attrib)
            elif is_number:
                twin.tag = "SgIntVal"
                twin.attrib.clear()
                twin.set("value", spelt)
            else:
                twin.set("name", spelt)
        return new

    def _source(self, name: str, at: Element) -> tuple[str, str] | None:
        """The module that exports what it stands for there, and its name in that."""
        entity = self.names.lookup(name, at)
        unit = self.names.unit(entity)
        if unit is not None and unit.tag == "SgModuleStatement":
            return None if self.names.site.facts.is_private(entity) else (name_of(unit), entity.name)
        return unseen_source(entity, name, at, self.names.project)

    def _imported(self, name: str, code: Element, at: Element) -> str:
        """Under a name that no file has, since a module passes it on to its users."""
        source, unit = self._source(name, code), next(at.iterancestors("SgModuleStatement", *PROCEDURES))
        module, remote = source or ("", name)
        if source and self._source(remote, at) == source:
            return remote
        # A USE that renames it would take its name from another USE of the unit.
        is_named = self._source(remote, next(unit.iter("SgClassDefinition", "SgBasicBlock"))) == source
        if not source or is_named or module in map(name_of, at.iterancestors("SgModuleStatement")):
            hint = "make it public, and add it to a USE"
            raise Refusal(f"the new arrays need {name}, which is not known here", at, hint)
        alias = self.new_name(name, next(code.iterancestors("SgDerivedTypeStatement")))
        self._uses.setdefault(unit, {})[f"use {module}, only: {alias} => {remote}"] = None
        return alias

    def edits(self) -> Iterator[Edit]:
        for unit, lines in self._uses.items():
            place = Procedure(unit)
            yield insert(self.names.site.at(place).statements("\n".join(lines)), "into", place)
