"""Unification of terms, with the occurs check."""

from xevolver.api import Call, Expr, Refusal, Region, Rewrite, Site, assignment, rule

from .terms import Term, call_of, term_of


@rule("unify")
def unify(region: Region, site: Site, *unknowns: Expr) -> Rewrite:
    """Solve equations between terms for the unknowns, in the most general way.

    !$xev unify(x, y) begin
    call equal(f(x, g(y)), f(h(y), g(2)))   ->   x = h(2)
    !$xev end                                    y = 2
    """
    if not unknowns or not all(unknown.name for unknown in unknowns):
        raise Refusal("it needs the names of the unknowns, as in unify(x, y)", region.statements[0])
    names = {site.key(unknown.name): unknown for unknown in unknowns}
    solution: dict[object, Term] = {}

    def solved(term: Term) -> Term:
        known = solution.get(term.head)
        return solved(known) if known else term.with_parts([solved(part) for part in term.parts])

    for statement in region.statements:
        name, sides = call_of(statement.element[0], site) if isinstance(statement, Call) else ("", [])
        if name != "equal" or len(sides) != 2:
            raise Refusal("each statement must be a call of equal(A, B)", statement)
        pairs = [(term_of(sides[0], site), term_of(sides[1], site))]
        while pairs:
            one, other = sorted(map(solved, pairs.pop()), key=lambda term: term.head not in names)
            if one == other:
                continue
            if one.head in names and not _occurs(one, other):
                solution[one.head] = other
            elif one.head == other.head and len(one.parts) == len(other.parts):
                pairs += zip(one.parts, other.parts, strict=True)
            elif one.head in names:
                raise Refusal(f"{one.head} would have to contain itself", statement)
            else:
                raise Refusal("these terms do not unify", statement)
    found = ((unknown, solution[key]) for key, unknown in names.items() if key in solution)
    return [assignment(unknown, Expr(solved(term).element())) for unknown, term in found]


def _occurs(unknown: Term, term: Term) -> bool:
    return term == unknown or any(_occurs(unknown, part) for part in term.parts)
