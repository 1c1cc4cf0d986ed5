"""Dummy arguments and pointers may overlap in part, and a device cannot hold such ranges of memory.

Only the running program knows. So a kernel first sends the union of any that do, in which its own clauses
then find their data. A data region keeps nothing if any do, since updating one would overwrite another.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from xevolver.api import Access, Edit, Expr, Refusal, Site, Statement

from .dialect import Dialect
from .extents import Extent
from .memory import Datum, designator
from .overlap_support import MOST_SPANS, PREFIX, support
from .transfers import section


class Piece(NamedTuple):
    datum: Datum
    type_class: str
    is_written: bool = False
    alias: str = ""
    """The ASSOCIATE name that it goes under."""


def type_class_of(accesses: Iterable[Access]) -> str:
    """Empty unless all agree."""
    classes = {access.type_class for access in accesses if not access.bounds_only}
    return classes.pop() if len(classes) == 1 else ""


def is_bookkeeping(statement: Statement) -> bool:
    """Whether it is one of those made here, which take addresses and touch no element."""
    names = () if statement.blocks else statement.element.xpath(".//@name")
    return any(name.lower().startswith(PREFIX) for name in names)


def may_share(one: Piece, other: Piece, at: Statement, site: Site) -> bool:
    """Whether their spans may overlap, even if the elements that are used cannot."""
    is_alike = one.type_class == other.type_class or "" in (one.type_class, other.type_class)
    return (
        (is_alike or not site.program.has_strict_aliasing)
        and all(p.datum.storage.bounds and not p.datum.has_dynamic_members for p in (one, other))
        and (_may_lie_in(one.datum, other.datum, at, site) or _may_lie_in(other.datum, one.datum, at, site))
        and not site.are_said_apart(one.datum.spelling, other.datum.spelling)
    )


def _may_lie_in(part: Datum, whole: Datum, at: Statement, site: Site) -> bool:
    flags, is_variable = part.root.flags, len(part.steps) == 1
    if "parameter" in whole.root.flags or (is_variable and _is_allocated_here(part)):
        return False
    is_argument = is_variable and "dummy" in flags and "allocatable" not in flags
    if is_argument and ("underived" in flags if site.is_c else "pointer" not in flags):
        is_outer = site.facts.outlives_call(whole.root, site.facts.procedure_of(at))
        return is_outer or "dummy" in whole.root.flags
    is_target = site.is_c or bool(whole.root.flags & {"target", "pointer", "dummy", "associate"})
    return "associate" in flags or (
        "pointer" in part.storage.flags and (is_target or any("pointer" in s.flags for s in whole.steps))
    )


def _is_allocated_here(pointer: Datum) -> bool:
    """`restrict` makes a pointer exclusive too, but only for the elements that are used."""
    root = pointer.root
    if "exclusive" not in root.flags or "dummy" in root.flags or root.definition is None:
        return False
    return not root.definition.xpath("..//@*[contains(name(), 'restrict') or contains(., 'restrict')]")


class Overlaps:
    def __init__(
        self, pieces: Iterable[Piece], extents: Mapping[Datum, Extent], at: Statement, site: Site
    ) -> None:
        self.extents, self.site = extents, site
        pairs = combinations((piece for piece in pieces if self._can_locate(piece)), 2)
        doubtful = dict.fromkeys(piece for pair in pairs if may_share(*pair, at, site) for piece in pair)
        self.pieces = sorted(doubtful, key=lambda piece: not piece.is_written)
        if len(self.pieces) > MOST_SPANS:
            raise Refusal(f"more than {MOST_SPANS} arrays may overlap", at, "split the code")
        self._setting: list[Statement] = []

    @cached_property
    def _spans(self) -> str:
        return ", ".join(map(self._c_span if self.site.is_c else self._fortran_span, self.pieces))

    def _can_locate(self, piece: Piece) -> bool:
        """Not a member of each element of an array."""
        datum = piece.datum
        if "conditional" in datum.root.flags:
            return False
        if self.site.is_c:
            holders = (datum.prefix(length) for length in range(1, len(datum.steps)))
            return all(not h.storage.bounds or self.extents.get(h) == Extent("0", "1") for h in holders)
        is_direct = not any(step.bounds or step.is_dynamic for step in datum.steps[:-1])
        return is_direct or bool(piece.alias)

    def _c_span(self, piece: Piece) -> str:
        datum, extent = piece.datum, self.extents.get(piece.datum)
        name = designator(datum, self.site)
        start, first, size = (name, extent.first, extent.size) if extent else (f"&{name}", "0", "1")
        holders = (designator(block, self.site) for block in datum.blocks[:-1] if block.storage.is_dynamic)
        if test := " && ".join(holders):
            start, first, size = (
                f"{test} ? {text} : 0" if text != "0" else text for text in (start, first, size)
            )
        return f"XEV_SPAN({start}, {first}, {size})"

    def _fortran_span(self, piece: Piece) -> str:
        site, datum = self.site, piece.datum
        name = piece.alias or "%".join([datum.spelling, *datum.names[1:]])
        array = site.expression(section(datum, name, self.extents.get(datum), site))
        values = [site.intrinsic(what, array) for what in ("loc", "sizeof")]
        if "optional" in datum.root.flags and not piece.alias:
            start, size = (site.fresh(f"{PREFIX}_{what}", site.wide_integer) for what in ("start", "size"))
            self._setting += site.statements(
                "{start} = 0\n{size} = 0\nif ({test}) then\n{start} = {loc}\n{size} = {sizeof}\nend if",
                test=site.intrinsic("present", Expr.variable(datum.spelling)),
                **{"start": start, "size": size, "loc": values[0], "sizeof": values[1]},
            )
            values = [start, size]
        return ", ".join(map(site.text, values))

    @property
    def _name(self) -> str:
        """In Fortran it is global, and so takes the name of the file's first unit."""
        units = self.site.program.root[0].xpath("*/@name")
        first = "join" if self.site.is_c else next(iter(units), "main").lower()
        return first if first.startswith(PREFIX) else f"{PREFIX}_{first}"[:63]

    def _call(self, step: int, result: str = "") -> list[Statement]:
        site, written = self.site, sum(piece.is_written for piece in self.pieces)
        head = f"{self._name}({step}, {written}, {len(self.pieces)}"
        if site.is_c:
            return site.statements(f"{result} = " * bool(result) + f"{head}, {self._spans});")
        call = f"call {head}, [{self._spans}], {result or '.true.'})"
        implicit = " ".join(site.program.root.xpath("//SgImplicitStatement/@text"))
        is_strict = "external" in implicit.lower()
        return site.statements(f"block\nexternal {self._name}\n{call}\nend block" if is_strict else call)

    def around(self, kernel: list[Statement]) -> list[Statement]:
        if not self.pieces:
            return kernel
        sending = self._call(1)
        return [*self._setting, *sending, *kernel, *self._call(-1)]

    def tested(self, apart: str, extents: Mapping[Datum, Extent]) -> list[Statement]:
        """Sets the variable `apart`, for the extents as they have been settled."""
        self.extents = extents
        test = self._call(0, apart) if self.pieces else []
        return [*self._setting, *test]

    @property
    def edits(self) -> list[Edit]:
        site = self.site
        return (
            [site.support(self._name, support(self._name, Dialect(site), site.is_c))] if self.pieces else []
        )
