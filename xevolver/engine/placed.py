"""Directives as they stand in a tree: reading them, pairing the ends of blocks, and removing them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile

from xevolver.engine.directives import Clause, parse_clauses
from xevolver.tree.cpp import lines_beside
from xevolver.tree.diagnostics import Location, XevError, locate
from xevolver.tree.vocabulary import BEFORE, COMMENT, INSIDE, PRAGMA, Element

Numbered = dict[str | None, list[Element]]
"""The comments with xev directives that hang on one element, by their line numbers."""


@dataclass(eq=False)
class Directive:
    element: Element
    location: Location
    clauses: list[Clause]
    """Without the sentinel, `begin` and `end`."""
    opens: bool
    closes: bool
    lines: list[Element]
    """The comments that print it, in Fortran."""
    closers: list["Directive"] = field(default_factory=list)
    """For a block, the directive after each of its parts."""

    def __str__(self) -> str:
        return " ".join(map(str, self.clauses))

    def targets(self) -> list[list[Element]]:
        """The statement that follows, or the statements of each part of a block."""
        parts: list[list[Element]] = [[]]
        closers = [closer.element for closer in self.closers]
        for sibling in self.element.itersiblings():
            if sibling in closers[-1:] or (parts[0] and not closers):
                break
            if sibling in closers:
                parts.append([])
            elif sibling.tag not in (PRAGMA, COMMENT):
                parts[-1].append(sibling)
        if not any(parts):
            raise XevError(
                "no statement follows this directive", self.location, "put it just before its target"
            )
        return parts

    def remove(self) -> None:
        for part in (self, *self.closers):
            _pass_on_lines(part.element)
            for line in (*_lines_of(part.element), part.element):
                remove_line(line)


def _pass_on_lines(pragma: Element) -> None:
    """A C pragma holds the comments and cpp lines around it, which must outlive it."""
    lines = [line for line in pragma.iterchildren(COMMENT) if line.get("line") not in source_lines(pragma)]
    following = pragma.getnext()
    if following is None or following.tag == COMMENT:
        for line in reversed(lines):
            line.set("pos", INSIDE)
            pragma.addnext(line)
        return
    position = next((following.index(line) for line in lines_beside(following, BEFORE)), len(following))
    for line in lines:
        line.set("pos", BEFORE)
    following[position:position] = lines


def remove_line(line: Element) -> None:
    """Raw text that a stylesheet put after it stays."""
    parent, previous = next(line.iterancestors()), line.getprevious()
    if line.tail and previous is None:
        parent.text = (parent.text or "") + line.tail
    elif line.tail and previous is not None:
        previous.tail = (previous.tail or "") + line.tail
    parent.remove(line)


def source_lines(pragma: Element) -> set[str]:
    first, last = pragma.get("line", ""), pragma.get("last_line", "")
    return (
        set(map(str, range(int(first), int(last) + 1))) if first.isdecimal() and last.isdecimal() else set()
    )


def _lines_of(pragma: Element) -> list[Element]:
    """As `comment_lines`, for one directive, wherever they hang by now."""
    before = takewhile(lambda sibling: sibling.tag in (PRAGMA, COMMENT), pragma.itersiblings(preceding=True))
    return _lines_in_run([pragma, *before][-1], _numbered(pragma.getparent()))[pragma]


def _numbered(holder: Element | None) -> Numbered:
    found: Numbered = {}
    for line in () if holder is None else holder.iterchildren(COMMENT):
        if "$xev" in (line.text or "").lower():
            found.setdefault(line.get("line"), []).append(line)
    return found


def _lines_in_run(first: Element, of_block: Numbered) -> dict[Element, list[Element]]:
    """For the directives between two statements."""
    run = [first, *takewhile(lambda sibling: sibling.tag in (PRAGMA, COMMENT), first.itersiblings())]
    earlier = (sibling for sibling in first.itersiblings(preceding=True) if sibling.tag != COMMENT)
    holders = of_block, _numbered(run[-1].getnext()), _numbered(next(earlier, None))
    numbers = {pragma: sorted(source_lines(pragma), key=int) for pragma in run if pragma.tag == PRAGMA}
    return {
        pragma: [line for holder in holders for number in own for line in holder.get(number, ())]
        for pragma, own in numbers.items()
    }


def comment_lines(block: Element) -> dict[Element, list[Element]]:
    """The comments that print each Fortran directive. They hang on the statements around it, or the block."""
    found: dict[Element, list[Element]] = {}
    own = _numbered(block)
    for pragma in block.iterchildren(PRAGMA):
        if pragma not in found:
            found |= _lines_in_run(pragma, own)
    return found


def _read(pragma: Element, lines: list[Element], origin: Location | None, as_typed: bool) -> Directive:
    location = locate(lines[0]) if lines else locate(pragma) if pragma.get("line") or not origin else origin
    try:
        _, *clauses = parse_clauses(pragma[0].get("pragma", ""))
    except XevError as error:
        error.places = [location]
        raise
    words = ["" if clause.arguments else clause.typed if as_typed else clause.name for clause in clauses]
    kept = [clause for clause, word in zip(clauses, words, strict=True) if word not in ("begin", "end")]
    return Directive(pragma, location, kept, "begin" in words, "end" in words, lines)


def directives_of(block: Element, origin: Location | None = None, as_typed: bool = False) -> list[Directive]:
    """Those of one statement list. `origin` is the location for any that a rule has made.

    With `as_typed`, only `begin` and `end` in lower case make a block.
    """
    found: list[Directive] = []
    open_blocks: list[Directive] = []
    for pragma, lines in comment_lines(block).items():
        if len(pragma) == 0 or pragma[0].get("pragma", "").lstrip()[:3].lower() != "xev":
            continue
        directive = _read(pragma, lines, origin, as_typed)
        if not directive.closes:
            found.append(directive)
            open_blocks += [directive] * directive.opens
        elif open_blocks:
            (open_blocks[-1] if directive.opens else open_blocks.pop()).closers.append(directive)
        else:
            hint = "both ends must be in one statement list"
            raise XevError("this directive closes no block", directive.location, hint)
    if open_blocks:
        hint = "add an `xev end` directive in the same statement list"
        raise XevError("this block is not closed", open_blocks[-1].location, hint)
    return found


def blocks_with_directives(root: Element) -> list[Element]:
    return list(dict.fromkeys(next(pragma.iterancestors()) for pragma in root.iter(PRAGMA)))


def directives_in(root: Element) -> Iterator[Directive]:
    for block in blocks_with_directives(root):
        yield from directives_of(block)
