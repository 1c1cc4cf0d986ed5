import re

from xevolver.api import Expr, Loop, Refusal, Rewrite, Site, Strides, rule

from ..loop import checks
from ..loop.work import constant_trips
from .clauses import completed, data_clauses, own_directive
from .infinities import exact_extremes

_THREADED = re.compile(r"(?i)omp parallel ?(do|for)(?! ?simd)")
_TEAM = re.compile(r"(?i)omp.*\b(parallel|task|teams)")
_TRANSCENDENTAL = re.compile(r"(?i)sin|cos|tan|exp|log|pow|erf|hypot|cbrt|gamma|bessel")
_FEWEST_TRIPS = 8


@rule("omp simd")
def simd(loop: Loop, site: Site) -> Rewrite:
    """Run a loop's iterations in the lanes of vector instructions.

    do i = 1, n                   !$omp simd reduction(+:s)
      s = s + a(i)*b(i)     ->    do i = 1, n
    """
    facts = site.facts
    if site.is_automatic and not _suits_lanes(loop, site):
        return None
    for construct in facts.threading_around(loop):
        if re.match(r"(?i)acc|cuf|omp.*\b(simd|teams(?!.*parallel))\b", construct):
            raise Refusal(f"the loop is in `{construct}`", loop)
    own = own_directive(loop, site, _THREADED)
    checks.require_no_synchronisation(loop, facts, but_of=[loop])
    sharing = facts.sharing(loop, reassociate=not site.is_automatic)
    for store in sharing.repeated_stores:
        raise Refusal("several lanes may store to one place here", store)
    for symbol in (*sharing.firstprivate, *sharing.private, *sharing.reductions):
        if symbol.shape is not None or symbol in sharing.firstprivate:
            raise Refusal(f"each lane would need its own copy of {sharing.names[symbol].name}", loop)
    if own:
        return site.directed(loop, _THREADED.sub(r"\g<0> simd", own), replacing=True)
    exact = exact_extremes(sharing, site)
    clauses = [*_index_clauses(loop, site), *data_clauses(loop, sharing, site, reductions=exact.names)]
    new = site.directed(loop, " ".join(["omp simd", *clauses]))
    return [completed(loop, new, sharing, site), exact.edits]


def _index_clauses(loop: Loop, site: Site) -> list[str]:
    """Fortran makes a plain DO loop's index private to each thread, but not a SIMD loop's."""
    constructs, name = site.facts.threading_around(loop), loop.index.name
    listing = re.compile(rf"(?i)private ?\([^)]*\b{re.escape(name)}\b|default ?\( ?(first)?private")
    if site.is_c or not any(map(_TEAM.match, constructs)) or any(map(listing.search, constructs)):
        return []
    if site.ranges.leaves_index(loop):
        hint = f"add private({name}) to the directive that starts them"
        raise Refusal(f"the threads would share {name}, which is read after the loop", loop, hint)
    return [f"private({name})"]


def _suits_lanes(loop: Loop, site: Site) -> bool:
    """The directive overrules the compiler's own judgement, so it goes only on plain streams."""
    trips = constant_trips(loop, site)
    if site.facts.count_obstacle(loop) or (trips is not None and trips < _FEWEST_TRIPS):
        return False
    if not site.facts.may_reassociate and _uses_math_library(loop, site):
        return False
    kinds = [stride.kind for stride in Strides(loop, site).all()]
    return "irregular" not in kinds and kinds.count("contiguous") > kinds.count("strided")


def _uses_math_library(loop: Loop, site: Site) -> bool:
    """Its vector versions round differently."""
    facts = site.facts
    names = (name for statement in loop.walk() for name in facts.called_names(statement))
    exponents = (Expr(power[1]) for power in loop.element.iter("SgExponentiationOp"))
    return any(map(_TRANSCENDENTAL.search, names)) or not all(facts.integer_type(e, loop) for e in exponents)
