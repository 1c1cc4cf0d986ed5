"""Which comment lines are a Fortran loop's own directives, and which regions a statement is in."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate

from xevolver.fortran.sentinels import join_directives, sentinel
from xevolver.tree.cpp import Marks, Nesting, lines_beside, put_lines_around, unbalanced_line
from xevolver.tree.expr import duplicate, node
from xevolver.tree.memory import Finder, Memory
from xevolver.tree.parallel import (
    LOOP_CONSTRUCT,
    REGION,
    THREADING,
    Foreign,
    LoopDirectives,
    covering_obstacles,
    describe_loop,
    without_nowait,
)
from xevolver.tree.vocabulary import AFTER, BEFORE, COMMENT, PRAGMA, PROCEDURES, VERBATIM, Element


def _directives_in(comments: list[Element], fixed: bool) -> Iterator[Foreign]:
    for found in join_directives([comment.text or "" for comment in comments], fixed):
        if found.name != "xev":
            yield Foreign(found.name, found.body, [comments[position] for position in found.lines])


def _own_lines(loop: Element, fixed: bool) -> list[Element]:
    """From its first directive to the loop, and from there to its last END directive, with whole #ifs."""
    lines = []
    for position, order in ((BEFORE, -1), (AFTER, 1)):
        comments = [c for c in loop.iterchildren(COMMENT) if c.get("pos") == position and not _is_inline(c)]
        own = (
            d for d in _directives_in(comments, fixed) if not d.is_threading or LOOP_CONSTRUCT.match(d.body)
        )
        outwards = comments[::order]
        count = max((outwards.index(line) + 1 for directive in own for line in directive.lines), default=0)
        whole = (n for n in range(count, len(outwards) + 1) if unbalanced_line(outwards[:n][::order]) is None)
        lines += outwards[: next(whole, count)][::order]
    return lines


def _is_inline(comment: Element) -> bool:
    return bool(comment.get("trailing") or comment.get("within"))


def _own(loop: Element, fixed: bool) -> list[Foreign]:
    return list(_directives_in(_own_lines(loop, fixed), fixed))


def loop_directives(loop: Element, fixed: bool, declares: Callable[[Element], object]) -> LoopDirectives:
    return describe_loop(_own_lines(loop, fixed), _own(loop, fixed), _obstacles_around(loop, fixed, declares))


def _obstacles_around(loop: Element, fixed: bool, declares: Callable[[Element], object]) -> Iterator[str]:
    yield from covering_obstacles((outer, _own(outer, fixed)) for outer in loop.iterancestors("SgFortranDo"))
    previous = next((s for s in loop.itersiblings(preceding=True) if s.tag != PRAGMA), None)
    if previous is None or declares(previous):
        return
    if previous.tag == VERBATIM and not re.match(r"(?i)call\b|.*=", previous.get("code", "=")):
        yield f"line {previous.get('line')}, which may be a macro for a directive"


def replace_directives(twin: Element, model: Element | None, private: Sequence[str], fixed: bool) -> None:
    """Give a copy of a loop the directives of another in place of its own."""
    for line in _own_lines(twin, fixed):
        twin.remove(line)
    lines = [] if model is None else [duplicate(line) for line in _own_lines(model, fixed)]
    for directive in _directives_in(lines, fixed) if private else ():
        if directive.is_threading and not directive.is_end:
            last = directive.lines[-1]
            code = re.match(r"(\s*.[^!]*?)\s*(?:!.*)?$", last.text or "", re.S)
            last.text = f"{code[1] if code else ''} private({', '.join(private)})"
            last.attrib.pop("line", None)  # The printer continues the lines that rules make.
    closers = [
        line for line in twin.iterchildren(COMMENT) if line.get("pos") == AFTER and not _is_inline(line)
    ]
    twin.extend([*lines, *closers])


@lru_cache(maxsize=4096)
def _may_open_region(comment: str | None, fixed: bool) -> bool:
    line = sentinel(comment or "")
    if line is None or line.name not in THREADING or LOOP_CONSTRUCT.match(line.body):
        return False
    return fixed or "&" in line.body or bool(REGION.match(line.body))


