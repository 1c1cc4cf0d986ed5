"""Calls of the run-time support: the one place that spells the MPI code differently for each language."""

from collections.abc import Iterable
from importlib.resources import files

from xevolver.api import Expr, Polynomial, Site, Statement

from .variables import Variable

ALL_ROWS = ("-xev_mpi_far", "xev_mpi_far")
ONE = Polynomial((), 1)


class Calls:
    def __init__(self, site: Site) -> None:
        self.site = site
        self.alone = site.expression("xev_mpi_alone()")
        """A test that is true on rank 0 only."""
        self.declarations: list[Statement] = []

    def fresh(self, stem: str, type: str) -> Expr:
        """A Fortran variable of the main program."""
        name = self.site.fresh_name(stem)
        self.declarations += self.site.statements(f"{type} :: {name.name}")
        return name

    @property
    def support(self) -> str:
        return files(__package__).joinpath("runtime.c" if self.site.is_c else "runtime.f90").read_text()

    def call(self, name: str, *arguments: str) -> list[Statement]:
        source = f"xev_mpi_{name}({', '.join(arguments)})"
        return self.site.statements(f"{source};" if self.site.is_c else f"call {source}")

    def integer(self, value: Expr) -> str:
        """The Fortran routines take default integers."""
        site = self.site
        return site.text(
            value if site.is_c or site.type_of(value) == "integer" else site.intrinsic("int", value)
        )

    def inquiry(self, name: str, variable: str, *arguments: int) -> str:
        return self.site.text(self.site.intrinsic(name, self.site.expression(variable), *arguments))

    def memory(self, variable: Variable) -> tuple[str, str]:
        """Where it is, and its size in C or that of an element in Fortran."""
        name = variable.name
        if not self.site.is_c:
            return name, self.inquiry("storage_size", name)
        if variable.storage == "pointer":
            return name, f"xev_mpi_bytes({name})"
        return name if variable.rank else f"&{name}", f"sizeof({name})"

    def _if_there(self, variable: Variable, statements: list[Statement]) -> list[Statement]:
        if variable.storage != "allocatable":
            return statements
        return self.site.statements(
            "if ({test}) {call}",
            test=self.inquiry("allocated", variable.name),
            call=self.site.text(statements[0]),
        )

    def pass_on(self, name: str, variables: Iterable[Variable]) -> list[Statement]:
        """`share`, `take`, `give`, `last` or `fill`."""
        return [s for v in variables for s in self._if_there(v, self.call(name, *self.memory(v)))]

    def fetch(self, name: str, array: Variable, rows: tuple[str, str]) -> list[Statement]:
        """`halo`, `spread` or `collect`."""
        layout = f"sizeof({array.name}[0])" if self.site.is_c else self.inquiry("lbound", array.name)
        call = self.call(name, *self.memory(array), layout, *rows)
        return call if name == "halo" else self._if_there(array, call)

    def share(self, variable: Variable, is_first: bool) -> list[Statement]:
        """Every rank gets rank 0's value, and the memory for it."""
        name = variable.name
        if variable.storage == "pointer" and is_first:
            return self.site.statements(f"{name} = xev_mpi_adopt(xev_mpi_rank ? NULL : {name});")
        if variable.storage != "allocatable":
            return self.pass_on("share", [variable])
        bounds = ", ".join(f"xev_mpi_low({n}):xev_mpi_high({n})" for n in range(1, variable.rank + 1))
        resize = f"""
            if ({self.inquiry("allocated", name)}) deallocate({name})
            if (xev_mpi_exists) allocate({name}({bounds}))"""
        return [
            *self._if_there(
                variable, self.call("offer", self.inquiry("lbound", name), self.inquiry("ubound", name))
            ),
            *self.site.statements(f"if (xev_mpi_resize()) then{resize}\nend if"),
            *self.pass_on("share", [variable]),
        ]

    def divide(self, array: Variable, width: str) -> list[Statement]:
        if self.site.is_c:
            return self.call("divide", f"{self.memory(array)[1]} / sizeof({array.name}[0])", width)
        bounds = (self.inquiry(name, array.name, array.rank) for name in ("lbound", "ubound"))
        return self._if_there(array, self.call("divide", *bounds))

    def clip(self, first: str, last: str, step: int, offset: str, scale: str = "1") -> list[Statement]:
        return self.call("clip", first, last, str(step), offset, *[scale] * self.site.is_c)

    def require(self, tests: Iterable[str], message: str, at: Statement) -> list[Statement]:
        test = (" && " if self.site.is_c else " .and. ").join(tests)
        text = self.site.text(self.site.string(f"line {at.element.get('line', '?')}: {message}"))
        return self.call("require", test, text) if test else []

    def fold(self, variable: Variable, operator: str, type: str, is_real: bool) -> list[Statement]:
        """Every rank gets the combination of all ranks' values, in the order of the ranks."""
        site, total = self.site, variable.name
        part = site.fresh("part", type) if site.is_c else self.fresh("part", type)
        if operator in ("min", "max"):
            test = f"{part.name} {'<' if operator == 'min' else '>'} {total}"
            if is_real:  # A number replaces a NaN, as in fmax and MAXVAL.
                test += f" || {total} != {total}" if site.is_c else f" .or. {total} /= {total}"
            step = f"if ({test}) {total} = {part.name}"
        elif operator.isdecimal():
            step = f"if ({part.name} == {operator}) {total} = {operator}"
        else:
            words = {} if site.is_c else {"&&": ".and.", "||": ".or."}
            step = f"{total} = {total} {words.get(operator, operator)} {part.name}"
        pair = f"xev_mpi_pair({', '.join(self.memory(variable))}, {'&' * site.is_c}{part.name})"
        if site.is_c:
            return site.local_block([part], site.statements(f"while ({pair}) {step};"))
        return site.statements(f"do while ({pair})\n{step}\nend do")

    def elsewhere(self, action: str) -> list[Statement]:
        """A simple statement for all ranks but 0."""
        return self.site.statements(f"if (xev_mpi_rank > 0) {action}{';' * self.site.is_c}")

    def copy(self, target: Variable, source: Variable, size: Expr) -> list[Statement]:
        """Every rank has all of a source that is not divided, which may be constant."""
        each, from_each = (f"sizeof({v.name}[0])" for v in (target, source if source.is_divided else target))
        return self.call("copy", target.name, each, source.name, from_each, self.site.text(size))
