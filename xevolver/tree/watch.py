"""What a computation asks of the world outside it, so that a cache can ask again and compare the answers.

Python's own calls are watched, not ours. So no reader of files, in a user's rule either, can be forgotten.
"""

import hashlib
import marshal
import os
import stat
import sys
import sysconfig
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from typing import Any, ParamSpec, TypeAlias, TypeVar

Question: TypeAlias = tuple[str, Any]
"""A kind, and what it is about."""
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_UNREPEATABLE = ("subprocess.Popen", "os.system", "os.posix_spawn", "os.fork", "socket.connect")
_EVENTS = {"open": "bytes", "os.listdir": "names", "os.scandir": "names"} | dict.fromkeys(_UNREPEATABLE, "")
_PRODUCTS = (".o", ".d", ".a", ".mod", ".smod", ".tmp", ".xev", "__pycache__")
_HARMLESS = (None, stat.S_IFREG, stat.S_IFDIR)
_stat, _lstat = os.stat, os.lstat
_current: "Watch | None" = None


def digest(*parts: object) -> str:
    """Of bytes, and of values that their `repr` spells in full."""
    hashed = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        hashed.update(b"%d:" % len(data) + data)
    return hashed.hexdigest()[:40]


def stamp(path: str | Path) -> str:
    """It changes whenever the file is written, even if its time is then set back."""
    try:
        status = _stat(path)
    except (OSError, ValueError):
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def _repeated(call: bytes) -> str:
    module, name, arguments = marshal.loads(call)
    return digest(getattr(import_module(module), name)(*arguments))


_ASK: dict[str, Callable[[Any], object]] = {
    "bytes": lambda path: digest(Path(path).read_bytes()),
    "names": lambda path: digest(sorted(name for name in os.listdir(path) if not name.endswith(_PRODUCTS))),
    "modules": lambda path: digest(sorted(name for name in os.listdir(path) if name.endswith(".py"))),
    "type": lambda path: stat.S_IFMT(_stat(path).st_mode),
    "link": lambda path: os.path.islink(path) and os.readlink(path),
    "code": stamp,
    "variable": os.environ.get,
    "call": _repeated,
}


class Watch:
    """It never forgets: what is read for one file stays in memory, and may shape the next file's output."""

    def __init__(self) -> None:
        self.asked: dict[Question, object] = {}
        self._answers: dict[Question, object] = {}
        self._stamps: dict[str, str] = {}
        self._opened: set[str] = set()
        self._modules: set[str] = set()
        self._is_spoilt = False
        self._start = time.time_ns()

    def answer(self, question: Question) -> object:
        """As the world stood when it was first asked."""
        if question not in self._answers:
            kind, subject = question
            with watching(None):
                if kind == "bytes":
                    self._stamps[subject] = stamp(subject)
                try:
                    self._answers[question] = _ASK[kind](subject)
                except (OSError, ValueError):
                    self._answers[question] = None
        return self._answers[question]

    def note(self, kind: str, subject: object) -> None:
        if isinstance(subject, str | bytes | os.PathLike):
            name = os.fsdecode(subject)
            question = kind, name if kind == "variable" else os.path.join(os.getcwd(), name)
            if kind == "bytes":
                self._opened.add(question[1])
                # Reading a pipe or a device would take from it what its reader wants.
                self._is_spoilt |= self.answer(("type", question[1])) not in _HARMLESS
            if not self._is_spoilt:
                self.asked[question] = self.answer(question)

    def files(self) -> set[str]:
        """Those that have been read or imported."""
        self._note_modules()
        return {name for (kind, name), answer in self.asked.items() if kind in ("bytes", "code") and answer}

    def _note_modules(self) -> None:
        for name in sys.modules.keys() - self._modules:
            self._modules.add(name)
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if isinstance(file, str) and not _is_standard(file):
                self.note("code", file)
                with suppress(OSError):  # It may have been written since it was loaded.
                    self._is_spoilt |= self._start < _stat(file).st_ctime_ns <= time.time_ns()

    def is_repeatable(self) -> bool:
        """Whether the same answers would lead to the same results. Call it when the computation has ended."""
        self._note_modules()
        self._is_spoilt |= any(stamp(path) != self._stamps.get(path) for path in self._opened)
        self._opened.clear()
        return not self._is_spoilt

    def hear(self, event: str, arguments: tuple[Any, ...], is_import: bool) -> None:
        kind = _EVENTS[event]
        if is_import:  # Loaded modules are noted at the end. A new file could take the place of one.
            if kind == "names" and not _is_standard(str(arguments[0])):
                self.note("modules", arguments[0])
        elif not kind or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            self._is_spoilt = True
        else:
            self.note(kind, "." if arguments[0] is None else arguments[0])


@cache
def _standard_library() -> str:
    return sysconfig.get_path("stdlib")


def _is_standard(path: str) -> bool:
    return path.startswith(_standard_library()) and "-packages" not in path


@cache
def _listen() -> None:
    """Files that are opened raise audit events. Tests for a file, and environment variables, raise none."""

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _current and event in _EVENTS:
            _current.hear(event, arguments, sys._getframe(1).f_code.co_filename.startswith("<frozen import"))

    def noting(kind: str, function: Callable[..., Any], position: int = 0) -> Any:
        def noted(*arguments: Any, **options: Any) -> Any:
            if _current and arguments:
                is_link = options.get("follow_symlinks") is False
                _current.note("link" if is_link else kind, arguments[position])
            return function(*arguments, **options)

        for supporters in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks):
            supporters.update([noted] * (function in supporters))
        return noted

    _standard_library()
    sys.addaudithook(hook)
    os.stat, os.lstat, os.access = noting("type", _stat), noting("link", _lstat), noting("type", os.access)
    environment = type(os.environ)
    environment.__getitem__ = noting("variable", environment.__getitem__, 1)  # type: ignore[method-assign]


@contextmanager
def watching(watch: Watch | None) -> Iterator[None]:
    global _current
    if watch:
        _listen()
    before, _current = _current, watch
    try:
        yield
    finally:
        _current = before


def asked_again(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a function that runs another program: a cache calls it again, and compares the results.

    Its arguments are strings, paths and collections of them, and it must take strings for the paths.
    """

    def plain(value: Any) -> Any:
        if isinstance(value, Path):
            return str(value.absolute())
        return value if isinstance(value, str) else [*map(plain, value)]

    @wraps(function)
    def noted(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with watching(None):
            result = function(*arguments, **options)
        if _current:
            call = function.__module__, function.__name__, plain([*arguments, *options.values()])
            _current.asked["call", marshal.dumps(call, 2)] = digest(result)
        return result

    return noted
