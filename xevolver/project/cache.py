"""Results that are kept between runs, each with all that its computation asked of the file system.

An entry is found by a digest of its arguments, and holds only while every question gets the same answer.
The questions of one process only grow, so they are stored as a chain of blocks that its entries share. Each
file is written under another name and carries a checksum, so there are no locks, and damage is only a miss.
"""

import marshal
import os
import sys
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from xevolver import __version__
from xevolver.project.files import write_atomically
from xevolver.tree.diagnostics import XevError
from xevolver.tree.regex import regex
from xevolver.tree.watch import Watch, digest, watching

Value = TypeVar("Value")
"""Made of what `marshal` stores, and not None."""

FORMAT = 1
_DAY = 24 * 3600
_KEPT_DAYS = 30
_KEPT_BYTES = 500_000_000
_OURS = regex(r"[0-9a-f]{40}|\.xev-\w+\.tmp")
_PACKAGE = regex(r"xevolver(\.\w+)?")
_INSTALLED = regex(r"/(site|dist)-packages/|\.(dist|egg)-info/")


def cache_folder() -> Path | None:
    """None if the cache is turned off."""
    if given := os.environ.get("XEV_CACHE"):
        return None if given == "off" else Path(given).absolute()
    home = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    return home / "xevolver" if home.is_absolute() else None


class Cache:
    """One to a command, since what one computation reads may stay in memory for the next."""

    def __init__(self, folder: Path | None = None, lists_files: bool = False) -> None:
        """Without a folder it keeps nothing, and `files_read` finds none unless it `lists_files`."""
        self.is_on = folder is not None
        self._folder = (folder or Path()) / f"cache-{FORMAT}"
        self._watch = Watch() if folder or lists_files else None
        self._holds = {"": True}
        self._last_block, self._stored = "", 0

    def key(self, *arguments: object) -> str:
        return digest(__version__, sys.version, sys.path, os.getcwd(), *arguments)

    def watched(self, compute: Callable[[], Value]) -> Value:
        """For work whose effects stay in memory, where later computations use them."""
        with watching(self._watch):
            return compute()

    def files_read(self, compute: Callable[[], Value]) -> tuple[Value, list[str]]:
        """With the files that it is the first to read or import, but for those of installed packages."""
        before = self._watch.files() if self._watch else set()
        value = self.watched(compute)
        new = self._watch.files() - before if self._watch else set()
        modules = (module for name, module in [*sys.modules.items()] if _PACKAGE.fullmatch(name))
        homes = tuple(f"{home}/" for module in modules for home in getattr(module, "__path__", ()))
        return value, sorted(
            name for name in new if not name.startswith(homes) and not _INSTALLED.search(name)
        )

    def remembered(self, key: str, compute: Callable[[], Value]) -> Value:
        value: Value | None = self.find(key)
        if value is None:
            value = self.watched(compute)
            self.store(key, value)
        return value

    def find(self, key: str) -> Any:
        block, value = (self.is_on and self._read(key)) or ("", None)
        return value if self._is_current(block) else None

    def store(self, key: str, value: object) -> None:
        """A cache that cannot be written only makes the next run slower."""
        if not self.is_on or not self._watch or not self._watch.is_repeatable():
            return
        with suppress(XevError, OSError):
            if not self._stored:
                self._prune()
            if new := list(islice(self._watch.asked.items(), self._stored, None)):
                name = digest(self._last_block, new)
                self._write(name, (self._last_block, new))
                self._last_block, self._stored = name, len(self._watch.asked)
            self._write(key, (self._last_block, value))

    def _is_current(self, last: str) -> bool:
        chain, name = [], last
        while name not in self._holds:
            if block := self._read(name):
                chain.append((name, block))
                name = block[0]
            else:
                self._holds[name] = False
        for name, (before, answers) in reversed(chain):
            assert self._watch
            is_same = (self._watch.answer(question) == answer for question, answer in answers)
            self._holds[name] = self._holds[before] and all(is_same)
        return self._holds[last]

    def _read(self, name: str) -> Any:
        path = self._folder / name
        try:
            content = marshal.loads(zlib.decompress(path.read_bytes()))
        except (OSError, ValueError, EOFError, TypeError, zlib.error):
            return None
        with suppress(OSError):
            os.utime(path)
        return content

    def _write(self, name: str, content: Any) -> None:
        write_atomically(self._folder / name, zlib.compress(marshal.dumps(content), 1))

    def _prune(self) -> None:
        """Once a day, remove what has long been unused, and the oldest beyond the limit of size."""
        self._folder.mkdir(0o700, parents=True, exist_ok=True)
        mark, now = self._folder / "pruned", time.time()
        if mark.exists() and now - mark.stat().st_mtime < _DAY:
            return
        mark.touch()
        files = [(path.stat(), path) for path in self._folder.iterdir() if _OURS.fullmatch(path.name)]
        size = 0
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            size += status.st_size
            if size > _KEPT_BYTES or now - status.st_mtime > _KEPT_DAYS * _DAY:
                path.unlink(missing_ok=True)
