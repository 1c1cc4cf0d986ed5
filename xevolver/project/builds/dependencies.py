"""The files that a source's output depends on, found from its text, and depfiles that tell Make and Ninja."""

import os
import re
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path

from xevolver.fortran.library import Library, read_quietly
from xevolver.project.config import Config, System
from xevolver.project.files import write_atomically
from xevolver.project.languages import is_c
from xevolver.tree.diagnostics import Location, XevError, file_errors

INCLUDE = re.compile(
    rb"""(?im)^(?:\xef\xbb\xbf)?[ \t]*(?:(?P<cpp>\#)|[!c*]\$[ \t])?[ \t]*include[ \t]*"""
    rb"""(?P<quoted>(?P<quote>["'<])(?P<name>[^"'>\n\0]+)["'>])"""
)
_USE = re.compile(
    rb"(?im)(?:^|;|[!c*]\$)[ \t]*(?:use\b[ \t]*(?:,[ \t]*non_intrinsic[ \t]*)?(?:::)?[\s&]*"
    rb"|submodule[ \t]*\([ \t]*)(\w+)"
)


class Dependencies:
    """Every `#if` branch counts, as it does for the analysis."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self.text = cache(read_quietly)
        self._lines = cache(lambda path: list(INCLUDE.finditer(self.text(path))))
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


def settings_of(config: Config, system: System, rules: Iterable[Path]) -> list[Path]:
    """The files that every output depends on."""
    return [
        *filter(None, [config.path, system.tuned.source if system.tuned else None]),
        *system.rules,
        *rules,
    ]


def escaped(name: str | Path) -> bytes:
    """As compilers spell a name in a depfile."""
    return (
        re.sub(rb"(\\*)([ \t])", rb"\1\1\\\2", os.fsencode(name)).replace(b"#", rb"\#").replace(b"$", b"$$")
    )


def write_depfile(path: Path, rules: Mapping[Path, Iterable[Path]]) -> None:
    """Each prerequisite also gets an empty rule, so that Make goes on when one has been deleted."""
    lists = {target: list(dict.fromkeys(paths)) for target, paths in rules.items()}
    lists |= {prerequisite: [] for paths in lists.values() for prerequisite in paths}
    lines = (b"%s:%s\n" % (_in_rule(target), _listed(paths)) for target, paths in lists.items())
    write_atomically(path, b"".join(lines))


def with_prerequisites(depfile: bytes, paths: Iterable[Path]) -> bytes:
    """A compiler's depfile, with those that it lacks added to its first rule."""
    known = set(re.findall(rb"(?:\\.|\S)+", depfile))
    added = [path for path in dict.fromkeys(paths) if _in_rule(path) not in known]
    first, *others = re.split(rb"(?<!\\)\n", depfile.rstrip(), maxsplit=1)
    return b"\n".join([first + _listed(added), *others, *(_in_rule(path) + b":" for path in added), b""])


def set_stamp(path: Path, has_succeeded: bool) -> None:
    with file_errors(path):
        if has_succeeded:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        elif path.is_file() and not path.stat().st_size:  # Any other is not ours.
            path.unlink()


def _listed(paths: Iterable[Path]) -> bytes:
    return b"".join(b" \\\n " + _in_rule(path) for path in paths)


def _in_rule(path: Path) -> bytes:
    # Make would give the rest to a shell, and there is no escape that Ninja reads too.
    if found := re.search(r"[\n;]|!=", str(path)):
        raise XevError(f"a depfile cannot name a path with {found[0]!r}", Location(str(path)), "rename it")
    return escaped(path).replace(b":", rb"\:")
