"""For a rule that changes how the whole program starts: questions about the main program, and edits to it."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Any

from xevolver.analysis.accesses import Accesses, nested_statements
from xevolver.analysis.aliasing import Aliasing
from xevolver.analysis.flow import Flow, Point
from xevolver.engine.edits import Change
from xevolver.tree.cpp import comment_type, in_source_order, lines_beside, put_lines_around, unbalanced_line
from xevolver.tree.diagnostics import Refusal
from xevolver.tree.expr import Expr
from xevolver.tree.program import Program
from xevolver.tree.regex import regex
from xevolver.tree.symbols import Symbol
from xevolver.tree.views import Statement, block_of, directives_before, statement_of, statements_of, view
from xevolver.tree.vocabulary import BEFORE, BLOCK, COMMENT, PRAGMA, SPECIFICATIONS, CommentType, Element

_INTRINSIC_TYPES = ("SgTypeInt", "SgTypeFloat", "SgTypeDouble", "SgTypeComplex", "SgTypeBool", "SgTypeString")
_UNCOPYABLE = frozenset("associate conflicting cray equivalenced protected unknown varies volatile".split())
_REGISTER = "6"
_DECLARING_LINE = regex(r"(?i)\s*(#\s*include\b|[!c*]\$\s+(use|integer|real|double|logical|external)\b)")


class MainProgram:
    def __init__(self, program: Program, at: Element) -> None:
        """`at` must be one of its outermost statements."""
        self._program = program
        self._flow = Flow(Accesses(program, frozenset()), Aliasing(program), at)
        unit, self._block = self._flow.unit, self._flow.body
        if unit.tag != "SgProgramHeaderStatement" and not (program.is_c and unit.get("name") == "main"):
            raise Refusal("it is not in the main program", at)
        if at.getparent() is not self._block:
            raise Refusal("it is inside another construct", at)

    @property
    def statements(self) -> list[Statement]:
        own = takewhile(lambda s: s.tag != "SgContainsStatement", statements_of(self._block))
        return list(map(view, own))

    def jumps(self) -> Iterator[tuple[Element, Element]]:
        """Each jump but a return, and the statement that it lands on or block that it lands in."""
        for statement in nested_statements([self._block]):
            for target, point in self._flow.destinations(statement):
                if statement.tag != "SgReturnStmt":
                    yield (
                        statement,
                        target if point is Point.START else next(target.iterchildren(BLOCK), target),
                    )

    def obstacle(self, statement: Statement) -> tuple[Element, str] | None:
        """Text in it that may jump, or that some builds run apart from any statement."""
        for inner in nested_statements([statement.element]):
            if loose := self._flow.hidden_jump(inner):
                return inner, f"this statement may hide a jump: {loose.why}"
        for line in statement.element.iter(COMMENT):
            if (loose := self._program.loose_code(line)) and not loose.is_directive:
                return line, "this line holds code that is there only as text"
        return None

    def directive_lines(self, statement: Statement) -> list[Element]:
        """The OpenMP and OpenACC lines in it and next to it."""
        lines = (*directives_before(statement.element), *statement.element.iter(COMMENT, PRAGMA))
        return [line for line in lines if self._program.is_synchronising(line)]

    def mention(self, pattern: str) -> Element | None:
        """The first name in the file that matches."""
        named = (node for node in self._program.root.iter() if re.match(pattern, node.get("name", ""), re.I))
        return next(named, None)

    # Variables.

    def symbol(self, name: str, at: Statement) -> Symbol:
        return self._program.symbol(name, at.element)

    def is_in_scope(self, symbol: Symbol, statement: Statement) -> bool:
        """Whether its declaration reaches the statement, though another may hide it."""
        entity = symbol.definition
        if not self._program.is_c or entity is None or self._flow.unit not in entity.iterancestors():
            return True
        declaration, home = statement_of(entity), self._program.declaring_element(symbol)
        holders = {statement.element, *statement.element.iterancestors()}
        return home in holders and not holders.isdisjoint((declaration, *declaration.itersiblings()))

    def is_const(self, symbol: Symbol) -> bool:
        """For a C variable, or the elements of an array."""
        program: Any = self._program
        type = program.variables.type_of[symbol] if program.is_c else None
        while type and type.kind.name == "ARRAY":
            type = type.inner
        return bool(type and "const" in type.qualifiers)

    @staticmethod
    def is_register(symbol: Symbol) -> bool:
        definition = symbol.definition
        return definition is not None and statement_of(definition).get("storage_modifier") == _REGISTER

    def type_of(self, name: str, at: Statement) -> str | None:
        return self._program.writer.type_spelling(Expr.variable(name).element, at.element)

    def is_same_variable(self, one: Symbol, other: Symbol) -> bool:
        """Another file's tree has symbols of its own."""
        return self._program.linkage(one) == self._program.linkage(other) != ""

    def storage(self, symbol: Symbol) -> str:
        """`fixed` or `allocatable` if its bytes are its whole value, `pointer` for a C pointer to such."""
        if symbol.flags & _UNCOPYABLE:
            return ""
        program: Any = self._program
        if not program.is_c:
            type = getattr(symbol.owner, "type_of", lambda _: None)(symbol)
            if type is None or type.tag not in _INTRINSIC_TYPES or "pointer" in symbol.flags:
                return ""
            if "allocatable" in symbol.flags:
                return "allocatable" if symbol.shape is not None and type.tag != "SgTypeString" else ""
            return "fixed"
        type = program.variables.type_of[symbol]
        is_pointer = type.kind.name == "POINTER"
        type = type.inner if is_pointer else type
        while type.kind.name == "ARRAY":
            type = type.inner
        return "" if not type.is_number else "pointer" if is_pointer else "fixed"

    def has_variable_size(self, statement: Statement) -> bool:
        """Whether it declares a C array, or a pointer to one, whose size is known only at run time."""
        if not self._program.is_c or not statement.declares:
            return False
        sizes = self._program.array_sizes(statement.element)
        return any(self._flow.accesses.of_expression(size, statement.element) for size in sizes)

    # Edits. They leave labels where they are.

    def _require_unconditional(self, before: Element | None) -> None:
        earlier = list(takewhile(lambda child: child is not before, self._block))
        if (line := unbalanced_line(in_source_order(earlier))) is not None:
            raise Refusal("new code must go where this #if is open", line)

    def insert(self, new: Sequence[Statement], before: Statement | None) -> Change:
        """Before one of its statements and the comments above that, or after the last."""
        anchor = self._block.find("SgContainsStatement") if before is None else before.element
        first = None if anchor is None else [*directives_before(anchor), anchor][0]
        self._require_unconditional(first)

        def change() -> None:
            position = (
                self._block.index(self.statements[-1].element) + 1
                if first is None
                else self._block.index(first)
            )
            self._block[position:position] = list(block_of(new))

        return Change(change)

    def start_with(self, new: Sequence[Statement]) -> Change:
        """Before its first executable statement."""
        is_early = (*SPECIFICATIONS, "SgFortranIncludeLine")
        first = next(s for s in self.statements if self._program.is_c or s.element.tag not in is_early)
        lines = [] if self._program.is_c else lines_beside(first.element, BEFORE)
        while lines and not (
            _DECLARING_LINE.match(lines[-1].text or "") or comment_type(lines[-1]) == CommentType.ENDIF
        ):
            lines.pop()
        if (line := unbalanced_line(lines)) is not None:
            raise Refusal("new code must go where this #if is open", line)
        self._require_unconditional([*directives_before(first.element), first.element][0])

        def change() -> None:
            block, position = (
                block_of(new),
                self._block.index([*directives_before(first.element), first.element][0]),
            )
            put_lines_around(block, lines, [])
            self._block[position:position] = list(block)

        return Change(change)

    def make_writable(self, symbol: Symbol) -> Change:
        """Take `const` and `register` from a C variable, and from those that share its declaration."""

        def change() -> None:
            assert symbol.definition is not None
            own = view(next(symbol.definition.iterancestors()))
            for declaration in self.declared_with(own):
                if declaration.element.get("storage_modifier") == _REGISTER:
                    del declaration.element.attrib["storage_modifier"]
                for entity in declaration.element.iterchildren("SgInitializedName"):
                    for type in entity.xpath(
                        ".//SgModifierType[@cv_modifier=2][not(ancestor::SgAssignInitializer)]"
                    ):
                        del type.attrib["cv_modifier"]

        return Change(change)

    @staticmethod
    def declared_with(statement: Statement) -> list[Statement]:
        """All the declarators of `int a, b;`, each of which is a statement."""
        first = statement.element
        while first.get("joined"):
            first = next(first.itersiblings(preceding=True))
        return list(map(view, (first, *takewhile(lambda later: later.get("joined"), first.itersiblings()))))

    def support(self, source: str) -> Change:
        """Put C functions, or a Fortran module that the program then uses, ahead of the file's macros."""

        def change() -> None:
            module = put_first(source, self._program)
            if not self._program.is_c:
                use = self._program.writer.snippet(f"use {module.get('name')}", {}, self._block[0])
                self._block.insert(0, use[0])

        return Change(change)

    def call_instead(self, call: Expr, name: str) -> Change:
        return Change(lambda: call.element[0].set("name", name))


def put_first(source: str, program: Program) -> Element:
    """Put units ahead of the file's own, and of its macros. Returns the first."""
    top, new = program.root[0], program.writer.units(source)
    anchor, lines = _after_first_header(top) if program.is_c else (top[0], [])
    put_lines_around(new, lines, [])
    units = list(new)
    top[top.index(anchor) : top.index(anchor)] = units
    return units[0]


def _after_first_header(top: Element) -> tuple[Element, list[Element]]:
    """Macros such as _GNU_SOURCE must come before any system header, and those such as `size` after it."""
    lines = lines_beside(top[0], BEFORE)
    texts = [line.text or "" for line in lines]
    for count, text in enumerate(texts):
        if unbalanced_line(lines[:count]) is not None:
            continue
        if re.match(r"\s*#\s*include\s*<", text):
            return top[0], lines[: count + 1]
        is_free = not any(re.match(r"\s*#\s*define\s+_", later) for later in texts[count:])
        if is_free and re.match(r"\s*#\s*define\s+[a-z]", text):
            return top[0], lines[:count]
    return top[0], []
