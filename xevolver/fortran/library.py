"""Modules and included files, found among the inputs and `-I` folders and outlined on demand."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path

from xevolver.fortran.form import Form, FormOptions, is_fortran
from xevolver.fortran.scopes import Scope, Scopes
from xevolver.tree.diagnostics import XevError
from xevolver.tree.macros import included_names
from xevolver.tree.memory import Memory
from xevolver.tree.regex import regex
from xevolver.tree.text import decode
from xevolver.tree.vocabulary import Element

_MODULE = regex(rb"module[ \t]*(?:\([\w: \t]*\)[ \t]*)?(\w+)[ \t\r]*[\n;!]")
_INCLUDE = regex(r"""^[ \t]*include\s*['"]([^'"\n]*)""", re.I | re.M)


class Library:
    def __init__(
        self,
        inputs: Iterable[Path] = (),
        include_folders: Sequence[Path] = (),
        defines: Sequence[str] = (),
        forms: FormOptions | None = None,
        edited: dict[Path, bytes] | None = None,
    ) -> None:
        self.inputs = list(inputs)
        self.include_folders = list(include_folders)
        self.defines = list(defines)
        self.forms = forms or FormOptions()
        self.edited = {} if edited is None else edited
        """What whole-program rules have made of some files, by their resolved paths."""
        self._modules: dict[str, Scope | None] = {}
        self._included: dict[tuple[Path, bool], Element | None] = {}

    def with_files(self, inputs: Iterable[Path], edited: dict[Path, bytes]) -> "Library":
        """Another with the same flags."""
        return Library(inputs, self.include_folders, self.defines, self.forms, edited)

    def read(self, path: Path) -> bytes:
        return (self.edited and self.edited.get(path.resolve())) or read_quietly(path)

    def forget(self) -> None:
        """For when files have been edited."""
        self._modules.clear()

    def module_files(self, name: str) -> list[Path]:
        return next((index[name] for index in self.module_index if name in index), [])

    @cached_property
    def module_index(self) -> list[dict[str, list[Path]]]:
        """The files that may define each module: first among the inputs, then in each `-I` folder."""
        places = [self.inputs, *(sorted(folder.glob("*")) for folder in self.include_folders)]
        return [_index_modules(path for path in paths if is_fortran(path)) for paths in places]

    def module(self, name: str) -> Scope | None:
        """None if it has no source, or if several files define it and the build's choice is unknown."""
        if name not in self._modules:
            self._modules[name] = None
            for index in self.module_index:
                texts = {self.read(path): path for path in index.get(name, ())}
                found = [
                    scope for text, path in texts.items() for scope in self._modules_in(path, text, name)
                ]
                if found:
                    self._modules[name] = found[0] if len(found) == 1 else None
                    break
        return self._modules[name]

    def _modules_in(self, path: Path, data: bytes, name: str) -> list[Scope]:
        try:
            root = _outlined(data, path, self.forms.form_of(path))
        except XevError:
            return []
        from xevolver.fortran.hidden import HiddenCode  # It needs this module.

        scopes = Scopes(root, path.parent, self)
        if b"#" in data or self.defines:
            HiddenCode(root, path.parent, self, Memory(root)).show_to(scopes)
        return scopes.modules_named(name)

    def find(self, name: str, folder: Path) -> Path | None:
        """An included file, sought as compilers seek it."""
        return find_file(name, (folder, *self.include_folders))

    def included(self, name: str, folder: Path, fixed: bool) -> Element | None:
        """An included file's statements. None if it is missing or is not whole statements."""
        path = self.find(name, folder)
        if path is None:
            return None
        if (path, fixed) not in self._included:
            form = Form(fixed, self.forms.fixed_length if fixed else self.forms.free_length)
            try:
                root = _outlined(read_quietly(path), path, form, fragment=True)
            except XevError:
                root = None
            self._included[path, fixed] = root
        return self._included[path, fixed]


def _outlined(data: bytes, path: Path, form: Form, fragment: bool = False) -> Element:
    from xevolver.fortran.read.reader import nothing, parse_text  # C need not wait for fparser to load.

    return parse_text(decode(data), path.name, form, nothing, fragment=fragment)


def names_included(text: str) -> list[str]:
    """By cpp lines and by INCLUDE lines."""
    return [*included_names(text), *_INCLUDE.findall(text)]


def texts_included(
    text: str, home: Path, folders: Sequence[Path], read: Callable[[Path], bytes]
) -> dict[Path, str]:
    """By a source in the folder `home`: directly or not, under any #if, and by resolved path."""
    found: dict[Path, str] = {}
    pending = [(text, home)]
    for text, beside in pending:
        # Compilers differ in whether the source's folder comes before those of `-I`.
        for name, order in product(names_included(text), ((beside, *folders), (beside, home))):
            path = find_file(name, order)
            if path and path.resolve() not in found:
                found[path.resolve()] = decode(read(path))
                pending.append((found[path.resolve()], path.parent))
    return found


def find_file(name: str, folders: Iterable[Path]) -> Path | None:
    return next((folder / name for folder in folders if _is_file(folder / name)), None)


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False


def read_quietly(path: Path) -> bytes:
    """An unreadable file declares nothing; if it is an input, it gets its own error."""
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _index_modules(paths: Iterable[Path]) -> dict[str, list[Path]]:
    index: dict[str, list[Path]] = {}
    for path in paths:
        for name in set(_MODULE.findall(read_quietly(path).lower())):
            index.setdefault(name.decode(), []).append(path)
    return index
