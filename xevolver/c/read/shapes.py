"""A run of marks to an XML template. Each distinct shape is parsed once."""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from pycparser import c_ast
from pycparser.c_parser import ParseError

from xevolver.c.read import markup, tokens
from xevolver.c.read.grammar import Grammar, Node
from xevolver.c.read.markup import attribute, element, expression
from xevolver.c.read.tokens import marks_of
from xevolver.tree.xmlio import MAX_DEPTH

Parts = list[str]
"""For each element in turn, its tag, attributes and children."""
SEPARATOR = "\0"
BODY = "\1"
"""Where a function's definition goes among its children."""

_KEYWORD = marks_of(*tokens.SPECIFIERS, "_Static_assert")
_AFTER_POINTER = f"[nT{marks_of(*tokens.QUALIFIERS)}]"
_DECLARATION = re.compile(
    rf"{tokens.MARK['__extension__']}*(?:[{_KEYWORD}]|[nT](?:\([^()]*\))?[nT{_KEYWORD}]|T\*|T\(\*"
    rf"|n\*+{_AFTER_POINTER}+[;,=\[*]|n\(\*n\)\((?:[{_KEYWORD}]|[nT]\**[nT][,)]))"
)
_DEPENDS_ON_TYPEDEF = re.compile(
    rf"(?<![nT)\]]\()(?<=\()n(?=\)[-+*&(])|(?<={tokens.MARK['sizeof']}\()n(?=\))|^n(?=\(\*n|\*)"
)
_NEEDS_SLOT = re.compile(f"[nT{marks_of(*tokens.NUMBERS, *tokens.CHARACTERS, *tokens.STRINGS)}]")
_SLOT = re.compile(r"\{(\d+)\}")
_USED_TYPE = re.compile(r'<SgTypedefType(?: [^>]*)? name="\{(\d+)\}"')
_TAG = re.compile(r"<(/?)[^>]*?(/?)>")
_ROOM_FOR_STATEMENTS = 32


class Shape(NamedTuple):
    template: str
    """Parts between separators, to be formatted with the tokens."""
    types: tuple[int, ...]
    """Which tokens are names of types."""
    objects: tuple[int, ...]
    """Which tokens it declares as something else."""


@lru_cache(maxsize=1 << 15)
def doubtful_names(marks: str) -> tuple[int, ...]:
    """The names that would be read another way if they were types."""
    return tuple(found.start() for found in _DEPENDS_ON_TYPEDEF.finditer(marks))


@lru_cache(maxsize=1 << 15)
def shape_of(role: str, marks: str, closures: tuple[int, ...] = ()) -> Shape | None:
    """None if the tokens cannot play this role."""
    parser = _Parser(marks, role == "external", closures)
    try:
        template = SEPARATOR.join(_ROLES[role](parser))
        parser.finish()
    # pycparser asserts, and follows links that are not there, on some input that is not C.
    except (ParseError, RecursionError, AssertionError, AttributeError, IndexError):
        return None
    if template.count(markup.CLOSURE) < len(closures):
        return None
    kept = set(map(int, _SLOT.findall(template)))
    if not kept.issuperset([found.start() for found in _NEEDS_SLOT.finditer(marks)]):
        return None
    if len(marks) > MAX_DEPTH // 2 and _depth(template) > MAX_DEPTH - _ROOM_FOR_STATEMENTS:
        return None
    return Shape(template, (*parser.types, *map(int, _USED_TYPE.findall(template))), tuple(parser.objects))


def _depth(xml: str) -> int:
    return max(accumulate(-1 if end else not empty for end, empty in _TAG.findall(xml)), default=0)


def _joined(parts: Parts) -> str:
    return "".join(map(element, parts[::3], parts[1::3], parts[2::3]))


