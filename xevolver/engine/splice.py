"""Put a rule's result in its target's place, without moving what surrounds the target."""

import re
from collections.abc import Sequence

from xevolver.engine.remarks import keep_remarks
from xevolver.tree.cpp import comment_type, lines_beside, put_lines_around
from xevolver.tree.expr import variables_in
from xevolver.tree.parallel import without_default_none
from xevolver.tree.program import Program
from xevolver.tree.regex import regex
from xevolver.tree.views import AnyLoop, Statement, block_of, directives_before, statements_of, view
from xevolver.tree.vocabulary import AFTER, BEFORE, BLOCK, COMMENT, PRAGMA, CommentType, Element
from xevolver.tree.writer import Fresh

_FOR_DEVICE = regex(r"(?i)(!\$)?(acc|omp (end )?(declare )?target)\b")


def _identity(line: Element) -> tuple[str | None, str | None]:
    return line.get("line"), line.text if line.tag == COMMENT else line[0].get("pragma")


def _admit_new_names(block: Element, at: Element, program: Program) -> None:
    """Under `default(none)`, a loop that now reads a variable that its directive omits would not compile."""
    for loop in Statement(block).loops():
        directives = program.loop_directives(loop.element)
        if "default(none)" not in directives.text:
            continue
        names = {use.get("name", "") for use in variables_in(loop.element)}
        names -= {entity.get("name", "") for entity in loop.element.iter("SgInitializedName")}
        listed = directives.names | {inner.index.name.lower() for inner in loop.loops()}
        if any(n.lower() not in listed and "parameter" not in program.symbol(n, at).flags for n in names):
            for line in directives.lines:
                if line.tag == PRAGMA:
                    line[0].set("pragma", without_default_none(line[0].get("pragma", "")))
                elif (text := without_default_none(line.text or "")) != line.text:
                    line.text = text
                    line.attrib.pop("line", None)  # The printer continues the lines that rules make.


def _carried(first: Element, last: Element, block: Element) -> list[Element]:
    """A device's directives that an earlier rule made for the target go where the result has them."""
    kept = set(map(_identity, block.iter(COMMENT, PRAGMA)))
    around = (*directives_before(first), *lines_beside(first, BEFORE), *lines_beside(last, AFTER))
    made = (line for line in around if not line.get("line") and _identity(line) in kept)
    return [line for line in made if _FOR_DEVICE.match(_identity(line)[1] or "")]


def put_beside(old: Element, where: str, new: Sequence[Statement]) -> None:
    """See `insert`. Remarks and xev directives stay with the old statement."""
    block = block_of(new)
    if where == "into":
        old.xpath(f"SgFunctionDefinition/{BLOCK} | SgClassDefinition")[0][:0] = list(block)
        return
    parent = next(old.iterancestors())
    if where == "after":
        put_lines_around(block, [], lines_beside(old, AFTER))
        position = parent.index(old) + 1
    else:
        holders = [*directives_before(old), old]
        lines = [line for holder in holders for line in lines_beside(holder, BEFORE)]
        while lines and comment_type(lines[-1]) <= CommentType.BLANK and not _is_conditional(lines[-1]):
            lines.pop()
        put_lines_around(block, lines, [])
        position = parent.index(holders[0])
    parent[position:position] = list(block)


def _is_conditional(line: Element) -> bool:
    return bool(re.match(r"\s*[!cC*]\$\s", line.text or ""))


def splice(
    old: Sequence[Element], result: Sequence[Statement], fresh: Sequence[Fresh], program: Program
) -> list[Element]:
    """Returns the new statements, as they now stand in the tree."""
    first, last = old[0], old[-1]
    parent = next(first.iterancestors())
    # A loop's own directives are the rule's to place. All else that surrounds the target stays.
    own = [
        line
        for end in (first, last)
        if isinstance(view(end), AnyLoop)
        for line in program.loop_directives(end).lines
    ]
    block = block_of(result)
    own += _carried(first, last, block)
    holders = [*(pragma for pragma in directives_before(first) if pragma in own), first]
    leading = [line for holder in holders for line in lines_beside(holder, BEFORE)]
    before, after, pragmas = (
        [line for line in lines if line not in own]
        for lines in (leading, lines_beside(last, AFTER), directives_before(first))
    )
    staying = set(map(_identity, [*before, *after, *pragmas, *parent.iterchildren(COMMENT)]))
    for line in list(block.iter(COMMENT, PRAGMA)):
        is_copy = line.get("line") or next(line.iterancestors()).get("line") == first.get("line")
        if is_copy and _identity(line) in staying and line.getparent() is not None:
            next(line.iterancestors()).remove(line)
    if fresh and not program.writer.declare(fresh, first):
        block = program.writer.local_block(fresh, block, first)
    _admit_new_names(block, first, program)
    program.writer.settle(old, block)
    for line in (*before, *after) if first.get("depth") else ():
        line.set("depth", line.get("depth") or first.get("depth", ""))  # Its new holder may have moved.
    put_lines_around(block, before, after)
    keep_remarks(old, block, program)
    new = statements_of(block)
    for pragma in directives_before(first):
        if pragma in own:
            parent.remove(pragma)
    parent[parent.index(first) : parent.index(last) + 1] = list(block)
    return new
