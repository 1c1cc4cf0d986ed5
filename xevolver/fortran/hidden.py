"""Fortran code that the tree holds only as text: macros, `!$` lines, directives and unparsed statements."""

import re
from functools import cached_property
from pathlib import Path

from xevolver.fortran.form import Form
from xevolver.fortran.lexical import names_in
from xevolver.fortran.library import Library, read_quietly
from xevolver.fortran.read.reader import parse_text
from xevolver.fortran.sentinels import conditional_code, sentinel
from xevolver.fortran.write.statements import Speller
from xevolver.tree.cpp import comment_type
from xevolver.tree.diagnostics import XevError
from xevolver.tree.macros import Macros, TooComplex, included_names
from xevolver.tree.program import Expansions, LooseCode
from xevolver.tree.text import decode
from xevolver.tree.views import statements_of
from xevolver.tree.vocabulary import BODIES, COMMENT, UNPARSED, VERBATIM, CommentType, Element

_JUMP_WORDS = frozenset(
    """case continue cycle do else elseif end enddo endif entry eor err exit format go goto return
    save select then""".split()
)
_LABEL_USE = re.compile(r"^\s*\d|[(,]\s*[*&]\s*\d|(?i:goto|^\s*do)\s*\d")
_CLOSERS = {
    "SgFortranDo": "\nend do",
    "SgWhileStmt": "\nend do",
    "SgIfStmt": " then\nend if",
    "SgSwitchStatement": "\nend select",
    "SgWhereStatement": "\nend where",
    "SgAssociateStatement": "\nend associate",
}
_FORTRAN_INCLUDE = re.compile(r"""^\s*include\s*['"]([^'"\n]*)""", re.I | re.M)


class HiddenCode:
    def __init__(self, root: Element, folder: Path, library: Library) -> None:
        self.root = root
        self.folder = folder
        self.library = library

    @cached_property
    def texts(self) -> list[str]:
        """The file's cpp lines and unparsed procedures, and all of each file that it includes."""
        own = [
            c.text or ""
            for c in self.root.iter(COMMENT)
            if comment_type(c) in (CommentType.INCLUDE, CommentType.DEFINE)
        ]
        own += (unit.get("text", "") for unit in self.root.iter(UNPARSED))
        own += (f"include '{line.get('filename')}'" for line in self.root.iter("SgFortranIncludeLine"))
        pending, texts, seen = [("\n".join(own), self.folder)], [], set()
        while pending:
            text, folder = pending.pop()
            texts.append(text)
            for name in (*included_names(text), *_FORTRAN_INCLUDE.findall(text)):
                path = self.library.find(name, folder) or self.library.find(name, self.folder)
                if path and path.resolve() not in seen:
                    seen.add(path.resolve())
                    pending.append((decode(read_quietly(path)), path.parent))
        return texts

    @cached_property
    def macros(self) -> Macros:
        macros = Macros()
        for option in self.library.defines:
            macros.read_option(option)
        for text in self.texts:
            macros.read(text)
        return macros

    def _loose(self, code: str, why: str, may_jump: bool = False) -> LooseCode:
        for name in self.macros.used_in(code):
            code += "".join(f"\n{macro.body}" for macro in self.macros.definitions[name])
        names = names_in(code)
        return LooseCode(names, may_jump or bool(names & _JUMP_WORDS or _LABEL_USE.search(code)), why)

    def loose_code(self, element: Element) -> LooseCode | None:
        if element.tag == VERBATIM:
            cause = element.get("cause")
            code = element.get("code") or element.get("text", "")
            is_structural = bool(cause) and "inside it" not in (cause or "")
            return self._loose(
                code, cause or "it could not be parsed", is_structural or bool(element.get("label"))
            )
        text = element.text or ""
        if element.tag == "SgFortranIncludeLine" or comment_type(element) == CommentType.INCLUDE:
            name = element.get("filename") or next(iter(included_names(text)), "")
            path = self.library.find(name, self.folder)
            body = decode(read_quietly(path)) if path else ""
            is_unseen = path is None or bool(included_names(body) or _FORTRAN_INCLUDE.search(body))
            loose = self._loose(
                body, f"it includes '{name}'", is_unseen or bool(re.search(r"(?m)^\s*\d", body))
            )
            loose.names_everything = is_unseen
            return loose
        if element.tag != COMMENT or element.get("trailing"):
            return None
        if (conditional := conditional_code(text)) is not None:
            return self._loose(conditional, "it is compiled only in some builds")
        found = sentinel(text)
        return (
            LooseCode(names_in(found.body), False, "its directive names it", is_directive=True)
            if found and found.name != "xev"
            else None
        )

    def expansions(self, statement: Element) -> Expansions | LooseCode | None:
        if not self.macros.definitions or statement.tag == VERBATIM:
            return None
        own = [
            n
            for child in statement
            if child.tag not in BODIES
            for n in child.iter("SgVarRefExp", "SgFunctionRefExp")
        ]
        used = self.macros.used_in(" ".join(name.get("name", "") for name in own))
        if not used:
            return None
        code = Speller(upper=False).statement(statement)
        try:
            blocks = [
                statements_of(
                    parse_text(text + _CLOSERS.get(str(statement.tag), ""), "", Form(), fragment=True)[0]
                )
                for text in self.macros.expansions(code)
            ]
        except (TooComplex, XevError):
            blocks = [[]]
        if all(len(block) == 1 and block[0].tag == statement.tag for block in blocks):
            names = {name.lower() for name in self.macros.hidden_words(code)}
            return Expansions([block[0] for block in blocks], names)
        loose = self._loose(code, f"it uses the macro {min(used)}")
        loose.may_jump = self._loose(" ".join(used), "").may_jump
        return loose
