"""Make a rule's result part of the program: its target's replacement, and its edits of other code."""

from collections.abc import Iterator
from contextlib import nullcontext

from xevolver.engine.attempt import Rewritten
from xevolver.engine.edits import Change, Edit, Insertion, Replacement, Request, flattened
from xevolver.engine.site import Site
from xevolver.engine.splice import put_beside, splice
from xevolver.tree.expr import Expr, depth_of
from xevolver.tree.program import Program
from xevolver.tree.views import Statement
from xevolver.tree.vocabulary import BLOCK, PROGRAM_UNITS, SPECIFICATIONS, Element

Spliced = tuple[list[Element], list[Element]]
"""Statements that are gone, and those that stand in their place."""
_DECLARING = PROGRAM_UNITS | SPECIFICATIONS


def commit(rewritten: Rewritten) -> list[Spliced]:
    site = rewritten.site
    is_local = all(
        isinstance(edit, Request) or _replaces_own_statement(edit, site) for edit in rewritten.edits
    )
    memory = site.program.memory
    with memory.committing(), nullcontext() if is_local else memory.turned(on=False):
        return _commit(rewritten)


def _replaces_own_statement(edit: Edit, site: Site) -> bool:
    if not isinstance(edit, Replacement) or isinstance(edit, Insertion) or isinstance(edit.old, Expr):
        return False
    old = edit.old.element
    return old.getroottree().getroot() is site.program.root and next(old.iterancestors()).tag == BLOCK


def _splice(old: list[Element], new: list[Statement], site: Site, program: Program) -> Spliced:
    # A new declaration may change what the names in later statements mean.
    changed, memory = (*old, *(statement.element for statement in new)), program.memory
    is_local = memory.is_on and not any(e.tag in _DECLARING or program.declares(e) for e in changed)
    with memory.replacing(old) if is_local else memory.turned(on=False):
        return old, splice(old, new, site.undeclared, program)


def _commit(rewritten: Rewritten) -> list[Spliced]:
    """Innermost first, so that nothing is changed after it has been copied."""
    old, new, site, edits = rewritten
    for change in (edit for edit in edits if isinstance(edit, Change)):
        change.make()
    for insertion in (edit for edit in edits if isinstance(edit, Insertion)):
        file = site.project.file_of(insertion.old)
        assert file
        file.is_edited = True
        put_beside(insertion.old.element, insertion.where, list(flattened(insertion.new)))
    replacements = [e for e in edits if isinstance(e, Replacement) and not isinstance(e, Insertion)]
    replacements.sort(key=lambda edit: -depth_of(edit.old.element))
    inner = [edit for edit in replacements if not old or depth_of(edit.old.element) >= depth_of(old[0])]
    spliced = [done for edit in inner for done in _made(edit, site)]
    spliced += [_splice(old, new, site, site.program)] if old else []
    spliced += (done for edit in replacements[len(inner) :] for done in _made(edit, site))
    for request in (edit for edit in edits if isinstance(edit, Request)):
        site.project.requests.append(request)
    return spliced


def _made(edit: Replacement, site: Site) -> Iterator[Spliced]:
    old, file = edit.old.element, site.project.file_of(edit.old)
    assert file, "an edit's code has been replaced by another edit"
    file.is_edited = True
    new = edit.new(edit.old) if callable(edit.new) else edit.new
    if isinstance(edit.old, Expr):
        parts = [part.copy() for part in ([new] if isinstance(new, Expr) else new)]  # type: ignore[union-attr]
        if old.get("paren"):
            parts[0].set("paren", "1")
        parent = next(old.iterancestors())
        parent[parent.index(old) : parent.index(old) + 1] = parts
    else:
        statements = list(flattened(new))
        there = site.at(edit.old)
        taken = [old, *(statement.element for statement in there.absorbed)]
        yield _splice(taken, statements, there, file.program)
        there.undeclared, there.absorbed = [], []
