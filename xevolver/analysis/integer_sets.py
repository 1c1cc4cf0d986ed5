"""Questions to isl about constraints on the variables `p0`, `s0`, `t0` and so on. Its work is bounded."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

_MOST_OPERATIONS = 200_000


def variables(constraints: str, letters: str = "pst") -> str:
    return ", ".join(dict.fromkeys(re.findall(rf"[{letters}]\d+", constraints)))


def _proves(claim: Callable[..., bool], names: str, *constraints: str) -> bool:
    """Of the set that each of the constraints describes. Running out of work proves nothing."""
    import islpy  # Takes a while, and most runs ask nothing of it.

    context = islpy.DEFAULT_CONTEXT
    context.reset_operations()
    context.set_max_operations(_MOST_OPERATIONS)
    try:
        sets: list[Any] = [islpy.Set.read_from_str(context, f"{{ [{names}] : {c} }}") for c in constraints]
        return claim(*sets)
    except islpy.Error:
        return False
    finally:
        context.set_max_operations(0)


@lru_cache(maxsize=1 << 14)
def is_satisfiable(constraints: str) -> bool:
    return not _proves(lambda points: points.is_empty(), variables(constraints), constraints)


def implies(given: str, cases: Sequence[str]) -> bool:
    """Whether one of the cases then holds, for some values of its `t` variables."""
    names = variables(" ".join(["s0", given, *cases]), "ps")
    union = " or ".join(f"exists ({variables(case, 't')} : {case})" for case in cases)
    return _proves(lambda part, whole: part.is_subset(whole), names, given, union)
