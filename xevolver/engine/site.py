"""What a rule is given to build new code with. Nothing here changes the tree."""

import re
import textwrap
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import TypeAlias

from xevolver.analysis.facts import Assumptions, Facts
from xevolver.engine.choices import Choices, Option
from xevolver.engine.edits import Change
from xevolver.engine.main_program import MainProgram, put_first
from xevolver.engine.placed import directives_of
from xevolver.engine.project import Project
from xevolver.engine.ranges import Ranges
from xevolver.engine.settings import Settings
from xevolver.engine.splice import splice
from xevolver.tree.cpp import comment_type, lines_beside, put_lines_around
from xevolver.tree.diagnostics import Place, Refusal
from xevolver.tree.expansion import Expansions
from xevolver.tree.expr import Expr, duplicate, substitute, twins_of, variables_in
from xevolver.tree.linear import code_shape
from xevolver.tree.memory import Finder
from xevolver.tree.program import Program
from xevolver.tree.range import Range
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import (
    Loop,
    Procedure,
    Region,
    Statement,
    block_of,
    statement_of,
    statements_of,
    view,
)
from xevolver.tree.vocabulary import AFTER, BEFORE, COMMENT, PRAGMA, CommentType, Element
from xevolver.tree.writer import Fresh

Hole: TypeAlias = Expr | int | str | Statement | Region | Iterable[Statement]
Replacement: TypeAlias = Expr | Sequence[Statement]


@dataclass(frozen=True)
class Label:
    """A new place to jump to."""

    jump: Statement
    landing: Statement


def _views(block: Element) -> list[Statement]:
    return [view(element) for element in statements_of(block)]


@cache
def _pragmas_naming(word: str) -> Finder:
    return lambda code: (
        own for own in code.iter(PRAGMA) if len(own) and word in own[0].get("pragma", "").lower()
    )


