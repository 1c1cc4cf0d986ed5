from collections.abc import Iterable

from xevolver.api import Element, File, Refusal, Region, Rewrite, Site, rule

from .body import Bodies, Body
from .calls import calls_in, chosen_calls, target_procedure
from .planner import Clone, Planner, Wish
from .redirect import Redirection
from .steering import size_of
from .values import Values


@rule("proc clone", whole_program=True)
def clone(
    target: Region, site: Site, *names: str, all: bool = False, growth: int = 100, weight: int = 1
) -> Rewrite:
    """Have calls go to copies of their procedures that are specialised for the constant arguments.

    walk(root, enter, leave);  ->  walk_enter_leave(root);

    On statements, it takes the calls in them, or only those of the named procedures. On a procedure and
    without names, it takes that procedure's calls in all files, and with `all` every call of the program.
    Clones that are not asked for one by one must gain more than `weight` times their size, and together
    add at most `growth` percent.
    """
    if growth < 0 or weight < 0 or (all and names):
        raise Refusal("its growth and weight cannot be negative, and `all` takes no names")
    bodies = Bodies(site)
    if all:
        files = [file for file in site.project.files if file.is_writable]
        for file in files:
            file.parse()
        callees = dict(found for file in files for found in calls_in(file.code.element, bodies))
    else:
        callees = chosen_calls(target, names, bodies)
        files = [body.file for call, callee in callees.items() for body in (bodies.around(call), callee)]
    redirection = Redirection(bodies)
    planner = Planner(bodies, _size(files) * growth // 100, weight, redirection.reach)
    if all or (target_procedure(target) and not names):
        wishes = (
            planner.wish(call, callee, _values_at(call, bodies), {}) for call, callee in callees.items()
        )
        calls = planner.grant([wish for wish in wishes if wish])
    else:
        calls = _insisted(callees, planner, redirection)
    if not calls and not all:
        raise planner.refusals[0] if planner.refusals else _no_use(next(iter(callees)))
    edits = list(redirection.edits(planner.clones, calls))
    shared = dict.fromkeys(clone.body for clone in planner.clones)
    return [[planner.states[body].edits() for body in shared], edits]


def _size(files: Iterable[File]) -> int:
    return sum(size_of(file.code.element) for file in set(files))


def _values_at(call: Element, bodies: Bodies) -> Values:
    return Values(bodies.around(call), {}, {})


def _insisted(
    callees: dict[Element, Body], planner: Planner, redirection: Redirection
) -> dict[Element, Clone]:
    """For every constant, but for those that a recursion changes if there are others."""
    calls = {}
    for call, callee in callees.items():
        constants = planner.constants_at(call, callee, _values_at(call, planner.bodies), {})
        steady = {d: c for d, c in constants.items() if d not in planner.steering.varying(callee)}
        if constants and (made := planner.clone(Wish(call, callee, steady or constants), None)):
            redirection.reach(made, call, None)
            calls[call] = made
    return calls


def _no_use(call: Element) -> Refusal:
    hint = (
        "a parameter must be a scalar that is never changed; raise `growth` or lower `weight` for more clones"
    )
    return Refusal("no constant argument here is worth a clone", call, hint)
