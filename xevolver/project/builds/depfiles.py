"""Depfiles and stamps, which tell Make and Ninja what an output depends on."""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from xevolver.project.config import Config, System
from xevolver.project.files import write_atomically
from xevolver.tree.diagnostics import Location, XevError, file_errors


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
