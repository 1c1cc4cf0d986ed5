import re

from xevolver.api import Expr, Loop, Refusal, Rewrite, Sharing, Site, Statement, rule

from ..loop import checks
from .clauses import completed, data_clauses, own_directive
from .infinities import exact_extremes
from .payoff import is_repeated, is_worth_threads, work_test

_SIMD = re.compile(r"(?i)omp simd")
_MOST_COPIED_BYTES = 1 << 18
"""Of each private array, which lies on its thread's stack."""


@rule("omp parallel")
def parallel(loop: Loop, site: Site) -> Rewrite:
    """Share a loop's iterations among OpenMP threads.

    do i = 1, n            !$omp parallel do private(t) reduction(+:s)
      t = f(a(i))    ->    do i = 1, n
      s = s + t              ...
    """
    facts = site.facts
    checks.require_one_thread(loop, facts)
    own = own_directive(loop, site, _SIMD)
    lanes = [inner for inner in loop.loops() if not facts.directives(inner).shares_work]
    checks.require_no_synchronisation(loop, facts, but_of=lanes)
    sharing = facts.sharing(loop, reassociate=not site.is_automatic)
    if site.is_automatic and not is_worth_threads(loop, site):
        raise Refusal("it is parallel, but too short for threads to pay", loop)
    _require_small_overlays(loop, site)
    construct = f"omp parallel {'for' if site.is_c else 'do'}" + " simd" * bool(own)
    exact = exact_extremes(sharing, site)
    clauses = [
        *data_clauses(loop, sharing, site, lists_indices=True, reductions=exact.names),
        *_schedule(loop, site),
    ]
    tests = _stack_tests(loop, sharing, site)
    enough = work_test(loop, site) if site.is_automatic else None
    if enough and is_repeated(loop):
        tests.append(enough)  # Even the team of one that an `if` clause starts would cost too much.
    elif enough:
        clauses.append(f"if(parallel: {site.text(enough)})")
    new = site.directed(
        _with_atomic_stores(loop, sharing, site), " ".join([construct, *clauses]), replacing=True
    )
    return [completed(loop, new, sharing, site, tests), exact.edits]


def _require_small_overlays(loop: Loop, site: Site) -> None:
    """Unoptimised gfortran 12 reserves each thread's stack for all of an EQUIVALENCE that the loop names."""
    for access in {a.symbol: a for a in site.facts.accesses([loop]) if not a.why}.values():
        for array in site.program.overlaid_arrays(access.symbol):
            if not 0 < (site.facts.element_count(array) or 0) * 8 <= _MOST_COPIED_BYTES:
                message = (
                    f"{array.name} may be large and is equivalenced, which can overflow a thread's stack"
                )
                raise Refusal(message, access, "move the loop into a procedure, and pass it the variables")


def _schedule(loop: Loop, site: Site) -> list[str]:
    facts, index = site.facts, site.facts.symbol(loop.index)
    bounds = ((bound, inner) for inner in loop.loops() if inner != loop for bound in inner.bounds)
    ends = [(inner, [read.symbol for read in facts.reads(bound, inner)]) for bound, inner in bounds]
    # A range that moves with the index at one end only is a triangle, which equal blocks would share badly.
    is_triangle = any(
        sum(index in reads for other, reads in ends if other == inner) == 1 for inner, _ in ends
    )
    return ["schedule(static, 1)"] * is_triangle


def _with_atomic_stores(loop: Loop, sharing: Sharing, site: Site) -> Statement:
    if not sharing.repeated_stores:
        return loop
    atomic = {store.element: [site.directed(store, "omp atomic write")] for store in sharing.repeated_stores}
    body = site.copy(loop.body, replacing=atomic, is_only_copy=True)
    return loop.with_body(body)


def _stack_tests(loop: Loop, sharing: Sharing, site: Site) -> list[Expr]:
    """That each thread's copies of arrays will fit."""
    tests = []
    for array in (symbol for symbol in (*sharing.private, *sharing.reductions) if symbol.shape is not None):
        if "allocatable" in array.flags and array in sharing.private:
            continue
        name, count = sharing.names[array], site.facts.element_count(array)
        if count == 0 or (count or 0) * 8 > _MOST_COPIED_BYTES:
            hint = "make it allocatable, or declare it in the loop's body"
            raise Refusal(
                f"each thread would need its own {name.name}, which may not fit its stack", loop, hint
            )
        if count is None and site.is_c:
            tests.append(site.expression("sizeof({name})", name=name).compared("<=", _MOST_COPIED_BYTES))
        elif count is None:
            tests.append(site.intrinsic("size", name).compared("<=", _MOST_COPIED_BYTES // 8))
    return tests
