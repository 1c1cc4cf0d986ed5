"""Which pragmas are a C loop's own directives, and what the others ask of the statement after them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from xevolver.c.blocks import is_unbraced
from xevolver.c.write.bodies import LABELS
from xevolver.tree.cpp import in_source_order, lines_beside, unbalanced_line
from xevolver.tree.expr import duplicate, node
from xevolver.tree.parallel import (
    LOOP_CONSTRUCT,
    REGION,
    Foreign,
    LoopDirectives,
    covering_obstacles,
    describe_loop,
    without_nowait,
)
from xevolver.tree.regex import regex
from xevolver.tree.views import Statement, directives_before
from xevolver.tree.vocabulary import BEFORE, COMMENT, PRAGMA, VERBATIM, Element

_LOOP_HINT = regex(
    r"(?:(?:gcc|clang|_nec|_cri|cdir|ibm)\s+)?"
    r"(?:ivdep|(?:no_?)?(?:unroll|vector|prefetch|fusion|parallel|concurrent)|simd|loop|nodep|independent)"
    r"|(?:_nec|cdir)\s+(?:no)?(?:outer|short|on_adb|retain|list|gather|gthre|vob|vover|expand|collapse|interch)",
    re.I,
)
_STANDALONE = regex(r"(?:acc|omp target) (?:update|enter|exit)\b")


def foreign(pragma: Element) -> Foreign:
    name, _, body = " ".join(pragma[0].get("pragma", "").replace("\\\n", " ").split()).partition(" ")
    return Foreign(name.lower(), body, [pragma])


def _is_for_loop(directive: Foreign) -> bool:
    if directive.is_threading:
        return bool(LOOP_CONSTRUCT.match(directive.body))
    return bool(_LOOP_HINT.match(f"{directive.name} {directive.body}"))


def _own(loop: Element) -> list[Foreign]:
    return [found for found in map(foreign, directives_before(loop)) if _is_for_loop(found)]


def _own_lines(loop: Element) -> list[Element]:
    """From its first directive to the loop, with whole #ifs."""
    own = [directive.lines[0] for directive in _own(loop)]
    if not own:
        return []
    lines = [*in_source_order(own), *lines_beside(loop, BEFORE)]
    first = lines.index(own[0])
    whole = (start for start in range(first, -1, -1) if unbalanced_line(lines[start:]) is None)
    return lines[next(whole, first) :]


def loop_directives(loop: Element) -> LoopDirectives:
    return describe_loop(_own_lines(loop), _own(loop), _obstacles_around(loop))


def _obstacles_around(loop: Element) -> Iterator[str]:
    yield from covering_obstacles((outer, _own(outer)) for outer in loop.iterancestors("SgForStatement"))
    previous = next((s for s in loop.itersiblings(preceding=True) if s.tag != PRAGMA), None)
    holder = next(loop.iterancestors()).getparent() if previous is None else previous
    if holder is not None and holder.tag == VERBATIM and not holder.get("code", "").endswith((";", "}")):
        is_before = previous is not None or next(loop.iterancestors()).get("braces") == "0"
        if is_before:
            yield f"line {holder.get('line')}, which may be a macro for a directive"


def exchanged(twin: Element, own: Element, model: Element | None, private: Sequence[str]) -> list[Element]:
    """The pragmas for a copy of the loop `own`, with the directives of `model` in place of its own."""
    dropped = _own_lines(own)
    kept = [duplicate(pragma) for pragma in directives_before(own) if pragma not in dropped]
    source = [] if model is None else _own_lines(model)
    new = [duplicate(pragma) for pragma in source if pragma.tag == PRAGMA]
    for pragma, original in zip(new, (line for line in source if line.tag == PRAGMA), strict=True):
        for line, held in list(
            zip(pragma.iterchildren(COMMENT), original.iterchildren(COMMENT), strict=True)
        ):
            if held not in source:
                pragma.remove(line)
        if private and foreign(pragma).is_threading:
            _make_private(pragma, private)
    # Lines that stood before its directives stay before the loop.
    held_lines = [line for pragma in dropped for line in lines_beside(pragma, BEFORE) if line not in dropped]
    holder = new[0] if new else twin
    position = next((holder.index(line) for line in lines_beside(holder, BEFORE)), len(holder))
    holder[position:position] = map(duplicate, held_lines)
    return kept + new


def _make_private(pragma: Element, names: Sequence[str]) -> None:
    """Add the names to the directive's `private` clause, or to a new one."""
    text, listed = pragma[0].get("pragma", "").rstrip(), ", ".join(names)
    text, count = re.subn(r"(\bprivate\s*\([^()]*)\)", rf"\1, {listed})", text, count=1)
    pragma[0].set("pragma", text if count else f"{text} private({listed})")


def added(statement: Statement, texts: Sequence[str], replacing: bool) -> list[Element]:
    """The pragmas for a copy of a statement, and then these. The first takes over its comment lines."""
    new = [node(PRAGMA, node("SgPragma", pragma=text)) for text in texts]
    for pragma in new[:1]:
        pragma.extend(lines_beside(statement.element, BEFORE))
    kept = (
        p
        for p in statement.pragmas
        if not (replacing and foreign(p).is_threading and _is_for_loop(foreign(p)))
    )
    return [*kept, *new]


def threading_around(statement: Element) -> list[str]:
    own = [directive.lines[0] for directive in _own(statement)]
    pragmas = (p for outer in (statement, *statement.iterancestors()) for p in directives_before(outer))
    directives = (foreign(pragma) for pragma in pragmas if pragma not in own)
    return [d.spelling for d in directives if d.is_threading and (_is_for_loop(d) or REGION.match(d.body))]


def stands_alone(pragma: Element) -> bool:
    """Whether it acts like a statement, though it cannot be a body without braces or follow a label."""
    return pragma.tag == PRAGMA and bool(_STANDALONE.match(foreign(pragma).spelling))


def make_room(old: Element, block: Element) -> None:
    """For such a pragma, among the statements that are to replace `old`."""
    parent, previous = next(old.iterancestors()), old.getprevious()
    if not any(map(stands_alone, block)):
        return
    if is_unbraced(parent):
        parent.attrib.clear()
    elif stands_alone(block[0]) and (
        parent.get("braces") == "0" if previous is None else previous.tag in LABELS
    ):
        block.insert(0, node("SgNullStatement"))


def governs_one_statement(statement: Element) -> bool:
    """Whether a pragma such as `omp single` applies to it, and would miss a second one."""
    directives = map(foreign, directives_before(statement))
    return any(
        found.is_threading and not _is_for_loop(found) and not stands_alone(found.lines[0])
        for found in directives
    )


def _sharing(loops: Iterable[Element]) -> Iterator[Element]:
    return (directive.lines[0] for loop in loops for directive in _own(loop) if directive.shares_work)


def restore_barriers(old: Element, block: Element) -> None:
    """With `nowait`, loops may rely on each thread getting the same iterations of both. New ones will not."""
    if next(_sharing([old]), None) is None:
        return
    for pragma in _sharing(block.iter("SgForStatement")):
        pragma[0].set("pragma", without_nowait(pragma[0].get("pragma", "")))
    previous = next(_sharing(old.itersiblings("SgForStatement", preceding=True)), None)
    if previous is not None and "nowait" in foreign(previous).body:
        block.insert(0, node(PRAGMA, node("SgPragma", pragma="omp barrier")))
