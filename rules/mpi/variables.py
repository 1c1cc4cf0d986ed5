"""The variables that all ranks hold, and which of them are divided into blocks."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from xevolver.api import Access, Expr, MainProgram, Refusal, Site, Statement, Symbol


@dataclass(eq=False)
class Variable:
    name: str
    """Its source, which may name a member."""
    symbol: Symbol
    storage: str
    """As `MainProgram.storage` gives it."""
    rank: int = 0
    samples: dict[object, Access] = field(default_factory=dict)
    """One access of each kind to its value."""
    is_const: bool = False
    is_divided: bool = False
    needs_old_value: bool = False
    """Even if the region never reads it, since another rank's value may replace that of rank 0."""


def _is_in_clause(access: Access) -> bool:
    """Most words of an OpenMP directive are keywords, and the rest need no rows."""
    return access.why.endswith("directive names it")


class Variables:
    def __init__(self, site: Site, main: MainProgram) -> None:
        self.site, self.main = site, main
        self._known: dict[tuple[Symbol, tuple[str, ...]], Variable] = {}
        self.common: dict[Variable, None] = {}
        """Those that code for every rank uses, in order of first use."""

    def of(self, access: Access) -> Variable | None:
        """None if it cannot be sent to another rank."""
        symbol = access.symbol.holder or access.symbol
        name = symbol.name if access.symbol.holder or access.reference is None else access.variable.name
        if not name.replace("$", "_").isidentifier() or access.is_indirect:
            return None
        seen = self.main.symbol(name, Statement(access.statement))
        is_declared_here = (
            symbol.definition is not None and access.statement in symbol.definition.iterancestors()
        )
        if seen is not symbol and not is_declared_here:
            if not self.main.is_same_variable(seen, symbol):
                return None
            symbol = seen
        members = tuple(part.name for part in access.parts[1:])
        if (symbol, members) not in self._known:
            storage = self._member_storage(access) if members else self.main.storage(symbol)
            if not storage or (access.symbol.holder and (members or storage != "pointer")):
                return None
            name = ("." if self.site.is_c else "%").join([name, *members])
            self._known[symbol, members] = Variable(
                name, symbol, storage, is_const=self.main.is_const(symbol)
            )
        variable = self._known[symbol, members]
        if symbol.shape is not None:
            variable.rank = (
                len(symbol.shape.findall(".//SgArrayType")) if self.site.is_c else len(symbol.shape)
            )
        if self.is_value(access, variable):
            variable.rank = max(variable.rank, len(access.subscripts))
            variable.samples.setdefault(access.kind, access)
        return variable

    def _member_storage(self, access: Access) -> str:
        """Only a plain number in a plain structure."""
        symbols: list[Symbol | None] = [access.symbol]
        for part in access.parts[1:] if not self.site.is_c else ():
            symbols.append(self.site.facts.member(symbols[-1], part.name))
        is_plain = all(
            symbol
            and symbol.shape is None
            and not symbol.flags & {"allocatable", "pointer", "protected", "private"}
            for symbol in symbols
        )
        is_number = access.type_class in ("integer", "real") and not access.subscripts
        return "fixed" if is_plain and is_number and access.reference is not None else ""

    @staticmethod
    def is_value(access: Access, variable: Variable) -> bool:
        """Unlike one to its bounds, or to the pointer that leads to it."""
        is_named = access.bounds_only or _is_in_clause(access)
        return not is_named and (variable.storage != "pointer" or access.symbol.holder is not None)

    def named(self, name: Expr, statement: Statement) -> Variable | None:
        """For a plain name, whatever is done with it."""
        reads = self.site.facts.reads(name, statement) if name.name else []
        return self.of(reads[0]) if reads else None

    def divided(self, access: Access) -> Variable | None:
        variable = self.of(access)
        return variable if variable and variable.is_divided and self.is_value(access, variable) else None

    def own_line(self, statement: Statement) -> list[Access]:
        """Without those of the statements inside it."""
        return [a for a in self.site.facts.accesses([statement]) if a.statement is statement.element]

    def stranger(self, accesses: Iterable[Access]) -> Access | None:
        """The first that only rank 0 can make."""
        unsendable = (access for access in accesses if self.of(access) is None)
        return next((access for access in unsendable if not self._needs_no_value(access)), None)

    def _needs_no_value(self, access: Access) -> bool:
        """Every rank has a C function's constant tables."""
        is_table = self.site.is_c and "save" in access.symbol.flags and self.main.is_const(access.symbol)
        return is_table or _is_in_clause(access)

    def use(self, accesses: Iterable[Access]) -> None:
        """Every rank is to make these."""
        for access in accesses:
            variable = self.of(access)
            if self._needs_no_value(access) and (variable is None or "implicit" in variable.symbol.flags):
                continue
            if variable is None:
                hint = (
                    "inline it, or vouch for it with assume(pure(f))"
                    if access.why
                    else "use numbers and plain arrays of them, with no other names"
                )
                raise Refusal(f"only rank 0 could run {self.site.facts.describe(access)}", access, hint)
            self.common[variable] = None

    def touching(self, variable: Variable, accesses: Iterable[Access]) -> list[Access]:
        """Those that may reach its value, under any name."""
        return [access for access in accesses if not access.bounds_only and self._may_reach(access, variable)]

    def _may_reach(self, access: Access, variable: Variable) -> bool:
        own = self.of(access)
        if own and own in self.common:
            return own is variable and self.is_value(access, own)
        if not variable.samples:  # It is only swapped or copied.
            return bool(variable.rank or variable.storage == "pointer") and (
                own is None or own.storage == "pointer" or bool(own.rank)
            )
        return any(self.site.facts.may_overlap(access, sample) for sample in variable.samples.values())

    def is_visible(self, variable: Variable, statement: Statement) -> bool:
        return self.main.symbol(re.split(r"[.%]", variable.name)[0], statement) is variable.symbol
