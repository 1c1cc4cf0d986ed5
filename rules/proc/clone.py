from collections.abc import Iterable

from xevolver.api import Element, File, Refusal, Region, Rewrite, Site, rule

from .body import Bodies, Body
from .calls import calls_in, chosen_calls, target_procedure
from .planner import Planner, Wish, earlier_clone
from .redirect import Redirection, redirected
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
    is_chosen = all or (target_procedure(target) is not None and not names)
    found = (_wish(call, callee, planner, is_chosen) for call, callee in callees.items())
    earlier = [(wish, earlier_clone(wish)) for wish in found if wish]
    edits = [redirected(wish.call, name, wish.callee, wish.constants) for wish, name in earlier if name]
    wishes = [wish for wish, name in earlier if not name]
    calls = planner.grant(wishes) if is_chosen else planner.insist(wishes)
    if not (calls or edits or all):
        raise planner.refusals[0] if planner.refusals else _no_use(next(iter(callees)))
    edits += redirection.edits(planner.clones, calls)
    shared = dict.fromkeys(clone.body for clone in planner.clones)
    return [[planner.states[body].edits() for body in shared], edits]


def _size(files: Iterable[File]) -> int:
    return sum(size_of(file.code.element) for file in set(files))


def _wish(call: Element, callee: Body, planner: Planner, is_chosen: bool) -> Wish | None:
    """Unless it is chosen, for every constant, but for those that a recursion changes if there are others."""
    values = Values(planner.bodies.around(call), {}, {})
    if is_chosen:
        return planner.wish(call, callee, values, {})
    constants = planner.constants_at(call, callee, values, {})
    steady = {d: c for d, c in constants.items() if d not in planner.steering.varying(callee)}
    return Wish(call, callee, steady or constants) if constants else None


def _no_use(call: Element) -> Refusal:
    hint = (
        "a parameter must be a scalar that is never changed; raise `growth` or lower `weight` for more clones"
    )
    return Refusal("no constant argument here is worth a clone", call, hint)
