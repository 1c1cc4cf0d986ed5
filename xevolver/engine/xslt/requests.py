"""The XevApply elements that the library's modes leave in a tree, taken out as a queue for each target."""

from dataclasses import dataclass, replace

from xevolver.engine.placed import remove_line
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expr import depth_of
from xevolver.tree.regex import regex
from xevolver.tree.views import Loop, view
from xevolver.tree.vocabulary import Element

REQUEST = "XevApply"
_MISSING = regex(r"(?:^|[(,])\?(\w+)")


@dataclass(frozen=True)
class Request:
    mode: str
    rule: str
    """As in a directive."""
    clauses: str
    otherwise: str
    """The rule to settle for if that one refuses."""
    at: str
    """The index of the loop to apply it to."""
    how: str
    """For a mode that is more than its rule, which `Fulfiller` method it is."""
    other: str
    """The second index that such a mode names; the attribute is `with`."""
    size: str
    within: str
    """The index of the loop that a movement went to, in the result of the requests before it."""
    after: int
    """How many requests the nearest enclosing target already had. If any, this one waits for them."""
    turn: int | None = None
    """For one that has moved to an outer loop's queue, how many of that loop's own it follows."""


Queues = dict[Element, list[Request]]


def take_requests(root: Element) -> Queues:
    queues: Queues = {}
    for element in list(root.iter(REQUEST)):
        target = next(element.iterancestors())
        target.attrib.pop("xev_within", None)
        remove_line(element)
        queues.setdefault(target, []).append(_read(element, target))
    for target in sorted(queues, key=depth_of, reverse=True):
        _hand_outwards(target, queues)
    return {target: queue for target, queue in queues.items() if queue}


def _read(element: Element, target: Element) -> Request:
    mode, after = element.get("mode", REQUEST), element.get("after", "")
    if element.get("error"):
        raise XevError(element.get("error", ""), target, element.get("hint"))
    if missing := next(filter(None, map(_MISSING.search, element.values())), None):
        raise XevError(f"the mode {mode} needs the parameter {missing[1]}", target, "add an xsl:with-param")
    names = ("rule", "clauses", "otherwise", "at", "how", "with", "size", "within")
    rule, clauses, otherwise, at, how, other, size, within = (element.get(n, "").strip() for n in names)
    earlier = int(after) if after.isdecimal() else 0
    return Request(mode, rule, clauses, otherwise, at, how, other, size, within, earlier)


def _index_of(element: Element) -> str:
    return found.index.name if isinstance(found := view(element), Loop) else ""


def _hand_outwards(target: Element, queues: Queues) -> None:
    """Inner targets go first, so what waits for an outer loop, or rewrites it, joins that loop's queue."""
    index, queue = _index_of(target), queues[target]
    skew = next((r for r in queue if r.how == "enclosing" and r.other.lower() != index.lower()), None)
    around = next((outer for outer in target.iterancestors() if _index_of(outer)), None)
    if skew and index and around is not None and skew.other.lower() in ("", _index_of(around).lower()):
        is_new = around not in queues
        _move(queue, target, queues.setdefault(around, []), queues)
        if is_new:
            _hand_outwards(around, queues)
    elif (outer := next((o for o in target.iterancestors() if o in queues), None)) is not None:
        late = [r for r in queue if r.after and r.how != "previous" and (index or r.at)]
        _move(late, target, queues[outer], queues)


def _move(requests: list[Request], target: Element, outer: list[Request], queues: Queues) -> None:
    queues[target] = [request for request in queues[target] if request not in requests]
    # A moved request reaches every loop with its index, so those of a second such loop add nothing.
    known = list(outer)
    for request in requests:
        own = [position for position, other in enumerate(outer) if other.turn is None]
        turn = min(request.after, len(own))
        waits = outer[own[turn - 1]].after if turn else 0 if own else request.after
        moved = replace(request, within=request.within or _index_of(target), after=waits, turn=turn)
        if moved not in known:
            outer.insert(min(own[turn:], default=len(outer)), moved)
