"""What a C file gets from its headers. Nothing is read, and no compiler is run, until it is asked for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from xevolver.c.header_index import HeaderIndex
from xevolver.c.preprocessor import Preprocessed, preprocess
from xevolver.c.read.tokens import QUALIFIERS, SCALARS, cpp_lines, uncommented, without_cpp_lines
from xevolver.c.standard import HEADERS
from xevolver.tree.macro_presence import optional_macros, stray_macros
from xevolver.tree.macros import Macros
from xevolver.tree.regex import regex
from xevolver.tree.text import BOM, decode
from xevolver.tree.vocabulary import Element

_INCLUDE = regex(r'^#\s*include\s*(["<])([^">\n]+)', re.M)
_AFTER_C89 = regex(
    r"(?<!:)//|\b(?:long\s+long|inline|restrict|_Pragma|std(?:int|bool)\.h)\b|\bfor\s*\(\s*\w+[\s*]+\w"
)
_OPTIONAL = regex(r'__has_include\s*\(\s*["<]([^">\n]+)')
_ADDRESS = regex(r"(?<!&)&(?![&=])|\b_*asm_*\b|\balias\b")
_MOST_NAMED = 4
_FUNCTION = regex(r"^(?:\w+[ \t*]+)+(\w+)[ \t]*\([\w\s,*]*\)\s*[;{]", re.M)
_TAG = regex(r"\b(?:struct|union|enum)\s+\w+")
_DECLARATORS = regex(r"(?:^|(?<=[;{}]))\s*(?!(?:return|else|case|do|goto)\b)(?:\w+[\s*]+)+(\w[^;{]*)")
_FUNCTION_HEAD = regex(r"\s*(?!(?:if|else|while|switch|case)\b)\w[\w\s*]*\(")
_GROUP = regex(r"\([^()]*\)|\[[^][]*]|(?<=[=,{])\s*{[^{};]*}")


def _declared_in(text: str) -> set[str]:
    """Judged from the text, in every #if branch and in the functions that are not parsed."""
    # Parameters, and what a `for` declares, become statements of their own.
    code, count = re.sub(r"\bfor\s*\(", "for;", uncommented(without_cpp_lines(text))), 1
    heads = (head for part in re.split("[;}]", code) for head in part.split("{")[:-1])
    code += "".join(re.sub("[(),]", ";", head) for head in heads if _FUNCTION_HEAD.match(head))
    while count:
        code, count = _GROUP.subn("@", code)
    lists = _DECLARATORS.findall(code)
    return {name for declarators in lists for name in re.findall(r"(?:^|,)[\s*]*(\w+)", declarators)}


class _OwnHeaders:
    """The user's own headers, followed through every #if branch."""

    def __init__(
        self, path: Path, lines: str, include_folders: Sequence[Path], edited: Mapping[Path, bytes]
    ) -> None:
        self._edited = edited
        self.texts: dict[Path, str] = {}
        self.lines = [lines]
        """The cpp lines of the file, and then of each header."""
        self.unfound: dict[str, None] = {}
        pending = [(path, lines)]
        for includer, lines in pending:
            for bracket, name in _INCLUDE.findall(lines):
                folders = [includer.parent] * (bracket == '"') + list(include_folders)
                header = next(filter(None, (self._read(folder / name) for folder in folders)), None)
                if header is None and name not in _OPTIONAL.findall(lines):
                    self.unfound[name] = None
                elif header and all(header != seen for seen, _ in pending):
                    self.lines.append("\n".join(cpp_lines(self.texts[header])))
                    pending.append((header, self.lines[-1]))

    def _read(self, path: Path) -> Path | None:
        try:
            path = path.resolve()
            if path not in self.texts and path.is_file():
                self.texts[path] = decode(self._edited.get(path) or path.read_bytes()).removeprefix(BOM)
        except (OSError, RuntimeError):
            return None
        return path if path in self.texts else None


