"""Fortran code that the tree holds only as text: macros, `!$` lines, directives and unparsed statements."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from xevolver.fortran.calls import parsed
from xevolver.fortran.form import Form
from xevolver.fortran.lexical import names_in
from xevolver.fortran.library import Library, names_included, read_quietly, texts_included
from xevolver.fortran.read.reader import parse_text
from xevolver.fortran.scopes import Scopes
from xevolver.fortran.sentinels import conditional_code, sentinel
from xevolver.fortran.write.statements import Speller
from xevolver.tree.cpp import comment_type
from xevolver.tree.diagnostics import XevError
from xevolver.tree.expansion import Expander, LooseCode
from xevolver.tree.expr import duplicate
from xevolver.tree.macro_presence import optional_macros, stray_macros
from xevolver.tree.macros import Macros, included_names
from xevolver.tree.memory import Memory
from xevolver.tree.parallel import without_listings
from xevolver.tree.regex import regex
from xevolver.tree.text import decode
from xevolver.tree.views import statements_of
from xevolver.tree.vocabulary import COMMENT, UNPARSED, VERBATIM, CommentType, Element

_JUMP_WORDS = frozenset(
    """case continue cycle do else elseif end enddo endif entry eor err exit format go goto save select
    then""".split()
)
_LABEL_USE = regex(r"^\s*\d|[(,]\s*[*&]\s*\d|(?i:goto|^\s*do)\s*\d", re.M)
_REMARKS = regex(r"""(?m)(^[ \t]*#.*)|'[^'\n]*'|"[^"\n]*"|!(?!\$ ).*""")
_FIXED_REMARKS = regex(rf"{_REMARKS.pattern}|^[cC*](?!\$ ).*")
_DECLARED_NAMES = {
    "SgVariableDeclaration": "SgInitializedName/@name",
    "SgUseStatement": "@name | SgRenamePair/@lname",
    **dict.fromkeys(
        ("SgCommonBlock", "SgEquivalenceStatement", "SgAttributeSpecificationStatement"),
        ".//SgVarRefExp[not(ancestor::SgAssignOp | ancestor::SgExprListExp/parent::SgPntrArrRefExp)]/@name",
    ),
}
_CLOSERS = {
    "SgFortranDo": "\nend do",
    "SgWhileStmt": "\nend do",
    "SgIfStmt": " then\nend if",
    "SgSwitchStatement": "\nend select",
    "SgWhereStatement": "\nend where",
    "SgAssociateStatement": "\nend associate",
}


class HiddenCode(Expander):
    def __init__(self, root: Element, folder: Path, library: Library, memory: Memory) -> None:
        super().__init__(memory)
        self.root = root
        self.folder = folder
        self.library = library

    @cached_property
    def files(self) -> list[str]:
        """The file's cpp lines and unparsed procedures, and all of each file that it includes."""
        own = []
        for node in self.root.iter(COMMENT, UNPARSED, "SgFortranIncludeLine"):
            if node.tag != COMMENT:
                own.append(
                    node.get("text", "") if node.tag == UNPARSED else f"include '{node.get('filename')}'"
                )
            elif CommentType.BLANK < comment_type(node) != CommentType.SKIPPED:
                own.append(node.text or "")
        text = "\n".join(own)
        return [text, *self._texts_included(text)]

    def _texts_included(self, text: str) -> Iterable[str]:
        return texts_included(text, self.folder, self.library.include_folders, read_quietly).values()

    @cached_property
    def macros(self) -> Macros:
        macros = Macros(self.library.defines, self.files)
        optional = optional_macros(macros, self.files)
        called = {name for name in optional if macros.definitions[name][0].parameters is not None}
        stray = (
            stray_macros(macros, self._source(), cache(self._texts_included)) if macros.definitions else set()
        )
        macros.allow_absence(called | stray | self._variables_among(optional - called, macros))
        return macros

    def _source(self) -> str:
        """The code and cpp lines that were read, in their order."""
        pieces = sorted(self.root.iterfind(".//*[@line]"), key=lambda piece: int(piece.get("line", "")))
        text = "\n".join(piece.get("text") or piece.text or "" for piece in pieces)
        return (_FIXED_REMARKS if Form.of_tree(self.root).fixed else _REMARKS).sub(r"\1", text)

    def _variables_among(self, names: set[str], macros: Macros) -> set[str]:
        """Those that the code uses, and that are variables in a build without the macro."""

        def holders(root: Element) -> list[Element]:
            units = root.iter(UNPARSED)
            return [unit for unit in units if names.intersection(re.findall(r"\w+", unit.get("text", "")))]

        if not names:
            return set()
        root = duplicate(self.root) if holders(self.root) else self.root
        scopes = Scopes(root, self.folder, self.library)
        for unit in holders(root):
            with suppress(XevError):
                parsed(unit, scopes)
        found = set()
        for use in root.iter("SgVarRefExp", "SgFunctionRefExp"):
            if (name := use.get("name", "")) in names and name not in found:
                scope = scopes.at(use)
                symbol = scope.symbol(name)
                is_implied = not macros.is_constant(name) and scope.type_of(symbol) is not None
                if is_implied or not symbol.flags & {"implicit", "maybe"}:
                    found.add(name)
        return found

    def key(self, name: str) -> str:
        return name.lower()

    def spell(self, element: Element, is_statement: bool) -> str:
        speller = Speller(upper=False)
        return speller.statement(element) if is_statement else speller.expression(element)

    def _statements_in(self, text: str) -> list[Element] | None:
        try:
            return statements_of(parse_text(text, "", Form(), fragment=True)[0])
        except XevError:
            return None

    def _parsed(self, text: str, tag: object) -> Element | None:
        block = self._statements_in(text + _CLOSERS.get(str(tag), "")) or []
        return block[0] if len(block) == 1 and block[0].tag == tag else None

    def show_to(self, scopes: Scopes) -> None:
        """Let them see what macros declare."""
        scopes.expanded, scopes.hidden_names = self.declarations, self.hidden_names

    def declarations(self, statement: Element) -> list[list[Element]] | None:
        """In each build. None unless a macro stands for one of its names, or made it text."""
        if not self.macros.definitions:
            return None
        if statement.tag == VERBATIM:
            code = names = (
                "" if statement.get("cause") else statement.get("code") or statement.get("text", "")
            )
        else:
            path = _DECLARED_NAMES.get(str(statement.tag))
            code, names = "", " ".join(statement.xpath(path) if path else ())
        if not self.macros.used_in(names):
            return None
        builds = [
            self._statements_in(text) for text in self.texts(code or self.spell(statement, is_statement=True))
        ]
        return None if None in builds else [build or [] for build in builds]

    def as_declarations(self, statement: Element) -> list[Element]:
        """What a line that is kept as text expands to, if it only declares variables in every build."""
        builds = self.declarations(statement) if statement.tag == VERBATIM else None
        lines = [line for build in builds or () for line in build]
        return lines if all(line.tag == "SgVariableDeclaration" for line in lines) else []

    def hidden_names(self, code: str) -> set[str]:
        return (
            {name for text in self.texts(code) for name in names_in(text)}
            if self.macros.used_in(code)
            else set()
        )

    def parse_line(self, text: str, like: Element) -> Element | None:
        return self._parsed(text, like.tag)

    def parse_expression(self, text: str) -> Element | None:
        statement = self._parsed(f"x = {text}", "SgExprStatement")
        return None if statement is None else statement[0][1]

    def loose(self, code: str, why: str) -> LooseCode:
        names = names_in(code)
        may_jump = bool(names & _JUMP_WORDS or _LABEL_USE.search(code))
        return LooseCode(names, why, may_jump, may_return=bool(names & {"return", "stop"}))

    def loose_code(self, element: Element) -> LooseCode | None:
        text = element.text or ""
        if element.tag == VERBATIM:
            cause = element.get("cause", "")
            loose = self.unexpanded(
                element.get("code") or element.get("text", ""), cause or "it could not be parsed"
            )
            loose.may_jump |= bool(element.get("label") or (cause and "inside it" not in cause))
            return loose
        if element.tag == "SgFortranIncludeLine" or comment_type(element) == CommentType.INCLUDE:
            return self._included(element.get("filename") or next(iter(included_names(text)), ""))
        if element.tag != COMMENT or element.get("trailing"):
            return None
        if (conditional := conditional_code(text)) is not None:
            return self.unexpanded(conditional, "it is compiled only in some builds")
        found = sentinel(text)
        is_foreign = found and found.name != "xev"
        return (
            LooseCode(names_in(without_listings(text)), "its directive names it", is_directive=True)
            if is_foreign
            else None
        )

    def _included(self, name: str) -> LooseCode:
        path = self.library.find(name, self.folder)
        body = decode(read_quietly(path)) if path else ""
        loose = self.unexpanded(body, f"it includes '{name}'")
        loose.names_everything = path is None or bool(names_included(body))
        loose.may_jump |= loose.names_everything
        return loose
