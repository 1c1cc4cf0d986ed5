"""Run the rules that a stylesheet has asked for, on the whole tree that it made."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from itertools import groupby

from lxml import etree

from xevolver.analysis.facts import Assumptions
from xevolver.engine.apply import Applier
from xevolver.engine.directives import parse_clauses
from xevolver.engine.placed import remove_line
from xevolver.engine.site import Site
from xevolver.engine.source import Origin, is_c_tree
from xevolver.engine.steps import Planner
from xevolver.engine.targets import loops_over
from xevolver.engine.xslt.fusion import previous_statement
from xevolver.engine.xslt.requests import Queues, Request, take_requests
from xevolver.tree.diagnostics import Location, Refusal, XevError, locate
from xevolver.tree.expr import depth_of
from xevolver.tree.program import Program
from xevolver.tree.regex import regex
from xevolver.tree.views import Loop, view
from xevolver.tree.vocabulary import BEFORE, COMMENT, STATEMENT_LISTS, CommentType, Element

Statements = list[Element]
_OUR_SUFFIXES = {"_sm": "_strip", "_tile": "_strip", "_sk": ""}
"""A chained step may name a loop as the original's modes would have."""
_MARK = regex(r"xevolver request (\d+)")


def fulfil(root: Element, source: Origin, planner: Planner, warnings: list[str]) -> Element:
    queues = take_requests(root)
    if not queues:
        return root
    written = _numbered_lines(root)
    if _needs_parsing(root):
        root, queues = _parsed(root, queues, source)
    parsed = _numbered_lines(root)
    fulfiller = Fulfiller(source.program(root), planner)
    try:
        in_order = [element for element in root.iter() if element in queues]
        with fulfiller.program.memory.turned(on=True):  # Each change is a rule's, and so is reported.
            for target in sorted(in_order, key=depth_of, reverse=True):
                fulfiller.run(target, queues[target])
    except XevError as error:
        raise _in_source(error, parsed, written) from None
    warnings += (
        _in_source(error, parsed, written).report(str(source.path), "warning") for error in fulfiller.warnings
    )
    # Another stylesheet's steps are not to pass over what these left.
    etree.strip_attributes(root, "leftover")
    return fulfiller.program.public_tree()


def _needs_parsing(root: Element) -> bool:
    """Whether analysis would miss or misread what the stylesheet wrote: text, or copies with one label."""
    has_text = any(node.tail or (node.text and node.tag in STATEMENT_LISTS) for node in root.iter())
    has_code_as_name = not all(name.get("name", "").isidentifier() for name in root.iter("SgVarRefExp"))
    places = [(node.tag, node.get("line"), node.get("column")) for node in root.iterfind(".//*[@text]")]
    return has_text or has_code_as_name or len(set(places)) < len(places) or not root.get("layout")


def _parsed(root: Element, queues: Queues, source: Origin) -> tuple[Element, Queues]:
    """A comment marks each target on its way through the text."""
    is_c = is_c_tree(root)
    for number, target in enumerate(queues):
        type = CommentType.C_COMMENT if is_c else CommentType.COMMENT
        mark = etree.SubElement(target, COMMENT, pos=BEFORE, type=str(type.value))
        mark.text = f"/* xevolver request {number} */" if is_c else f"! xevolver request {number}"
    root, listed = source.rebuilt(root), list(queues.values())
    found: Queues = {}
    for comment in list(root.iter(COMMENT)):
        if number_of := _MARK.search(comment.text or ""):
            found[next(comment.iterancestors())] = listed[int(number_of[1])]
            remove_line(comment)
    if len(found) < len(listed):
        raise XevError("a mode was applied to something that is not a statement", list(queues))
    return root, found


def _numbered_lines(root: Element) -> list[tuple[str, str]]:
    return [(node.get("text", "").strip(), node.get("line", "")) for node in root.iterfind(".//*[@text]")]


def _in_source(error: XevError, parsed: list[tuple[str, str]], written: list[tuple[str, str]]) -> XevError:
    """Give its places the line numbers that they had before the tree was parsed again."""
    matcher = SequenceMatcher(None, [text for text, _ in parsed], [text for text, _ in written], False)
    runs = matcher.get_matching_blocks() if parsed != written else []
    known = {a + n: written[b + n][1] for a, b, size in runs for n in range(size)}
    # A line that the stylesheet wrote counts as the one before it.
    numbers, old = {}, ""
    for position, (_, line) in enumerate(parsed):
        numbers[line] = old = known.get(position) or old
    places = [locate(place) for place in error.places]
    error.places = [
        replace(place, line=int(old)) if (old := numbers.get(str(place.line), "")).isdecimal() else place
        for place in places
    ]
    return error


