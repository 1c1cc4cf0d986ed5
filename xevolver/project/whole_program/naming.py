"""Where the whole program uses a few rare names. A file that lacks them is neither parsed nor depended on."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

from xevolver.fortran.form import is_fortran
from xevolver.fortran.library import Library, read_quietly
from xevolver.project.builds.dependencies import Dependencies
from xevolver.tree.diagnostics import Location, XevError, locate
from xevolver.tree.program import Use
from xevolver.tree.regex import regex
from xevolver.tree.watch import asked_again

if TYPE_CHECKING:
    from xevolver.project.whole_program.workspace import SourceFile

_MAIN = regex(rb"(?m)^[ \t]*program\b|\bmain\s*\([^;{]*\{")
_NAMES = (".//SgVarRefExp/@name", ".//SgFunctionRefExp/@name", ".//@uname", ".//@bind", ".//@code")


@asked_again
def files_naming(words: Sequence[str], inputs: Sequence[Path], folders: Sequence[Path]) -> list[str]:
    """Those that have one of these lower-case words, and those that include them.

    Without a main program the inputs are only a part, and the files beside them count too.
    """
    files = Dependencies(Library(include_folders=[Path(folder).absolute() for folder in folders]))
    lower = cache(lambda path: files.text(path).lower())
    sources = _sources(Path(path).absolute() for path in inputs)
    texts = (text for text in map(lower, sources) if b"main" in text or b"program" in text)
    if not any(map(_MAIN.search, texts)):
        homes = dict.fromkeys(path.parent for path in sources)
        sources = _sources([*sources, *(path for home in homes for path in home.glob("*"))])
    by_stem = [
        (stem.encode(), [*map(str.encode, own)]) for stem, own in groupby(sorted(words), lambda w: w[:4])
    ]

    @cache
    def has_word(path: Path) -> bool:
        text = lower(path)
        return any(word in text for stem, own in by_stem if len(own) == 1 or stem in text for word in own)

    found = set()
    for source in sources:
        held = files.includes(source) if b"include" in lower(source) else [source]
        if naming := [*filter(has_word, held)]:
            found |= {source, *naming}
    return sorted(map(str, found))


def _sources(paths: Iterable[Path]) -> list[Path]:
    return [path for path in dict.fromkeys(paths) if path.suffix == ".c" or is_fortran(path)]


def uses_of(words: tuple[str, ...], data: bytes, path: Path, library: Library) -> list[Use]:
    """`data` is what has become of the file in hand, which need not be on the disk."""
    found = _uses_on_disk(words, library, *[path] * (path not in library.inputs and path.is_file()))
    lower = data.lower()
    if any(word.encode() in lower for word in words) and data != read_quietly(path):
        return [*found, *_uses_in([path], words, library, {path.resolve(): data})]
    return found


@lru_cache(maxsize=8)
def _uses_on_disk(words: tuple[str, ...], library: Library, *others: Path) -> list[Use]:
    paths = files_naming(words, [*library.inputs, *others], library.include_folders)
    return list(_uses_in([*map(Path, paths)], words, library, {}))


def _uses_in(
    paths: list[Path], words: Sequence[str], like: Library, texts: dict[Path, bytes]
) -> Iterator[Use]:
    """In trees that no rule changes. In a file that cannot be parsed, each word that it has counts."""
    from xevolver.project.whole_program.workspace import SourceFile, Workspace

    workspace = Workspace(like.with_files(_sources(paths), texts))
    for path in paths:
        file = workspace.files.get(path.resolve())
        named = [word for word in words if (file or SourceFile(path, workspace)).mentions([word])]
        found = _parsed_uses(file, named) if file and named else None
        yield from [Use(word, Location(os.path.relpath(path))) for word in named] if found is None else found


def _parsed_uses(file: "SourceFile", words: list[str]) -> list[Use] | None:
    try:
        file.parse(words)
    except XevError:
        return None
    path, indent = os.path.relpath(file.path), " " * 6  # As a line of fixed form.
    names = [name for query in _NAMES for name in file.program.root.xpath(query)]
    return [
        Use(word, Location(path, locate(name.getparent()).line), file.program, name.getparent())
        for word in words
        for name in names
        if file.mentions([word], indent + name)
    ]