class _Parser(Grammar):
    def __init__(self, marks: str, at_file_scope: bool, closures: tuple[int, ...]) -> None:
        super().__init__(marks, at_file_scope, closures)
        self.types: list[int] = []
        self.objects: list[int] = []

    def statement(self) -> Parts:
        if _DECLARATION.match(self.marks, self._peek().column):
            # Inside a function, `int f(a, b);` is more often a macro than a prototype.
            self.expects_prototype = self.marks.startswith(tokens.MARK["extern"])
            return self.declarations()
        if self.take(";"):
            return ["SgNullStatement", "", ""]
        if self.take("return"):
            parts = ["SgReturnStmt", "", self._optional(";")]
        elif self.take("break"):
            parts = ["SgBreakStmt", "", ""]
        elif self.take("continue"):
            parts = ["SgContinueStmt", "", ""]
        elif not self.take("goto"):
            parts = ["SgExprStatement", "", expression(self.expression())]
        elif self.take("*"):
            parts = ["SgGotoStatement", "", expression(self.expression())]
        else:
            parts = ["SgGotoStatement", f' slabel="{self._expect("ID").value}"', ""]
        self.expect(";")
        return parts

    def _optional(self, end: str) -> str:
        return "" if self._peek().value == end else expression(self.expression())

    def condition(self) -> Parts:
        self.expect("(")
        test = element("SgExprStatement", "", expression(self.expression()))
        self.expect(")")
        return [test]

    def loop_control(self) -> Parts:
        self.expect("(")
        start = element("SgForInitStatement", "", "" if self.take(";") else _joined(self.statement()))
        test = self._optional(";")
        self.expect(";")
        step = self._optional(")") or "<SgNullExpression/>"
        self.expect(")")
        return [start + (element("SgExprStatement", "", test) if test else "<SgNullStatement/>") + step]

    def case(self) -> Parts:
        """The key, and the end of a range."""
        key = expression(self.expression())
        return [key, expression(self.expression()) if self.take("...") else ""]

    def declarations(self) -> Parts:
        return ["SgNullStatement", "", ""] if self.take(";") else self._declared(self.declaration())

    def members(self) -> Parts:
        parts = self._declared(self.member()) or ["SgNullStatement", "", ""]
        self.objects.clear()
        return parts

    def _declared(self, nodes: list[Node]) -> Parts:
        parts: Parts = []
        for number, node in enumerate(nodes):
            tag, attributes, children = self._declaration(node, is_first=not number)
            parts += tag, attributes + ' joined="1"' * bool(number), children
        return parts

    def _declaration(self, node: Node, is_first: bool) -> Parts:
        if isinstance(node, c_ast.StaticAssert):
            return [
                "SgStaticAssertionDeclaration",
                "",
                expression(node.cond) + expression(node.message or ""),
            ]
        chain = markup.declarators(node)
        base = chain[-1].type if chain else node.type
        attributes = markup.specifiers(node)
        definition: Parts = []
        if isinstance(base, c_ast.Struct | c_ast.Union | c_ast.Enum):
            tag = "SgEnumDeclaration" if isinstance(base, c_ast.Enum) else "SgClassDeclaration"
            definition = [tag, *markup.tagged(base)]
        if not chain:
            if not definition or "typedef" in node.storage:
                raise ParseError
            return [
                definition[0],
                definition[1] + attributes + attribute("suffix", " ".join(node.quals)),
                definition[2],
            ]
        has_body = is_first and definition and definition[2]
        defined = element(definition[0], definition[1] + ' autonomous="0"', definition[2]) if has_body else ""
        name = self._name(node, chain[-1], self.types if isinstance(node, c_ast.Typedef) else self.objects)
        if isinstance(node, c_ast.Typedef):
            return ["SgTypedefDeclaration", name + attributes, defined + markup.type_of(node.type, True)]
        is_function = isinstance(node.type, c_ast.FuncDecl) and not isinstance(node.type.args, c_ast.ExprList)
        if is_function and not (defined or node.init or node.bitsize):
            return self._function(node, name + attributes, markup.parameters(node.type), "")
        value = "".join(map(expression, markup.initializer(node.init))) if node.init else ""
        entity = element("SgInitializedName", name, value + markup.type_of(node.type, True))
        return ["SgVariableDeclaration", attributes, defined + entity + expression(node.bitsize or "")]

    def _name(self, node: Node, innermost: Node, kind: list[int]) -> str:
        """Brackets around a name keep a macro of that name from expanding."""
        at = innermost.coord
        is_plain = node.name == f"{{{at}}}"
        if is_plain:
            kind.append(at)
        is_bracketed = is_plain and at and self.marks[at - 1 : at + 2 : 2] == "()"
        return (
            (attribute("name", node.name) or ' name=""') + ' paren="1"' * is_bracketed + markup.suffix(node)
        )

    def _function(self, node: Node, attributes: str, listed: list[tuple[str, str, str]], body: str) -> Parts:
        names = (
            element("SgInitializedName", (attribute("name", name) or ' name=""') + extra, type)
            for name, extra, type in listed
        )
        children = element("SgFunctionParameterList", "", "".join(names)) + body
        attributes += markup.function_form(node.type)
        return ["SgFunctionDeclaration", attributes, children + markup.type_of(node.type.type, not body)]

    def definition(self) -> Parts:
        node, old_style = self.function_header()
        if not isinstance(node.type, c_ast.FuncDecl) or isinstance(node, c_ast.Typedef):
            raise ParseError
        name = self._name(node, markup.declarators(node)[-1], [])
        attributes = name + ' definition="1"' + markup.specifiers(node)
        if isinstance(node.type.args, c_ast.ExprList):
            given = {declaration.name: markup.declared(declaration) for declaration in old_style}
            listed = [(name.name, "", '<SgTypeInt spelling=""/>') for name in node.type.args.exprs]
            attributes += ' old="1"'
            # Slots differ where names are the same, so the reader pairs these up.
            listed += [(name, f'{extra} old="1"', type) for name, extra, type in given.values()]
        else:
            listed = markup.parameters(node.type)
        self.objects += [int(found[1]) for name, _, _ in listed if (found := _SLOT.fullmatch(name))]
        return self._function(node, attributes, listed, BODY)


_ROLES: dict[str, Callable[[_Parser], Parts]] = {
    "statement": _Parser.statement,
    "external": _Parser.declarations,
    "member": _Parser.members,
    "definition": _Parser.definition,
    "condition": _Parser.condition,
    "for": _Parser.loop_control,
    "case": _Parser.case,
}
