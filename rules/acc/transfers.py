"""Directives that move data, with the loops and tests that reach each member of a structure."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from xevolver.api import Loop, Site, Statement

from .dialect import Dialect
from .extents import Extent, renamed
from .memory import Datum

Line = str | Statement
"""A directive, or a statement."""


def section(datum: Datum, designator: str, extent: Extent | None, site: Site) -> str:
    if extent is None:
        return designator
    if site.is_c:
        return f"{designator}[{extent.first}:{extent.size}]"
    return f"{designator}({':, ' * (len(datum.storage.bounds) - 1)}{extent.first}:{extent.size})"


def placed(lines: Sequence[Line], site: Site) -> list[Statement]:
    """Each directive hangs on a statement beside it, or on an empty one."""
    [empty] = site.statements(";" if site.is_c else "continue")
    statements: list[Statement] = []
    waiting: list[str] = []
    for line in (*lines, None):
        if isinstance(line, str):
            waiting.append(line)
            continue
        if waiting and line and not _has_own_directive(line, site):
            line = site.directed(line, *waiting)
        elif waiting and statements and _can_end_with_directive(statements[-1], site):
            statements[-1] = site.directed(statements[-1], after=waiting)
        elif waiting:
            statements.append(site.directed(empty, *waiting))
        statements += [line] if line else []
        waiting = []
    return statements


def has_made_lines(statement: Statement, site: Site, *positions: str) -> bool:
    """Whether there are directives next to it, other than a loop's own."""
    own = site.facts.directives(statement).lines if isinstance(statement, Loop) else []
    lines = [*statement.pragmas] if site.is_c else statement.element.findall("PreprocessingInfo")
    marks = (
        line
        for line in lines
        if site.is_c or (line.text or "").lstrip()[1:].lower().startswith(("$acc", "$omp"))
    )
    return any(line not in own and line.get("pos", "2") in (positions or "23") for line in marks)


def _can_end_with_directive(statement: Statement, site: Site) -> bool:
    """A label may also end the loops around it, and a line after it would be outside those."""
    is_labelled = any(statement.element.get(name) for name in ("label", "nlabel", "elabel"))
    return not (site.is_c or is_labelled or has_made_lines(statement, site, "3"))


def _has_own_directive(statement: Statement, site: Site) -> bool:
    """Or something else that a new directive must not come after."""
    if site.is_c:
        return bool(statement.pragmas) or statement.element.tag in ("SgLabelStatement", "SgCaseOptionStmt")
    is_loop = isinstance(statement, Loop) and bool(site.facts.directives(statement).lines)
    return is_loop or has_made_lines(statement, site, "2")


