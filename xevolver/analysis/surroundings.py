"""The questions about lines that are not statements: cpp lines, directives and `!$` code."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import filterfalse, takewhile

from xevolver.analysis.flow import Flow
from xevolver.tree.cpp import comment_type, in_source_order, lines_beside, unbalanced_line
from xevolver.tree.parallel import LoopDirectives
from xevolver.tree.program import Program
from xevolver.tree.regex import regex
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import AnyLoop, Statement, directives_before, statements_of
from xevolver.tree.vocabulary import AFTER, BEFORE, BLOCK, COMMENT, PRAGMA, CommentType, Element

_WORKSHARE = regex(r"\s*[!c*]\$omp\s*(?P<end>end)?\s*(parallel)?\s*workshare", re.I)
_THREAD_PRIVATE = regex(r"(?:threadprivate\s*\(|\b(?:_Thread_local|thread_local|__thread)\b)([^);]*)", re.I)


@lru_cache(maxsize=64)
def _thread_private_names(root: Element) -> list[str]:
    # libxml2 takes quadratic time to join such paths with `|`.
    paths = (".//text()", ".//@pragma", ".//@text")
    text = " ".join(found for path in paths for found in root.xpath(path, smart_strings=False))
    return re.findall(r"\w+", " ".join(_THREAD_PRIVATE.findall(text)))


def _workshare_lines(code: Element) -> Iterator[Element]:
    return (line for line in code.iter(COMMENT) if _WORKSHARE.match(line.text or ""))


_PLAIN_STATEMENT = regex(r"(?i)\s*[!c*]\$\s+(?:(?:call|print|write)\b|[^!]*=)")


class Surroundings:
    def __init__(self, program: Program, flow: Flow) -> None:
        self._program = program
        self._flow = flow
        self._directives: dict[Element, LoopDirectives] = {}

    def preprocessor_obstacle(self, code: AnyLoop | Iterable[Statement]) -> Element | None:
        """A cpp line that keeps a body, or some statements, from moving: a definition, or half an #if."""
        elements = [code.block] if isinstance(code, AnyLoop) else [s.element for s in code]
        lines = [line for line in in_source_order(elements) if line.tag == COMMENT]
        defining = (line for line in lines if comment_type(line) in (CommentType.DEFINE, CommentType.UNDEF))
        return next(defining, unbalanced_line(lines))

    def has_whole_blocks(self, statement: Statement) -> bool:
        """Whether each of its blocks can be taken out alone: it holds whole #ifs, and no code as text."""
        blocks = list(statement.element.iterchildren(BLOCK))
        is_bare = any(self._program.loose_code(line) for b in blocks if not statements_of(b) for line in b)
        with_lines = (block for block in blocks if next(block.iter(COMMENT), None) is not None)
        return not is_bare and all(unbalanced_line(in_source_order([block])) is None for block in with_lines)

    def barrier_between(self, first: Statement, second: Statement) -> Element | None:
        """A label, cpp line, directive or conditional statement between two neighbours, if not their own."""
        if self._flow.is_jumped_to(second.element):
            return second.element
        own = {line for s in (first, second) if isinstance(s, AnyLoop) for line in self.directives(s).lines}
        pragmas = directives_before(second.element)
        holders = (*pragmas, second.element)
        lines = [
            *lines_beside(first.element, AFTER),
            *pragmas,
            *(c for h in holders for c in lines_beside(h, BEFORE)),
        ]
        is_inert = (
            line.tag == COMMENT
            and comment_type(line) <= CommentType.BLANK
            and not self._program.loose_code(line)
            for line in lines
        )
        return next(
            (line for line, inert in zip(lines, is_inert, strict=True) if not inert and line not in own), None
        )

    def is_conditional(self, statement: Statement, given: Statement) -> bool:
        """Whether an #if may drop the statement while keeping the given one."""
        return self._flow.is_conditional(statement.element, given.element)

    def has_conditional_lines(self, loop: AnyLoop) -> bool:
        """Whether code that is only text, such as a `!$` line, adjoins the loop's header or its end."""
        holders = (loop.element, loop.block, next(loop.element.iterancestors()))
        lines = (
            self._program.loose_code(line) for holder in holders for line in holder.iterchildren(COMMENT)
        )
        return any(loose and not loose.is_directive for loose in lines)

    def has_conditional_bounds(self, loop: AnyLoop) -> bool:
        """As `has_conditional_lines`, but for whole `!$` statements outside the loop, such as a timer's."""
        holders = (loop.element, next(loop.element.iterancestors()))
        outside = (line for holder in holders for line in holder.iterchildren(COMMENT))
        doubtful = (*loop.block.iterchildren(COMMENT), *filterfalse(self._is_plain_statement, outside))
        return any(loose and not loose.is_directive for loose in map(self._program.loose_code, doubtful))

    def _is_plain_statement(self, line: Element) -> bool:
        loose = self._program.loose_code(line)
        return bool(loose and not loose.may_jump and _PLAIN_STATEMENT.match(line.text or ""))

    def directives(self, loop: AnyLoop) -> LoopDirectives:
        if loop.element not in self._directives:
            self._directives[loop.element] = self._program.loop_directives(loop.element)
        return self._directives[loop.element]

    def synchronisation(self, loop: AnyLoop) -> list[Element]:
        """The OpenMP and OpenACC lines in the body."""
        return [line for line in loop.block.iter(COMMENT, PRAGMA) if self._program.is_synchronising(line)]

    def is_thread_private(self, symbol: Symbol) -> bool:
        """Whether a directive, here or where it is declared, gives each thread its own."""
        home = self._program.declaring_element(symbol)
        roots = {self._program.root, *([] if home is None else [home.getroottree().getroot()])}
        listed = self._program.memory.table("thread private")
        for root in roots - listed.keys():
            listed[root] = set(map(self._program.key, _thread_private_names(root)))
        return any(not listed[root].isdisjoint([symbol.name, symbol.common]) for root in roots)

    def threading_around(self, statement: Statement) -> list[str]:
        """The OpenMP and OpenACC constructs that it is in, as `omp parallel do private(t)` and so on.

        `pure` stands for a procedure or a DO CONCURRENT that allows none but `simd`.
        """
        return self._program.threading_around(statement.element)

    def is_in_workshare(self, statement: Statement) -> bool:
        """Whether it is in an OpenMP WORKSHARE, which allows no loops."""
        if not self._program.memory.holds(self._flow.unit, _workshare_lines):
            return False
        lines = takewhile(lambda line: line is not statement.element, in_source_order([self._flow.unit]))
        marks = [
            found for line in lines if line.tag == COMMENT and (found := _WORKSHARE.match(line.text or ""))
        ]
        return bool(marks) and not marks[-1]["end"]
