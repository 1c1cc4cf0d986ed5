"""C code that the tree holds only as text: macros, pragmas, other #if branches and unparsed statements."""

import re
from functools import cached_property

from xevolver.c.blocks import is_unbraced, wrap_bodies
from xevolver.c.headers import Headers
from xevolver.c.macro_code import has_loose_jump, is_own, is_self_contained, mark_own_variables
from xevolver.c.read.source import parse_fragment
from xevolver.c.read.tokens import SPECIFIERS, STATEMENT_KEYWORDS, STRING, uncommented
from xevolver.c.standard import OUTPUT, PURE
from xevolver.c.write.printer import spell
from xevolver.tree.cpp import comment_type, unbalanced_line
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expansion import Expander, Expansions, LooseCode
from xevolver.tree.expr import node, own_parts, variables_in
from xevolver.tree.macros import Macro, Macros
from xevolver.tree.memory import Memory, until_change
from xevolver.tree.parallel import without_listings
from xevolver.tree.regex import regex
from xevolver.tree.views import statements_of
from xevolver.tree.vocabulary import BLOCK, BODIES, COMMENT, PRAGMA, VERBATIM, CommentType, Element

_KEYWORDS = frozenset({*SPECIFIERS, *STATEMENT_KEYWORDS, "sizeof", "__extension__"})
_NAME = regex(rf"{STRING}|'(?:\\.|[^'])*'|(?:\.|->)\s*\w+|\d[\w.]*|(\w+)")
_UNCOPYABLE = regex(
    r"\b(?:break|continue|goto|case|default|static|_Pragma|__label__)\b|\A\s*else\b|(?:^|[;{}])\s*\w+\s*:",
    re.M,
)
_HEADERS = ("SgForStatement", "SgWhileStmt", "SgIfStmt", "SgSwitchStatement", "SgCaseOptionStmt")
_OPAQUE = (VERBATIM, "SgStatementExpression", "SgAsmStmt")
_BODY = "xev_body"


def _names_in(code: str) -> set[str]:
    return set(_NAME.findall(code)) - _KEYWORDS - {""}


