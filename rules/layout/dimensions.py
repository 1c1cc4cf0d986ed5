"""`layout permute` and `layout pad`."""

from typing import Any

from xevolver.api import Refusal, Rewrite, Site, Statement, rule

from .change import Change, split


@rule("layout permute", whole_program=True)
def permute(target: Statement, site: Site, *arrays_and_order: Any, same_shape: bool = False) -> Rewrite:
    """Put an array's dimensions in another order, in every file.

    !$xev layout permute(a, 2,1)
    real :: a(3, n)       ->    real :: a(n, 3)
    x = a(1, i)                 x = a(i, 1)
    """
    arrays, order = split(arrays_and_order, target)
    if len(order) < 2 or sorted(order) != list(range(1, len(order) + 1)):
        hint = "write `layout permute(a, 2,1)`"
        raise Refusal("the order must have each dimension's number once, from 1", target, hint)
    change = Change(tuple(number - 1 for number in order), (0,) * len(order))
    return None if order == sorted(order) else _changed(arrays, change, target, site, same_shape)


@rule("layout pad", whole_program=True)
def pad(target: Statement, site: Site, *arrays_and_amounts: Any, same_shape: bool = False) -> Rewrite:
    """Add unused elements to an array's dimensions, in every file.

    !$xev layout pad(a, 1,0)
    real :: a(256, n)     ->    real :: a(257, n)
    s = sum(a)                  s = sum(a(:256, :))
    """
    arrays, pads = split(arrays_and_amounts, target)
    if not pads or min(pads) < 0:
        raise Refusal("each dimension needs an amount, of 0 or more", target, "write `layout pad(a, 1,0)`")
    change = Change(tuple(range(len(pads))), tuple(pads))
    return _changed(arrays, change, target, site, same_shape) if any(pads) else None


def _changed(arrays: list[str], change: Change, target: Statement, site: Site, is_vouched: bool) -> Rewrite:
    if site.is_c:
        from .c.dimensions import Dimensions
        from .c.names import CNames

        in_c = CNames(site)
        return list(Dimensions(in_c, change, is_vouched).edits(in_c.chosen(arrays, target), target.element))
    from .fortran.padded import Padded
    from .fortran.permuted import Permuted
    from .fortran.storage import FortranNames

    names = FortranNames(site)
    family = (Padded if any(change.pads) else Permuted)(names, is_vouched)
    return list(family.edits(names.chosen(arrays, target), change, target.element))
