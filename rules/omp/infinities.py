"""C maxima and minima that stay infinite, though clang starts each part of one at a finite number."""

from typing import NamedTuple

from xevolver.api import Rewrite, Sharing, Site, Symbol

# Other compilers keep the plain operator, since not all of them have `declare reduction`.
_DECLARATION = """\
#ifndef __clang__
#define xev_{operator} {operator}
#elif !defined xev_{operator}
#define xev_{operator} xev_{operator}
#pragma omp declare reduction(xev_{operator}: float, double, long double: \\
    omp_out = omp_in {passes} omp_out ? omp_in : omp_out) initializer(omp_priv = {sign}__builtin_inf())
#endif
"""
_WORDS = {"max": {"passes": ">", "sign": "-"}, "min": {"passes": "<", "sign": ""}}


class Exact(NamedTuple):
    names: dict[Symbol, str]
    """What stands for the operator in each one's clause."""
    edits: Rewrite


def exact_extremes(sharing: Sharing, site: Site) -> Exact:
    operators = {symbol: sharing.reductions[symbol] for symbol in sharing.maybe_infinite if site.is_c}
    edits = [
        site.support(f"xev_{operator}", _DECLARATION.format(operator=operator, **_WORDS[operator]))
        for operator in sorted({*operators.values()})
    ]
    return Exact({symbol: f"xev_{operator}" for symbol, operator in operators.items()}, edits)
