"""What a rule is given to build new code with. Nothing here changes the tree."""

import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from xevolver.analysis.facts import Assumptions, Facts
from xevolver.tree.cpp import comment_type
from xevolver.tree.expr import Expr, duplicate, substitute
from xevolver.tree.program import Fresh, Grouping, Needs, Program
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Loop, Range, Region, Statement, block_of, statement_of, statements_of, view
from xevolver.tree.vocabulary import COMMENT, CommentType, Element

Hole: TypeAlias = Expr | int | str | Statement | Region | Iterable[Statement]


@dataclass(frozen=True)
class Label:
    """A new place to jump to."""

    jump: Statement
    landing: Statement


class Site:
    """The place where a rule applies."""

    def __init__(self, program: Program, at: Element, assumed: Assumptions) -> None:
        self._program = program
        self._at = at
        self.facts = Facts(program, at, assumed)
        self.undeclared: list[Fresh] = []
        """The engine declares these once the rule has succeeded."""

    def text(self, code: Expr | Statement) -> str:
        """An expression, or a statement's first line, as source."""
        return self._program.spell(code.element)

    def statements(self, source: str, **holes: Hole) -> list[Statement]:
        """Parse source. `{name}` stands for an expression or text, or on its own line for statements."""
        source, trees = _filled(textwrap.dedent(source), holes)
        return [view(element) for element in statements_of(self._program.snippet(source, trees, self._at))]

    def expression(self, source: str, **holes: Expr | int | str) -> Expr:
        source, trees = _filled(source, holes)
        expressions = {name: tree for name, tree in trees.items() if not isinstance(tree, list)}
        return Expr(self._program.expression(source, expressions, self._at))

    def string(self, text: str) -> Expr:
        """A string literal, quoted as the language needs."""
        return Expr(self._program.string(text))

    def fresh(self, stem: str, type: Expr | str) -> Expr:
        """A new, declared variable. `type` is a type's spelling, or a variable of that type."""
        self.undeclared.append(Fresh(self._program.fresh_name(stem, self._at), type))
        return Expr.variable(self.undeclared[-1].name)

    def local_block(self, variables: Iterable[Expr], statements: Iterable[Statement]) -> Statement:
        """Declare these fresh variables around the statements, and not in the procedure."""
        names = {variable.name for variable in variables}
        taken = [fresh for fresh in self.undeclared if fresh.name in names]
        self.undeclared = [fresh for fresh in self.undeclared if fresh.name not in names]
        return Statement(self._program.local_block(taken, block_of(statements), self._at))

    def label(self) -> Label:
        jump, landing = self._program.landing(self._at)
        return Label(Statement(jump), Statement(landing))

    def copy(
        self,
        statements: Sequence[Statement],
        values: Mapping[Symbol, Expr] | None = None,
        jumps: Mapping[Element, Label] | None = None,
        remarks: bool = True,
    ) -> list[Statement]:
        """A second copy of statements of the tree, with labels and construct names of its own.

        `values` replace variables, and the statements in `jumps` become jumps to those labels.
        Without `remarks`, plain comments and blank lines are left out.
        """
        block = block_of(statements)
        twins: dict[Element, Element] = {}
        for original, twin in zip(statements, statements_of(block), strict=True):
            twins.update(zip(original.element.iter(), twin.iter(), strict=False))
        for symbol, value in (values or {}).items():
            for use in self.facts.uses(symbol, statements):
                self._replace(use, twins[use], value)
        for jump, label in (jumps or {}).items():
            if jump in twins:
                _become(twins[jump], label.jump.element)
        if not remarks:
            self._drop_remarks(block)
        self._program.relabel(block, self._at)
        return [view(element) for element in statements_of(block)]

    def _replace(self, use: Element, twin: Element, value: Expr) -> None:
        if value.name:
            if self._program.key(value.name) != self._program.key(use.get("name", "")):
                twin.set("name", value.name)
            return
        own = Expr(value.copy())
        for name in own.element.iter("SgVarRefExp"):  # Keep each use's letter case.
            if self._program.key(name.get("name", "")) == self._program.key(use.get("name", "")):
                name.set("name", use.get("name", ""))
        if self._program.expansions(statement_of(use)):
            twin.set("paren", "1")  # A macro may not bracket its argument.
        substitute(twin, own, lambda folded: self._program.in_kind(folded, Expr(use), self._at))

    def _drop_remarks(self, block: Element) -> None:
        for comment in list(block.iter(COMMENT)):
            is_remark = (
                comment_type(comment) <= CommentType.BLANK and self._program.loose_code(comment) is None
            )
            if is_remark and not comment.get("within") and "$xev" not in (comment.text or "").lower():
                next(comment.iterancestors()).remove(comment)

    def loop_like(self, loop: Loop, range: Range, body: Iterable[Statement]) -> Loop:
        """A loop to stand beside this one: spelt like it, with its directives, without its label or name."""
        twin = loop.replaced(range, body)
        self._program.disown(twin.element)
        return twin

    def group(self, loop: Loop, size: int, needs: Needs) -> Grouping | None:
        """Ranges for the loop's iterations in whole groups, and for the rest. None if no group is whole."""
        return self._program.group(loop, size, needs, self.fresh)


def _become(statement: Element, model: Element) -> None:
    statement.tag = model.tag
    statement.attrib.pop("slabel", None)
    statement.attrib.update(model.attrib)


def _filled(source: str, holes: Mapping[str, Hole]) -> tuple[str, dict[str, Element | list[Element]]]:
    """Text goes straight into the source; everything else is a tree to be put in after parsing."""
    trees: dict[str, Element | list[Element]] = {}
    for name, value in holes.items():
        if isinstance(value, Expr | int):
            trees[name] = duplicate(Expr.of(value).element)
        elif not isinstance(value, str):
            listed = (
                value.statements
                if isinstance(value, Region)
                else [value]
                if isinstance(value, Statement)
                else value
            )
            trees[name] = list(block_of(listed))
    texts = {name: value for name, value in holes.items() if isinstance(value, str)}
    return re.sub(r"\{(\w+)\}", lambda found: texts.get(found[1], found[0]), source), trees