class Transfers:
    def __init__(
        self, site: Site, extents: Mapping[Datum, Extent], attaches: bool, condition: str = ""
    ) -> None:
        """Unless it `attaches`, a member goes under a name of its own, and its holder stays on the host."""
        self.site, self.extents, self.attaches = site, extents, attaches
        self.dialect = Dialect(site, condition)
        self._indices: list[str] = []
        self._aliases: dict[Datum, str] = {}

    def item(self, datum: Datum) -> str:
        """A variable, as a clause lists it."""
        return section(datum, datum.spelling, self.extents.get(datum), self.site)

    def entering(self, data: Iterable[Datum]) -> list[Line]:
        return self.moving("enter", sorted(data, key=lambda datum: len(datum.steps)))

    def leaving(self, data: Iterable[Datum], changed: Iterable[Datum]) -> list[Line]:
        """Members go before what holds them. Of two names for one array, the last to leave copies it back."""
        returning = set(changed)
        ordered = sorted(data, key=lambda datum: (-len(datum.steps), datum in returning))
        groups = groupby(ordered, lambda datum: "return" if datum in returning else "release")
        return [line for what, group in groups for line in self.moving(what, list(group))]

    def moving(self, what: str, data: Sequence[Datum]) -> list[Line]:
        lines: list[Line] = []
        for is_plain, group in groupby(data, self.is_plain):
            if is_plain:
                lines.append(self.dialect.spell(what, map(self.item, group)))
                continue
            for _, siblings in groupby(group, lambda datum: datum.prefix(-1)):
                lines += self._reaching(what, list(siblings))
        return lines

    def is_plain(self, datum: Datum) -> bool:
        """An absent or unallocated variable may stand in a clause, but has no bounds to update."""
        return len(datum.steps) == 1 and (self.site.is_c or not datum.storage.flags & {"optional", "pointer"})

    def _index(self, depth: int) -> str:
        while len(self._indices) <= depth:
            self._indices.append(
                self.site.fresh("element", self.site.wide_integer if self.site.is_c else "integer").name
            )
        return self._indices[depth]

    def _reaching(self, what: str, siblings: list[Datum]) -> list[Line]:
        """Members of one holder share the loops over it."""
        holder = siblings[0]
        opening: list[tuple[str, str]] = []
        designator = ""
        indices: list[str] = []
        for length in range(1, len(holder.steps)):
            designator = self._named(holder.prefix(length), designator, opening)
            designator = self._each(holder.prefix(length), designator, indices, opening)
        body: list[str] = []
        bare: list[Line] = []
        for datum in siblings:
            inner: list[tuple[str, str]] = []
            name = self._named(datum, designator, inner)
            if not self.attaches and len(datum.steps) > 1:
                if datum not in self._aliases:
                    self._aliases[datum] = self.site.fresh_name(f"{datum.spelling}_{datum.storage.name}").name
                inner.append((f"associate ({self._aliases[datum]} => {name})", "end associate"))
                name = self._aliases[datum]
            directive = self.dialect.spell(
                what, [section(datum, name, self._extent(datum, indices), self.site)]
            )
            if opening or inner:
                body += _nested(inner, [f"#pragma {directive}" if self.site.is_c else f"!${directive}"])
            else:
                bare.append(directive)
        return [*bare, *(self.site.statements("\n".join(_nested(opening, body))) if body else ())]

    def _named(self, datum: Datum, holder: str, opening: list[tuple[str, str]]) -> str:
        """Its designator, under the tests that it is there."""
        flags, name = datum.storage.flags, datum.storage.name
        if self.site.is_c:
            designator = (
                datum.spelling
                if not holder
                else f"{holder}{'' if holder.endswith('->') or not name else '.'}{name}"
            )
            opening += [(f"if ({designator}) {{", "}")] * datum.storage.is_dynamic
            return designator
        designator = f"{holder}%{name}" if holder else datum.spelling
        for flag, test in (("optional", "present"), ("allocatable", "allocated"), ("pointer", "associated")):
            if flag in flags:
                opening.append((f"if ({self._intrinsic(test, designator)}) then", "end if"))
        return designator

    def _intrinsic(self, name: str, *arguments: str) -> str:
        return self.site.text(self.site.intrinsic(name, *map(self.site.expression, arguments)))

    def _extent(self, datum: Datum, indices: Sequence[str]) -> Extent | None:
        extent = self.extents.get(datum)
        if extent is None or not extent.indices:
            return extent
        values = dict(zip(extent.indices, indices, strict=False))
        return Extent(renamed(extent.first, values), renamed(extent.size, values))

    def _each(self, datum: Datum, designator: str, indices: list[str], opening: list[tuple[str, str]]) -> str:
        """The designator of one element, under the loops over all."""
        extent, rank = self._extent(datum, indices), len(datum.storage.bounds)
        if self.site.is_c and extent == Extent("0", "1") and rank == 1 and "record" in datum.storage.flags:
            indices.append("0")
            return f"{designator}->"
        own = [self._index(len(indices) + dimension) for dimension in range(rank)]
        indices += own
        for dimension, index in enumerate(own) if self.site.is_c else ():
            first, end = "0", f"({self.site.wide_integer})(sizeof {designator} / sizeof {designator}[0])"
            if extent and not dimension:
                first, end = extent.first, f"{extent.first} + {extent.size}".removeprefix("0 + ")
            opening.append((f"for ({index} = {first}; {index} < {end}; {index}++) {{", "}"))
            designator += f"[{index}]"
        if self.site.is_c or not own:
            return designator
        for dimension in range(rank, 0, -1):
            first, last = (self._intrinsic(end, designator, str(dimension)) for end in ("lbound", "ubound"))
            first, last = (extent.first, extent.size) if extent and dimension == rank else (first, last)
            opening.append((f"do {own[dimension - 1]} = {first}, {last}", "end do"))
        return f"{designator}({', '.join(own)})"


def _nested(constructs: Sequence[tuple[str, str]], body: list[str]) -> list[str]:
    return [*(opening for opening, _ in constructs), *body, *(closing for _, closing in reversed(constructs))]
