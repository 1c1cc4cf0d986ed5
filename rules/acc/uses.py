"""Which memory a statement touches on the host and which on the device, in its callees too."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from xevolver.api import BLOCK, COMMENT, Access, Element, Expr, Loop, Procedure, Refusal, Site, Statement

from .address_tests import is_bookkeeping, is_test_for_gaps
from .calls import Call, callee_name, value_of
from .directives import COMPUTE, condition_of, copied_lists, kernel_directive, private_names
from .entry_values import with_plain_extents, with_tests_around
from .extents import Extent, sections_in
from .memory import (
    Datum,
    accessed_datum,
    asks_only_status,
    designator,
    is_in_directive,
    is_pointer_value,
    parent_tag,
    pointed_to,
    probe,
    variable,
)
from .sections import is_packed_part, renames_gaps
from .use import Use, distinct, on_either_side

_RELEASING = ("free", "realloc")
_READING = ("fwrite", "fprintf", "fflush")


class Uses:
    def __init__(
        self, site: Site, follows_globals: bool = True, known: dict[Element, list[Use] | None] | None = None
    ) -> None:
        self.site, self.facts = site, site.facts
        self.follows_globals = follows_globals
        self._known = {} if known is None else known

    def by_statement(self, statements: Sequence[Statement]) -> Iterator[tuple[Statement, list[Use]]]:
        """For each kernel as a whole, and for the own line of every other statement."""
        code = [statement for statement in statements if not isinstance(statement, Procedure)]
        found = dict(self._parts(code))
        constructs = sum(bool(COMPUTE.match(line)) for s in code for line in self.facts.threading_lines(s))
        pragmas = (pragma.get("pragma", "") for s in code for pragma in s.element.iter("SgPragma"))
        # Other constructs, and directives that are still to be applied, may put any statement on the device.
        is_open = constructs > sum(found.values()) or any(p.lower().startswith("xev") for p in pragmas)
        for statement, has_directive in found.items():
            if has_directive and isinstance(statement, Loop):
                uses = self._of_kernel(statement)
            else:
                has_line = statement.element.tag != "SgBasicBlock" and not is_bookkeeping(statement)
                uses = self._of_line(statement) if has_line else []
            if any(use.extent for use in uses):
                uses = with_tests_around(uses, statement, found.keys(), self.site)
            yield statement, [replace(use, on_host=True, on_device=True) for use in uses] if is_open else uses

    def _parts(self, statements: Sequence[Statement]) -> Iterator[tuple[Statement, bool]]:
        """Each with whether it is a kernel."""
        for statement in (s for s in statements if not isinstance(s, Procedure) and not s.is_unparsed):
            is_whole = bool(kernel_directive(statement, self.site))
            yield statement, is_whole
            if not is_whole:
                yield from self._parts([inner for block in statement.blocks for inner in block])

    def _plain(self, accesses: Sequence[Access]) -> Iterator[Use]:
        site = self.site
        for access in filter(self._touches_memory, accesses):
            datum = accessed_datum(access, site)
            is_value = bool(datum and is_pointer_value(access, datum, site))
            yield Use(access, datum, is_value=is_value, reshapes=self._may_reshape(access, datum))

    def _touches_memory(self, access: Access) -> bool:
        return not (
            is_in_directive(access)
            or asks_only_status(access)
            or self._only_names(access)
            or access.is_input_or_output
            or access.statement.tag == "SgCommonBlock"
        )

    def _only_names(self, access: Access) -> bool:
        """Whether it is an ASSOCIATE's selector that is not copied, as one in brackets or with a list is."""
        selector, at = access.reference, Statement(access.statement)
        if selector is None or self.site.is_c or parent_tag(access) != "SgAssignInitializer":
            return False
        subscripts = selector.xpath(".//SgExprListExp/*[not(self::SgSubscriptExpression)]")
        return not selector.get("paren") and all(self.facts.integer_type(Expr(s), at) for s in subscripts)

    def _may_reshape(self, access: Access, datum: Datum | None) -> bool:
        if self.site.is_c or not access.writes or not access.parts or access.parts[-1].subscripts:
            return False
        if datum is None or datum.has_dynamic_members:
            return True
        keeps_target = "pointer" in datum.storage.flags and parent_tag(access) == "SgAssignOp"
        return datum.storage.is_dynamic and not keeps_target

    def _of_kernel(self, kernel: Loop) -> list[Use]:
        site, facts = self.site, self.facts
        extents = self._extents_near(kernel) if site.is_c else {}
        directive = kernel_directive(kernel, site)
        private = {facts.symbol_at(name, kernel) for name in private_names(directive)}
        accesses = [access for access in facts.accesses([kernel]) if access.symbol not in private]
        uses = []
        for use in distinct(self._plain(accesses)):
            # A scalar goes by value, or is copied back at once.
            is_scalar = use.datum is not None and not any(step.bounds for step in use.datum.steps)
            block = use.block or use.datum
            extent = extents.get(designator(block, site)) if block and extents else None
            uses.append(replace(use, on_host=is_scalar, on_device=True, reshapes=False, extent=extent))
        uses += () if site.is_c else self._also_sent(accesses, kernel)
        if condition := condition_of(directive):
            references = (access.reference for access in accesses if access.reference is not None)
            # A region tests for the gaps of the variables that it sees.
            if not is_test_for_gaps(condition) or any(renames_gaps(r, kernel, site) for r in references):
                uses = on_either_side(uses)
        ends = dict.fromkeys(end for extent in extents.values() for end in (extent.first, extent.size))
        bounds = [*kernel.bounds, *map(site.expression, ends)]
        return [*uses, *self._plain([read for bound in bounds for read in facts.reads(bound, kernel)])]

    def _also_sent(self, accesses: Sequence[Access], kernel: Loop) -> Iterator[Use]:
        """Fortran arrays whose bounds alone are asked for, and the members of whole structures."""
        found: dict[Datum, bool] = {}
        for access in accesses:
            datum = None if is_in_directive(access) else accessed_datum(access, self.site)
            if datum and not asks_only_status(access):
                with suppress(Refusal):  # A kernel that was written by hand may have a recursive type.
                    found |= {one: found.get(one, False) or access.writes for one in datum.descendants()}
            elif datum and datum.storage.bounds and "open" not in datum.storage.flags:
                found.setdefault(datum, False)
        for datum, writes in found.items():
            access = replace(probe(datum, kernel, self.site), writes=writes)
            yield Use(access, datum, on_host=False, on_device=True)

    def _extents_near(self, kernel: Statement) -> dict[str, Extent]:
        """From its own directive, and from those just before it that attach members."""
        lines = self.facts.threading_lines(kernel)
        for sibling in kernel.element.itersiblings(preceding=True):
            if sibling.tag != "SgPragmaDeclaration":
                earlier = self.facts.threading_lines(Statement(sibling))
                if not earlier or any(map(COMPUTE.match, earlier)):
                    break
                lines += earlier
        extents: dict[str, Extent] = {}
        for listed in (listed for line in lines for listed in copied_lists(line)):
            extents = {name: extent for name, extent in sections_in(listed, self.site) if extent} | extents
        return extents

    def _of_line(self, statement: Statement) -> list[Use]:
        site = self.site
        accesses = [*self.facts.own_accesses(statement), *self._closing_lines(statement)]
        uses: list[Use] = []
        is_unseen = False
        for call in self.facts.procedure_calls(statement):
            through = self._of_call(call, statement)
            if through is None:
                is_unseen = True
                if self._may_have_kernels(call, statement):
                    uses.append(Use(probe(None, statement, site), None, on_host=False, on_device=True))
                continue
            # Fortran may copy any other section, on the host.
            is_followed = not site.is_c and not self.facts.is_library_call(call, statement)
            arguments = map(value_of, call.element[1] if is_followed else ())
            in_place = [argument for argument in arguments if is_packed_part(argument, statement, site)]
            why = site.key(f"it calls {callee_name(call)}")
            accesses = [a for a in accesses if site.key(a.why) != why and a.reference not in in_place]
            uses += through
        return uses + self.of_host(accesses, is_unseen)

    def _closing_lines(self, statement: Statement) -> Iterator[Access]:
        """Of the `!$` lines that end its blocks, and so hang on no statement."""
        for line in statement.element.xpath(f"(. | SgFunctionDefinition)/{BLOCK}/{COMMENT}"):
            yield from self.facts.own_accesses(Statement(line))

    def of_host(self, accesses: Sequence[Access], is_unseen: bool = False) -> list[Use]:
        """Code that is not seen may have kernels too."""
        own = list(self._plain(accesses))
        if is_unseen or any(u.datum is None and u.access.is_to_unknown_memory and u.access.why for u in own):
            own = [replace(use, on_device=True, is_unseen=True) for use in own]
        return own

    def _may_have_kernels(self, call: Expr, statement: Statement) -> bool:
        """For one that cannot be followed. What has no source here is not transformed."""
        head = call.element[0]
        flags = set() if len(head) else self.facts.symbol_at(head.get("name", ""), statement).flags
        is_chosen = len(head) > 0 or bool(flags & {"dummy", "pointer", "generic"})
        return is_chosen or bool(self.site.project.callees(call, statement))

    def _of_call(self, call: Expr, statement: Statement) -> list[Use] | None:
        """None if the callee cannot be followed."""
        site = self.site
        if self.facts.is_library_call(call, statement):
            return self._of_library_call(call, statement) if site.is_c else []
        uses: list[Use] = []
        callees = site.project.callees(call, statement)
        for callee in callees or ():
            finished = site.finished(callee)
            if finished is None:
                return None
            inner, procedure = finished
            if procedure.element not in self._known:
                self._known[procedure.element] = None  # What a recursive call finds.
                finder = Uses(inner, self.follows_globals, self._known)
                self._known[procedure.element] = finder._of_procedure(procedure)
            summary = self._known[procedure.element]
            if summary is None:
                return None
            uses += Call(call, statement, site, procedure, inner).translated(summary, self.follows_globals)
        return uses if callees else None

    def _of_library_call(self, call: Expr, statement: Statement) -> list[Use]:
        name = callee_name(call)
        uses = []
        for argument in call.element[1] if name != "printf" else ():
            if self.facts.may_be_address(Expr(argument), statement):
                datum = pointed_to(argument, statement, self.site)
                access = replace(probe(datum, statement, self.site), writes=name not in _READING)
                uses.append(Use(access, datum, reshapes=name in _RELEASING))
        return uses

    def _of_procedure(self, procedure: Procedure) -> list[Use]:
        body = procedure.body
        uses = [use for _, own in self.by_statement(body) for use in own]
        uses += self.of_host(list(self._closing_lines(procedure)))
        for name in procedure.parameters if body and not self.site.is_c else ():
            dummy = variable(name, body[0], self.facts)
            if "out" in dummy.root.flags and (
                "allocatable" in dummy.storage.flags or dummy.has_dynamic_members
            ):
                uses.append(Use(replace(probe(dummy, body[0], self.site), writes=True), dummy, reshapes=True))
        return with_plain_extents(distinct(uses), body, self.site)
