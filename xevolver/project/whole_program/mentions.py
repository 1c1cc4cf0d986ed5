"""What a file's text alone tells: the names that it may use, and the files that it includes."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from xevolver.fortran.library import Library, texts_included
from xevolver.project.builds.compile_commands import with_build_flags
from xevolver.project.flags import Flags
from xevolver.project.languages import is_c
from xevolver.tree.regex import regex
from xevolver.tree.text import decode

_JOINT = regex(r"\\\r?\n|&[ \t\r]*(?:!.*)?\n(?:[ \t\r]*(?:!.*)?\n)*[ \t]*&")
_WORD = regex(r"\w+")


@lru_cache(maxsize=4096)
def words_in(text: str) -> frozenset[str]:
    """In lower case, with those that are continued on the next line."""
    return frozenset(_WORD.findall(f"{text}\n{_JOINT.sub('', text)}".lower()))


def has_name(text: str, names: Iterable[str], is_fixed: bool) -> bool:
    """In fixed form, blanks and line ends may stand within a name, and none need stand around it."""
    wanted = {name.lower() for name in names}
    if not wanted.isdisjoint(words_in(text)):
        return True
    return is_fixed and any(name in _without_blanks(text) for name in wanted)


@lru_cache(maxsize=4096)
def _without_blanks(text: str) -> str:
    lines = (line for line in text.lower().split("\n") if line[:1] not in "c*!")
    return "".join("".join(line[6:72].split()) for line in lines)


def included_files(path: Path, library: Library) -> list[Path]:
    """Directly or not, under any #if, and resolved."""
    flags = Flags(tuple(library.include_folders))
    folders = (with_build_flags(flags, path) if is_c(path) else flags).include_folders
    found = texts_included(decode(library.read(path)), path.parent, folders, library.read)
    return [header for header in found if header != path.resolve()]
