"""The files that a source's output depends on, found from its text."""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from xevolver.fortran.library import Library, read_quietly
from xevolver.project.languages import is_c
from xevolver.tree.regex import regex

INCLUDE = regex(
    rb"""(?im)^(?:\xef\xbb\xbf)?[ \t]*(?:(?P<cpp>\#)|[!c*]\$[ \t])?[ \t]*include[ \t]*"""
    rb"""(?P<quoted>(?P<quote>["'<])(?P<name>[^"'>\n\0]+)["'>])"""
)
_USE = regex(
    rb"(?im)(?:^|;|[!c*]\$)[ \t]*(?:use\b[ \t]*(?:,[ \t]*non_intrinsic[ \t]*)?(?:::)?[\s&]*"
    rb"|submodule[ \t]*\([ \t]*)(\w+)"
)


def _include_lines(text: bytes) -> Iterator[re.Match[bytes]]:
    """Seeking the word first is several times as fast as trying each line."""
    starts = (text.rfind(b"\n", 0, word.start()) + 1 for word in re.finditer(b"include", text.lower()))
    return filter(None, (INCLUDE.match(text, start) for start in dict.fromkeys(starts)))


class Dependencies:
    """Every `#if` branch counts, as it does for the analysis."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.text = cache(read_quietly)
        self._lines = cache(lambda path: list(_include_lines(self.text(path))))
        self._used = cache(lambda path: _USE.findall(self.text(path)))
        self._find = cache(library.find)

    def target(self, line: re.Match[bytes], holder: Path, source: Path) -> Path | None:
        """What an include line names. cpp starts beside the line's file, and Fortran beside the source."""
        folders = [(holder if line["cpp"] else source).parent] * (line["quote"] != b"<")
        folders += self._library.include_folders
        found = self._find(os.fsdecode(line["name"]), folders[0]) if folders else None
        return found and (Path(os.path.realpath(found.parent), found.name) if ".." in found.parts else found)

    def includes(self, source: Path) -> dict[Path, list[tuple[re.Match[bytes], Path]]]:
        """The source and all that it includes, each with its include lines and their files."""
        found = {}
        pending = [source]
        for holder in pending:
            if holder not in found:
                lines = ((line, self.target(line, holder, source)) for line in self._lines(holder))
                found[holder] = [(line, target) for line, target in lines if target]
                pending += (target for _, target in found[holder])
        return found

    def of(self, source: Path) -> list[Path]:
        """The source, its included files, the sources of the modules that it uses, and theirs."""
        found: dict[Path, None] = {}
        pending = [source]
        for unit in pending:
            if unit not in found:
                files = self.includes(unit)
                found |= dict.fromkeys(files)
                if not is_c(source):
                    used = {name.decode().lower() for file in files for name in self._used(file)}
                    pending += (path for name in sorted(used) for path in self._library.module_files(name))
        return list(found)
