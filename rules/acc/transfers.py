"""Directives that move data, and members of structures too."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from .dialect import Dialect
from .extents import section
from .memory import Datum
from .placement import Line
from .reach import Reach, nested


class Transfers:
    def __init__(self, reach: Reach, attaches: bool, condition: str = "") -> None:
        """Unless it `attaches`, a member goes under a name of its own, and its holder stays on the host."""
        self.reach, self.site, self.attaches = reach, reach.site, attaches
        self.dialect = Dialect(self.site, condition)
        self._aliases: dict[Datum, str] = {}

    def item(self, datum: Datum) -> str:
        """A variable, as a clause lists it."""
        return section(datum, datum.spelling, self.reach.extents.get(datum), self.site)

    def entering(self, data: Iterable[Datum]) -> list[Line]:
        return self.moving("enter", sorted(data, key=lambda datum: len(datum.steps)))

    def leaving(self, data: Iterable[Datum], changed: Iterable[Datum]) -> list[Line]:
        """Members go before what holds them. Of two names for one array, the last to leave copies it back."""
        returning = set(changed)
        ordered = sorted(data, key=lambda datum: (-len(datum.steps), datum in returning))
        groups = groupby(ordered, lambda datum: "return" if datum in returning else "release")
        return [line for what, group in groups for line in self.moving(what, group)]

    def moving(self, what: str, data: Iterable[Datum]) -> list[Line]:
        lines: list[Line] = []
        for is_plain, group in groupby(data, self.is_plain):
            if is_plain:
                lines.append(self.dialect.spell(what, map(self.item, group)))
            else:
                lines += self._reaching(what, list(group))
        return lines

    def is_plain(self, datum: Datum) -> bool:
        """An absent or unallocated variable may stand in a clause, but has no bounds to update."""
        return len(datum.steps) == 1 and (self.site.is_c or not datum.storage.flags & {"optional", "pointer"})

    def _reaching(self, what: str, data: Sequence[Datum]) -> list[Line]:
        site = self.site
        lines: list[Line] = []
        for opening, members in self.reach.routes(data):
            body: list[str] = []
            for datum, name, extent, tests in members:
                if not self.attaches and len(datum.steps) > 1:
                    tests = [*tests, (f"associate ({self._alias(datum)} => {name})", "end associate")]
                    name = self._alias(datum)
                directive = self.dialect.spell(what, [section(datum, name, extent, site)])
                if opening or tests:
                    body += nested(tests, [f"#pragma {directive}" if site.is_c else f"!${directive}"])
                else:
                    lines.append(directive)
            lines += site.statements("\n".join(nested(opening, body))) if body else ()
        return lines

    def _alias(self, datum: Datum) -> str:
        if datum not in self._aliases:
            self._aliases[datum] = self.site.fresh_name(f"{datum.spelling}_{datum.storage.name}").name
        return self._aliases[datum]
