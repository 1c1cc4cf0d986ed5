"""The program's files behind `Project`: each is read once, and all see each other's current trees."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, cast

from xevolver.engine.edits import Request
from xevolver.engine.project import File, Project
from xevolver.fortran.library import Library
from xevolver.fortran.scopes import Scope
from xevolver.project.languages import FortranSource, Source, is_c, is_read_as_c, is_source
from xevolver.project.whole_program.mentions import has_name, included_files, words_in
from xevolver.tree.cpp import comment_type
from xevolver.tree.diagnostics import errors_in
from xevolver.tree.macros import Macros
from xevolver.tree.memory import Survey
from xevolver.tree.program import Program
from xevolver.tree.text import decode
from xevolver.tree.vocabulary import COMMENT, CommentType, Element

if TYPE_CHECKING:
    from xevolver.fortran.program import FortranProgram

_MACRO_LINES = (CommentType.DEFINE, CommentType.UNDEF, CommentType.INCLUDE)


class SourceFile(File):
    def __init__(self, path: Path, workspace: "Workspace", is_writable: bool = True) -> None:
        self.path = path
        self.is_c = is_read_as_c(path, workspace.library)
        self.is_writable = is_writable
        self._workspace = workspace
        self._library = workspace.library
        self._is_fixed = not self.is_c and self._library.forms.form_of(path).fixed
        self._source: Source | None = None
        self._program: Program | None = None
        self.new_words: set[str] = set()
        """Those that rules have added since it was last printed."""

    @property
    def text(self) -> str:
        if self.new_words:
            self._workspace.print(self)
        return self._workspace.text(self.path)

    @property
    def source(self) -> Source:
        self._source = self._source or Source.of(self._library.read(self.path), self.path, self._library)
        return self._source

    @property
    def program(self) -> Program:
        if self._program is None:
            self.root = self._outline() if self.root is None else self.root
            shared = self.source if self.is_c else FortranSource(b"", self.path, self._workspace.modules)
            self._program = shared.program(self.root)
            self._program.project = lambda: self._workspace.project(self)
        return self._program

    def _outline(self) -> Element:
        with errors_in(self.path):
            return self.source.tree(lazily=True)

    def forget(self, edited: set[Path]) -> None:
        """What it knows of declarations, once these files have changed."""
        self._program = None
        if self._source and not edited.isdisjoint([self.path.resolve(), *self.included]):
            self._source = None

    @cached_property
    def included(self) -> list[Path]:
        return included_files(self.path, self._library)

    @cached_property
    def _macro_words(self) -> dict[str, frozenset[str]]:
        """The words that each macro, and each included file's name, may bring into the text."""
        texts = {path: self._workspace.text(path) for path in self.included}
        macros = Macros(self._library.defines, (self._workspace.text(self.path), *texts.values()))
        words = {
            name.lower(): words_in(" ".join(macro.body for macro in known))
            for name, known in macros.definitions.items()
        }
        for path, text in () if self.is_c else texts.items():
            words |= {word: words.get(word, frozenset()) | words_in(text) for word in words_in(path.stem)}
        return words

    @cached_property
    def _bringing(self) -> dict[str, list[str]]:
        """For each word, the macros and included files that may bring it."""
        found: dict[str, list[str]] = {}
        for macro, words in self._macro_words.items():
            for word in words:
                found.setdefault(word, []).append(macro)
        return found

    def mentions(self, names: Iterable[str], text: str | None = None) -> bool:
        wanted = more = {name.lower() for name in names}
        while more := {macro for word in more for macro in self._bringing.get(word, ())} - wanted:
            wanted = wanted | more
        if text is None and not wanted.isdisjoint(self.new_words):
            return True
        return has_name(self._workspace.text(self.path) if text is None else text, wanted, self._is_fixed)


class NewWords(Survey):
    """Tells a file what its text would gain, were it printed."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file

    def enter(self, old: Sequence[Element], new: Sequence[Element]) -> bool:
        program, nodes = self._file.program, [node for code in new for node in code.iter()]
        words = set(re.findall(r"\w+", " ".join(t for n in nodes for t in (n.text, *n.values()) if t)))
        program.writer.reserve(words)
        self._file.new_words.update(map(str.lower, words))
        if any(map(_gives_macros, nodes)) or any(_gives_macros(node) for code in old for node in code.iter()):
            program.memory.spoil()
        return True


def _gives_macros(line: Element) -> bool:
    return line.tag == "SgFortranIncludeLine" or (line.tag == COMMENT and comment_type(line) in _MACRO_LINES)


class _SharedModules(Library):
    """Gives a module's scope in its own file's tree, so that an entity is one symbol in every file."""

    def __init__(self, workspace: "Workspace") -> None:
        given = workspace.library
        super().__init__(given.inputs, given.include_folders, given.defines, given.forms, given.edited)
        self.module_index = given.module_index
        self._workspace = workspace

    def _modules_in(self, path: Path, data: bytes, name: str) -> list[Scope]:
        file = self._workspace.files.get(path.resolve())
        if file is None or file.is_c:
            return super()._modules_in(path, data, name)
        return cast("FortranProgram", file.program).scopes.modules_named(name)


class Workspace:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.modules = _SharedModules(self)
        self.requests: list[Request] = []
        self._texts: dict[Path, str] = {}

    @cached_property
    def files(self) -> dict[Path, SourceFile]:
        """By resolved path, in an order that does not depend on which of them were asked for."""
        paths = {path.resolve(): path for path in reversed(self.library.inputs) if is_source(path)}
        files = {key: SourceFile(path, self) for key, path in paths.items()}
        for header in {header for file in files.values() if file.is_c for header in file.included}:
            if header not in files and is_c(header):
                files[header] = SourceFile(header, self, is_writable=False)
        return dict(sorted(files.items()))

    def text(self, path: Path) -> str:
        if path not in self._texts:
            self._texts[path] = decode(self.library.read(path))
        return self._texts[path]

    def project(self, own: SourceFile) -> Project:
        files = self.files | {own.path.resolve(): own}
        return Project(list(files.values()), own.is_c, self.requests)

    def project_around(self, source: Source, program: Program) -> Project:
        """For a file that is being transformed on its own: its tree stands in for the workspace's."""
        own = SourceFile(source.path, self)
        own.root, own._source, own._program = program.root, source, program
        return self.project(own)

    def print(self, file: SourceFile) -> None:
        key = file.path.resolve()
        self.library.edited[key] = file.program.writer.source(self.library.read(key))
        file.new_words.clear()
        self._texts.clear()

    def keep_edits(self) -> set[Path]:
        """Let later readers see what a rule has changed. Returns the files that it changed."""
        edited = {key: file for key, file in self.files.items() if file.is_edited}
        for file in edited.values():
            self.print(file)
            file.is_edited = False
        for file in self.files.values():
            file.forget(set(edited))
        self.library.forget()
        self.modules.forget()
        return set(edited)


@lru_cache(maxsize=1)
def workspace_of(library: Library) -> Workspace:
    """The one that all of a run's rules read."""
    return Workspace(library)
