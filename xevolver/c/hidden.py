"""C code that the tree holds only as text: macros, pragmas, other #if branches and unparsed statements."""

import re
from functools import cached_property

from xevolver.c.blocks import is_unbraced, wrap_bodies
from xevolver.c.headers import Headers
from xevolver.c.read.source import parse_fragment
from xevolver.c.read.tokens import SPECIFIERS, STATEMENT_KEYWORDS, STRING, uncommented
from xevolver.c.standard import OUTPUT, PURE
from xevolver.c.write.printer import spell
from xevolver.tree.cpp import comment_type
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expansion import Expander, LooseCode
from xevolver.tree.macros import Macro, Macros
from xevolver.tree.parallel import without_listings
from xevolver.tree.views import statements_of
from xevolver.tree.vocabulary import BLOCK, BODIES, COMMENT, PRAGMA, VERBATIM, CommentType, Element

_KEYWORDS = frozenset({*SPECIFIERS, *STATEMENT_KEYWORDS, "sizeof", "__extension__"})
_NAME = re.compile(rf"{STRING}|'(?:\\.|[^'])*'|(?:\.|->)\s*\w+|\d[\w.]*|(\w+)")
_UNCOPYABLE = re.compile(
    r"\b(?:break|continue|goto|case|default|static|_Pragma|__label__)\b|\A\s*else\b|(?:^|[;{}])\s*\w+\s*:",
    re.M,
)
_HEADERS = ("SgForStatement", "SgWhileStmt", "SgIfStmt", "SgSwitchStatement", "SgCaseOptionStmt")
_OPAQUE = (VERBATIM, "SgStatementExpression", "SgAsmStmt")


def _names_in(code: str) -> set[str]:
    return set(_NAME.findall(code)) - _KEYWORDS - {""}


class HiddenCode(Expander):
    def __init__(self, headers: Headers) -> None:
        super().__init__()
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
        found = self.statements(text) or []
        is_plain = (
            len(found) == 1 and found[0].tag == like.tag and next(found[0].iter(*_OPAQUE), None) is None
        )
        return found[0] if is_plain else None

    def parse_expression(self, text: str) -> Element | None:
        found = self.statements(f"return {text};") or []
        is_plain = len(found) == 1 and len(found[0]) and next(found[0].iter(*_OPAQUE), None) is None
        return found[0][0] if is_plain else None

    def loose(self, code: str, why: str) -> LooseCode:
        bare = re.sub(STRING, '""', uncommented(code))
        may_jump = bool(_UNCOPYABLE.search(bare)) or bare.count("{") != bare.count("}")
        return LooseCode(_names_in(bare), why, may_jump, may_return=bool(re.search(r"\breturn\b", bare)))

    def loose_code(self, element: Element) -> LooseCode | None:
        if element.tag == COMMENT:
            return self._in_line(element)
        if element.tag == PRAGMA:
            text = element[0].get("pragma", "").strip()
            names = _names_in(without_listings(text))
            is_ours = text[:3].lower() == "xev"
            return None if is_ours else LooseCode(names, "its directive names it", is_directive=True)
        own = [child for child in element if child.tag not in BODIES and child.tag != COMMENT]
        is_opaque = element.tag in _OPAQUE or any(next(c.iter(*_OPAQUE), None) is not None for c in own)
        if element.tag in BODIES or not (is_opaque or self._may_spill(element)):
            return None
        loose = self.unexpanded(
            spell(element), element.get("cause") or "part of it is not a plain expression"
        )
        # A macro with a body may be a loop.
        loose.may_jump |= element.tag == VERBATIM and element.find(BLOCK) is not None
        loose.may_jump |= self._may_spill(element)
        return loose

    def _may_spill(self, statement: Element) -> bool:
        """Whether a macro that is a whole unbraced body may be several statements, which braces would capture."""
        if statement.tag not in (VERBATIM, "SgExprStatement") or not is_unbraced(statement.getparent()):
            return False
        if statement.tag != VERBATIM and not isinstance(self.of_statement(statement), LooseCode):
            return False
        found = [self.statements(text) for text in self.texts(spell(statement))]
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
