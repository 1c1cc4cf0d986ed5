"""Typed views of statements, which hide child positions. A view never changes the tree that it shows."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, takewhile
from typing import ClassVar, Self

from xevolver.tree import for_header
from xevolver.tree.expr import Expr, Operand, duplicate, node
from xevolver.tree.range import Range
from xevolver.tree.vocabulary import (
    AFTER,
    BLOCK,
    COMMENT,
    ELSEWHERE,
    NULL,
    PRAGMA,
    PROCEDURES,
    PROGRAM_UNITS,
    STATEMENT_LISTS,
    UNPARSED,
    VERBATIM,
    Element,
)


def statements_of(block: Iterable[Element]) -> list[Element]:
    """Without comments and pragmas."""
    return [child for child in block if child.tag not in (COMMENT, PRAGMA)]


def statement_of(element: Element) -> Element:
    """The statement that this is, or is part of. An element outside any stands for itself."""
    for outer in chain([element], element.iterancestors()):
        if (parent := outer.getparent()) is not None and parent.tag in STATEMENT_LISTS:
            return outer
    return element


def statements_before(statement: Element) -> Iterator["Statement"]:
    """The statements that come before it or hold it, backwards to the start of the procedure."""
    for holder in chain([statement], statement.iterancestors()):
        if holder.tag in PROCEDURES:
            return
        if (block := holder.getparent()) is not None and block.tag == BLOCK:
            siblings = statements_of(block)
            yield from map(view, siblings[: siblings.index(holder) + (holder is not statement)][::-1])


def directives_before(statement: Element) -> list[Element]:
    earlier = statement.itersiblings(preceding=True)
    return list(takewhile(lambda sibling: sibling.tag == PRAGMA, earlier))[::-1]


@dataclass(frozen=True)
class Statement:
    """Any statement, with the statements inside it."""

    element: Element
    origin: Element | None = field(default=None, compare=False)
    """For a changed copy, the statement whose place it takes."""
    directives: Sequence[Element] | None = field(default=None, compare=False)
    """The pragmas that go before it, if not those before its place."""
    description: ClassVar[str] = "a statement"

    @property
    def blocks(self) -> list[list["Statement"]]:
        """The statement lists directly inside. An ELSEWHERE, which holds its own, is a list of one."""
        blocks = [self.element] if self.element.tag == BLOCK else self.element.iterchildren(BLOCK)
        branches = ([view(branch)] for branch in self.element.iterchildren(ELSEWHERE))
        return [*([view(child) for child in statements_of(block)] for block in blocks), *branches]

    @property
    def following(self) -> "Statement | None":
        """The next statement of the same list."""
        return next((view(s) for s in self.element.itersiblings() if s.tag not in (COMMENT, PRAGMA)), None)

    @property
    def enclosing_loop(self) -> "AnyLoop | None":
        return next((s for s in map(view, self.element.iterancestors()) if isinstance(s, AnyLoop)), None)

    @property
    def declares(self) -> bool:
        """Whether it is, or may be, a declaration that later statements of its list can use."""
        kinds = ("SgVariableDeclaration", "SgTypedefDeclaration", "SgClassDeclaration", "SgEnumDeclaration")
        return self.element.tag in (*kinds, "SgFunctionDeclaration", VERBATIM)

    @property
    def stored(self) -> Expr | None:
        """The right side of an assignment, of C's `+=` and the like, or of a C initializer."""
        if self.element.tag == "SgExprStatement" and len(self.element[0]) == 2:
            is_store = re.fullmatch(r"Sg(?!Pointer)\w*AssignOp", str(self.element[0].tag))
            return Expr(self.element[0][1]) if is_store else None
        value = self.element.find("SgInitializedName/SgAssignInitializer/*")
        return None if value is None or self.element.get("storage_modifier") else Expr(value)

    @property
    def is_unparsed(self) -> bool:
        """A procedure that nothing has led to."""
        return self.element.tag == UNPARSED

    @property
    def comments(self) -> list[Element]:
        """The comment and cpp lines that hang on it."""
        return [line for line in self.element.iterchildren(COMMENT) if (line.text or "").strip()]

    @property
    def is_leftover(self) -> bool:
        return bool(self.element.get("leftover"))

    @property
    def place(self) -> Element:
        """The statement of the tree that it is, or is a changed copy of."""
        return self.element if self.origin is None else self.origin

    @property
    def pragmas(self) -> Sequence[Element]:
        """Those that go before it."""
        return directives_before(self.place) if self.directives is None else self.directives

    def twin(self) -> Self:
        """A copy to take its place."""
        return type(self)(duplicate(self.element), self.place, self.directives)

    def as_leftover(self) -> Self:
        """A copy that later steps of the same directive pass over."""
        twin = self.twin()
        twin.element.set("leftover", "1")
        return twin

    def walk(self) -> Iterator["Statement"]:
        """This statement and every one inside it, in source order."""
        yield self
        blocks = set(self.element.iter(BLOCK))
        for inner in self.element.iterdescendants() if blocks else ():
            if inner.tag == ELSEWHERE or (inner.getparent() in blocks and inner.tag not in (COMMENT, PRAGMA)):
                yield view(inner)

    def loops(self) -> Iterator["Loop"]:
        inside = map(view, self.element.iterdescendants("SgFortranDo", "SgForStatement"))
        return (statement for statement in chain([self], inside) if isinstance(statement, Loop))


