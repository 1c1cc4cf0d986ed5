"""One way to read a source file, whichever its language. A front end is loaded when a file needs it."""

from abc import ABC, abstractmethod
from functools import cache
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from xevolver.engine.source import is_c_tree, write_tree
from xevolver.fortran.form import Form, is_fortran
from xevolver.tree.cpp import comment_type
from xevolver.tree.diagnostics import Location, XevError, file_errors
from xevolver.tree.regex import regex
from xevolver.tree.text import decode, encode
from xevolver.tree.vocabulary import CommentType, Element

if TYPE_CHECKING:
    from xevolver.analysis.pointers.interpreter import Interpreter
    from xevolver.engine.project import Project
    from xevolver.fortran.library import Library
    from xevolver.fortran.read.notes import PragmaOptions
    from xevolver.tree.program import Program, Use

_C_DIRECTIVE = regex(rb'(?i)(?:#(?:\s|\\|/\*.*?\*/)*pragma(?:\s|\\|/\*.*?\*/)+|_Pragma\s*\(\s*"\s*)xev\b')
_C_STATEMENT = regex(rb"(?m)^[^!#\n]*;[ \t}]*(?:/[/*].*)?\r?$")


def is_c(path: PurePath) -> bool:
    return path.suffix in (".c", ".h")


def is_read_as_c(path: PurePath, library: "Library") -> bool:
    """A form flag says that a .h file is Fortran."""
    return path.suffix == ".c" or (path.suffix == ".h" and library.forms.fixed is None)


def is_source(path: Path) -> bool:
    """For a file found in a folder. Fortran's included files are often `.h` too, but end no line with `;`."""
    if path.suffix != ".h":
        return is_c(path) or is_fortran(path)
    with file_errors(path):
        return bool(_C_STATEMENT.search(path.read_bytes()))


def has_directive(data: bytes, path: PurePath) -> bool:
    """Even in an encoding that cannot be read, so that it is reported and not passed over."""
    data = data.replace(b"\0", b"")
    lower = data.lower()
    return b"$xev" in lower or (is_c(path) and b"xev" in lower and bool(_C_DIRECTIVE.search(data)))


def require_no_source(output: Path) -> None:
    """For what is not source. Its name may have slipped into another argument's place."""
    if output.is_file() and (is_c(output) or is_fortran(output)):
        raise XevError("this source file would be overwritten", Location(str(output)), "choose another name")


def unknown_language() -> XevError:
    hint = "for Fortran, give -ffree-form or -ffixed-form"
    return XevError("its suffix does not say that it is Fortran or C", Location(), hint)


class Source(ABC):
    """A file's bytes, with what it takes to understand them."""

    def __init__(self, data: bytes, path: Path, library: "Library") -> None:
        self.data = data
        self.path = path
        self.library = library

    @staticmethod
    def of(data: bytes, path: Path, library: "Library") -> "Source":
        return (CSource if is_read_as_c(path, library) else FortranSource)(data, path, library)

    @staticmethod
    def of_file(path: Path, library: "Library") -> "Source":
        with file_errors(path):
            data = path.read_bytes()
        if not is_c(path) and not is_fortran(path) and library.forms.fixed is None:
            raise unknown_language()
        return Source.of(data, path, library)

    @staticmethod
    def of_tree(root: Element, library: "Library") -> "Source":
        """For a tree that has come without its file."""
        kind, name = (CSource, "source.c") if is_c_tree(root) else (FortranSource, "source.f90")
        return kind(write_tree(root), Path(root.get("file") or name), library)

    @abstractmethod
    def tree(self, lazily: bool = False, pragmas: "PragmaOptions | None" = None) -> Element:
        """`lazily` leaves as text the procedures that no directive touches. `pragmas` is for Fortran."""

    def program(self, root: Element) -> "Program":
        def project() -> "Project":
            from xevolver.project.whole_program.workspace import workspace_of

            return workspace_of(self.library).project_around(self, program)

        @cache
        def uses_of(words: tuple[str, ...]) -> "list[Use]":
            from xevolver.project.whole_program import naming

            return naming.uses_of(words, self.data, self.path, self.library)

        program = self._program(root)
        program.project, program.uses_of = project, uses_of
        return program

    @abstractmethod
    def _program(self, root: Element) -> "Program": ...

    @abstractmethod
    def rebuilt(self, root: Element) -> Element:
        """A changed tree, printed and parsed again."""

    @abstractmethod
    def is_directive(self, comment: Element) -> bool:
        """Whether a comment line of the tree holds one of our directives."""


class FortranSource(Source):
    def tree(self, lazily: bool = False, pragmas: "PragmaOptions | None" = None) -> Element:
        from xevolver.fortran.program import near_directives
        from xevolver.fortran.read.reader import everything
        from xevolver.fortran.read.source import read_source

        wanted = near_directives(self.data) if lazily else everything
        return read_source(self.data, self.path, self.library, wanted=wanted, pragmas=pragmas)

    def _program(self, root: Element) -> "Program":
        from xevolver.fortran.program import FortranProgram

        return FortranProgram(root, self.path.parent, self.library)

    def rebuilt(self, root: Element) -> Element:
        from xevolver.fortran.read.source import read_source

        data = self.program(root).writer.source(self.data)
        return read_source(data, self.path, self.library, form=Form.of_tree(root))

    def is_directive(self, comment: Element) -> bool:
        from xevolver.fortran.sentinels import sentinel

        found = sentinel(comment.text or "") if "$" in (comment.text or "") else None
        return found is not None and found.name == "xev"


class CSource(Source):
    def __init__(self, data: bytes, path: Path, library: "Library") -> None:
        from xevolver.c.headers import Headers
        from xevolver.project.builds.compile_commands import with_build_flags
        from xevolver.project.flags import Flags

        super().__init__(data, path, library)
        flags = with_build_flags(Flags(tuple(library.include_folders), tuple(library.defines)), path)
        self.headers = Headers(path, decode(data), flags.include_folders, flags.defines, library.edited)

    def tree(self, lazily: bool = False, pragmas: "PragmaOptions | None" = None) -> Element:
        from xevolver.c.program import near_directives
        from xevolver.c.read.source import everything, read_source

        wanted = near_directives(self.data) if lazily else everything
        return read_source(self.data, self.path, self.headers, wanted=wanted)

    def _program(self, root: Element) -> "Program":
        from xevolver.c.program import CProgram

        program = CProgram(root, self.headers)
        program.whole_program = self._whole_program
        return program

    def _whole_program(self) -> "tuple[Interpreter, Path] | None":
        from xevolver.project.whole_program.pointers import pointers_of

        path = self.path.resolve()
        is_as_read = self.data == self.library.read(self.path)
        found = pointers_of(self.library).analysis(self.library, path) if is_as_read else None
        return (found, path) if found else None

    def rebuilt(self, root: Element) -> Element:
        return CSource(write_tree(root), self.path, self.library).tree()

    def is_directive(self, comment: Element) -> bool:
        is_code = comment_type(comment) > CommentType.BLANK
        return is_code and not comment.get("dead") and has_directive(encode(comment.text or ""), self.path)
