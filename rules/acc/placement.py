"""Putting directives that stand alone among statements."""

from collections.abc import Sequence

from xevolver.api import Loop, Site, Statement

Line = str | Statement
"""A directive, or a statement."""


def placed(lines: Sequence[Line], site: Site) -> list[Statement]:
    """Each directive hangs on a statement beside it, or on an empty one."""
    [empty] = site.statements(";" if site.is_c else "continue")
    statements: list[Statement] = []
    waiting: list[str] = []
    for line in (*lines, None):
        if isinstance(line, str):
            waiting.append(line)
            continue
        if waiting and line and not _has_own_directive(line, site):
            line = site.directed(line, *waiting)
        elif waiting and statements and _can_end_with_directive(statements[-1], site):
            statements[-1] = site.directed(statements[-1], after=waiting)
        elif waiting:
            statements.append(site.directed(empty, *waiting))
        statements += [line] if line else []
        waiting = []
    return statements


def has_made_lines(statement: Statement, site: Site, *positions: str) -> bool:
    """Whether there are directives next to it, other than a loop's own."""
    own = site.facts.directives(statement).lines if isinstance(statement, Loop) else []
    lines = [*statement.pragmas] if site.is_c else statement.element.findall("PreprocessingInfo")
    marks = (
        line
        for line in lines
        if site.is_c or (line.text or "").lstrip()[1:].lower().startswith(("$acc", "$omp"))
    )
    return any(line not in own and line.get("pos", "2") in (positions or "23") for line in marks)


def _can_end_with_directive(statement: Statement, site: Site) -> bool:
    """A label may also end the loops around it, and a line after it would be outside those."""
    is_labelled = any(statement.element.get(name) for name in ("label", "nlabel", "elabel"))
    return not (site.is_c or is_labelled or has_made_lines(statement, site, "3"))


def _has_own_directive(statement: Statement, site: Site) -> bool:
    """Or something else that a new directive must not come after."""
    if site.is_c:
        return bool(statement.pragmas) or statement.element.tag in ("SgLabelStatement", "SgCaseOptionStmt")
    is_loop = isinstance(statement, Loop) and bool(site.facts.directives(statement).lines)
    return is_loop or has_made_lines(statement, site, "2")
