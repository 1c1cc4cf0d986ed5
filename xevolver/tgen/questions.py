"""Conditions that ask the analysis. It answers about the code as it was before the pass."""

import operator
from collections.abc import Callable
from copy import deepcopy
from itertools import pairwise

from xevolver.analysis.facts import Assumptions
from xevolver.analysis.flow import JumpKind
from xevolver.engine.site import Site
from xevolver.engine.source import Origin
from xevolver.tgen.shapes import LISTS, ORIGIN
from xevolver.tgen.values import Caught, word_in
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.expr import Expr
from xevolver.tree.program import Program
from xevolver.tree.views import AnyLoop, Loop, view
from xevolver.tree.vocabulary import Element

QUESTIONS = {"type": (1,), "rank": (1,), "pure": (0,), "invariant": (0, 1), "independent": (0,)}
"""How many arguments each takes."""
COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    name: getattr(operator, name) for name in ("lt", "le", "eq", "ne", "ge", "gt")
}


def _squeezed(text: str) -> str:
    return "".join(text.lower().split())


class Questions:
    """Numbers the tree's elements, and keeps a copy that the rules do not touch."""

    def __init__(self, root: Element, source: Origin) -> None:
        twin = deepcopy(root)
        self._twins = list(twin.iter())
        for number, element in enumerate(root.iter()):
            element.set(ORIGIN, str(number))
        self.program: Program = source.program(twin)

    def twin(self, item: Element) -> Element | None:
        number = item.get(ORIGIN)
        return None if number is None else self._twins[int(number)]

    def site(self, twin: Element) -> Site:
        return Site(self.program, self._statement(twin), Assumptions())

    def _statement(self, twin: Element) -> Element:
        chain = [twin, *twin.iterancestors()]
        return next((e for e, parent in pairwise(chain) if parent.tag in LISTS), twin)

    def word(self, caught: Caught) -> str | None:
        """A named constant counts as its value."""
        twin = self.twin(caught[0]) if isinstance(caught, list) and len(caught) == 1 else None
        value = None if twin is None else self.program.constant(twin, twin)
        return word_in(caught) if value is None else str(value)

    def answer(self, question: str, argument: str, item: Element) -> bool:
        """What cannot be proved is false."""
        twin = self.twin(item)
        if twin is None:
            return False
        site, statement, expression = self.site(twin), view(self._statement(twin)), Expr(twin)
        loops = [loop for loop in map(view, (twin, *twin.iterancestors())) if isinstance(loop, AnyLoop)]
        is_statement = twin is statement.element
        try:
            if question == "independent":
                return bool(loops) and self._is_independent(loops[0])
            if is_statement:
                return False
            if question == "type":
                spelling = _squeezed(site.type_of(expression) or self._element_type(twin, site))
                return bool(spelling) and _squeezed(argument) in (spelling, spelling.partition("(")[0])
            if question == "rank":
                return argument == str(self._rank(twin, site))
            if question == "pure":
                return not any(access.writes for access in site.facts.reads(expression, statement))
            over = (x for x in loops if isinstance(x, Loop) and site.key(x.index.name) == site.key(argument))
            loop = next(over if argument else iter(loops), None)
            return loop is not None and site.facts.is_invariant(expression, loop, statement)
        except Refusal:
            return False

    def _element_type(self, twin: Element, site: Site) -> str:
        """That of a whole array's elements."""
        is_name = twin.tag == "SgVarRefExp"
        return self.program.type_class(site.facts.symbol(Expr(twin))) if is_name else ""

    def _rank(self, twin: Element, site: Site) -> int | None:
        if twin.tag == "SgVarRefExp" and (shape := site.facts.symbol(Expr(twin)).shape) is not None:
            return len(shape)
        if twin.tag == "SgPntrArrRefExp" and not site.is_c and twin[0].tag == "SgVarRefExp":
            ranks = [1 if s.tag == "SgSubscriptExpression" else self._rank(s, site) for s in twin[1]]
            return None if None in ranks else sum(filter(None, ranks))
        return 0 if site.type_of(Expr(twin)) else None

    def _is_independent(self, loop: AnyLoop) -> bool:
        facts = Site(self.program, loop.element, Assumptions()).facts
        if not isinstance(loop, Loop) or facts.count_obstacle(loop) or any(facts.carried(loop)):
            return False
        try:
            facts.require_movable_body(loop, allowed={JumpKind.NEXT})
        except Refusal:
            return False
        return True
