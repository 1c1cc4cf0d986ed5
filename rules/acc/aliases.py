"""Fortran members that a kernel gets under names of their own, so that their structures stay on the host."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from xevolver.api import Access, Element, Expr, Loop, Site, Statement, assignment

from .guards import guards_of
from .memory import Datum, asks_only_status, spelt_path, variable
from .overlaps import Piece


@dataclass
class _Alias:
    """Of a member, or of a scalar ASSOCIATE name, for which gfortran would send the host's address."""

    datum: Datum
    references: list[Element] = field(default_factory=list)
    """Each ends in the member, with any subscripts that it has."""
    writes: bool = False
    is_certain: bool = False
    """Whether the way to it is sure to exist."""
    name: str = ""
    type_class: str = ""

    def add(self, reference: Element, access: Access) -> None:
        self.references += [reference] * (reference not in self.references)
        self.writes |= access.writes
        self.type_class = access.type_class

    @property
    def is_indirect_copy(self) -> bool:
        return self.is_copy and self.datum.storage.is_dynamic

    @property
    def is_copy(self) -> bool:
        """A scalar gets a variable, and the rest an ASSOCIATE name."""
        return not self.datum.storage.bounds and not self.datum.storage.flags & {"record", "text"}


class Aliases:
    def __init__(self, nest: Loop, site: Site) -> None:
        self.nest, self.site, self.facts = nest, site, site.facts
        self._found: dict[str, _Alias] = {}
        self._selectors: list[str] = []
        self.before: list[Statement] = []
        self.after: list[Statement] = []
        self.motions: dict[str, str] = {}

    def __bool__(self) -> bool:
        return bool(self._found)

    def try_copy(self, access: Access) -> bool:
        reference = access.reference
        if reference is not access.element or reference is None or reference.tag != "SgVarRefExp":
            return False
        datum = variable(Expr(reference).name, self.nest, self.facts)
        alias = _Alias(datum, is_certain=True)
        is_outer = "associate" in datum.root.flags and self.facts.symbol(Expr(reference)) is datum.root
        if not is_outer or not alias.is_copy or "unknown" in datum.storage.flags:
            return False
        self._found.setdefault(datum.root.name, alias).add(reference, access)
        return True

    def try_members(self, uses: Sequence[tuple[Access, Datum]]) -> bool:
        """If the kernel reaches a structure's separate blocks only by ways that never change."""
        if not uses[0][1].prefix(1).has_dynamic_members:
            return False
        found: dict[str, _Alias] = {}
        for access, datum in uses:
            length = self._fixed_length(access, datum)
            if length < 2 or datum.prefix(length).has_dynamic_members or access.reference is None:
                return False
            reference = access.reference
            for _ in datum.steps[length:]:
                reference = reference[0]
            text = self.site.key(self.site.text(Expr(reference[0]))) + f"%{datum.names[length - 1]}"
            alias = found.setdefault(text, _Alias(datum.prefix(length)))
            alias.add(reference, access)
            is_direct = all(
                not s.bounds and not s.flags & {"optional", "allocatable", "pointer"}
                for s in datum.steps[: length - 1 + alias.is_copy]
            )
            alias.is_certain |= is_direct or all(
                guard.loop for guard in guards_of(access, self.nest, self.facts)
            )
        holders = {text.rpartition("%")[0] for text, alias in found.items() if alias.is_certain}
        if all(
            alias.is_certain or (text.rpartition("%")[0] in holders and not alias.is_indirect_copy)
            for text, alias in found.items()
        ):
            self._found |= found
            return True
        return False

    def _fixed_length(self, access: Access, datum: Datum) -> int:
        """How many names of its path mean the same throughout. 0 if its text cannot be replaced."""
        reference, at = access.reference, Statement(access.statement)
        if reference is None or reference is not access.element or reference.tag != "SgDotExp":
            return 0
        path = spelt_path(reference)
        if len(path) != len(datum.steps) or (asks_only_status(access) and not access.bounds_only):
            return 0
        for length, ((_, subscripts), step) in enumerate(zip(path[:-1], datum.steps, strict=False), 1):
            is_element = len(subscripts) == len(step.bounds) and all(
                self.facts.integer_type(Expr(s), at) for s in subscripts
            )
            if not is_element or not all(self.facts.is_invariant(Expr(s), self.nest, at) for s in subscripts):
                return length
        return len(path)

    def rename(self, twins: Mapping[Element, Element]) -> None:
        """In a copy of the nest. `twins` leads from the nest's elements to the copy's."""
        for alias in self._found.values():
            self._name(alias)
            for reference in (twins[reference] for reference in alias.references):
                last = reference[1] if reference.tag == "SgDotExp" else reference
                next(last.iter("SgVarRefExp")).set("name", alias.name)
                if last is not reference:
                    last.attrib.update({"paren": "1"} if reference.get("paren") else {})
                    next(reference.iterancestors()).replace(reference, last)

    def _name(self, alias: _Alias) -> None:
        site, datum, old = self.site, alias.datum, Expr(alias.references[0])
        stem = f"{datum.spelling}_{datum.storage.name if len(datum.steps) > 1 else 'value'}"
        if alias.is_copy:
            selector = datum.root.value if len(datum.steps) == 1 else None
            new = site.fresh(stem, old if selector is None else Expr(selector))
            self.before.append(assignment(new, old))
            self.after += [assignment(old, new)] * alias.writes
        else:
            new, member = site.fresh_name(stem), next(old.element[1].iter("SgVarRefExp")).get("name")
            self._selectors.append(f"{new.name} => {site.text(Expr(old.element[0]))}%{member}")
        alias.name = new.name
        if alias.writes or not alias.is_copy:
            self.motions[new.name] = "copy" if alias.writes else "copyin"

    def pieces(self) -> list[Piece]:
        """Once they have their names."""
        return [Piece(a.datum, a.type_class, a.writes, a.name) for a in self._found.values() if not a.is_copy]

    def associated(self, kernel: list[Statement]) -> list[Statement]:
        source = f"associate ({', '.join(self._selectors)})\n{{kernel}}\nend associate"
        return self.site.statements(source, kernel=kernel) if self._selectors else kernel