class Fulfiller:
    """Each step takes the statements that stand in a target's place, and returns those that then do."""

    def __init__(self, program: Program, planner: Planner) -> None:
        self.program = program
        self.planner = planner
        self.applier = Applier(program, planner, lambda directive: True)
        self.warnings: list[XevError] = []
        self.origin = Location()

    def run(self, target: Element, queue: Sequence[Request]) -> None:
        self.origin = locate(target)
        if self.program.root not in target.iterancestors():
            raise XevError(f"{queue[0].mode}: an earlier mode has taken its target away", self.origin)
        current = [target]
        # Skewing rewrites the loop around the one that it is asked of.
        for within, group in groupby(queue, lambda request: request.within * (request.how != "enclosing")):
            requests = list(group)
            current = self._on_loops(within, current, requests[0], partial(self._chain, requests))

    def _chain(self, requests: Sequence[Request], current: Statements) -> Statements:
        special = {
            "previous": self._fuse_with_previous,
            "enclosing": self._skew,
            "adjacent": self._collapse,
            "outermost": self._tile_one,
        }
        for request in requests:
            current = special.get(request.how, self._plain)(request, current)
        return current

    def _plain(self, request: Request, current: Statements) -> Statements:
        return self._on_loops(request.at, current, request, partial(self._or_otherwise, request))

    def _or_otherwise(self, request: Request, current: Statements) -> Statements:
        try:
            return self._apply(request, request.rule, current)
        except Refusal as refusal:
            if not request.otherwise:
                raise
            result = self._apply(request, request.otherwise, current)
            refusal.message += f"; applied {request.otherwise} instead"
            self.warnings.append(refusal)
            return result

    def _apply(self, request: Request, rule: str, current: Statements) -> Statements:
        try:
            steps = self.planner.steps(parse_clauses(f"{rule} {request.clauses}"))
            if steps is None:
                raise self.planner.registry.unknown(rule)
        except XevError as error:
            raise XevError(f"{request.mode}: {error.message}", self.origin, error.hint) from None
        parts = [current]
        for step in steps:
            parts = self.applier.step(replace(step, text=f"{request.mode} ({step.text})"), parts, self.origin)
        return [element for part in parts for element in part]

    def _loops(self, index: str, current: Statements, request: Request) -> list[Loop]:
        renamed = (index[: -len(old)] + new for old, new in _OUR_SUFFIXES.items() if index.endswith(old))
        for name in (index, *renamed):
            try:
                return loops_over(name, [view(element) for element in current], self.program)
            except XevError:
                continue
        raise XevError(f"{request.mode}: the target has no loop over {index}", self.origin)

    def _on_loops(
        self, index: str, current: Statements, request: Request, step: Callable[[Statements], Statements]
    ) -> Statements:
        """On each loop over the index, or on the whole if there is no index."""
        if not index:
            return step(current)
        for loop in self._loops(index, current, request):
            result = step([loop.element])
            current = [new for old in current for new in (result if old is loop.element else [old])]
        return [element for element in current if element.getparent() is not None]

    def _fuse_with_previous(self, request: Request, current: Statements) -> Statements:
        first = previous_statement(current[0])
        if first is None:
            raise XevError(f"{request.mode} needs a loop just before its target", self.origin)
        return self._apply(request, request.rule, [first, *current])

    def _skew(self, request: Request, current: Statements) -> Statements:
        """The mode is asked of the inner loop, and the rule of the outer."""
        inner = request.within or request.at
        if not inner:
            return self._plain(replace(request, at=request.other), current)
        nests = [self._nest(loop, current) for loop in self._loops(inner, current, request)]
        outer = nests[0][-2] if len(nests[0]) > 1 else None
        is_alone = outer and sum(isinstance(s, Loop) and not s.is_leftover for s in outer.body) == 1
        if not outer or not is_alone or request.other.lower() not in ("", outer.index.name.lower()):
            cause = f"its target must be the one loop directly inside the loop over {request.other}"
            raise XevError(f"{request.mode}: {cause}", self.origin)
        return self._plain(replace(request, at=outer.index.name), current)

    def _nest(self, loop: Loop, current: Statements) -> list[Loop]:
        """The loops of the target that lead to this one, and itself."""
        nest: list[Loop] = []
        for element in (loop.element, *loop.element.iterancestors()):
            nest[:0] = [found] if isinstance(found := view(element), Loop) else []
            if element in current:
                break
        return nest

    def _permute(self, request: Request, nest: list[Loop], order: list[Loop], now: Statements) -> Statements:
        rule = f"loop permute({','.join(loop.index.name for loop in order)})"
        return now if order == nest else self._plain(replace(request, rule=rule, at=nest[0].index.name), now)

    def _collapse(self, request: Request, current: Statements) -> Statements:
        """The loops between the two stay, and so go outside them."""
        indices = (request.at, request.other)
        outside, nest = sorted(
            (self._nest(self._loops(i, current, request)[0], current) for i in indices), key=len
        )
        if outside[-1] not in nest[:-1]:
            raise XevError(f"{request.mode}: the loops over {' and '.join(indices)} do not nest", self.origin)
        first, *between, second = nest = nest[len(outside) - 1 :]
        current = self._permute(request, nest, [*between, first, second], current)
        return self._plain(replace(request, at=first.index.name), current)

    def _tile_one(self, request: Request, current: Statements) -> Statements:
        """Strip-mine one loop, and take its strips outside the whole target."""
        loop = self._loops(request.at, current, request)[0]
        depth = len(self._nest(loop, current))
        try:
            code = Site(self.program, loop.element, Assumptions()).expression(request.size)
        except XevError as error:
            raise XevError(f"{request.mode}: {error.message}", self.origin) from None
        size = self.program.constant(code.element, loop.element)
        if size is None:
            raise XevError(f"{request.mode}: its size, {request.size}, is not a constant", self.origin)
        current = self._plain(replace(request, rule=f"{request.rule}({size})"), current)
        nest = self._nest(self._loops(request.at, current, request)[0], current)[:depth]
        return self._permute(request, nest, [nest[-1], *nest[:-1]], current)
