"""A C file's -I and -D flags, from the compile_commands.json that its build has written."""

import json
import shlex
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from xevolver.project.builds.compiler_command import CompilerCommand, Input
from xevolver.project.flags import AS_MACROS, Flags
from xevolver.tree.diagnostics import Location, XevError, file_errors

_NAMES = ("compile_commands.json", "build/compile_commands.json")


@cache
def _entries(database: Path, changed: int) -> dict[Path, list[Any]]:
    with file_errors(database):
        data = database.read_bytes()
    try:
        by_file: dict[Path, list[Any]] = {}
        for entry in json.loads(data):
            by_file.setdefault((database.parent / entry["directory"] / entry["file"]).resolve(), []).append(
                entry
            )
        return by_file
    except (ValueError, LookupError, TypeError) as error:
        where = Location(str(database), getattr(error, "lineno", 1), getattr(error, "colno", 1))
        raise XevError(f"it is not a list of compile commands: {error}", where) from None


def with_build_flags(flags: Flags, source: Path) -> Flags:
    """From the nearest database that lists the file, in its folder or one above, or in `build` there."""
    source = source.resolve()
    for database in (folder / name for folder in source.parents for name in _NAMES):
        if database.is_file() and (entries := _entries(database, database.stat().st_mtime_ns).get(source)):
            try:
                return _for_all([_extended(flags, entry, source, database) for entry in entries])
            except (ValueError, LookupError, TypeError, AttributeError):
                raise XevError(
                    f"it has no valid command for {source.name}", Location(str(database))
                ) from None
    return flags


def _extended(flags: Flags, entry: Any, source: Path, database: Path) -> Flags:
    folder = database.parent / entry["directory"]
    words = entry.get("arguments") or shlex.split(entry["command"])
    command = CompilerCommand([f"@{folder / w[1:]}" if w.startswith("@") else w for w in words])
    return flags.extended(command.reading_flags(Input(0, source.name, "c")), folder)


def _for_all(builds: list[Flags]) -> Flags:
    """One output serves each command that compiles the file, so a macro counts only where they agree."""
    folders = dict.fromkeys(folder for build in builds for folder in build.include_folders)
    defines = dict.fromkeys(define for build in builds for define in build.defines)
    agreed = [d for d in defines if d in AS_MACROS.values() or all(d in build.defines for build in builds)]
    return replace(builds[0], include_folders=tuple(folders), defines=tuple(agreed))
