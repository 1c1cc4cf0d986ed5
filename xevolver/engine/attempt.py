"""Call one rule on one target, without changing the tree."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from xevolver.analysis.conflicts import Overlap
from xevolver.engine.registry import blame
from xevolver.engine.rule import Rewrite
from xevolver.engine.site import Site
from xevolver.engine.steps import Step
from xevolver.engine.versioning import versioned
from xevolver.tree.diagnostics import Location, XevError
from xevolver.tree.program import Program
from xevolver.tree.views import Region, Statement
from xevolver.tree.vocabulary import Element
from xevolver.tree.writer import Fresh


class Rewritten(NamedTuple):
    old: list[Element]
    new: list[Statement]
    fresh: list[Fresh]


def attempt(step: Step, target: Statement | Region, program: Program) -> Rewritten | None:
    """None if the rule leaves its target as it is."""
    statements = target.statements if isinstance(target, Region) else [target]
    assumed = step.assumptions(program)
    overlaps: list[Overlap] = []
    while True:
        site = Site(program, statements[0].element, assumed, step.settings, step.is_automatic)
        try:
            new = _call(step, target, site)
            break
        except Overlap as overlap:
            if not step.is_versioned or overlap.names in assumed.distinct:
                raise
            overlaps.append(overlap)
            assumed = replace(assumed, distinct=assumed.distinct | {overlap.names})
    if new is None:
        return None
    old = [*statements, *site.absorbed]
    return Rewritten(
        [s.element for s in old], versioned(new, old, overlaps, site) if overlaps else new, site.undeclared
    )


def _call(step: Step, target: Statement | Region, site: Site) -> list[Statement] | None:
    positional, named = step.rule.bind(step.arguments, step.own_clauses, site)
    try:
        rewrite = step.rule.function(target, *positional, **named)
        return None if rewrite is None else list(_flattened(rewrite))
    except (XevError, RecursionError):
        raise
    except (Exception, SystemExit) as error:
        code = step.rule.function.__code__
        where = blame(error, code.co_filename)
        where = where if where.line else Location(code.co_filename, code.co_firstlineno, 1)
        raise XevError(f"the rule raised {type(error).__name__}: {error}", where) from None


def _flattened(rewrite: Rewrite) -> Iterator[Statement]:
    if isinstance(rewrite, Statement):
        yield rewrite
    elif isinstance(rewrite, str | Element) or not hasattr(rewrite, "__iter__"):
        raise TypeError(f"a rule returns statements, not {type(rewrite).__name__}; see Site.statements")
    else:
        for item in rewrite or ():
            yield from _flattened(item)
