"""A C loop whose test is `i + 1 < n` counts too, once the offset has moved to the limit."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from xevolver.analysis.facts import Assumptions
from xevolver.engine.site import Site
from xevolver.tree import for_header
from xevolver.tree.program import Program
from xevolver.tree.views import Loop, view
from xevolver.tree.vocabulary import Element


@contextmanager
def counting(statements: Iterable[Element], program: Program) -> Iterator[None]:
    """Such loops get plain tests for the time being. One that no rule replaces then has its own again."""
    loops = (loop for statement in statements if program.is_c for loop in statement.iter("SgForStatement"))
    changed = [(loop, test) for loop in list(loops) if (test := _made_plain(loop, program)) is not None]
    try:
        yield
    finally:
        for loop, test in changed:
            if program.root in loop.iterancestors():
                _put(test, loop, program)


def _made_plain(loop: Element, program: Program) -> Element | None:
    """Returns the test that it had."""
    if (found := for_header.with_offset(loop)) is None:
        return None
    header, offset = found
    site, old = Site(program, loop, Assumptions()), loop[1][0]
    if any(
        program.expander.is_torn(term, old) for side in old for term in (side, *side.xpath("self::SgAddOp/*"))
    ):
        return None
    start, limit, offset = map(program.expander.sealed, (header.start, header.limit, offset))
    index, *others = types = [
        program.integer_type(e.element, loop[1]) for e in (header.index, start, limit, offset)
    ]
    if index is None or not all(others):
        return None
    # Unsigned sums wrap round, and a start takes the index's type.
    is_signed = all(type and type.is_signed for type in types)
    is_kept = others[0] == index or (start.value is not None and 0 <= start.value < 128)
    if not is_kept or not (is_signed or (offset.value or 0) > 0):
        return None
    offset -= int(header.relation == "<=")
    reach = site.ranges.extreme("max", [limit, start + offset], header.index)
    _put(header.index.compared("<", limit if offset.value == 0 else reach - offset).copy(), loop, program)
    counted = view(loop)
    if isinstance(counted, Loop) and not Site(program, loop, Assumptions()).facts.count_obstacle(counted):
        return old
    _put(old, loop, program)
    return None


def _put(test: Element, loop: Element, program: Program) -> None:
    with program.memory.replacing([loop]):
        loop[1].replace(loop[1][0], test)