class Site:
    """The place where a rule applies."""

    def __init__(
        self,
        program: Program,
        at: Element,
        assumed: Assumptions,
        settings: Settings = Settings(),  # noqa: B008
        is_automatic: bool = False,
    ) -> None:
        self.settings = settings
        self.is_automatic = is_automatic
        """Under `kernel` or `--auto`: None or a refusal passes the step on to the loops inside."""
        self.program = program
        self._writer = program.writer
        self._at = at
        self._expansions = cache(program.expander.of_statement)
        self.facts = Facts.around(program, at, assumed)
        self.ranges = Ranges(program, self.facts, at, self.fresh)
        self.is_c = program.is_c
        self.wide_integer = self._writer.wide_type
        """The spelling of a signed 64-bit type."""
        self.undeclared: list[Fresh] = []
        """The engine declares these once the rule has succeeded."""
        self.absorbed: list[Statement] = []
        """Statements after the target that the rule's result replaces too."""
        self.choices = Choices()
        self._assumed = assumed
        self._others = {at: self}
        self._preview = program.preview

    @cached_property
    def project(self) -> Project:
        project: Project = self.program.project()
        return project

    def at(self, code: Expr | Statement) -> "Site":
        """The site of the statement that holds other code, in any file: for building its replacement."""
        statement = statement_of(code.element)
        if statement not in self._others:
            file = self.project.file_of(code)
            program = file.program if file else self.program
            other = Site(program, statement, self._assumed, self.settings, self.is_automatic)
            other.project, other._others, other.choices = self.project, self._others, self.choices
            other._preview = self._preview
            self._others[statement] = other
        return self._others[statement]

    def choose(self, name: str, options: Sequence[Option]) -> Option:
        """A decision for `xevolver tune`. Untuned it is the first option, so put the best guess there."""
        return self.choices.choose(name, options)

    def finished(self, procedure: Procedure) -> "tuple[Site, Procedure] | None":
        """A procedure of any file as it will be once its directives are applied, if that is known."""
        file = self.project.file_of(procedure)
        if file is None or self._preview is None:
            return None if file is None else (self.at(next(iter(procedure.body), procedure)), procedure)
        found = self._preview(file.path, procedure.full_name)
        if found is None:
            return None
        program, procedure = found
        start = next(iter(procedure.body), procedure).element
        return Site(program, start, Assumptions(), self.settings), procedure

    def clauses_around(self, name: str) -> list[str]:
        """The arguments of a clause, in the directives that enclose the target and are not yet applied."""
        naming = self.program.memory.listed(self.program.root, _pragmas_naming(name))
        blocks = {pragma.getparent() for pragma in naming}
        return [
            str(argument)
            for inner, block in pairwise((self._at, *self._at.iterancestors()))
            if block in blocks
            for directive in directives_of(block)
            for clause in directive.clauses
            if clause.name == name and any(inner in part for part in directive.targets())
            for argument in clause.arguments
        ]

    def located(self, place: Place) -> Place:
        """With its path, if it is in another file."""
        return self.project.located(place) if "project" in vars(self) else place

    def text(self, code: Expr | Statement) -> str:
        """An expression, or a statement's first line, as source."""
        return self._writer.spell(code.element)

    def statements(self, source: str, **holes: Hole) -> list[Statement]:
        """Parse source. `{name}` stands for an expression or text, or on its own line for statements."""
        source, trees = _filled(textwrap.dedent(source), holes)
        return _views(self._writer.snippet(source, trees, self._at))

    def expression(self, source: str, **holes: Expr | int | str) -> Expr:
        source, trees = _filled(source, holes)
        expressions = {name: tree for name, tree in trees.items() if not isinstance(tree, list)}
        return Expr(self._writer.expression(source, expressions, self._at))

    def string(self, text: str) -> Expr:
        """A string literal, quoted as the language needs."""
        return Expr(self._writer.string(text))

    def key(self, name: str) -> str:
        """Equal for spellings of one name."""
        return self.program.key(name)

    def intrinsic(self, name: str, *arguments: Expr | int) -> Expr:
        return self._writer.intrinsic(name, [Expr.of(argument) for argument in arguments], self._at)

    def are_alike(self, first: Sequence[Statement], second: Sequence[Statement]) -> bool:
        """Whether they are the same code, but for layout, comments and the way that subscripts are summed."""
        return list(map(self._shape, first)) == list(map(self._shape, second))

    def _shape(self, statement: Statement) -> list[object]:
        """With what its macros expand to, where the brackets round an argument may matter."""
        expander = self.program.expander
        shapes: list[object] = [code_shape(statement.element, self.key)]
        for inner in statement.walk():
            found = expander.of_statement(inner.element)
            if isinstance(found, Expansions):
                shapes += (code_shape(line, self.key) for line in found.lines)
            elif found:
                shapes.append(expander.spell(inner.element, is_statement=True))
        return shapes

    def sealed(self, expression: Expr) -> Expr:
        """An expression of the tree, fit to be an operand whatever its macros expand to."""
        return self.program.expander.sealed(expression)

    def type_of(self, expression: Expr) -> str | None:
        """The spelling of a scalar's type, if it is known."""
        return self._writer.type_spelling(expression.element, self._place_of(expression))

    def in_kind(self, value: Expr, use: Expr) -> Expr:
        """An integer, converted to the type of a variable."""
        return self._writer.in_kind(value, use, self._place_of(use))

    def _place_of(self, expression: Expr) -> Element:
        is_in_tree = expression.element.getroottree().getroot() is self.program.root
        return expression.element if is_in_tree else self._at

    def fresh(self, stem: str, type: Expr | str, length: int = 0) -> Expr:
        """A new, declared variable. `type` is a type's spelling, or an expression of that type.

        With a `length` it is an array whose subscripts start at 0.
        """
        spelling = type if isinstance(type, str) else self.type_of(type)
        if spelling is None:
            assert isinstance(type, Expr)
            missing = self.program.missing_fact(type.element, self._at)
            cause = f"it is in {missing}, which was not found" if missing else "it is not a known scalar type"
            raise Refusal(f"a new variable needs the type of {self.text(type)}, but {cause}", self._at)
        self.undeclared.append(Fresh(self._writer.fresh_name(stem, self._at), spelling, length))
        self._writer.announce(self.undeclared[-1], self._at)
        return Expr.variable(self.undeclared[-1].name)

    def fresh_name(self, stem: str) -> Expr:
        """A name that clashes with nothing, for the rule to declare."""
        return Expr.variable(self._writer.fresh_name(stem, self._at))

    def local_block(self, variables: Iterable[Expr], statements: Iterable[Statement]) -> list[Statement]:
        """Declare these fresh variables around the statements, and not in the procedure."""
        names = {variable.name for variable in variables}
        taken = [fresh for fresh in self.undeclared if fresh.name in names]
        self.undeclared = [fresh for fresh in self.undeclared if fresh.name not in names]
        block = block_of(statements)
        return _views(self._writer.local_block(taken, block, self._at) if taken else block)

    def scoped(self, statements: Iterable[Statement]) -> list[Statement]:
        """In braces if they declare anything, so that they can stand beside other code."""
        return _views(self._writer.scoped(block_of(statements)))

    def absorb(self, statement: Statement) -> None:
        """Have the result replace this statement too. It must follow the target, or the last one absorbed."""
        self.absorbed.append(statement)

    def main_program(self) -> MainProgram:
        """It refuses unless the target is one of the main program's outermost statements."""
        return MainProgram(self.program, self._at)

    def support(self, name: str, source: str) -> Change:
        """Have the file start with the source of a procedure or reduction, unless it has one of that name."""

        def change() -> None:
            top = self.program.root[0]
            is_declared = top.xpath("*/SgPragma[contains(@pragma, $start)]", start=f"reduction({name}:")
            if not is_declared and name not in map(self.key, top.xpath("*/@name")):
                put_first(source, self.program)

        return Change(change)

    def are_said_apart(self, one: str, other: str) -> bool:
        """Whether `assume(noalias(...))` names both."""
        return frozenset(map(self.key, (one, other))) in self._assumed.distinct

    def label(self) -> Label:
        jump, landing = self._writer.landing(self._at)
        return Label(Statement(jump), Statement(landing))

    def copy(
        self,
        statements: Sequence[Statement],
        values: Mapping[Symbol, Expr] | None = None,
        replacing: Mapping[Element, Replacement] | None = None,
        remarks: bool = True,
        is_only_copy: bool = False,
    ) -> list[Statement]:
        """A copy of statements of the tree, with labels and construct names of its own.

        `values` replace variables, and `replacing` replaces expressions or statements inside.
        Without `remarks`, plain comments and blank lines are left out. The only copy in the result may
        keep its labels and names.
        """
        block = block_of(statements)
        twins: dict[Element, Element] = {}
        for original, twin in zip(statements, statements_of(block), strict=True):
            twins.update(twins_of(original.element, twin))
        self._substitute_all(statements, values or {}, replacing or {}, twins)
        for old, new in (replacing or {}).items():
            if old in twins:
                self._replace(twins[old], new, twins)
        if not remarks:
            self._drop_remarks(block)
        self._writer.relabel(block, self._at, is_only_copy)
        return _views(block)

    def edited(
        self,
        statements: Sequence[Statement],
        changes: Mapping[Element, Callable[[Statement], Sequence[Statement]]],
    ) -> list[Statement]:
        """The one copy of these statements, with some in or among them replaced, innermost first."""
        block = block_of(statements)
        pairs = zip(statements, statements_of(block), strict=True)
        twins = [pair for old, new in pairs for pair in zip(old.element.iter(), new.iter(), strict=False)]
        for original, twin in reversed(twins):
            if original in changes:
                splice([twin], changes[original](view(twin)), [], self.program)
        return _views(block)

    def substituted(
        self, expression: Expr, values: Mapping[Symbol, Expr], replacing: Mapping[Element, Expr]
    ) -> Expr:
        """As `copy`, for an expression of the tree."""
        holder = Expr.operation("SgUnaryAddOp", expression).element
        twins = twins_of(expression.element, holder[0])
        self._substitute_all([Statement(expression.element)], values, replacing, twins)
        for old in twins.keys() & replacing.keys():
            self._replace(twins[old], replacing[old], twins)
        return Expr(holder[0])

    def _require_uncaptured(
        self, value: Expr, symbol: Symbol, use: Element, copied: Container[Element]
    ) -> None:
        for name in (variable.get("name", "") for variable in variables_in(value.element)):
            meant = self.program.symbol(name, use)
            is_inner = meant.definition in copied or self.program.declaring_element(meant) in copied
            if is_inner and meant is not symbol:
                message = f"a declaration hides the {name} that would stand for {symbol.name}"
                raise Refusal(message, use, "rename it")

    def _substitute_all(
        self,
        code: Sequence[Statement],
        values: Mapping[Symbol, Expr],
        but: Container[Element],
        twins: Mapping[Element, Element],
    ) -> None:
        if not values:
            return
        lines = (statement_of(inner.element) for statement in code for inner in statement.walk())
        has_macros = any(map(self.program.expander.of_statement, lines))
        for symbol, uses in self.facts.uses_of(values, code).items():
            for use in uses:
                if use not in but:
                    self._require_uncaptured(values[symbol], symbol, use, twins)
                    self._substitute(use, twins[use], values[symbol], has_macros)

    def _substitute(self, use: Element, twin: Element, value: Expr, has_macros: bool) -> None:
        key = self.program.key
        if value.name:
            if key(value.name) != key(use.get("name", "")):
                twin.set("name", value.name)
            return
        if use.tag == "SgInitializedName":
            raise Refusal(f"{use.get('name')} is declared here, where it would become a value", use)
        own = Expr(value.copy())
        for name in own.element.iter("SgVarRefExp"):  # Keep each use's letter case.
            if key(name.get("name", "")) == key(use.get("name", "")):
                name.set("name", use.get("name", ""))
        if has_macros and self._expansions(statement_of(use)) and self._is_beside_macro(use):
            twin.set("paren", "1")
        substitute(twin, own, lambda folded: self._writer.in_kind(folded, Expr(use), use))

    def _is_beside_macro(self, use: Element) -> bool:
        """A macro may not bracket its argument, or itself."""
        for outer in use.iterancestors():
            if outer.tag == "SgFunctionCallExp" and self.program.expander.used_by(outer[0]):
                return True
        return bool(
            self.program.expander.used_by(*use.itersiblings(), *use.itersiblings(preceding=True))
        ) and str(next(use.iterancestors()).tag).endswith("Op")

    def _replace(self, twin: Element, new: Replacement, twins: Mapping[Element, Element]) -> None:
        """Statements of the tree among the new ones stand for their copies."""
        parent = next(twin.iterancestors())
        if isinstance(new, Expr):
            parent.replace(twin, new.copy())
            return
        block = self._writer.scoped(
            block_of(Statement(twins.get(s.element, s.element), None, s.directives) for s in new)
        )
        self._writer.settle([twin], block)
        put_lines_around(block, lines_beside(twin, BEFORE), lines_beside(twin, AFTER))
        parent[parent.index(twin) : parent.index(twin) + 1] = list(block)

    def _drop_remarks(self, block: Element) -> None:
        for comment in list(block.iter(COMMENT)):
            is_remark = (
                comment_type(comment) <= CommentType.BLANK and self.program.loose_code(comment) is None
            )
            if is_remark and not comment.get("within") and "$xev" not in (comment.text or "").lower():
                next(comment.iterancestors()).remove(comment)

    def loop_like(
        self,
        loop: Loop,
        range: Range | None,
        body: Iterable[Statement],
        directives_of: Loop | bool = True,
        private: Iterable[Expr] = (),
        keeps_name: bool = False,
    ) -> Loop:
        """A new loop that is spelt like this one, without its labels and its name.

        It has this loop's directives, none, or those of another, and they make the `private` variables so.
        """
        twin = loop.replaced(range, body)
        self._writer.disown(twin.element, keeps_name)
        model = directives_of if isinstance(directives_of, Loop) else loop if directives_of else None
        known = self.facts.directives(model).names if model else set()
        names = dict.fromkeys(variable.name for variable in private if variable.name.lower() not in known)
        return self._writer.with_directives(twin, loop, model, list(names))

    def directed(
        self, statement: Statement, *before: str, after: Sequence[str] = (), replacing: bool = False
    ) -> Statement:
        """A copy with directives next to it, such as `omp parallel do`, or in Fortran `!NEC$ ivdep`.

        Only Fortran gets those `after` it: the ends of constructs. With `replacing`, a loop loses its own
        OpenMP and OpenACC directives.
        """
        for text in (text for text in (*before, *after) if text.startswith(("omp ", "acc "))):
            if macro := self.program.expander.macros.among_keywords(text):
                raise Refusal(f"the macro {macro} would replace that word in `{text}`", hint="rename it")
        return self._writer.directed(statement, before, after, replacing)

    def bottom_tested(self, condition: Expr, body: Iterable[Statement]) -> Statement:
        """A loop that runs the body, and then again while the condition holds."""
        return self._writer.bottom_tested(condition, block_of(body))


def _filled(source: str, holes: Mapping[str, Hole]) -> tuple[str, dict[str, Element | list[Element]]]:
    """Text goes straight into the source; everything else is a tree to be put in after parsing."""
    trees: dict[str, Element | list[Element]] = {}
    for name, value in holes.items():
        if isinstance(value, Expr | int):
            trees[name] = duplicate(Expr.of(value).element)
        elif isinstance(value, Statement | Region):
            trees[name] = list(block_of(value.statements if isinstance(value, Region) else [value]))
        elif not isinstance(value, str):
            trees[name] = list(block_of(value))
    texts = {name: value for name, value in holes.items() if isinstance(value, str)}
    return re.sub(r"\{(\w+)\}", lambda found: texts.get(found[1], found[0]), source), trees
