"""Which memory a statement touches on the host and which on the device, in its callees too."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

from xevolver.api import Access, Element, Expr, Loop, Procedure, Site, Statement

from .dialect import COMPUTE
from .extents import Extent, renamed, sections_in
from .guards import only_value
from .memory import (
    Datum,
    accessed_datum,
    asks_only_status,
    designator,
    is_in_directive,
    is_pointer_value,
    probe,
    spelt_datum,
    spelt_path,
    variable,
    with_members,
)
from .overlaps import is_bookkeeping

_RELEASING = ("free", "realloc")
_MOST_NAMES = 50


@dataclass(frozen=True)
class Use:
    access: Access
    datum: Datum | None
    on_host: bool = True
    on_device: bool = False
    is_value: bool = False
    """It is of a C pointer, and not of what that points to."""
    reshapes: bool = False
    """It may allocate, release or redirect the memory."""
    is_unseen: bool = False
    """It is a guess at what unknown code does."""
    extent: Extent | None = None
    """What a kernel copies of a C pointer's target."""

    @property
    def writes(self) -> bool:
        return self.access.writes


class Uses:
    def __init__(
        self, site: Site, follows_globals: bool = True, known: dict[Element, list[Use] | None] | None = None
    ) -> None:
        self.site, self.facts = site, site.facts
        self.follows_globals = follows_globals
        self._known = {} if known is None else known

    def is_kernel(self, statement: Statement) -> bool:
        return isinstance(statement, Loop) and any(
            map(COMPUTE.match, self.facts.directives(statement).spellings)
        )

    def by_statement(self, statements: Sequence[Statement]) -> Iterator[tuple[Statement, list[Use]]]:
        """For each kernel as a whole, and for the own line of every other statement."""
        found = list(self._parts(statements))
        constructs = sum(
            bool(COMPUTE.match(line))
            for s in statements
            if not isinstance(s, Procedure)
            for line in self.facts.threading_lines(s)
        )
        pragmas = (p for s in statements if not isinstance(s, Procedure) for p in s.element.iter("SgPragma"))
        # Other constructs, and directives that are still to be applied, may put any statement on the device.
        is_open = constructs > sum(map(self.is_kernel, found)) or any(
            p.get("pragma", "").lower().startswith("xev") for p in pragmas
        )
        for statement in filterfalse(is_bookkeeping, found):
            uses = self._of_kernel(statement) if self.is_kernel(statement) else self._of_line(statement)
            yield statement, [replace(use, on_host=True, on_device=True) for use in uses] if is_open else uses

    def _parts(self, statements: Sequence[Statement]) -> Iterator[Statement]:
        for statement in (s for s in statements if not isinstance(s, Procedure) and not s.is_unparsed):
            yield statement
            if not self.is_kernel(statement):
                yield from self._parts([inner for block in statement.blocks for inner in block])

    def _plain(self, accesses: Sequence[Access]) -> Iterator[Use]:
        site = self.site
        for access in accesses:
            holder = None if access.reference is None else access.reference.getparent()
            is_selector = not site.is_c and holder is not None and holder.tag == "SgAssignInitializer"
            if (
                is_in_directive(access)
                or asks_only_status(access)
                or is_selector
                or access.is_input_or_output
            ):
                continue
            if access.statement.tag == "SgCommonBlock":
                continue
            datum = accessed_datum(access, site)
            is_whole = (
                access.writes and bool(access.parts) and not access.parts[-1].subscripts and not site.is_c
            )
            reshapes = bool(
                is_whole and (datum is None or datum.storage.is_dynamic or datum.has_dynamic_members)
            )
            yield Use(
                access,
                datum,
                is_value=bool(datum and is_pointer_value(access, datum, site)),
                reshapes=reshapes,
            )

    def _of_kernel(self, kernel: Statement) -> list[Use]:
        assert isinstance(kernel, Loop)
        extents = self._extents_near(kernel) if self.site.is_c else {}
        uses = []
        listed = re.findall(r"(?i)\bprivate\s*\(([^)]*)", " ".join(self.facts.directives(kernel).spellings))
        private = {self.facts.symbol_at(name, kernel) for name in re.findall(r"\w+", " ".join(listed))}
        for use in self._plain([a for a in self.facts.accesses([kernel]) if a.symbol not in private]):
            # A scalar goes by value, or is copied back at once.
            is_scalar = use.datum is not None and not any(step.bounds for step in use.datum.steps)
            block = (
                use.datum
                and (use.datum.prefix(-1) if use.is_value and len(use.datum.steps) > 1 else use.datum).blocks[
                    -1
                ]
            )
            extent = extents.get(designator(block, self.site)) if block and extents else None
            uses.append(replace(use, on_host=is_scalar, on_device=True, reshapes=False, extent=extent))
        bounds = [
            *kernel.bounds,
            *(self.site.expression(end) for e in set(extents.values()) for end in (e.first, e.size)),
        ]
        return uses + list(
            self._plain([read for bound in bounds for read in self.facts.reads(bound, kernel)])
        )

    def _extents_near(self, kernel: Statement) -> dict[str, Extent]:
        """From its own directive, and from the last ones before it that attach members."""
        earlier = [
            Statement(s)
            for s in kernel.element.itersiblings(preceding=True)
            if s.tag != "SgPragmaDeclaration"
        ]
        extents: dict[str, Extent] = {}
        for statement in (kernel, *earlier):
            if statement is not kernel and self.is_kernel(statement):
                break
            for line in self.facts.threading_lines(statement):
                for listed in re.findall(r"\b(?:copy\w*\s*\(|map\s*\(\w+:)(.*?\])\)(?= |$)", line):
                    extents = {name: e for name, e in sections_in(listed, self.site) if e} | extents
        return extents

    def _of_line(self, statement: Statement) -> list[Use]:
        accesses = self.facts.own_accesses(statement)
        uses: list[Use] = []
        is_unseen = False
        for call in self.facts.procedure_calls(statement):
            name = next(call.element[0].iter("SgFunctionRefExp"), call.element[0]).get("name", "")
            through = self._of_call(call, statement)
            is_unseen |= through is None
            if through is None:
                continue
            passed = [
                argument for argument in map(_value_of, call.element[1]) if self._is_passed_in_place(argument)
            ]
            if self.facts.is_library_call(call, statement):
                passed = []
            why = self.site.key(f"it calls {name}")
            accesses = [a for a in accesses if self.site.key(a.why) != why and a.reference not in passed]
            uses += through
        own = list(self._plain(accesses))
        if is_unseen or any(
            use.datum is None and use.access.is_to_unknown_memory and use.access.why for use in own
        ):
            own = [replace(use, on_device=True, is_unseen=True) for use in own]
        return uses + own

    def _is_passed_in_place(self, argument: Element) -> bool:
        """Fortran may copy a section, on the host, unless it is of whole leading dimensions."""
        if self.site.is_c or argument.get("paren"):
            return False
        datum, path = spelt_datum(argument, Statement(argument), self.site), spelt_path(argument)
        kinds = [
            "".join(self._subscript_kind(s, argument) for s in subscripts) or "w" * len(step.bounds)
            for (_, subscripts), step in zip(path, datum.steps if datum else (), strict=False)
        ]
        return bool(re.fullmatch(r"(e*%)*w*r?e*", "%".join(kinds))) and datum is not None

    def _subscript_kind(self, subscript: Element, at: Element) -> str:
        """`w` for a whole dimension, `r` for a range, and `e` for one element."""
        if subscript.tag != "SgSubscriptExpression":
            return "e" if self.facts.integer_type(Expr(subscript), Statement(at)) else "?"
        is_whole = subscript[0].tag == subscript[1].tag == "SgNullExpression"
        return "?" if Expr(subscript[2]).value != 1 else "w" if is_whole else "r"

    def _of_call(self, call: Expr, statement: Statement) -> list[Use] | None:
        """None if the callee cannot be followed."""
        site = self.site
        if self.facts.is_library_call(call, statement):
            return self._of_library_call(call, statement) if site.is_c else []
        uses: list[Use] = []
        callees = site.project.callees(call, statement)
        for procedure in callees or ():
            finished = site.finished(procedure)
            if finished is None:
                return None
            inner, procedure = Uses(finished[0], self.follows_globals, self._known), finished[1]
            if procedure.element not in self._known:
                self._known[procedure.element] = None  # What a recursive call finds.
                self._known[procedure.element] = inner._of_procedure(procedure)
            summary = self._known[procedure.element]
            if summary is None:
                return None
            uses += _Call(call, statement, procedure, inner.site, self).translated(summary)
        return uses if callees else None

    def _of_library_call(self, call: Expr, statement: Statement) -> list[Use]:
        name = call.element[0].get("name", "")
        uses = []
        for argument in call.element[1] if name != "printf" else ():
            if self.facts.may_be_address(Expr(argument), statement):
                datum = self.pointed_to(argument, statement)
                access = replace(
                    probe(datum, statement, self.site), writes=name not in ("fwrite", "fprintf", "fflush")
                )
                uses.append(Use(access, datum, reshapes=name in _RELEASING))
        return uses

    def pointed_to(self, address: Element, at: Statement) -> Datum | None:
        while address.tag in ("SgCastExp", "SgAddOp", "SgSubtractOp", "SgAddressOfOp"):
            address = address[0]
        datum = spelt_datum(address, at, self.site)
        is_taken = next(address.iterancestors()).tag == "SgAddressOfOp"
        return datum if datum and (datum.storage.bounds or is_taken) else None

    def _of_procedure(self, procedure: Procedure) -> list[Use]:
        uses = [use for _, own in self.by_statement(procedure.body) for use in own]
        for name in () if self.site.is_c else procedure.parameters:
            dummy = variable(name, procedure.body[0], self.facts)
            if "out" in dummy.root.flags and (
                "allocatable" in dummy.storage.flags or dummy.has_dynamic_members
            ):
                uses.append(
                    Use(
                        replace(probe(dummy, procedure.body[0], self.site), writes=True), dummy, reshapes=True
                    )
                )
        accesses = self.facts.accesses(procedure.body)
        distinct = {
            (u.access.kind, u.datum, u.on_host, u.on_device, u.is_value, u.reshapes, u.extent): u
            for u in uses
        }
        return [self.with_plain_extent(use, accesses) for use in distinct.values()]

    def with_plain_extent(self, use: Use, accesses: Sequence[Access]) -> Use:
        """With the values of the variables that these accesses set. With no extent if one is not known."""
        written = {access.symbol for access in accesses if access.writes}
        extent, at = use.extent, use.access.statement
        for _ in range(_MOST_NAMES):
            names = (
                re.findall(r"(?<![\w.])(?<!->)[A-Za-z_]\w*", f"{extent.first} {extent.size}")
                if extent
                else []
            )
            name = next((n for n in names if self.facts.symbol_at(n, Statement(at)) in written), None)
            if name is None or extent is None:
                return replace(use, extent=extent)
            found = only_value(Expr.variable(name), at, accesses, self.facts)
            extent = found and _renamed(extent, {name: _operand(found[0], self.site)})
        return replace(use, extent=None)


