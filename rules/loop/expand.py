from dataclasses import replace

from xevolver.api import Assignment, Expr, If, Range, Refusal, Rewrite, Site, Statement, assignment, rule

from .sections import Section, operands_of


@rule("loop expand")
def expand(statement: Statement, site: Site) -> Rewrite:
    """Write a Fortran array assignment as loops, which read each element before it is stored.

    a(2:n) = a(1:n-1)*c      ->      do i = n, 2, -1
                                       a(i) = a(i-1)*c
                                     end do
    """
    if isinstance(statement, If) and len(statement.then) == 1 and not statement.otherwise:
        return site.copy(
            [statement],
            replacing={statement.then[0].element: _expanded(statement.then[0], site)},
            is_only_copy=True,
        )
    return _expanded(statement, site)


def _expanded(statement: Statement, site: Site) -> list[Statement]:
    if not isinstance(statement, Assignment):
        raise Refusal("it needs an assignment", statement)
    facts = site.facts
    is_masked = statement.element.xpath(
        "ancestor::SgWhereStatement | ancestor::SgForAllStatement[not(@concurrent)]"
    )
    if site.is_c or facts.has_macros(statement):
        raise Refusal("it needs a Fortran array assignment that is free of macros", statement)
    if is_masked or facts.is_in_workshare(statement):
        raise Refusal("no loop can stand in WHERE, FORALL or WORKSHARE", statement)
    accesses = facts.accesses([statement])
    if unknown := next((a for a in accesses if a.why and (a.writes or a.is_indirect)), None):
        raise Refusal(f"{facts.describe(unknown)} would run once for each element", statement)
    target = Section(statement.target, statement, site)
    found = list(operands_of(statement.value, statement, site))
    reductions = [operand.element for operand in found if operand.element.tag == "SgFunctionCallExp"]
    operands = [Section(operand, statement, site) for operand in found if operand.element not in reductions]
    if not target.extents:
        raise Refusal("its left side is not an array", statement)
    if target.may_be_reallocated and any(operand.extents for operand in operands):
        raise Refusal("the assignment may reallocate its left side", statement, "write it with (:)")

    [store] = (access for access in accesses if access.writes)
    overlapping = [a for a in accesses if not a.writes and not a.bounds_only and facts.may_overlap(a, store)]
    reduced = {part for call in reductions for part in call.iter()}
    overlapping = [read for read in overlapping if read.reference not in reduced]
    by_element = {operand.expression.element: operand for operand in operands}
    if stray := next((read for read in overlapping if read.reference not in by_element), None):
        raise Refusal(f"the stores could change {facts.describe(stray)}", statement)
    touched = [by_element[read.element] for read in overlapping]
    saved = {s.expression.element: site.fresh("saved", s.expression) for s in touched if not s.extents}
    saved |= {call: site.fresh(call[0].get("name", "") + "_saved", Expr(call)) for call in reductions}

    kind = site.wide_integer if target.needs_wide_index else "integer"
    indices = [site.fresh(f"i{n + 1}", kind) for n in range(len(target.extents))]
    extents = [replace(extent, index=index) for extent, index in zip(target.extents, indices, strict=True)]
    elements = {s.expression.element: s.element_at(extents) for s in (target, *operands) if s.extents}
    nest = site.copy([statement], replacing=elements | saved, is_only_copy=True)
    signs = _directions(target, [section for section in touched if section.extents], statement)
    for extent, sign in zip(extents, signs, strict=True):
        nest = _loop(extent, sign, nest, site)
    return [*(assignment(scalar, Expr(element)) for element, scalar in saved.items()), *nest]


def _loop(extent: Range, sign: int, body: list[Statement], site: Site) -> list[Statement]:
    start, stop, step = extent.start, extent.stop, extent.step
    if sign < 0:
        start, stop, step = (
            stop if abs(step.value or 0) == 1 else site.ranges.final(extent) - step,
            start,
            -step,
        )
    source = "do {i} = {start}, {stop}" + ", {step}" * (step.value != 1) + "\n{body}\nend do"
    return site.statements(source, i=extent.index, start=start, stop=stop, step=step, body=body)


def _directions(target: Section, readers: list[Section], statement: Statement) -> list[int]:
    """For each dimension, 1 to run forwards and -1 backwards. The last is the outermost loop."""
    pending = [lead for reader in readers if (lead := reader.lead_over(target)) is not None]
    signs = []
    for dimension in reversed(range(len(target.extents))):
        wanted = {1 if lead[dimension] > 0 else -1 for lead in pending if lead[dimension]}
        if len(wanted) > 1:
            raise Refusal(
                "it reads elements on both sides of the one that it stores", statement, "use a second array"
            )
        signs.append(min(wanted, default=1))
        pending = [lead for lead in pending if not lead[dimension]]
    return signs[::-1]
