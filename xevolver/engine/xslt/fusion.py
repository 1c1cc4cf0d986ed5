"""The original's fusion is asked of the second loop, and the stylesheet itself deletes the first.

So the request holds a copy of the first, which is put back here unless the stylesheet has kept it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from xevolver.engine.placed import directives_of
from xevolver.engine.xslt.requests import REQUEST
from xevolver.tree.diagnostics import XevError
from xevolver.tree.views import directives_before
from xevolver.tree.vocabulary import COMMENT, PRAGMA, Element

_LOOPS = ("SgFortranDo", "SgForStatement")
_NUMBER = "xev_number"


@contextmanager
def numbered_loops(root: Element) -> Iterator[None]:
    """Line numbers would not tell loops apart: rules copy them, and older trees have none."""
    for number, loop in enumerate(root.iter(*_LOOPS)):
        loop.set(_NUMBER, str(number))
    try:
        yield
    finally:
        etree.strip_attributes(root, _NUMBER)


def previous_statement(element: Element) -> Element | None:
    return next((s for s in element.itersiblings(preceding=True) if s.tag not in (PRAGMA, COMMENT)), None)


def restore_first_loops(root: Element) -> None:
    """`root` is what a stylesheet made of a tree with numbered loops."""
    for request in root.findall(f".//{REQUEST}[@how='previous']"):
        _restore(request)
    etree.strip_attributes(root, _NUMBER)


def _restore(request: Element) -> None:
    second = next(request.iterancestors())
    there, first = previous_statement(second), request[0] if len(request) else None
    earlier = [loop.get(_NUMBER) for loop in second.itersiblings(*_LOOPS, preceding=True)]
    cause = f"{request.get('mode')} needs a loop just before its target"
    if first is None or first.tag not in _LOOPS:
        raise XevError(cause, second, "apply it to the second loop, as the first step")
    request.remove(first)
    if first.get(_NUMBER) not in earlier and None not in earlier[:1]:
        second.addprevious(first)
    elif there is None or there.get(_NUMBER) != first.get(_NUMBER):
        raise XevError(cause, second, "have the stylesheet copy the first loop or delete it, not rebuild it")
    # A directive that marks the second loop has no place in the fused one.
    marks = directives_before(second)
    for directive in directives_of(next(second.iterancestors())):
        if directive.element in marks and not directive.opens:
            directive.remove()