def _renamed(extent: Extent, values: dict[str, str]) -> Extent:
    return Extent(renamed(extent.first, values), renamed(extent.size, values))


def _operand(value: Expr, site: Site) -> str:
    is_simple = value.element.tag in ("SgVarRefExp", "SgIntVal", "SgArrowExp", "SgDotExp")
    return site.text(site.sealed(value)) if is_simple else f"({site.text(value)})"


def _value_of(argument: Element) -> Element:
    return argument[0] if argument.tag == "SgActualArgumentExpression" else argument


class _Call:
    """Puts what a callee does in the terms of its caller."""

    def __init__(
        self, call: Expr, statement: Statement, callee: Procedure, inner: Site, caller: Uses
    ) -> None:
        self.statement, self.callee, self.inner, self.caller, self.site = (
            statement,
            callee,
            inner,
            caller,
            caller.site,
        )
        names = [a.get("name", "") if a.tag == "SgActualArgumentExpression" else "" for a in call.element[1]]
        names = [own or name for own, name in zip(names, callee.parameters, strict=False)]
        self.arguments = {
            inner.facts.symbol_at(name, callee.body[0]): _value_of(a)
            for name, a in zip(names, call.element[1], strict=False)
            if callee.body
        }

    def translated(self, uses: Sequence[Use]) -> Iterator[Use]:
        facts, is_c = self.inner.facts, self.site.is_c
        for use in uses:
            root = use.datum.root if use.datum else None
            is_indirect = use.datum is not None and any("pointer" in step.flags for step in use.datum.steps)
            if root in self.arguments and use.datum:
                yield from self._of_argument(use, use.datum)
            elif root is None or facts.outlives_call(root, self.callee):
                yield from [self._of_global(use)] * self.caller.follows_globals
            elif is_indirect and not (is_c and (use.is_value or "exclusive" in root.flags)):
                yield replace(use, access=self._anywhere(use), datum=None, extent=None, reshapes=False)
            # Another name may reach what was passed as a target.
            for dummy in () if is_c or not (root is None or is_indirect) else self.arguments:
                whole = variable(dummy.name, self.callee.body[0], facts)
                if dummy is not root and facts.may_overlap(
                    use.access, probe(whole, self.callee.body[0], self.inner)
                ):
                    yield from self._of_argument(use, whole)

    def _anywhere(self, use: Use) -> Access:
        return replace(
            probe(None, self.statement, self.site), writes=use.writes, type_class=use.access.type_class
        )

    def _moved(self, use: Use, datum: Datum | None, extent: Extent | None) -> Use:
        access = probe(datum, self.statement, self.site, use.is_value)
        access = replace(
            access, writes=use.writes, type_class=use.access.type_class, statement=self.statement.element
        )
        return replace(use, access=access, datum=datum, extent=extent)

    def _of_argument(self, use: Use, datum: Datum) -> Iterator[Use]:
        site, argument = self.site, self.arguments[datum.root]
        if not site.is_c:
            named = (a for a in site.facts.own_accesses(self.statement) if a.reference is argument)
            if (access := next(named, None)) is not None:
                actual = accessed_datum(access, site)
                inside = actual and (with_members(actual, list(datum.names[1:]), site) or actual)
                yield (
                    self._moved(use, inside, None)
                    if inside
                    else replace(use, access=replace(access, writes=use.writes), datum=None)
                )
            return
        is_copy = not datum.steps[0].is_dynamic and len(datum.blocks) == 1
        if is_copy or (use.is_value and len(datum.steps) == 1):
            return
        is_pointer = datum.steps[0].is_dynamic
        actual = (
            self.caller.pointed_to(argument, self.statement)
            if is_pointer
            else spelt_datum(argument, self.statement, site)
        )
        if is_pointer and "underived" not in datum.root.flags and "global" not in datum.root.flags:
            actual = None
        is_exact = argument.tag in ("SgVarRefExp", "SgDotExp", "SgArrowExp") or (
            argument.tag == "SgAddressOfOp" and actual is not None and not actual.storage.bounds
        )
        inside = actual and with_members(actual, list(datum.names[1:]), site)
        yield self._moved(use, inside, self._extent(use) if is_exact else None)

    def _extent(self, use: Use) -> Extent | None:
        values = {
            symbol.name: _operand(Expr(argument), self.site) for symbol, argument in self.arguments.items()
        }
        text = f"{use.extent.first} {use.extent.size}" if use.extent else ""
        for name in set(re.findall(r"(?<![\w.])(?<!->)[A-Za-z_]\w*", text)) - values.keys():
            inside, outside = (
                self.inner.facts.symbol_at(name, self.callee.body[-1]),
                self.site.facts.symbol_at(name, self.statement),
            )
            if (
                self.inner.facts.home_of(inside)
                or self.site.facts.home_of(outside)
                or inside.flags != outside.flags
            ):
                return None
        return use.extent and _renamed(use.extent, values)

    def _of_global(self, use: Use) -> Use:
        if use.datum is None:
            return use
        root = variable(use.datum.root.name, self.statement, self.site.facts)
        if not self.site.facts.is_same_variable(use.datum.root, root.root):
            # A kernel's array might span two of the caller's, and so be only partly on the device.
            is_redivided = use.on_device and use.datum.root.common is not None
            return replace(use, extent=None, reshapes=use.reshapes or is_redivided)
        datum = with_members(root, list(use.datum.names[1:]), self.site)
        # Another procedure may divide a COMMON block differently.
        return (
            replace(use, datum=datum)
            if root.root.common is not None
            else self._moved(use, datum, self._extent(use))
        )
