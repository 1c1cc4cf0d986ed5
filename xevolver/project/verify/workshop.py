"""Build a tree in a fresh folder, run it there, and collect what it gives."""

import math
import os
import re
import shutil
import signal
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile, mkdtemp
from typing import NamedTuple

from xevolver.project.harness import Harness
from xevolver.project.languages import is_source
from xevolver.project.verify.comparison import STDERR, STDOUT, TIME, Output
from xevolver.project.verify.processes import Ended, execute, machine
from xevolver.project.verify.variants import Tree
from xevolver.tree.diagnostics import file_errors

_SHOWN_LINES = 8
_BACKDATED_SECONDS = 60


class Status(StrEnum):
    """What became of a variant."""

    MEASURED = "measured"
    REFUSED = "refused"
    BUILD_FAILED = "build failed"
    CRASHED = "crashed"
    CUT_OFF = "cut off"
    WRONG = "wrong"


class Failure(Exception):
    def __init__(self, status: Status, message: str) -> None:
        super().__init__(status, message)
        self.status = status
        self.message = message


class Built(NamedTuple):
    folder: Path
    seconds: float


@dataclass(frozen=True)
class Run:
    wall: float
    seconds: float
    """What the program reports, if the system has a `time` pattern. Otherwise the wall time."""
    output: Output


class Workshop:
    def __init__(self, harness: Harness, project: Path, deadline: float = math.inf) -> None:
        """Whatever is still going at the deadline, by `time.time`, raises OutOfTime."""
        self.harness = harness
        self.project = project.resolve()
        self.deadline = deadline
        self._scratch = TemporaryDirectory(prefix="xevolver-", ignore_cleanup_errors=True)
        self._built: dict[tuple[str, str], Built] = {}

    def __enter__(self) -> "Workshop":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._scratch.cleanup()

    def build(self, tree: Tree, line: str, limit: float = math.inf) -> Built:
        """No folder is used for two trees: a Makefile that misses a dependency would run the wrong one."""
        if (tree.digest, line) not in self._built:
            self._built[tree.digest, line] = self.build_afresh(tree, line, limit, {})
        return self._built[tree.digest, line]

    def build_afresh(self, tree: Tree, line: str, limit: float, variables: Mapping[str, str]) -> Built:
        folder = Path(mkdtemp(dir=self._scratch.name))
        _write(tree, folder)
        ended, output = self._execute(line, folder, limit, False, variables)
        if ended.status != 0:
            shutil.rmtree(folder, ignore_errors=True)
            raise Failure(Status.BUILD_FAILED, _complaint(line, ended, output))
        return Built(folder, ended.seconds)

    def discard(self, tree: Tree) -> None:
        for key in [key for key in self._built if key[0] == tree.digest]:
            shutil.rmtree(self._built.pop(key).folder, ignore_errors=True)

    def run(
        self, folder: Path, line: str, limit: float = math.inf, is_timed: bool = False, **variables: str
    ) -> Run:
        with file_errors(folder):
            for stale in list(self._results(folder)):
                stale.unlink(missing_ok=True)
        ended, output = self._execute(line, folder, limit, is_timed, variables)
        if ended.status != 0:
            status = Status.CUT_OFF if ended.status is None else Status.CRASHED
            raise Failure(status, _complaint(line, ended, output))
        with file_errors(folder):
            output |= {
                path.relative_to(folder).as_posix(): path.read_bytes() for path in self._results(folder)
            }
        reported = _take_time(self.harness.time, output) if self.harness.time else None
        if self.harness.time and reported is None and is_timed:
            raise Failure(Status.CRASHED, f"`{line}` prints no time that fits `{self.harness.time}`")
        return Run(ended.seconds, ended.seconds if reported is None else reported, output)

    def _results(self, folder: Path) -> Iterator[Path]:
        return (path for glob in self.harness.results for path in sorted(folder.glob(glob)) if path.is_file())

    def _execute(
        self, line: str, folder: Path, limit: float, is_timed: bool, variables: Mapping[str, str]
    ) -> tuple[Ended, Output]:
        variables = {"XEV_PROJECT": str(self.project), **variables}
        with TemporaryFile() as out, TemporaryFile() as err:
            with machine(is_timed, self.deadline):
                ended = execute(line, folder, variables, (out, err), limit, self.deadline)
            for stream in (out, err):  # A program that hangs may have printed without end.
                stream.seek(0 if ended.status == 0 else max(0, stream.seek(0, os.SEEK_END) - 2**16))
            return ended, {STDOUT: out.read(), STDERR: err.read()}


def _write(tree: Tree, folder: Path) -> None:
    """Objects that lie among the sources must look older than they."""
    earlier = time.time() - _BACKDATED_SECONDS
    for name, file in tree.files.items():
        path = folder / name
        with file_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.data)
            path.chmod(file.mode)
            if not is_source(path):
                os.utime(path, (earlier, earlier))


def _take_time(pattern: str, output: Output) -> float | None:
    """The sum of the reported times, which are then gone from the first stream or file that has any."""
    times: list[float] = []

    def taken(found: re.Match[bytes]) -> bytes:
        try:
            times.append(float((found[1] or b"").lower().replace(b"d", b"e")))
        except ValueError:
            return found[0]
        return TIME

    for name, data in output.items():
        output[name] = re.sub(pattern.encode(), taken, data, flags=re.MULTILINE)
        if times:  # The blanks round a time vary with its digits.
            output[name] = TIME.join(part.strip(b" ") for part in output[name].split(TIME))
            return sum(times) if 0 <= sum(times) < math.inf else None
    return None


def _complaint(line: str, ended: Ended, output: Output) -> str:
    if ended.status is None:
        return f"`{line}` is stopped after {ended.seconds:.3g} s"
    # The shell reports a signal as 128 more than its number.
    number = -ended.status if ended.status < 0 else ended.status - 128
    names = {known.value: known.name for known in signal.Signals}
    how = f"is killed by {names[number]}" if number in names else f"exits with {ended.status}"
    last = (output[STDERR].strip() or output[STDOUT].strip()).decode(errors="replace").splitlines()
    return "\n  ".join([f"`{line}` {how}", *(text[:200] for text in last[-_SHOWN_LINES:])])
