"""Typed views of statements, which hide child positions. A view never changes the tree that it shows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import ClassVar

from xevolver.tree.expr import Expr, Operand, duplicate, node
from xevolver.tree.vocabulary import AFTER, BLOCK, COMMENT, NULL, PRAGMA, STATEMENT_LISTS, Element


def statements_of(block: Element) -> list[Element]:
    return [child for child in block if child.tag not in (COMMENT, PRAGMA)]


def statement_of(element: Element) -> Element:
    """The statement that this is, or is part of. An element outside any stands for itself."""
    for node in (element, *element.iterancestors()):
        if (parent := node.getparent()) is not None and parent.tag in STATEMENT_LISTS:
            return node
    return element


@dataclass(frozen=True)
class Statement:
    """Any statement, with the statements inside it."""

    element: Element
    origin: Element | None = field(default=None, compare=False)
    """For a changed copy, the statement that it stands for."""
    description: ClassVar[str] = "a statement"

    @property
    def blocks(self) -> list[list["Statement"]]:
        """The statement lists directly inside."""
        return [[view(child) for child in statements_of(block)] for block in self.element.iterchildren(BLOCK)]

    def walk(self) -> Iterator["Statement"]:
        """This statement and every one inside it, in source order."""
        yield self
        for inner in self.element.iterdescendants():
            parent = inner.getparent()
            if parent is not None and parent.tag == BLOCK and inner.tag not in (COMMENT, PRAGMA):
                yield view(inner)

    def loops(self) -> Iterator["Loop"]:
        return (statement for statement in self.walk() if isinstance(statement, Loop))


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


class WhileLoop(AnyLoop):
    description = "a DO WHILE loop"

    @property
    def condition(self) -> Expr:
        return Expr(self.element[0][0])


@dataclass(frozen=True)
class Range:
    """An index and the values that it takes. `stop` is inclusive."""

    index: Expr
    start: Expr
    stop: Expr
    step: Expr

    @staticmethod
    def of(index: Expr, start: Operand, stop: Operand, step: Operand = 1) -> "Range":
        return Range(index, Expr.of(start), Expr.of(stop), Expr.of(step))


class Loop(AnyLoop):
    """A counted loop."""

    description = "a counted loop"

    @property
    def index(self) -> Expr:
        return Expr(self.element[0][0])

    @property
    def start(self) -> Expr:
        return Expr(self.element[0][1])

    @property
    def stop(self) -> Expr:
        return Expr(self.element[1])

    @property
    def step(self) -> Expr:
        return Expr.of(1) if self.element[2].tag == NULL else Expr(self.element[2])

    @property
    def range(self) -> Range:
        return Range(self.index, self.start, self.stop, self.step)

    def replaced(self, range: Range | None = None, body: Iterable[Statement] | None = None) -> "Loop":
        """A copy with another range or body. It keeps this loop's spelling, comments, label and name."""
        element = duplicate(self.element)
        if range:
            step = node(NULL) if range.step.value == 1 and element[2].tag == NULL else range.step.copy()
            element[:3] = [
                node("SgAssignOp", range.index.copy(), range.start.copy()),
                range.stop.copy(),
                step,
            ]
        if body is not None:
            element.replace(element[3], block_of(body))
        return Loop(element, self.element)

    def as_leftover(self) -> "Loop":
        """A copy that later steps of the same directive pass over."""
        element = duplicate(self.element)
        element.set("leftover", "1")
        return Loop(element)


@dataclass(frozen=True)
class Region:
    """The statements between `!$xev ... begin` and `!$xev end`, or else the one after the directive."""

    parts: Sequence[Sequence[Statement]]
    """More than one where the block was continued by `!$xev end ... begin`."""
    description: ClassVar[str] = "statements"

    @property
    def statements(self) -> list[Statement]:
        return [statement for part in self.parts for statement in part]


def view(element: Element) -> Statement:
    """The most specific view that fits."""
    tag = element.tag
    if tag == "SgExprStatement" and len(element):
        views = {"SgAssignOp": Assignment, "SgFunctionCallExp": Call}
        return views.get(str(element[0].tag), Statement)(element)
    if tag == "SgFortranDo":
        return AnyLoop(element) if element[0].tag == NULL else Loop(element)
    if tag == "SgForAllStatement" and element.get("concurrent") == "1":
        return AnyLoop(element)
    return {"SgIfStmt": If, "SgWhileStmt": WhileLoop}.get(str(tag), Statement)(element)


def block_of(statements: Iterable[Statement]) -> Element:
    """A new block. Comment lines, and directives that no rule has taken, travel with their statements."""
    block = node(BLOCK)
    for statement in statements:
        place = statement.element if statement.origin is None else statement.origin
        directives = takewhile(lambda earlier: earlier.tag == PRAGMA, place.itersiblings(preceding=True))
        block.extend([*map(duplicate, reversed(list(directives))), duplicate(statement.element)])
        if all(later.tag in (COMMENT, PRAGMA) for later in place.itersiblings()):
            for closing in map(duplicate, place.itersiblings(COMMENT)):
                closing.set("pos", AFTER)
                block[-1].append(closing)
    return block


def assignment(target: Expr, value: Operand) -> Assignment:
    return Assignment(node("SgExprStatement", Expr.operation("SgAssignOp", target, value).element))
