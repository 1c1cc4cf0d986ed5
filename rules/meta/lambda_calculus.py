"""An evaluator for the lambda calculus. Bound variables are de Bruijn indices, so nothing is captured."""

from collections.abc import Callable, Iterator
from itertools import count, islice

from xevolver.api import Assignment, Element, Expr, Refusal, Region, Rewrite, Site, rule

from .terms import Term, call_of, head_of

_LAMBDA, _APPLY = object(), object()
_MOST_WORK = 200_000
"""The terms that the reductions of one statement may visit."""


class _Endless(Exception):
    pass


@rule("lambda eval")
def evaluate(region: Region, site: Site) -> Rewrite:
    """Reduce each right-hand side to its normal form, leftmost outermost first.

    r = a(l(x, a(I, x)), l(x, a(I, x)))   ->   r = l(X1,X1)

    l(x, B) is abstraction, a(F, X) application and I the identity. All else is a constant.
    """
    twins = [statement.twin() for statement in region.statements]
    for statement in (s for top in twins for s in top.walk() if isinstance(s, Assignment)):
        code = statement.value.element
        free = {site.key(name.get("name", "")) for name in code.iter("SgVarRefExp", "SgFunctionRefExp")}
        try:
            normal = _Reducer().normal(_read(code, [], site))
            statement.element[0][1] = Expr(_written(normal, 0, free & set(_heads(normal)), site)).copy()
        except (_Endless, RecursionError):
            raise Refusal("the term has no normal form, or it is too far off", statement) from None
    return twins


def _heads(term: Term) -> Iterator[object]:
    yield term.head
    for part in term.parts:
        yield from _heads(part)


def _read(code: Element, bound: list[object], site: Site) -> Term:
    name, arguments = call_of(code, site)
    if name == "l" and len(arguments) == 2:
        if arguments[0].tag != "SgVarRefExp":
            raise Refusal("the first argument of l must be a name", code)
        return Term(_LAMBDA, (_read(arguments[1], [head_of(arguments[0], site), *bound], site),))
    if name == "a" and len(arguments) == 2:
        return Term(_APPLY, tuple(_read(argument, bound, site) for argument in arguments))
    head = head_of(code, site)
    if head in bound:
        return Term(bound.index(head))
    if head == site.key("I"):
        return Term(_LAMBDA, (Term(0),))
    return Term(head, tuple(_read(child, bound, site) for child in code), code)


def _written(term: Term, depth: int, free: set[str], site: Site) -> Element:
    def variable(level: int) -> Expr:
        names = (name for number in count(1) if site.key(name := f"X{number}") not in free)
        return Expr.variable(next(islice(names, level, None)))

    if isinstance(term.head, int):
        return variable(depth - 1 - term.head).element
    parts = [Expr(_written(part, depth + (term.head is _LAMBDA), free, site)) for part in term.parts]
    if term.head is _LAMBDA:
        return Expr.call("l", variable(depth), *parts).element
    if term.head is _APPLY:
        return Expr.call("a", *parts).element
    new = term.with_parts([]).element()
    new.extend([part.element for part in parts])
    return new


class _Reducer:
    def __init__(self) -> None:
        self.work = 0

    def _count(self) -> None:
        self.work += 1
        if self.work > _MOST_WORK:
            raise _Endless

    def _mapped(self, term: Term, depth: int, change: Callable[[int, int], Term]) -> Term:
        """With each variable that is not bound within the term changed."""
        self._count()
        if isinstance(term.head, int):
            return change(term.head, depth) if term.head >= depth else term
        inner = depth + (term.head is _LAMBDA)
        return term.with_parts([self._mapped(part, inner, change) for part in term.parts])

    def _substituted(self, body: Term, argument: Term) -> Term:
        def change(index: int, depth: int) -> Term:
            is_ours = index == depth
            return (
                self._mapped(argument, 0, lambda outer, _: Term(outer + depth))
                if is_ours
                else Term(index - 1)
            )

        return self._mapped(body, 0, change)

    def _head_normal(self, term: Term) -> Term:
        while term.head is _APPLY:
            self._count()
            function = self._head_normal(term.parts[0])
            if function.head is not _LAMBDA:
                return term.with_parts([function, term.parts[1]])
            term = self._substituted(function.parts[0], term.parts[1])
        return term

    def normal(self, term: Term) -> Term:
        term = self._head_normal(term)
        return term.with_parts([self.normal(part) for part in term.parts])
