"""The one pointer analysis that a run's files share. It is made when a rule first needs it."""

from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

if TYPE_CHECKING:
    from xevolver.analysis.pointers.interpreter import Interpreter
    from xevolver.fortran.library import Library
    from xevolver.project.whole_program.workspace import SourceFile


class SharedPointers:
    def __init__(self) -> None:
        self.takes_files_alone = False
        """For a build that would not redo one file when another changes."""
        self.askers: set[Path] = set()
        """The resolved paths of the files whose outputs depend on it."""
        self._known: dict[object, Interpreter | None] = {}

    def analysis(self, library: "Library", path: Path) -> "Interpreter | None":
        """Of the sources as whole-program rules have left them. None unless they are a whole program."""
        from xevolver.analysis.pointers.code import Unknowable
        from xevolver.analysis.pointers.interpreter import interpreted
        from xevolver.analysis.pointers.linker import Linker

        self.askers.add(path)
        key = (self.takes_files_alone and path, *library.edited.items())
        if key not in self._known:
            files = files_of(library, [path] if self.takes_files_alone else library.inputs)
            try:
                self._known = {key: interpreted(Linker(files))}
            except (Unknowable, RecursionError):
                self._known = {key: None}
        return self._known[key]


def files_of(library: "Library", inputs: list[Path]) -> "list[SourceFile]":
    """With their headers, in trees that no rule changes."""
    from xevolver.project.whole_program.workspace import Workspace

    return list(Workspace(library.with_files(inputs, dict(library.edited))).files.values())


_shared: "WeakKeyDictionary[Library, SharedPointers]" = WeakKeyDictionary()


def pointers_of(library: "Library") -> SharedPointers:
    return _shared.setdefault(library, SharedPointers())
