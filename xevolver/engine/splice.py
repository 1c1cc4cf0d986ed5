"""Put a rule's result in its target's place, without moving what surrounds the target."""

from collections.abc import Iterator, Sequence

from xevolver.engine.rule import Rewrite
from xevolver.tree.expr import node
from xevolver.tree.program import Fresh, Program
from xevolver.tree.views import Statement, block_of, statements_of
from xevolver.tree.vocabulary import AFTER, BEFORE, BLOCK, COMMENT, INSIDE, PRAGMA, Element


def flattened(rewrite: Rewrite) -> Iterator[Statement]:
    if isinstance(rewrite, Statement):
        yield rewrite
    elif isinstance(rewrite, str | Element) or not hasattr(rewrite, "__iter__"):
        raise TypeError(f"a rule returns statements, not {type(rewrite).__name__}; see Site.statements")
    else:
        for item in rewrite or ():
            yield from flattened(item)


def _surrounding(statement: Element, position: str, program: Program) -> list[Element]:
    """Its comment and cpp lines on that side, but for a loop's own directives."""
    own = program.loop_directives(statement).lines if statement.find(BLOCK) is not None else []
    lines = (c for c in statement.iterchildren(COMMENT) if c.get("pos") == position and c not in own)
    return [line for line in lines if not line.get("trailing") and not line.get("within")]


def _identity(line: Element) -> tuple[str | None, str | None]:
    return line.get("line"), line.text if line.tag == COMMENT else line[0].get("pragma")


def splice(
    old: Sequence[Element], result: Sequence[Statement], fresh: Sequence[Fresh], program: Program
) -> list[Element]:
    """Returns the new statements, as they now stand in the tree."""
    first, last = old[0], old[-1]
    parent = next(first.iterancestors())
    before, after = _surrounding(first, BEFORE, program), _surrounding(last, AFTER, program)
    # These stay where they are, so no copy of them may come with the result.
    staying = [*before, *after, *parent.iterchildren(COMMENT), *first.itersiblings(PRAGMA, preceding=True)]
    identities = set(map(_identity, staying))
    block = block_of(result)
    for line in list(block.iter(COMMENT, PRAGMA)):
        if _identity(line) in identities and (
            line.get("line") or next(line.iterancestors()).get("line") == first.get("line")
        ):
            next(line.iterancestors()).remove(line)
    if fresh and not program.declare(fresh, first):
        block = node(BLOCK, program.local_block(fresh, block, first))
    new = statements_of(block)
    program.move_label(first, new)
    if new and new[0].getparent() is None:
        block.insert(0, new[0])
    if new:
        comments = new[0].findall(COMMENT)
        position = new[0].index(comments[0]) if comments else len(new[0])
        new[0][position:position] = before
        new[-1].extend(after)
    else:
        for line in (*before, *after):
            line.set("pos", INSIDE)
            block.append(line)
    parent[parent.index(first) : parent.index(last) + 1] = list(block)
    return new
