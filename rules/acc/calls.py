"""What a callee does to memory, in the terms of its caller."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from xevolver.api import BLOCK, Access, Assignment, Element, Expr, Procedure, Site, Statement

from .extents import Extent, names_in, operand, stored
from .memory import Datum, accessed_datum, pointed_to, probe, spelt_datum, variable, with_members
from .sections import may_pass_gaps
from .use import Use, on_either_side


def callee_name(call: Expr) -> str:
    return next(call.element[0].iter("SgFunctionRefExp"), call.element[0]).get("name", "")


def value_of(argument: Element) -> Element:
    return argument[0] if argument.tag == "SgActualArgumentExpression" else argument


class Call:
    def __init__(self, call: Expr, statement: Statement, site: Site, callee: Procedure, inner: Site) -> None:
        """`inner` is the callee's site."""
        self.statement, self.site, self.callee, self.inner = statement, site, callee, inner
        names = [a.get("name", "") if a.tag == "SgActualArgumentExpression" else "" for a in call.element[1]]
        names = [own or name for own, name in zip(names, callee.parameters, strict=False)]
        self.arguments = {
            inner.facts.symbol_at(name, callee.body[0]): value_of(a)
            for name, a in zip(names, call.element[1], strict=False)
            if callee.body
        }

    def translated(self, uses: Sequence[Use], with_globals: bool) -> list[Use]:
        found: list[Use] = []
        may_fall_back = False
        for use in uses:
            own = list(self._of_use(use, with_globals))
            may_fall_back |= bool(use.gapped) and not self._can_tell_gaps(use, own)
            found += [*own, *self._under_other_names(use)]
        return on_either_side(found) if may_fall_back else found

    def _can_tell_gaps(self, use: Use, translated: Sequence[Use]) -> bool:
        """Whether the array has gaps only if one has that the caller sees."""
        assert use.datum
        argument = self.arguments.get(use.datum.root)
        if argument is not None and may_pass_gaps(argument, self.statement, self.site):
            return False
        is_only_dummy = argument is not None and use.gapped == [use.datum.prefix(1)]
        if is_only_dummy:
            return all(one.datum for one in translated)
        return any(one.gapped for one in translated)

    def _of_use(self, use: Use, with_globals: bool) -> Iterator[Use]:
        datum = use.datum
        if datum and datum.root in self.arguments:
            yield from self._of_argument(use, datum)
        elif datum is None or self.inner.facts.outlives_call(datum.root, self.callee):
            yield from [self._of_global(use)] * with_globals
        elif self._is_result(datum) and use.on_device and isinstance(self.statement, Assignment):
            # A compiler may build a function's result in the variable that it is assigned to.
            yield from self._of_fortran_argument(use, datum, self.statement.target.element)
        elif datum.is_indirect and not (self.site.is_c and (use.is_value or "exclusive" in datum.root.flags)):
            yield replace(use, access=self._probe(use, None), datum=None, extent=None, reshapes=False)

    def _is_result(self, datum: Datum) -> bool:
        return "result" in datum.root.flags and not datum.is_indirect and not datum.is_scalar

    def _under_other_names(self, use: Use) -> Iterator[Use]:
        """A Fortran pointer may reach what was passed as a target."""
        if self.site.is_c or (use.datum and not use.datum.is_indirect):
            return
        for dummy in self.arguments:
            facts, first = self.inner.facts, self.callee.body[0]
            whole = variable(dummy.name, first, facts)
            is_own = use.datum is not None and dummy is use.datum.root
            if not is_own and facts.may_overlap(use.access, probe(whole, first, self.inner)):
                yield from self._of_argument(use, whole)

    def _probe(self, use: Use, datum: Datum | None, at: Statement | None = None) -> Access:
        access = probe(datum, at or self.statement, self.site, use.is_value)
        return replace(
            access, writes=use.writes, type_class=use.access.type_class, statement=self.statement.element
        )

    def _moved(
        self, use: Use, datum: Datum | None, extent: Extent | None, at: Statement | None = None
    ) -> Use:
        return replace(use, access=self._probe(use, datum, at), datum=datum, extent=extent)

    def _of_argument(self, use: Use, datum: Datum) -> Iterator[Use]:
        translate = self._of_c_argument if self.site.is_c else self._of_fortran_argument
        return translate(use, datum, self.arguments[datum.root])

    def _of_fortran_argument(self, use: Use, datum: Datum, argument: Element) -> Iterator[Use]:
        site = self.site
        access = next((a for a in site.facts.own_accesses(self.statement) if a.reference is argument), None)
        if access is None:
            return
        if actual := accessed_datum(access, site):
            yield self._moved(use, with_members(actual, datum.names[1:], site) or actual, None)
        else:
            yield replace(use, access=replace(access, writes=use.writes), datum=None)

    def _of_c_argument(self, use: Use, datum: Datum, argument: Element) -> Iterator[Use]:
        site, is_pointer = self.site, datum.steps[0].is_dynamic
        is_copy = not is_pointer and len(datum.blocks) == 1
        if is_copy or (use.is_value and len(datum.steps) == 1):
            return
        actual = (pointed_to if is_pointer else spelt_datum)(argument, self.statement, site)
        if is_pointer and not datum.root.flags & {"underived", "global"}:
            actual = None
        is_exact = argument.tag in ("SgVarRefExp", "SgDotExp", "SgArrowExp") or (
            argument.tag == "SgAddressOfOp" and actual is not None and not actual.storage.bounds
        )
        inside = actual and with_members(actual, datum.names[1:], site)
        yield self._moved(use, inside, self._extent(use) if is_exact else None)

    def _extent(self, use: Use) -> Extent | None:
        values = {dummy.name: operand(Expr(given), self.site) for dummy, given in self.arguments.items()}

        def is_known(text: str) -> bool:
            return all(name in values or self._is_shared(name) for name in names_in(text))

        extent = use.extent
        if not extent or not is_known(f"{extent.first} {extent.size}"):
            return None
        sizes = {d.name: self._integer(d.name, given) for d, given in self.arguments.items()}
        if not all(sizes.get(name, True) for name in extent.names):
            return None
        return replace(extent.renamed(sizes), tests=extent.with_tests(is_known).renamed(values).tests)

    def _integer(self, dummy: str, argument: Element) -> str:
        wanted = self.inner.facts.integer_type(Expr.variable(dummy), self.callee.body[0])
        return stored(Expr(argument), self.statement, self.site, wanted)

    def _is_shared(self, name: str) -> bool:
        """Whether a C name means the same to the caller."""
        inner, outer = self.inner.facts, self.site.facts
        inside, outside = inner.symbol_at(name, self.callee.body[-1]), outer.symbol_at(name, self.statement)
        return not inner.home_of(inside) and not outer.home_of(outside) and inside.flags == outside.flags

    def _of_global(self, use: Use) -> Use:
        if use.datum is None:
            return use
        facts, wanted = self.site.facts, use.datum.root
        # A declaration in the caller may hide the name at the call, and not further out.
        for at in (self.statement, *map(Statement, self.statement.element.iterancestors(BLOCK))):
            root = variable(wanted.name, at, facts)
            if facts.is_same_variable(wanted, root.root):
                break
        else:
            # A kernel's array might span two of the caller's, and so be only partly on the device.
            is_redivided = use.on_device and wanted.common is not None
            return replace(use, extent=None, reshapes=use.reshapes or is_redivided)
        datum = with_members(root, use.datum.names[1:], self.site)
        # Another procedure may divide a COMMON block differently.
        if root.root.common is not None:
            return replace(use, datum=datum)
        return self._moved(use, datum, self._extent(use), at)