@cache
def _region_finder(fixed: bool) -> Finder:
    return lambda code: (line for line in code.iter(COMMENT) if _may_open_region(line.text, fixed))


def _region_marks(comments: list[Element], fixed: bool) -> Marks[str]:
    return {
        directive.lines[0]: (True, ()) if region[1] else (False, (directive.spelling,))
        for directive in _directives_in(comments, fixed)
        if (region := REGION.match(directive.body))
        if directive.is_threading and not LOOP_CONSTRUCT.match(directive.body)
    }


def threading_around(at: Element, fixed: bool, memory: Memory) -> list[str]:
    """The constructs whose threads may run this statement, and `pure` for a FORALL or DO CONCURRENT."""
    found = []
    for outer in at.iterancestors("SgFortranDo", "SgForAllStatement"):
        found += ["pure"] * (outer.tag == "SgForAllStatement")
        found += (d.spelling for d in _own(outer, fixed) if d.is_threading and not d.is_end)
    unit = next(at.iterancestors(*PROCEDURES), None)
    if unit is None or not memory.holds(unit, _region_finder(fixed)):
        return found
    regions = memory.survey(unit, _region_marks, lambda: Nesting([unit], partial(_region_marks, fixed=fixed)))
    return [*found, *regions.open_at.get(at, ())]


def threading_in(lines: list[Element], fixed: bool) -> list[str]:
    comments = [line for line in lines if line.tag == COMMENT and not _is_inline(line)]
    return [directive.spelling for directive in _directives_in(comments, fixed) if directive.is_threading]


def remove_threading(loop: Element, fixed: bool) -> None:
    for line in [
        line for directive in _own(loop, fixed) if directive.is_threading for line in directive.lines
    ]:
        loop.remove(line)


def in_upper_case(directive: str) -> str:
    """All but what is in brackets, where a macro may stand."""
    depths = accumulate((char == "(") - (char == ")") for char in directive)
    return "".join(char if depth else char.upper() for char, depth in zip(directive, depths, strict=True))


def add_directives(statement: Element, before: Sequence[str], after: Sequence[str]) -> None:
    """Next to the statement, inside the lines that it has."""
    closers = lines_beside(statement, AFTER)
    for position, texts in ((BEFORE, before), (AFTER, after)):
        for text in texts:
            line = node(COMMENT, pos=position, type="3")
            line.text = text if text.startswith("!") else f"!${text}"
            statement.append(line)
    statement.extend(closers)


def keep_region_open(old: Element, block: Element, fixed: bool) -> None:
    """A region that starts with a BLOCK ends with it, so a CONTINUE goes first."""
    first = next((child for child in block if child.tag not in (COMMENT, PRAGMA)), None)
    if first is None or first.tag != "XevBlockStatement":
        return
    own = _own_lines(old, fixed)
    before = [line for line in lines_beside(old, BEFORE) if line not in own]
    if any(found.name == "omp" and not found.is_end for found in _directives_in(before, fixed)):
        block.insert(0, node("SgLabelStatement"))


def restore_barriers(old: Element, block: Element, fixed: bool) -> None:
    """With `nowait`, loops may rely on each thread getting the same iterations of both. New ones will not."""
    loops = [loop for loop in block.iter("SgFortranDo") if any(d.shares_work for d in _own(loop, fixed))]
    if not loops or not any(directive.shares_work for directive in _own(old, fixed)):
        return
    own = {line.text for line in _own_lines(old, fixed)}
    for line in (line for loop in loops for line in _own_lines(loop, fixed) if line.text in own):
        line.text = without_nowait(line.text or "")
    earlier = (_own(sibling, fixed) for sibling in old.itersiblings("SgFortranDo", preceding=True))
    previous = next((found for found in earlier if any(d.shares_work for d in found)), [])
    if any("nowait" in directive.body.lower() for directive in previous):
        barrier = node(COMMENT, pos=BEFORE, type="3")
        barrier.text = "!$omp barrier"
        put_lines_around(block, [barrier], [])
