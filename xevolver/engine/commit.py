"""Make a rule's result part of the program: its target's replacement, and its edits of other code."""

from collections.abc import Iterator

from xevolver.engine.attempt import Rewritten
from xevolver.engine.edits import Change, Insertion, Replacement, Request, flattened
from xevolver.engine.site import Site
from xevolver.engine.splice import put_beside, splice
from xevolver.tree.expr import Expr, depth_of
from xevolver.tree.vocabulary import PROGRAM_UNITS, Element

Spliced = tuple[list[Element], list[Element]]
"""Statements that are gone, and those that stand in their place."""


def commit(rewritten: Rewritten) -> list[Spliced]:
    """Innermost first, so that nothing is changed after it has been copied."""
    old, new, site, edits = rewritten
    if memory := site.program.memory:
        # A new declaration may change what the names in later statements mean.
        changed = (*old, *(statement.element for statement in new))
        if edits or any(e.tag in PROGRAM_UNITS or site.program.declares(e) for e in changed):
            memory.clear()
        elif old:
            memory.forget_around(old[0])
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
    spliced += [(old, splice(old, new, site.undeclared, site.program))] if old else []
    spliced += (done for edit in replacements[len(inner) :] for done in _made(edit, site))
    for request in (edit for edit in edits if isinstance(edit, Request)):
        site.project.requests.append(request)
    if memory and edits:
        memory.clear()  # An edit's function may have asked questions halfway.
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
        yield taken, splice(taken, statements, there.undeclared, file.program)
        there.undeclared, there.absorbed = [], []
