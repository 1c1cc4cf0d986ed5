"""Copies of a work array, one for each iteration of a tile, with the copies of an element side by side."""

from collections.abc import Callable, Mapping, Sequence

from xevolver.api import Expr, Site, Statement, branch

from .scalars import Temporary

MOST_COPIES = {False: 128, True: 32}
"""In Fortran and in C, where they lie on the stack."""
_MOST_BYTES = 16_384
"""Of the arrays that are copied in C."""


class WorkArrays:
    def __init__(self, site: Site, fresh: Callable[[str, Expr | str, int], Expr]) -> None:
        self.site, self.fresh = site, fresh
        self._copies: dict[Temporary, tuple[str, int]] = {}

    def element(self, array: Temporary, count: int, copy: Expr, subscript: Expr) -> Expr:
        site, stem = self.site, f"{array.symbol.name}_each"
        if array not in self._copies:
            type = f"{site.type_of(array.variable)}, dimension(:,:), allocatable"
            self._copies[array] = (
                (site.fresh_name(stem) if site.is_c else self.fresh(stem, type, 0)).name,
                count,
            )
        source = "{name}[{subscript}][{copy}]" if site.is_c else "{name}({copy}, {subscript})"
        return site.expression(source, name=self._copies[array][0], copy=copy, subscript=subscript)

    def around(self, new: list[Statement], old: Callable[[], Sequence[Statement]]) -> list[Statement]:
        """The new code with its copies. In C, large arrays get the old code."""
        if not self._copies:
            return new
        site = self.site
        if not site.is_c:
            return self._allocated(new)
        names = [Expr(array.variable.element[0]).name for array in self._copies]
        lines = (
            f"{site.type_of(array.variable)} {copies}[sizeof {name}/sizeof *{name}][{count}];"
            for name, (array, (copies, count)) in zip(names, self._copies.items(), strict=True)
        )
        is_small = site.expression(" + ".join(f"sizeof {name}" for name in names)).compared("<=", _MOST_BYTES)
        return [branch(is_small, [*site.statements("\n".join(lines)), *new], old())]

    def _allocated(self, new: list[Statement]) -> list[Statement]:
        site, made, freed = self.site, [], []
        for array, (copies, count) in self._copies.items():
            name = Expr(array.variable.element[0])
            ends: Mapping[str, Expr] = {end: site.intrinsic(end, name, 1) for end in ("lbound", "ubound")}
            making = site.statements(f"allocate ({copies}(0:{count - 1}, {{lbound}}:{{ubound}}))", **ends)
            freeing = site.statements(f"deallocate ({copies})")
            if "allocatable" in array.symbol.flags:  # It need not be there if the nest makes no trip.
                is_there = site.intrinsic("allocated", name)
                making, freeing = [branch(is_there, making)], [branch(is_there, freeing)]
            made += making
            freed += freeing
        return [*made, *new, *freed]