class Headers:
    def __init__(
        self,
        path: Path,
        text: str,
        include_folders: Sequence[Path],
        defines: Sequence[str],
        edited: Mapping[Path, bytes] | None = None,
    ) -> None:
        """`edited` has the text of the headers that rules have changed."""
        self._edited = edited or {}
        self._path, self._text = path, text
        self._include_folders, self._defines = include_folders, defines

    @cached_property
    def _own(self) -> _OwnHeaders:
        return _OwnHeaders(self._path, "\n".join(cpp_lines(self._text)), self._include_folders, self._edited)

    @cached_property
    def _preprocessed(self) -> Preprocessed:
        own = self._own
        # In full, since a compiler reads further options from a folder's name that starts with `@`.
        home, *folders = (folder.absolute() for folder in (self._path.parent, *self._include_folders))
        found = preprocess(own.lines[0], home, folders, self._defines, own.unfound)
        if found and self._edited.keys().isdisjoint(own.texts):
            return found
        as_written = [(uncommented(without_cpp_lines(text)), False) for text in reversed(own.texts.values())]
        if found:  # The preprocessor has seen the headers as they were.
            return replace(found, code=[*(run for run in found.code if run[1]), *as_written])
        return Preprocessed(as_written, missing=list(own.unfound))

    @cached_property
    def _index(self) -> HeaderIndex:
        return HeaderIndex(self._preprocessed.code)

    @cached_property
    def own_macros(self) -> Macros:
        return Macros(self._defines, self._own.lines)

    @cached_property
    def macros(self) -> Macros:
        """The user's definitions in every #if branch, and the system's that are in force."""
        macros = Macros()
        macros.definitions = {name: list(known) for name, known in self.own_macros.definitions.items()}
        for name, (parameters, body) in self._preprocessed.system_macros.items():
            macros.define(name, parameters, body)
        return macros

    @cached_property
    def overriding(self) -> set[str]:
        """The user's macros that have a function's name, and so stand for it in the builds without them."""
        texts = (self._text, *self._own.texts.values())
        functions = {name for text in texts for name in _FUNCTION.findall(text)}
        return {
            name
            for name in self.own_macros.definitions
            if name in functions or self.declarations(name) or (name in HEADERS and self.is_system(name))
        }

    @cached_property
    def shadowing(self) -> set[str]:
        """The user's macros that are not always in force, and are declared names where they are not."""
        own = self.own_macros
        partial = optional_macros(own, self._own.lines) | stray_macros(
            own, uncommented(self._text), self._included
        )
        optional = {name for name in partial if own.definitions[name][0].parameters is None}
        texts = (self._text, *self._own.texts.values()) if optional else ()
        return optional & {name for text in texts for name in _declared_in(text)}

    def _included(self, lines: str) -> list[str]:
        return _OwnHeaders(
            self._path, "\n".join(cpp_lines(lines)), self._include_folders, self._edited
        ).lines[1:]

    @cached_property
    def typedef_names(self) -> frozenset[str]:
        """With the macros that stand for types, such as `bool`."""
        types = {*self._index.typedef_names, *SCALARS}
        bodies = [
            (name, set(_TAG.sub("int", macro.body).replace("*", " ").split()) - set(QUALIFIERS))
            for name, known in self.macros.definitions.items()
            for macro in known
            if macro.parameters is None
        ]
        while new := {name for name, words in bodies if words and words <= types} - types:
            types |= new
        return frozenset(types.difference(SCALARS))

    @property
    def missing(self) -> list[str]:
        """Without a compiler, that is every header but the user's own."""
        return list(dict.fromkeys(self._preprocessed.missing))

    @cached_property
    def suspects(self) -> str:
        """For messages, the missing headers that an unknown name may come from."""
        names = [f"'{name}'" for name in self.missing]
        return " or ".join(names[:_MOST_NAMED] + ["another header"] * (len(names) > _MOST_NAMED))

    def declarations(self, name: str) -> list[Element]:
        """Of an ordinary name, or of `struct x`, `union x` or `enum x`. An enumerator gives its enum."""
        return [declaration for declaration, _ in self._index.find(name)]

    @cached_property
    def may_be_c89(self) -> bool:
        """Whether the file's own text shows none of the commonest signs of a later standard."""
        return not _AFTER_C89.search(self._text)

    def may_take_address(self, name: str) -> bool:
        """Judged from the text, since functions without directives are not parsed."""
        macros, word = self.macros, re.compile(rf"\b{re.escape(name)}\b")
        for text in (self._text, *self._own.texts.values()):
            for statement in filter(word.search, uncommented(text).split(";")):
                bodies = (
                    macro.body for used in macros.used_in(statement) for macro in macros.definitions[used]
                )
                if any(_ADDRESS.search(code) for code in (statement, *bodies)):
                    return True
        # A macro may stand for the name, or paste it together.
        bodies = (macro.body for known in self.own_macros.definitions.values() for macro in known)
        return bool(self.missing) or any("##" in body or word.search(body) for body in bodies)

    def is_system(self, name: str) -> bool:
        is_declared = any(is_system for _, is_system in self._index.find(name))
        is_reserved = any(header in self._preprocessed.missing for header in HEADERS.get(name, ()))
        return is_declared or is_reserved or name in self._preprocessed.system_macros