class Assignment(Statement):
    description = "an assignment"

    @property
    def target(self) -> Expr:
        return Expr(self.element[0][0])

    @property
    def value(self) -> Expr:
        return Expr(self.element[0][1])


class Call(Statement):
    description = "a call"

    @property
    def name(self) -> str:
        return next(self.element[0][0].iter("SgFunctionRefExp"), self.element[0][0]).get("name", "")

    @property
    def arguments(self) -> list[Expr]:
        return [Expr(argument) for argument in self.element[0][1]]


class If(Statement):
    description = "an IF"

    @property
    def condition(self) -> Expr:
        return Expr(self.element[0][0])

    @property
    def then(self) -> list[Statement]:
        return self.blocks[0]

    @property
    def otherwise(self) -> list[Statement]:
        """An ELSE IF is the one statement here."""
        return [*self.blocks, []][1]


class AnyLoop(Statement):
    description = "a loop"

    @property
    def block(self) -> Element:
        return next(self.element.iterchildren(BLOCK))

    @property
    def body(self) -> list[Statement]:
        return self.blocks[0]

    def with_body(self, body: Iterable[Statement]) -> Self:
        """A copy that keeps this loop's spelling, comments, label and name."""
        element, old, new = (
            node(str(self.element.tag), **dict(self.element.items())),
            self.block,
            block_of(body),
        )
        new.attrib.update(old.attrib)
        element.extend([new if part is old else duplicate(part) for part in self.element])
        return type(self)(element, self.place)


class WhileLoop(AnyLoop):
    description = "a while loop"

    @property
    def condition(self) -> Expr:
        return Expr(self.element[0][0])


class ForLoop(AnyLoop):
    """C's `for`, whether or not it counts."""

    description = "a for loop"

    @property
    def test(self) -> Expr | None:
        return Expr(self.element[1][0]) if self.element[1].tag == "SgExprStatement" else None

    @property
    def advance(self) -> Statement | None:
        """Its third clause, as a statement."""
        clause = self.element[2]
        return None if clause.tag == NULL else Statement(node("SgExprStatement", clause))


class Loop(AnyLoop):
    """A counted loop."""

    description = "a counted loop"

    @property
    def bounds(self) -> list[Expr]:
        """The start, the limit and the step, as its header has them."""
        step = Expr.of(1) if self.element[2].tag == NULL else Expr(self.element[2])
        return [Expr(self.element[0][1]), Expr(self.element[1]), step]

    @property
    def index(self) -> Expr:
        return Expr(self.element[0][0])

    def range_of(self, bounds: Sequence[Expr]) -> Range:
        """Its range, if its header had these bounds."""
        return Range(self.index, bounds[0], bounds[1], bounds[2])

    @property
    def range(self) -> Range:
        return self.range_of(self.bounds)

    @property
    def start(self) -> Expr:
        return self.range.start

    @property
    def stop(self) -> Expr:
        """The last value that the index may take."""
        return self.range.stop

    @property
    def step(self) -> Expr:
        return self.range.step

    def replaced(self, range: Range | None = None, body: Iterable[Statement] | None = None) -> Self:
        """A copy with another range or body. It keeps this loop's spelling, comments, label and name."""
        twin = type(self)(duplicate(self.element), self.element) if body is None else self.with_body(body)
        if range:
            self._put_range(twin.element, range)
        return twin

    def _put_range(self, element: Element, range: Range) -> None:
        is_implied = range.step.value == 1 and Expr(element[2]).value != 1
        step = node(NULL) if is_implied else range.step.copy()
        element[:3] = [node("SgAssignOp", range.index.copy(), range.start.copy()), range.stop.copy(), step]

    @property
    def declares_index(self) -> bool:
        return self.element[0].find("SgVariableDeclaration") is not None

    def setting_index(self, value: Expr) -> Statement:
        """A statement that gives the index a value, outside this loop."""
        return assignment(self.index, value)


class CountingForLoop(Loop, ForLoop):
    """A `for` loop that has the shape of a counted one. `Facts.count_obstacle` says whether it is one."""

    @property
    def header(self) -> for_header.Header:
        header = for_header.read(self.element)
        assert header
        return header

    @property
    def bounds(self) -> list[Expr]:
        header = self.header
        return [header.start, header.limit, header.amount]

    @property
    def index(self) -> Expr:
        return self.header.index

    def range_of(self, bounds: Sequence[Expr]) -> Range:
        return self.header.range_of(*bounds)

    @property
    def range(self) -> Range:
        header = self.header
        return header.range_of(header.start, header.limit, header.amount)

    def _put_range(self, element: Element, range: Range) -> None:
        for_header.write(element, range)

    def setting_index(self, value: Expr) -> Statement:
        declaration = for_header.declaring(self.element, value)
        return assignment(self.index, value) if declaration is None else Statement(declaration)


