from collections.abc import Iterator
from functools import cache

from xevolver.api import Edit, Element, Refusal, Region, Rewrite, Site, Statement, insert, replace, rule

from .body import Bodies, Body
from .calls import chosen_calls
from .destination import destination
from .fortran_scope import first_declaration
from .frame import Caller
from .lowering import Lowering
from .state import State
from .syntax import outermost, views


@rule("proc inline", whole_program=True)
def inline(target: Region, site: Site, *names: str, inbounds: bool = False) -> Rewrite:
    """Put the bodies of procedures in place of their calls.

    do j = 1, m                    do j = 1, m
      call scale(a(:, j), n)  ->     do i_scale = 1, n
                                       a(i_scale, j) = 2*a(i_scale, j)

    On statements, it takes the calls in them, or only those of the named procedures. On a procedure and
    without names, it takes that procedure's calls in all files. `inbounds` vouches that a dummy which
    starts at an element, such as `a(1, j)`, stays within the array's columns.
    """
    bodies = Bodies(site)
    callees = chosen_calls(target, names, bodies)
    states: dict[Body, State] = {body: State(body) for body in dict.fromkeys(callees.values())}

    @cache
    def caller_of(body: Body) -> Caller:
        return Caller(body, destination(body.file, body.element, body.site))

    statements = {bodies.around(call).statement_at(call): caller_of(bodies.around(call)) for call in callees}
    edits: list[Edit] = []
    for statement, caller in statements.items():
        if caller.body in states and states[caller.body].names:
            hint = "inline them with two directives"
            raise Refusal(
                f"{caller.body.name} keeps variables, and is both copied and changed", statement, hint
            )
        edits.append(
            replace(statement, Lowering(statement, callees, caller, states.__getitem__, inbounds).rewritten)
        )
    callers = {caller.body: caller for caller in statements.values()}
    return [[state.edits() for state in states.values()], map(_declarations, callers.values()), edits]


def _declarations(caller: Caller) -> Iterator[Edit]:
    """Those that the copies need."""
    body, needs = caller.body, views(caller.place.needs.values())
    if needs and body.is_c:
        yield insert(needs, "before", Statement(outermost(body.element)))
    elif needs:
        yield insert(needs, "into", body.procedure)
    anchor: Element | None = first_declaration(body) if caller.specifications else None
    if anchor is not None:
        yield insert(views(caller.specifications.values()), "before", Statement(anchor))
