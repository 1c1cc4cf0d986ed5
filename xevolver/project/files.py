"""Which file goes where, and writing it so that nothing is half written or wrongly overwritten."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from xevolver.tree.diagnostics import Location, XevError, file_errors

STATE_FOLDER = ".xev"
"""Beside xev.toml, for what Xevolver keeps between commands."""
_NOT_SOURCES = frozenset({".git", ".hg", ".svn", STATE_FOLDER})


@dataclass(frozen=True)
class Job:
    source: Path
    output: Path
    is_named: bool = True
    """Whether the user named the file itself, and not just its folder."""


def files_under(folder: Path, skipped: Path | None = None) -> Iterator[Path]:
    """Through links too, but never round in a circle or into the skipped folder."""
    pending = [(folder, frozenset([skipped.resolve()] if skipped else []))]
    while pending:
        current, closed = pending.pop()
        closed |= {current.resolve()}
        with file_errors(current), os.scandir(current) as listing:
            entries = sorted((e for e in listing if e.name not in _NOT_SOURCES), key=lambda e: e.name)
        # A link may lead nowhere, or round in a circle.
        entries = [entry for entry in entries if not entry.is_symlink() or os.path.exists(entry)]
        yield from (current / entry.name for entry in entries if entry.is_file())
        folders = (current / entry.name for entry in reversed(entries) if entry.is_dir())
        pending += ((inner, closed) for inner in folders if inner.resolve() not in closed)


def files_in(paths: Iterable[Path], is_wanted: Callable[[Path], bool] | None = None) -> list[Path]:
    """The files that are named, and the wanted ones under the folders."""
    return [
        file for path in paths for file in (filter(is_wanted, files_under(path)) if path.is_dir() else [path])
    ]


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino


def plan_jobs(destination: Path, sources: Iterable[Path], protected: Iterable[Path]) -> list[Job]:
    """A file goes to `destination/<its name>`, and a folder's contents are mirrored under `destination`."""
    if destination.exists() and not destination.is_dir():
        raise XevError(
            "the destination is a file", Location(str(destination)), "name a folder for the output"
        )
    jobs: dict[Path, Job] = {}
    folders = [source for source in sources if source.is_dir()]
    for source in sources:
        found = (
            [Job(f, destination / f.relative_to(source), False) for f in files_under(source, destination)]
            if source in folders
            else [Job(source, destination / source.name)]
        )
        for job in found:
            other = jobs.setdefault(job.output, job)
            if other is not job and other.source.resolve() != job.source.resolve():
                raise XevError(
                    f"its output {job.output} would overwrite that of {other.source}",
                    Location(str(job.source)),
                    "name their common folder with -t, or use two destinations",
                )
    inputs = {_identity(path): path for path in (*(job.source for job in jobs.values()), *protected)}
    for job in jobs.values():
        if (identity := _identity(job.output)) and identity in inputs:
            raise XevError(
                f"its output would overwrite the source {inputs[identity]}",
                Location(str(job.source)),
                "choose another destination",
            )
    return list(jobs.values())


def has_content(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data


def write_atomically(path: Path, data: bytes, like: Path | None = None) -> None:
    """An output that is already right keeps its time stamp. A new one gets the permissions of `like`."""
    with file_errors(path):
        if has_content(path, data):
            return
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        # Hosts that share a folder may have the same process numbers.
        temporary = path.with_name(f".xev-{os.urandom(8).hex()}.tmp")
        try:
            temporary.write_bytes(data)
            if like and like.exists():
                temporary.chmod(stat.S_IMODE(like.stat().st_mode) | stat.S_IWUSR)
            temporary.replace(path)
        except BaseException:
            temporary.unlink(missing_ok=True)
            raise


def state_folder(home: Path) -> Path:
    """Made if it is missing, and hidden from Git."""
    write_atomically(home / STATE_FOLDER / ".gitignore", b"*\n")
    return home / STATE_FOLDER
