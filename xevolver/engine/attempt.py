"""Call one rule on one target, without changing the tree."""

from dataclasses import replace
from traceback import walk_tb
from typing import NamedTuple

from xevolver.analysis.conflicts import Overlap
from xevolver.engine.choices import Choices
from xevolver.engine.edits import Edit, Replacement, flattened
from xevolver.engine.registry import blame
from xevolver.engine.site import Site
from xevolver.engine.steps import Step
from xevolver.engine.versioning import versioned
from xevolver.tree.diagnostics import Location, Refusal, XevError
from xevolver.tree.program import Program
from xevolver.tree.views import Region, Statement
from xevolver.tree.vocabulary import Element


class Rewritten(NamedTuple):
    old: list[Element]
    """Empty if the rule has only edited other code."""
    new: list[Statement]
    site: Site
    edits: list[Edit]


def attempt(step: Step, target: Statement | Region, program: Program) -> Rewritten | None:
    """None if the rule leaves its target as it is."""
    statements = target.statements if isinstance(target, Region) else [target]
    assumed = step.assumptions(program)
    overlaps: list[Overlap] = []
    choices = step.choices.for_next_rule() if step.choices else Choices()
    while True:
        site = Site(program, statements[0].element, assumed, step.settings, step.is_automatic)
        site.choices = choices
        try:
            new = _call(step, target, site)
            break
        except Overlap as overlap:
            if not step.is_versioned or overlap.names in assumed.distinct:
                raise
            overlaps.append(overlap)
            assumed = replace(assumed, distinct=assumed.distinct | {overlap.names})
    if new is None or (not new and (step.rule.makes_requests or step.rule.is_whole_program)):
        return None
    edits = [item for item in new if not isinstance(item, Statement)]
    for edit in edits:
        if isinstance(edit, Replacement):
            _require_editable(edit, step, site)
    code = [item for item in new if isinstance(item, Statement)]
    old = [*statements, *site.absorbed] if code or not edits else []
    code = versioned(code, old, overlaps, site) if overlaps else code
    return Rewritten([statement.element for statement in old], code, site, edits)


def _require_editable(edit: Replacement, step: Step, site: Site) -> None:
    file = site.project.file_of(edit.old)
    if file is None or not file.is_writable:
        what = file.path.name if file else "an included file"
        hint = "add it to the sources" if file else "write its lines in the file that includes them"
        raise Refusal(
            f"it would have to change {what}, which gets no output",
            [site.located(edit.old)] * bool(file),
            hint,
        )
    if file.root is not site.program.root and not step.rule.is_whole_program:
        raise XevError("only a whole_program rule may replace code in another file", hint="use `request`")


def _call(step: Step, target: Statement | Region, site: Site) -> list[Statement | Edit] | None:
    # lxml walks up the tree each time it frees an element's Python object, which is slow in deep code.
    statements = target.statements if isinstance(target, Region) else [target]
    _kept_alive = [element for statement in statements for element in statement.element.iter()]
    positional, named = step.rule.bind(step.arguments, step.own_clauses, site)
    try:
        rewrite = step.rule.function(target, *positional, **named)
        return None if rewrite is None else list(flattened(rewrite))
    except XevError as error:
        error.places = [site.located(place) for place in error.places]
        raise
    except (Exception, SystemExit) as error:
        code = step.rule.function.__code__
        calls = sum(frame.f_code is code for frame, _ in walk_tb(error.__traceback__))
        if isinstance(error, MemoryError) or (isinstance(error, RecursionError) and calls == 1):
            raise  # The source is at fault, and not the rule.
        where = blame(error, code.co_filename)
        where = where if where.line else Location(code.co_filename, code.co_firstlineno, 1)
        raise XevError(f"the rule raised {type(error).__name__}: {error}", where) from None
