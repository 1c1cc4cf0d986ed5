"""Code that rank 0 runs alone. It first collects the rows that the code uses, and then shares the changes."""

from collections.abc import Iterator

from xevolver.api import Access, Call, Edit, If, Refusal, Statement, Symbol, branch, replace

from .calls import ALL_ROWS, Calls
from .sweeps import fetches
from .variables import Variable, Variables


class RankZero:
    def __init__(self, variables: Variables, calls: Calls) -> None:
        """It must be known by now which variables all ranks use."""
        self.variables, self.calls = variables, calls
        self.site, self.facts = variables.site, variables.site.facts

    def _collected(self, statement: Statement, accesses: list[Access]) -> list[Statement]:
        """All of an array that may change, since rank 0's copy then replaces the others."""
        rows, whole = self.facts.rows(statement), []
        needs = {}
        for array in (variable for variable in self._in_scope(statement) if variable.is_divided):
            uses = self.variables.touching(array, accesses)
            found = [
                rows.spans(use, False) if self.variables.of(use) is array and not use.writes else None
                for use in uses
            ]
            is_known = all(
                self.variables.of(read) in self.variables.common
                for reads in rows.reads.values()
                for read in reads
            )
            if all(found) and is_known and not rows.assumed:
                needs[array] = [span for spans in found for span in spans or ()]
            elif uses:
                whole += self.calls.fetch("collect", self._visible(array, statement), ALL_ROWS)
        return [*fetches("collect", needs, rows, self.calls), *whole]

    def _in_scope(self, statement: Statement) -> list[Variable]:
        return [v for v in self.variables.common if self.variables.main.is_in_scope(v.symbol, statement)]

    def _visible(self, variable: Variable, statement: Statement) -> Variable:
        if not self.variables.is_visible(variable, statement):
            raise Refusal(
                f"this statement may use {variable.name}, which another declaration hides", statement
            )
        return variable

    def _rejoined(self, statement: Statement, accesses: list[Access]) -> list[Statement]:
        writes = [access for access in accesses if access.writes]
        changed = [
            v for v in self._in_scope(statement) if not v.is_const and self.variables.touching(v, writes)
        ]
        declared = self.facts.declared_by(statement)
        shares = (
            self.calls.share(v, False) for v in changed if v.symbol in declared or self._visible(v, statement)
        )
        return [*self.calls.call("rejoin"), *(line for lines in shares for line in lines)]

    def runs(self, statement: Statement) -> Edit:
        accesses, site = self.facts.accesses([statement]), self.site
        for call in (s for s in statement.walk() if isinstance(s, Call) and site.is_c and s.name == "free"):
            raise Refusal("memory cannot be freed here", call, "end the region before this statement")
        before, after = self._collected(statement, accesses), self._rejoined(statement, accesses)
        if not (site.is_c and self.facts.declares(statement)):
            return replace(statement, [*before, branch(self.calls.alone, [statement]), *after])
        value = statement.stored
        declared = [v for v in self.variables.common if v.symbol in self.facts.declared_by(statement)]
        if (
            value is None
            or any(v.is_const or self.variables.main.is_register(v.symbol) for v in declared)
            or len(self.variables.main.declared_with(statement)) > 1
            or not site.type_of(value)
        ):
            raise Refusal(
                "only rank 0 can work out this declaration",
                statement,
                "assign the value in a statement of its own",
            )
        own = site.expression("{alone} ? {value} : 0", alone=self.calls.alone, value=site.sealed(value))
        return replace(statement, [*before, *site.copy([statement], replacing={value.element: own}), *after])

    def tests(self, statement: If) -> Iterator[Edit]:
        site, accesses = self.site, self.variables.own_line(statement)
        end = ";" * site.is_c
        flag = Variable("xev_mpi_flag", Symbol("xev_mpi_flag"), "fixed")
        test = branch(statement.condition, site.statements(f"xev_mpi_flag = 1{end}"))
        before = [
            *self._collected(statement, accesses),
            *site.statements(f"xev_mpi_flag = 0{end}"),
            branch(self.calls.alone, [test]),
            *self._rejoined(statement, accesses),
            *self.calls.pass_on("share", [flag]),
        ]
        yield replace(statement.condition, site.expression("xev_mpi_flag > 0"))
        yield replace(statement, lambda changed: [*before, changed])