class Procedure(Statement):
    """A subroutine, a function or a main program."""

    description = "a procedure"

    @property
    def name(self) -> str:
        return self.element.get("name", "")

    @property
    def host(self) -> Statement | None:
        """The module or procedure that it is in."""
        return next(map(view, self.element.iterancestors(*PROGRAM_UNITS)), None)

    @property
    def full_name(self) -> str:
        """With those of its hosts, as `module::name`."""
        units = [self.element, *self.element.iterancestors(*PROGRAM_UNITS)]
        return "::".join(unit.get("name", "") for unit in reversed(units))

    @property
    def parameters(self) -> list[str]:
        return [name.get("name", "") for name in self.element.iterfind("SgFunctionParameterList/*")]

    @property
    def has_body(self) -> bool:
        """Unlike a prototype or an interface."""
        is_interface = next(self.element.iterancestors("SgInterfaceBody"), None) is not None
        return not is_interface and self.element.find("SgFunctionDefinition") is not None

    @property
    def is_static(self) -> bool:
        """Whether C keeps it to its own file."""
        name = self.name
        namesakes = (self.element, *self.element.itersiblings(*PROCEDURES, preceding=True))
        return any(e.get("name") == name and e.get("storage_modifier") == "3" for e in namesakes)

    @property
    def blocks(self) -> list[list[Statement]]:
        blocks = self.element.iterfind(f"SgFunctionDefinition/{BLOCK}")
        return [[view(child) for child in statements_of(block)] for block in blocks]

    @property
    def body(self) -> list[Statement]:
        """With its declarations, and the procedures that it contains."""
        return [statement for block in self.blocks for statement in block]

    @property
    def own_statements(self) -> list[Statement]:
        """At any depth, but not those of the procedures and interfaces in it."""
        inside = (s for top in self.body if not top.is_unparsed for s in top.walk())
        own = (s for s in inside if not isinstance(s, Procedure))
        return [s for s in own if next(s.element.iterancestors(*PROCEDURES)) is self.element]


@dataclass(frozen=True)
class Region:
    """The statements between `!$xev ... begin` and `!$xev end`, or else the one after the directive."""

    parts: Sequence[Sequence[Statement]]
    """More than one where the block was continued by `!$xev end ... begin`."""
    description: ClassVar[str] = "statements"

    @property
    def statements(self) -> list[Statement]:
        return [statement for part in self.parts for statement in part]


_EXPRESSIONS: dict[object, type[Statement]] = {"SgAssignOp": Assignment, "SgFunctionCallExp": Call}
_VIEWS: dict[object, Callable[[Element], type[Statement]]] = {
    "SgExprStatement": lambda element: _EXPRESSIONS.get(element[0].tag if len(element) else "", Statement),
    "SgFortranDo": lambda element: AnyLoop if element[0].tag == NULL else Loop,
    "SgForAllStatement": lambda element: AnyLoop if element.get("concurrent") == "1" else Statement,
    "SgForStatement": lambda element: CountingForLoop if for_header.read(element) else ForLoop,
    "SgDoWhileStmt": lambda element: AnyLoop,
    "SgWhileStmt": lambda element: WhileLoop,
    "SgIfStmt": lambda element: If,
    **dict.fromkeys(PROCEDURES, lambda element: Procedure),
}


def view(element: Element) -> Statement:
    """The most specific view that fits."""
    return _VIEWS[element.tag](element)(element) if element.tag in _VIEWS else Statement(element)


def down_to_loops(statements: Iterable[Statement]) -> Iterator[Statement]:
    """These, and those inside them but not inside a loop. An else-if chain is too deep for recursion."""
    pending = list(statements)[::-1]
    while pending:
        yield (statement := pending.pop())
        if not isinstance(statement, AnyLoop):
            pending += reversed([inner for block in statement.blocks for inner in block])


def block_of(statements: Iterable[Statement]) -> Element:
    """A new block. Comment lines, and directives that no rule has taken, travel with their statements."""
    block = node(BLOCK)
    for statement in statements:
        place = statement.place
        block.extend([*map(duplicate, statement.pragmas), duplicate(statement.element)])
        if all(later.tag in (COMMENT, PRAGMA) for later in place.itersiblings()):
            for closing in map(duplicate, place.itersiblings(COMMENT)):
                closing.set("pos", AFTER)
                block[-1].append(closing)
    return block


def assignment(target: Expr, value: Operand) -> Assignment:
    return Assignment(node("SgExprStatement", Expr.operation("SgAssignOp", target, value).element))


def branch(condition: Expr, then: Iterable[Statement], otherwise: Iterable[Statement] = ()) -> If:
    blocks = [block_of(then), block_of(otherwise)]
    if len(blocks[1]) == 1 and blocks[1][0].tag == "SgIfStmt" and blocks[1][0].get("then") != "0":
        blocks[1][0].set("end", "0")
        blocks[1].set("braces", "0")
    test = node("SgExprStatement", condition.copy())
    return If(node("SgIfStmt", test, *blocks[: 1 + bool(len(blocks[1]))], end="1", then="1"))
