"""A rule for tests: data clauses become calls of shadow.c, so that a wrong one gives a wrong result."""

import re

from xevolver.rules.acc.directives import condition_of, split
from xevolver.rules.acc.extents import sections_in
from xevolver.rules.acc.memory import spelt_datum

from xevolver.api import Loop, Rewrite, Site, Statement, rule

TO, FROM, ENTER, LEAVE, IF_PRESENT = 1, 2, 4, 8, 16
WAYS = {
    **dict.fromkeys(("copyin", "device", "to"), TO),
    **dict.fromkeys(("copyout", "self", "from"), FROM),
    **dict.fromkeys(("copy", "tofrom"), TO | FROM),
    **dict.fromkeys(("create", "delete", "release"), 0),
}


@rule("shadow")
def shadow(statement: Statement, site: Site) -> Rewrite:
    """For a kernel, the block of a C data region, or an empty statement after any other directive."""
    is_kernel = isinstance(statement, Loop)
    directive = (site.facts.directives(statement).spellings or [""])[-1] if is_kernel else ""
    directive = directive or site.facts.threading_lines(statement)[0]
    words = {word.lower() for word in split(directive, " ")}
    if words & {"enter", "exit", "update"}:
        how = ENTER * ("enter" in words) | LEAVE * ("exit" in words) | IF_PRESENT * ("if_present" in words)
        # OpenMP has no `if_present`, by which shadow.c knows a declared variable.
        everywhere = site.facts.threading_lines(Statement(site.program.root[0]))
        how |= IF_PRESENT * (f"omp declare target({directive.rpartition('(')[2]}" in everywhere)
        return _moves("move", directive, how, statement, site)
    opening = [_call("open()", site), _moves("clause", directive, 0, statement, site)]
    if is_kernel:
        band = int(re.search(r"(?i)collapse\((\d+)|$", directive)[1] or 1)
        inner = list(statement.loops())[band - 1]
        launch = _call("launch()", site, _condition(directive))
        statement = site.edited([statement], {inner.element: lambda it: [it.with_body(launch + it.body)]})
    return [opening, statement, _call("close()", site)] if is_kernel or site.is_c else opening


def _call(call, site, condition=""):
    return site.statements(condition + (f"shadow_{call};" if site.is_c else f"call shadow_{call}"))


def _condition(directive):
    test = condition_of(directive)
    return test and f"if ({test}) "


def _moves(function, directive, how, statement, site):
    condition = _condition(directive)
    for clause in split(directive, " "):
        is_map = clause.lower().startswith("map(")
        name, _, listed = clause[4:-1].partition(":") if is_map else clause[:-1].partition("(")
        for item in split(listed, ",") if name.lower() in WAYS else ():
            if _may_have_gaps(item, statement, site):
                yield _call(f"packed({_range(item, site)}, is_contiguous({item}))", site, condition)
            yield _call(f"{function}({how | WAYS[name.lower()]}, {_range(item, site)})", site, condition)


def _may_have_gaps(item, at, site):
    datum = None if site.is_c else spelt_datum(site.expression(item).element, at, site)
    return datum and datum.may_have_gaps


def _range(item, site):
    if not site.is_c:
        return f"loc({item}), sizeof({item})"
    [(name, extent)] = sections_in(item, site)
    if extent is None:
        return f"&{name}, sizeof {name}"
    return f"{name} + ({extent.first}), ({extent.size}) * sizeof {name}[0]"