class HiddenCode(Expander):
    def __init__(self, headers: Headers, memory: Memory) -> None:
        super().__init__(memory)
        self.headers = headers
        self._fragments: dict[tuple[str, bool], list[Element] | None] = {}

    @cached_property
    def macros(self) -> Macros:
        """Without those that only name a type, a library function or themselves."""
        headers, macros = self.headers, Macros()
        macros.definitions = {
            name: known
            for name, known in headers.macros.definitions.items()
            if name not in headers.typedef_names and known != [Macro(None, name)]
            if not ((name in PURE or name in OUTPUT) and headers.is_system(name))
        }
        for name in headers.overriding - headers.typedef_names:
            own = headers.own_macros.definitions[name]
            if own[0].parameters is not None or name in PURE or name in OUTPUT:
                macros.definitions[name] = [*own, Macro(None, name)]
        macros.allow_absence(headers.shadowing & macros.definitions.keys())
        return macros

    def key(self, name: str) -> str:
        return name

    def spell(self, element: Element, is_statement: bool) -> str:
        return spell(element)

    def statements(self, text: str, file_scope: bool = False) -> list[Element] | None:
        """Without empty ones. None unless it is all C."""
        if (text, file_scope) not in self._fragments:
            try:
                block = parse_fragment(text, self.headers.typedef_names, file_scope)
                wrap_bodies(block)
            except XevError:
                block = None
            is_parsed = block is not None and next(block.iter(VERBATIM, PRAGMA), None) is None
            found = statements_of(block) if block is not None and is_parsed else None
            self._fragments[text, file_scope] = found and [s for s in found if s.tag != "SgNullStatement"]
        return self._fragments[text, file_scope]

    def parse_line(self, text: str, like: Element) -> Element | None:
        text = f"do ; {text};" if like.tag == "SgDoWhileStmt" else text + ";" * (like.tag in _HEADERS)
        found = self.statements(text)
        if found is not None and len(found) == 1 and found[0].tag == like.tag:
            line = found[0]
            inner = list(line.iter(*_OPAQUE))
        elif found is not None and like.tag in ("SgExprStatement", VERBATIM):
            line = next(found[0].iterancestors()) if found else node(BLOCK)
            inner = [line]
        else:
            return None
        if inner:
            mark_own_variables(line)
        return line if all(map(is_self_contained, inner)) else None

    def of_statement(self, statement: Element) -> Expansions | LooseCode | None:
        """A line that is a block holds a macro's statements. Text has lines if it expands to C."""
        if statement.tag != VERBATIM:
            return super().of_statement(statement)
        code, body = statement.get("code", ""), statement.find(BLOCK)
        if not self.macros.used_in(code) or (body is not None and has_loose_jump(body)):
            return None
        texts = self.texts(code)
        lines = [self.parse_line(text, statement) if body is None else self._header(text) for text in texts]
        parsed = [line for line in lines if line is not None]
        names = {name.get("name", "") for line in parsed for name in variables_in(line) if not is_own(name)}
        return Expansions(parsed, names) if texts and len(parsed) == len(texts) else None

    def _header(self, text: str) -> Element | None:
        """The loop or `if` that the text is the header of."""
        found = self.statements(f"{text} {_BODY};") or []
        if len(found) != 1 or found[0].tag not in _HEADERS[:3]:
            return None
        bodies = [spell(statement) for body in found[0].iterchildren(BLOCK) for statement in body]
        return self.parse_line(text, found[0]) if bodies == [f"{_BODY};"] else None

    def needs_braces(self, statement: Element) -> bool:
        """Whether, as a body, its macros might leave statements outside, or take or shut out an `else`."""
        if statement.tag != VERBATIM and (
            statement.tag != "SgExprStatement" or not self.of_statement(statement)
        ):
            return False
        code = spell(statement) + ";" * (statement.find(BLOCK) is not None)
        found = [self.statements(f"if (0) {text} else;") or [] for text in self.texts(code)]
        return not found or any(len(one) != 1 or len(one[0].findall(BLOCK)) != 2 for one in found)

    def parse_expression(self, text: str) -> Element | None:
        found = self.statements(f"return {text};") or []
        is_plain = len(found) == 1 and len(found[0]) and next(found[0].iter(*_OPAQUE), None) is None
        return found[0][0] if is_plain else None

    def loose(self, code: str, why: str) -> LooseCode:
        bare = re.sub(STRING, '""', uncommented(code))
        may_jump = bool(_UNCOPYABLE.search(bare)) or bare.count("{") != bare.count("}")
        return LooseCode(_names_in(bare), why, may_jump, may_return=bool(re.search(r"\breturn\b", bare)))

    @until_change
    def loose_code(self, element: Element) -> LooseCode | None:
        if element.tag == COMMENT:
            return self._in_line(element)
        if element.tag == PRAGMA:
            text = element[0].get("pragma", "").strip()
            names = _names_in(without_listings(text))
            is_ours = text[:3].lower() == "xev"
            return None if is_ours else LooseCode(names, "its directive names it", is_directive=True)
        own = own_parts(element)
        is_opaque = element.tag in _OPAQUE or any(next(c.iter(*_OPAQUE), None) is not None for c in own)
        if element.tag in BODIES:
            return None
        if (
            unbalanced_line(line for line in element.iterchildren(COMMENT) if line.get("trailing"))
            is not None
        ):
            return self._parted(element)
        expansions = self.of_statement(element)
        is_understood = isinstance(expansions, Expansions) and (element.tag == VERBATIM or not is_opaque)
        if not self._may_spill(element) and (is_understood or not is_opaque):
            lines = expansions.lines if isinstance(expansions, Expansions) else []
            returns = any(line.find(".//SgReturnStmt") is not None for line in lines)
            return LooseCode(set(), "a macro in it may return", may_return=True) if returns else None
        loose = self.unexpanded(
            spell(element), element.get("cause") or "part of it is not a plain expression"
        )
        # A macro with a body may be a loop.
        loose.may_jump |= element.tag == VERBATIM and element.find(BLOCK) is not None
        loose.may_jump |= self._may_spill(element)
        return loose

    def _parted(self, statement: Element) -> LooseCode:
        loose = self.unexpanded(spell(statement), "an #if parts its header from its body")
        loose.may_jump = True
        return loose

    def _may_spill(self, statement: Element) -> bool:
        """Whether an unbraced body may be several statements, which braces would capture."""
        if statement.tag not in (VERBATIM, "SgExprStatement") or not is_unbraced(statement.getparent()):
            return False
        if statement.tag != VERBATIM and self.of_statement(statement) is None:
            return False
        code = spell(statement) + ";" * (statement.tag == VERBATIM)
        found = [self.statements(text) for text in self.texts(code)]
        return not found or any(parsed is None or len(parsed) > 1 for parsed in found)

    def _in_line(self, line: Element) -> LooseCode | None:
        type = comment_type(line)
        if type == CommentType.INCLUDE:
            return LooseCode(set(), "it includes a file", may_jump=True, names_everything=True)
        if type != CommentType.SKIPPED or line.get("dead"):
            return None
        loose = self.unexpanded(line.text or "", "it is compiled only in some builds")
        loose.may_jump = True
        return loose
