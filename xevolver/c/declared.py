"""The names that one statement or header declares, also through macros and in other #if branches."""

import re
from collections.abc import Callable, Iterator

from xevolver.c.blocks import is_unbraced
from xevolver.c.hidden import HiddenCode
from xevolver.c.read.digest import TAGGED
from xevolver.c.read.tokens import uncommented
from xevolver.c.types import tag_name
from xevolver.c.write.printer import spell
from xevolver.tree.cpp import comment_type
from xevolver.tree.expansion import Expansions
from xevolver.tree.regex import regex
from xevolver.tree.vocabulary import BLOCK, CALL, COMMENT, UNPARSED, VERBATIM, CommentType, Element

Names = Iterator[tuple[str, Element]]
"""Each with what has the name, or with the text that may declare it."""

_BEFORE_NAME = r"(?:\w\s[\s*]*|^\w+\(.*?\)[\s*]*|\w\*+\s*|,[\s*]*)"
_MAY_DECLARE = regex(rf"{_BEFORE_NAME}([A-Za-z_]\w*)\s*(?=[=;,\[]|$)")
_MAY_BE_PARAMETER = regex(r"(?:[\w)]\s+|[*,]\s*)([A-Za-z_]\w*)\s*(?=[=;,\[)#]|$)")
_FUNCTION_NAME = regex(r"(\w+)\s*\(")


class Declarations:
    def __init__(self, hidden: HiddenCode, is_type: Callable[[str, Element], bool]) -> None:
        self._hidden, self._is_type = hidden, is_type

    def of_statement(self, statement: Element) -> Names:
        if statement.tag == UNPARSED:
            header = statement.get("text", "").partition("{")[0]
            yield from ((name, statement) for name in set(_FUNCTION_NAME.findall(header)))
        elif self._hides_names(statement):
            yield from self._in_text(statement)
        elif statement.tag == "SgExprStatement":
            yield from self._in_brackets(statement)
        else:
            yield from named(statement)

    def of_header(self, text: Element) -> Names:
        """What a macro such as `FOR(i, n)` declares for its body."""
        expansions = self._hidden.of_statement(text)
        if isinstance(expansions, Expansions):
            for line in expansions.lines:
                for declaration in line.iterfind("SgForInitStatement/*"):
                    yield from named(declaration)
        else:
            for code in self._hidden.texts(spell(text)):
                yield from ((name, text) for name in _MAY_DECLARE.findall(code))

    def unlisted_parameters(self, function: Element) -> set[str]:
        """Those that a header may have if it is a macro or text, or is spelt twice under an #if."""
        lines = function.xpath(f"{COMMENT}[@trailing] | SgFunctionDefinition/{BLOCK}/*[1]/{COMMENT}")
        texts = [
            line.text for line in lines if comment_type(line) == CommentType.SKIPPED and not line.get("dead")
        ]
        if function.get("verbatim") or function.get("name") in self._hidden.macros.definitions:
            texts.append(function.get("verbatim") or spell(function))
        expanded = (code for text in map(uncommented, texts) for code in self._hidden.texts(text) or [text])
        return {name for code in expanded for name in _MAY_BE_PARAMETER.findall(code)}

    def _in_brackets(self, statement: Element) -> Names:
        """`row (p) = q;` is read as a call, since a macro may have a type's name."""
        head = _first_leaf(statement)
        name, is_called = head.get("name", ""), next(head.iterancestors()).tag == CALL
        if (
            is_called
            and name not in self._hidden.headers.macros.definitions
            and self._is_type(name, statement)
        ):
            for inner in self._hidden.statements(spell(statement).replace(name, "int ", 1)) or ():
                yield from ((declared, statement) for declared, _ in named(inner))

    def _hides_names(self, statement: Element) -> bool:
        if statement.tag == "SgExprStatement":
            # As `DECLARE(x) = 0;` does.
            return _first_leaf(statement).get("name") in self._hidden.macros.definitions
        if statement.tag in ("SgVariableDeclaration", "SgInitializedName"):
            names = statement.xpath("self::SgInitializedName/@name | SgInitializedName/@name")
            return (
                statement.find(".//XevMacroType") is not None or names[0] in self._hidden.macros.definitions
            )
        return statement.tag == VERBATIM and (
            statement.find(BLOCK) is None or bool(_declarator_after(statement))
        )

    def _in_text(self, statement: Element) -> Names:
        code = spell(statement) + ";" * (statement.tag == "SgInitializedName")
        rest = _declarator_after(statement)
        if statement.find(BLOCK) is not None or self._goes_on(code, rest):
            code += rest
        texts = self._hidden.texts(code)
        for text in texts or [code]:
            parsed = self._hidden.statements(text) if texts else None
            if parsed is None:
                is_declaration = statement.tag in ("SgVariableDeclaration", "SgInitializedName")
                names = (
                    re.findall(r"[(,]\s*(\w+)", text)[:1] if is_declaration else _MAY_DECLARE.findall(text)
                )
                yield from ((name, statement) for name in names)
            for inner in parsed or ():
                yield from named(inner)

    def _goes_on(self, code: str, rest: str) -> bool:
        """Whether a macro on a line of its own is the start of what follows."""
        statements = self._hidden.statements
        texts = self._hidden.texts(code) if rest else ()
        return any(statements(text) is None and statements(text + rest) for text in texts)


def _first_leaf(code: Element) -> Element:
    return next(part for part in code.iter() if not len(part))


def _declarator_after(statement: Element) -> str:
    """`VECTOR(int) v = w;` is read as `FOR(i, n) v = w;` is, or on two lines as two statements."""
    if statement.tag != VERBATIM:
        return ""
    body = statement.find(BLOCK)
    rest = statement.getnext() if body is None else body[0] if is_unbraced(body) else None
    return f" {spell(rest)}" if rest is not None and rest.tag in ("SgExprStatement", VERBATIM) else ""


def named(statement: Element) -> Names:
    tag = statement.tag
    if tag in ("SgInitializedName", "SgFunctionDeclaration", "SgTypedefDeclaration"):
        yield statement.get("name", ""), statement
    elif tag == "SgVariableDeclaration":
        yield from (
            (entity.get("name", ""), entity) for entity in statement.iterchildren("SgInitializedName")
        )
    for type in (
        statement.iter(*TAGGED) if tag in (*TAGGED, "SgVariableDeclaration", "SgTypedefDeclaration") else ()
    ):
        if len(type):
            yield tag_name(type), type
        if type.tag == "SgEnumDeclaration":
            yield from ((entity.get("name", ""), entity) for entity in type.iterchildren("SgInitializedName"))
