"""Run-time tests of what a device cannot hold: spans that overlap in part, and Fortran arrays with gaps.

A kernel first sends the union of any spans that overlap, in which its own clauses then find their data. If an
array has gaps, it runs on the host. In either case a data region keeps nothing.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from xevolver.api import Edit, Refusal, Site, Statement

from .extents import section
from .memory import Datum
from .overlap_support import PREFIX, SEND, TAKE_BACK, TEST, support, support_name
from .overlaps import Piece
from .reach import Member, Reach, nested

_PACKED = f"{PREFIX}_packed"


def is_bookkeeping(statement: Statement) -> bool:
    """Whether it is one of those made here, which take addresses and touch no element."""
    parts = () if statement.blocks else statement.element.iter("SgVarRefExp", "SgFunctionRefExp")
    return any(part.get("name", "").lower().startswith(PREFIX) for part in parts)


def is_test_for_gaps(condition: str) -> bool:
    return condition.lower().startswith(_PACKED)


class AddressTests:
    def __init__(self, spans: Sequence[Piece], gapped: Sequence[Piece], reach: Reach) -> None:
        self.spans, self.gapped, self.reach, self.site = spans, gapped, reach, reach.site
        site = self.site
        self._list = (
            site.fresh(f"{PREFIX}s", "void *" if site.is_c else site.wide_integer).name if spans else ""
        )

    def kernel_condition(self) -> str:
        """A new variable for `around`. Empty if the kernel can always run on the device."""
        return self.site.fresh(_PACKED, "logical").name if self.gapped else ""

    def around(self, kernel: list[Statement], packed: str) -> list[Statement]:
        before, after = self._gap_tests(packed) if packed else [], []
        if self.spans:
            sending = [*self._noting(), self._join(SEND)]
            before += [self._new_list(), *nested([(f"if ({packed}) then", "end if")] * bool(packed), sending)]
            after.append(self._join(TAKE_BACK))
        return [*self._parsed(before), *kernel, *self._parsed(after)]

    def region_condition(self) -> str:
        """A new variable for `setting`. Empty if the region can always keep its data."""
        is_needed = self.spans or self.gapped
        return (
            self.site.fresh(f"{PREFIX}_apart", "int" if self.site.is_c else "logical").name
            if is_needed
            else ""
        )

    def setting(self, apart: str) -> list[Statement]:
        lines = self._gap_tests(apart) if apart and not self.site.is_c else []
        if self.spans:
            lines += [self._new_list(), *self._noting(), self._join(TEST, apart)]
        return self._parsed(lines)

    @property
    def edits(self) -> list[Edit]:
        return [support(self.site)] if self.spans else []

    def _parsed(self, lines: list[str]) -> list[Statement]:
        site, declarations = self.site, []
        if not lines:
            return []
        if self.spans and not site.is_c and _needs_external(site):
            declarations.append(f"external {support_name('add', site)}, {support_name('join', site)}")
        if not site.is_c and any("loc(" in line for line in lines) and self._hides_loc:
            declarations.append("intrinsic loc")
        return site.statements(
            "\n".join(["block", *declarations, *lines, "end block"] if declarations else lines)
        )

    @cached_property
    def _hides_loc(self) -> bool:
        """A block can hide a variable of that name in turn, unless the tests need the variable."""
        try:
            self.reach.intrinsic("loc")
        except Refusal:
            texts = [piece.alias or piece.datum.spelling for piece in (*self.spans, *self.gapped)]
            texts += (name for extent in self.reach.extents.values() for name in extent.names)
            if "loc" in map(str.lower, texts):
                raise
            return True
        return False

    def _address(self, variable: str) -> str:
        return f"loc({variable})" if self._hides_loc else self.reach.intrinsic("loc", variable)

    def _new_list(self) -> str:
        return f"{self._list} = 0" + ";" * self.site.is_c

    def _join(self, step: int, apart: str = "") -> str:
        name = support_name("join", self.site)
        if self.site.is_c:
            return f"{apart} = " * bool(apart) + f"{name}({self._list}, {step});"
        return f"call {name}({self._list}, {step}, {apart or '.true.'})"

    def _for_each(self, pieces: Iterable[Piece], lines: Callable[[Member, Piece], list[str]]) -> list[str]:
        found: list[str] = []
        for builds, group in groupby(pieces, lambda piece: piece.builds):
            named = {_as_named(piece): piece for piece in group}
            body: list[str] = []
            for opening, members in self.reach.routes(named):
                body += nested(opening, (line for one in members for line in lines(one, named[one.datum])))
            for cpp in builds:
                found += nested([(line, "#endif") for line in cpp], body)
        return found

    def _noting(self) -> list[str]:
        site, add, intrinsic = self.site, support_name("add", self.site), self.reach.intrinsic

        def in_c(member: Member, piece: Piece) -> list[str]:
            _, name, extent, _ = member
            start, first, size = (name, extent.first, extent.size) if extent else (f"&{name}", "0", "1")
            span = f"{start}, sizeof {'*' * bool(extent)}{name}, {first}, {size}"
            return [f"{self._list} = {add}({self._list}, {span}, {piece.is_written:d});"]

        def in_fortran(member: Member, piece: Piece) -> list[str]:
            array = section(member.datum, member.designator, member.extent, site)
            span = f"{self._address(array)}, {intrinsic('sizeof', array)}"
            return nested(
                member.tests, [f"call {add}({self._list}, {span}, .{str(piece.is_written).lower()}.)"]
            )

        return self._for_each(self.spans, in_c if site.is_c else in_fortran)

    def _gap_tests(self, packed: str) -> list[str]:
        def test(member: Member, piece: Piece) -> list[str]:
            line = f"if ({self._has_elements(member.designator)}) {packed} = {packed} .and. "
            return nested(member.tests, [line + self._is_packed(member, piece)])

        return [f"{packed} = .true.", *self._for_each(self.gapped, test)]

    def _has_elements(self, array: str) -> str:
        """To gfortran an empty array may have gaps."""
        try:
            return f"{self.reach.intrinsic('size', array)} > 0"
        except Refusal:  # Many programs have a variable of that name.
            return f"{self.reach.intrinsic('sizeof', array)} > 0"

    def _is_packed(self, member: Member, piece: Piece) -> str:
        """gfortran's IS_CONTIGUOUS does not see the gaps of `p => records%x`."""
        intrinsic, array, datum = self.reach.intrinsic, member.designator, piece.datum
        test = intrinsic("is_contiguous", array)
        if "pointer" not in datum.storage.flags and "associate" not in datum.root.flags:
            return test
        last = ", ".join(intrinsic("ubound", array, str(n + 1)) for n in range(len(datum.storage.bounds)))
        distance = f"{self._address(f'{array}({last})')} - {self._address(array)}"
        return f"{test} .and. {distance} < {intrinsic('sizeof', array)}"


def _as_named(piece: Piece) -> Datum:
    """An ASSOCIATE name is always there, and is reached directly."""
    datum, storage = piece.datum, piece.datum.storage
    if not piece.alias:
        return datum
    return Datum(datum.root, (replace(storage, name=piece.alias, flags=frozenset()),), piece.alias)


def _needs_external(site: Site) -> bool:
    statements = site.program.root.iter("SgImplicitStatement")
    return any("external" in statement.get("text", "").lower() for statement in statements)
