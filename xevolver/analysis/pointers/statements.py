"""From a C function, or a file's initializers, to a graph of instructions that holds for every build."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from xevolver.analysis.pointers.code import NULL, UNKNOWN, Function, Load, Store, Unknowable, Value
from xevolver.analysis.pointers.expressions import Expressions
from xevolver.analysis.pointers.graph import EXIT
from xevolver.c.blocks import is_conditional_body, wrap_bodies
from xevolver.c.macro_code import is_own
from xevolver.c.program import CProgram
from xevolver.c.write.bodies import LABELS
from xevolver.tree.cpp import branches_in, comment_type
from xevolver.tree.diagnostics import locate
from xevolver.tree.expansion import Expansions, LooseCode
from xevolver.tree.views import directives_before
from xevolver.tree.vocabulary import BLOCK, COMMENT, PRAGMA, VERBATIM, CommentType, Element

_DECLARATIONS = "SgVariableDeclaration"


class _Opaque(Exception):
    """The function's flow of control is not all in the tree."""


def lowered(program: CProgram, path: Path, definition: Element) -> Function:
    function = Function(path, definition.get("name", ""))
    wrap_bodies(definition)
    try:
        Statements(program, function, definition).body(definition)
    except (_Opaque, RecursionError):
        function = Function(path, function.name, is_opaque=True)
        lines = [line.text or "" for line in definition.iter(COMMENT) if program.loose_code(line)]
        text = " ".join([*definition.xpath(".//@text | .//@name | .//@code"), *lines])
        words = program.hidden.unexpanded(text, "").names - {function.name}
        Statements(program, function, definition).names.expose(words, program.root[0])
        function.addressed.add(function.name)
    return function


def initializers(program: CProgram, path: Path) -> Function:
    """What a file does before `main` starts."""
    function, top = Function(path, ""), program.root[0]
    lowering = Statements(program, function, top)
    lowering.graph.is_threaded = True  # Whichever #if branch is taken, no value replaces another.
    for statement in top:
        texts = [
            program.loose_code(line)
            for line in statement.iterchildren(COMMENT)
            if comment_type(line) == CommentType.SKIPPED
        ]
        if statement.tag in (VERBATIM, PRAGMA) or comment_type(statement) == CommentType.SKIPPED:
            texts.append(program.loose_code(statement))
        elif statement.tag == _DECLARATIONS:
            found = program.hidden.of_statement(statement)
            texts += [program.loose_code(statement), found if isinstance(found, LooseCode) else None]
            if not any(texts[-2:]):
                lowering.statement(statement)
        for text in filter(None, texts):
            lowering.names.expose(text.names, top)
    lowering.graph.jump(EXIT)
    return function


