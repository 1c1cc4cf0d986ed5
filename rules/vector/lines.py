"""The hint lines before a statement: comments in Fortran, and pragmas in C."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import takewhile

from xevolver.api import COMMENT, PRAGMA, AnyLoop, Assignment, Element, Loop, Refusal, Site, Statement

from .spelling import Compiler, Hint, Kind, Reading, read_line

_BEFORE, _AFTER = "2", "3"


@dataclass(frozen=True)
class HintLine:
    element: Element
    reading: Reading
    branches: dict[int, int]
    """The branch that it is in, of each #if among its statement's lines."""

    def covers(self, other: "HintLine") -> bool:
        """Whether it is in every build that the other is in."""
        return self.branches.items() <= other.branches.items()

    def excludes(self, other: "HintLine") -> bool:
        return any(other.branches.get(test, branch) != branch for test, branch in self.branches.items())

    def replace(self, texts: Sequence[str], is_complete: bool) -> None:
        """Put new lines after this one of a copy. It goes if they say all that it did."""
        old = self.element
        parent = next(old.iterancestors())
        new = [_respelt(old, text) for text in texts]
        position = parent.index(old) + 1
        parent[position:position] = new
        if new:  # A pragma holds the comments and cpp lines beside it.
            new[-1].extend(_comments(old, _AFTER))
        if is_complete and new:
            new[0].extend(_comments(old, _BEFORE))
        if is_complete and old.find(COMMENT) is None and not old.get("remark"):
            parent.remove(old)


def _respelt(old: Element, text: str) -> Element:
    new = deepcopy(old)
    new.attrib.clear()
    if old.tag == PRAGMA:
        del new[1:]
        new[0].set("pragma", text)
    else:
        new.attrib.update({"pos": _BEFORE, "type": old.get("type", "")})
        new.text = text
    return new


def _comments(holder: Element, position: str) -> list[Element]:
    return holder.xpath(f"{COMMENT}[@pos='{position}'][not(@trailing or @within)]")  # type: ignore[no-any-return]


def _lines_before(statement: Element) -> Iterator[Element]:
    pragmas = takewhile(lambda sibling: sibling.tag == PRAGMA, statement.itersiblings(preceding=True))
    for pragma in reversed(list(pragmas)):
        yield from (*_comments(pragma, _BEFORE), pragma, *_comments(pragma, _AFTER))
    yield from _comments(statement, _BEFORE)


def hint_lines(statement: Statement, is_c: bool) -> list[HintLine]:
    found = []
    branches: dict[int, int] = {}
    for position, line in enumerate(_lines_before(statement.element)):
        is_pragma = line.tag == PRAGMA
        text = line[0].get("pragma", "") if is_pragma else line.text or ""
        if cpp := re.match(r"\s*#\s*(if|el|endif)", text):
            test = position if cpp[1] == "if" or not branches else branches.popitem()[0]
            branches |= {} if cpp[1] == "endif" else {test: position}
        elif is_pragma == is_c and (reading := read_line(text, is_c)):
            found.append(HintLine(line, reading, dict(branches)))
    return found


def hints_on(statement: Statement, site: Site) -> list[Hint]:
    """For any compiler, in any build."""
    return [hint for line in hint_lines(statement, site.is_c) for hint in line.reading.hints]


def topics_on(statement: Statement, site: Site, compiler: Compiler) -> set[tuple[Kind, str]]:
    """What this compiler is told already."""
    readings = (line.reading for line in hint_lines(statement, site.is_c))
    return {hint.topic for reading in readings if reading.compiler is compiler for hint in reading.hints}


def takes_hints(statement: Statement, compiler: Compiler, site: Site) -> bool:
    """To GCC a misplaced hint is an error: it needs a counted loop that OpenMP and OpenACC leave alone."""
    if compiler.name != "gcc":
        return isinstance(statement, AnyLoop) or (isinstance(statement, Assignment) and not site.is_c)
    if not isinstance(statement, Loop):
        return False
    directives = site.facts.directives(statement)
    return not directives.obstacle and not any(s.startswith(("omp", "acc")) for s in directives.spellings)


def hinted(loop: Loop, hints: Sequence[Hint], compiler: Compiler, site: Site) -> Statement:
    """A copy with these hints, or the weaker ones that the compiler has."""
    if not takes_hints(loop, compiler, site):
        raise Refusal(f"{compiler.name} takes no hint beside this loop's directives", loop)
    texts = [next(filter(None, (compiler.spell(h, site.is_c) for h in hint.implied)), "") for hint in hints]
    if not all(texts):
        raise Refusal(f"{compiler.name} has no such hint", loop)
    return site.directed(loop, *texts)
