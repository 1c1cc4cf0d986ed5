"""A transformed source, set up in another folder so that a compiler takes it for the original.

Each file lies at its own absolute path under the stage's folder. No `-I` is added for the original's folder,
since that could hide a file of the same name from another source or header. Instead, `#include` lines name
their files in full, and links stand in for what Fortran seeks beside the source.
"""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

from xevolver.project.builds.compiler_command import Input
from xevolver.project.builds.dependencies import INCLUDE, Dependencies
from xevolver.project.builds.line_markers import with_markers
from xevolver.project.files import write_atomically
from xevolver.tree.diagnostics import Location, XevError, file_errors
from xevolver.tree.regex import regex

_DONE = b"Transformed by Xevolver, and final."
_COMPUTED_INCLUDE = regex(rb'(?m)^[ \t]*#[ \t]*include(?:[ \t]+\w|[ \t]*[\\/])|__has_include\s*\(\s*"')
_STRING = regex(rb'"([^"\n]+)"')


def is_staged(data: bytes) -> bool:
    """A build may preprocess a file with one command, and compile the result with another."""
    return _DONE in data


@dataclass
class Stage:
    source: Input
    form: str
    has_cpp: bool
    defines: Sequence[str]
    dependencies: Dependencies
    outputs: dict[Path, bytes]
    """The text of the source and of its included files, where it has changed."""
    inputs: list[Path]
    """The files that have decided that text."""
    folder: Path = field(init=False)

    def _place(self, path: Path) -> Path:
        return self.folder / os.path.abspath(path).lstrip("/")

    @property
    def renames(self) -> list[tuple[str, str]]:
        """How names start for the compiler, and how they would have. The first fit counts."""
        home = self.source.name.removesuffix(self.source.path.name)
        return [
            (f"{self._place(self.source.path).parent}/", home),
            (f"{self.folder}/", "/"),
            (_in_full(""), ""),
        ]

    def renamed(self, text: bytes, spell: Callable[[str], bytes]) -> bytes:
        for seen, original in self.renames if self.outputs else ():
            text = text.replace(spell(seen), spell(original))
        return text

    def write(self, folder: Path) -> Path:
        self.folder = folder
        source, outputs = self.source.path, self.outputs
        includes = self.dependencies.includes(source)
        moved = {source, *(path for path in includes if path in outputs)}
        while more := {p for p, lines in includes.items() if any(t in moved for _, t in lines)} - moved:
            moved |= more
        # With Ninja, CMake does not follow INCLUDE lines, so the source's text changes when their files do.
        digest = crc32(b"".join(outputs.get(path) or self.dependencies.text(path) for path in includes))
        note = b"\n/* %s */\n" % _DONE if self.form == "c" else b"! %s %08x\n" % (_DONE, digest)
        for path in moved:
            write_atomically(self._place(path), self._text(path, moved) + note)
        if self.form != "c":
            beside = {
                os.fsdecode(m["name"]): t for lines in includes.values() for m, t in lines if not m["cpp"]
            }
            if source.parent != Path():
                beside |= {path.name: path for path in source.parent.glob("*.*mod")}
            for name, target in beside.items():
                if target in moved or os.path.isfile(source.parent / name):
                    self._link(name, self._place(target) if target in moved else target)
        for path in moved:
            if _COMPUTED_INCLUDE.search(self.dependencies.text(path)):
                self._forward(path.parent, [*map(self.dependencies.text, includes)], moved)
        return self._place(source)

    def _forward(self, home: Path, texts: list[bytes], moved: set[Path]) -> None:
        """A macro may name any file of the folder, or one that a string spells. Each gets a stand-in."""
        strings = _STRING.findall(b"\n".join([*texts, *map(os.fsencode, self.defines)]))
        for path in {*home.iterdir(), *(home / os.fsdecode(string) for string in strings)} - moved:
            if os.path.isfile(path) and '"' not in str(path) and not os.path.lexists(self._place(path)):
                write_atomically(self._place(path), b'#include "%s"\n' % os.fsencode(_in_full(path)))

    def _text(self, path: Path, moved: set[Path]) -> bytes:
        source = self.source.path

        def redirected(line: re.Match[bytes]) -> bytes:
            target = self.dependencies.target(line, path, source) if line["cpp"] else None
            beside = path.parent / os.fsdecode(line["name"])
            if not target or not (target in moved or (line["quote"] != b"<" and os.path.isfile(beside))):
                return line[0]
            name = str(self._place(target)) if target in moved else _in_full(beside)
            if re.search(r'["\n]', name):
                raise XevError("#include cannot name a path with a quote or a line end", Location(name))
            return line[0].removesuffix(line["quoted"]) + b'"%s"' % os.fsencode(name)

        before = self.dependencies.text(path)
        name = self.source.name if path == source else str(path)
        # cpp does not see the files of Fortran's INCLUDE lines.
        has_cpp = self.has_cpp and (self.form == "c" or path == source)
        text = with_markers(before, self.outputs.get(path, before), name, self.form, has_cpp)
        return INCLUDE.sub(redirected, text)

    def _link(self, name: str, target: Path) -> None:
        link = self._place(self.source.path).parent / name
        if self.folder in Path(os.path.abspath(link)).parents:
            with file_errors(link):
                link.parent.mkdir(parents=True, exist_ok=True)
                if link.is_symlink():
                    link.unlink()
                if not link.exists():
                    link.symlink_to(target.absolute())


def _in_full(path: Path | str) -> str:
    """The dot sets these names apart from the user's own absolute ones."""
    return os.path.join(os.getcwd(), ".", path)