class Statements(Expressions):
    def __init__(self, program: CProgram, function: Function, at: Element) -> None:
        super().__init__(program, function, at)
        self._branches = branches_in(at)
        self._labels: dict[str, int] = {}
        self._breaks: list[int] = []
        self._continues: list[int] = []
        self._switches: list[int] = []
        self._is_expanded = False

    def body(self, definition: Element) -> None:
        function, program = self.function, self.program
        block = definition.find(f"SgFunctionDefinition/{BLOCK}")
        assert block is not None
        for line in definition.iterfind(f"SgFunctionDefinition//{COMMENT}"):
            if (text := program.loose_code(line)) and text.names_everything:
                raise Unknowable("a function includes a file", function.path, locate(line).line)
        parameters = [entity for entity in definition[0] if entity.get("name") not in ("", "...")]
        is_nested = block.find(".//SgFunctionDefinition") is not None
        is_hidden = definition.get("verbatim") or definition[0].find(".//XevMacroType") is not None
        if is_nested or is_hidden or any(map(program.loose_code, block.iter(COMMENT))):
            raise _Opaque
        function.parameter_count = len(parameters)
        for position, entity in enumerate(parameters):
            name = entity.get("name", "")
            if name in program.hidden.macros.definitions or definition[0].index(entity) != position:
                raise _Opaque
            type = program.types.of_name(name, definition)
            self.write(self.names.named(name, definition), type, Load(function.slot(position)))
        for declaration in block.iter(_DECLARATIONS):
            if "static" in program.types.words(declaration):  # A jump may pass over it.
                self.graph.maybe(partial(self.statement, declaration))
        self.statement(block)
        self.graph.jump(EXIT)

    def block_value(self, block: Element) -> Value:
        *others, last = list(block) or [block]
        for statement in others:
            self.statement(statement)
        if last.tag == "SgExprStatement":
            return self.graph.kept(self.value(last[0]))
        self.statement(last)
        return UNKNOWN

    def statement(self, statement: Element) -> None:
        if statement.tag in (COMMENT, PRAGMA):
            return
        graph, before = self.graph, self.graph.at
        graph.at = before if self._is_expanded else statement
        holders = (self._branches[outer] for outer in statement.iterancestors() if outer in self._branches)
        is_optional = self._branches.get(statement, ()) not in ((), next(holders, ()))
        if is_optional and is_conditional_body(statement):
            raise _Opaque
        if not graph.is_threaded and self.program.threading_in(list(directives_before(statement))):
            graph.is_threaded = True
            graph.in_any_order([partial(self._statement, statement)])
            graph.is_threaded = False
        elif is_optional:
            graph.maybe(partial(self._statement, statement))
        else:
            self._statement(statement)
        graph.at = before

    def _statement(self, statement: Element) -> None:
        graph, tag = self.graph, statement.tag
        bodies = [partial(self.statement, body) for body in statement.iterchildren(BLOCK)]
        graph.emit()
        if tag == BLOCK:
            for inner in statement:
                self.statement(inner)
        elif tag == "SgIfStmt":
            self._part(statement, 0)
            graph.one_of(bodies) if len(bodies) == 2 else graph.maybe(bodies[0])
        elif tag in ("SgForStatement", "SgWhileStmt", "SgDoWhileStmt"):
            self._loop(statement, bodies[0])
        elif tag == "SgSwitchStatement":
            self._part(statement, 0)
            self._switches.append(graph.emit())
            with self._jumped_to(self._breaks) as end:
                graph.jump(end)
                bodies[0]()
            self._switches.pop()
        elif tag in LABELS:
            if tag == "SgLabelStatement":
                graph.place(self._label(statement))
            else:
                graph.open = [*graph.open, self._innermost(self._switches)]
            for inner in statement:
                if inner.tag == BLOCK or tag == "SgLabelStatement":
                    self.statement(inner)
        elif tag == "SgGotoStatement":
            graph.jump(self._label(statement))
        elif tag in ("SgBreakStmt", "SgContinueStmt"):
            graph.jump(self._innermost(self._breaks if tag == "SgBreakStmt" else self._continues))
        elif bodies:  # A macro for the header of a loop or a test.
            graph.in_any_order([*(partial(self._part, statement, n) for n in range(3)), *bodies])
        else:
            self._part(statement, None)

    def _innermost(self, labels: list[int]) -> int:
        if not labels:
            raise _Opaque
        return labels[-1]

    def _label(self, statement: Element) -> int:
        name = statement.get("slabel")
        if name is None or name in self.program.hidden.macros.definitions:
            raise _Opaque
        if name not in self._labels:
            self._labels[name] = self.graph.label()
        return self._labels[name]

    @contextmanager
    def _jumped_to(self, labels: list[int]) -> Iterator[int]:
        """The end of the code that is laid out meanwhile."""
        labels.append(self.graph.label())
        yield labels[-1]
        self.graph.place(labels.pop())

    def _loop(self, loop: Element, body: Callable[[], None]) -> None:
        graph, is_for, is_do = self.graph, loop.tag == "SgForStatement", loop.tag == "SgDoWhileStmt"
        if is_for:
            self._part(loop, 0)
        with self._jumped_to(self._breaks) as end:
            head = graph.emit()
            if not is_do:
                self._part(loop, int(is_for))
                graph.may_jump(end)
            with self._jumped_to(self._continues):
                body()
            if is_for or is_do:
                self._part(loop, 1 + is_for)
            if not is_do or loop[1][:1] == [] or loop[1][0].get("value") != "0":
                graph.may_jump(head)
            graph.open = graph.open if is_do else []

    def _part(self, statement: Element, position: int | None) -> None:
        """A child of a header, or a whole simple statement, under each choice of macro definitions."""
        hidden = self.program.hidden
        found = None if self._is_expanded else hidden.of_statement(statement)
        text = None if self._is_expanded else hidden.loose_code(statement)
        text = found if isinstance(found, LooseCode) else text
        if text and (text.names or text.may_jump or not found):
            self._text(text, statement)
            return
        lines = found.lines if isinstance(found, Expansions) else [statement]
        parts = [line if position is None else next(iter(line[position:]), None) for line in lines]
        before, self._is_expanded = self._is_expanded, self._is_expanded or found is not None
        self.graph.one_of(partial(self._simple, part) for part in parts)
        self._is_expanded = before

    def _text(self, text: LooseCode, statement: Element) -> None:
        if text.may_jump or text.names_everything:
            raise _Opaque
        for place in self.names.in_text(text.names, self.graph.at):
            self.graph.escape(place)
        if text.may_return or statement.tag == "SgReturnStmt":
            self.graph.maybe(partial(self._return, UNKNOWN))

    def _return(self, value: Value) -> None:
        self.graph.emit(Store(self.function.slot("result"), value))
        self.graph.jump(EXIT)

    def _simple(self, code: Element | None) -> None:
        if code is None or code.tag == COMMENT:
            return
        own = [child for child in code if child.tag != COMMENT]
        with self.graph.full_expression():
            if code.tag == BLOCK:
                self.statement(code)
            elif code.tag == "SgForInitStatement":
                for inner in own:
                    self._simple(inner)
            elif code.tag == _DECLARATIONS:
                for entity in code.iterchildren("SgInitializedName"):
                    self._declare(entity, code)
            elif code.tag == "SgReturnStmt":
                self._return(self.value(own[0]) if own else NULL)
            elif code.tag == "SgExprStatement":
                self.value(own[0])
            elif str(code.tag).endswith(("Op", "Exp")):
                self.value(code)

    def _declare(self, entity: Element, declaration: Element) -> None:
        program, at, name = self.program, self.graph.at, entity.get("name", "")
        if "extern" in program.types.words(declaration) and "Initializer" not in str(entity[0].tag):
            return
        for dimension in entity[-1].iter("SgArrayType"):
            for length in dimension[1:]:
                self.value(length)
        place = self.names.address(entity, at)
        type = program.types.of_expanded(entity, at) if is_own(entity) else program.types.of_name(name, at)
        if entity[0].tag == "SgAggregateInitializer":
            self.graph.emit(Store(place, NULL, replaces=type.definition is not None))
        if "Initializer" in str(entity[0].tag):
            self.initialise(place, type, entity[0])
        attributes = " ".join(
            e.get(key, "") for e in (entity, declaration) for key in ("suffix", "specifiers")
        )
        words = program.hidden.unexpanded(attributes, "").names
        if words & {"cleanup", "__cleanup__"}:
            self.names.expose(words, at)
            self.graph.escape(place)
