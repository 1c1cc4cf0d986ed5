"""Run a line of `xev.toml` so that nothing outlives it, and so that timed runs have the machine alone."""

import fcntl
import math
import os
import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from xevolver.tree.diagnostics import file_errors

LOCK_VARIABLE = "XEV_TIMING_LOCK"
_LOCK = "/tmp/xevolver-timing.lock"
"""Not under TMPDIR, which differs between the jobs on one machine."""
_POLL_SECONDS = 0.01
_GRACE_SECONDS = 0.5
"""For a launcher such as mpirun to end its own processes."""
_GUARDED = 'exec 3<&0 </dev/null; (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec sh -c "$1" 3<&-'
"""Kills the process group once our end of its input closes, as it does even if we are killed."""


class OutOfTime(Exception):
    """The budget has ended."""


class Ended(NamedTuple):
    status: int | None
    """None if it was stopped at its limit."""
    seconds: float


def _open_lock(path: str) -> int:
    with file_errors(path):
        with suppress(FileExistsError):
            descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL)
            os.fchmod(descriptor, 0o666)  # Other users' runs disturb a timing too.
            return descriptor
        return os.open(path, os.O_RDWR | os.O_NOFOLLOW)


@contextmanager
def _locked(path: str, mode: int, deadline: float) -> Iterator[None]:
    descriptor = _open_lock(path)
    try:
        while True:
            if time.time() >= deadline:
                raise OutOfTime
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
                break
            time.sleep(_POLL_SECONDS)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def machine(is_timed: bool, deadline: float = math.inf) -> Iterator[None]:
    """A timed run excludes every other build and run on this machine. Deadlines are by `time.time`."""
    path = os.environ.get(LOCK_VARIABLE) or _LOCK
    with ExitStack() as held:
        # Whoever waits holds the queue, so that a stream of builds cannot keep a timed run out.
        with _locked(f"{path}.queue", fcntl.LOCK_EX, deadline):
            held.enter_context(_locked(path, fcntl.LOCK_EX if is_timed else fcntl.LOCK_SH, deadline))
        yield


def execute(
    line: str,
    folder: Path,
    variables: Mapping[str, str],
    streams: tuple[IO[bytes], IO[bytes]],
    limit: float = math.inf,
    deadline: float = math.inf,
) -> Ended:
    """`limit` is in seconds. Raises OutOfTime if the deadline comes first."""
    allowed = min(limit, deadline - time.time())
    finished, stopped = threading.Event(), threading.Event()

    def send(number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, number)

    def watch() -> None:
        if not finished.wait(min(max(allowed, 0), threading.TIMEOUT_MAX)):
            stopped.set()
            send(signal.SIGTERM)
            if not finished.wait(_GRACE_SECONDS):
                send(signal.SIGKILL)

    start = time.perf_counter()
    with subprocess.Popen(
        ["sh", "-c", _GUARDED, "sh", line],
        cwd=folder,
        env={**os.environ, **variables},
        stdin=subprocess.PIPE,
        stdout=streams[0],
        stderr=streams[1],
        start_new_session=True,
    ) as process:
        threading.Thread(target=watch, daemon=True).start()
        try:
            status = process.wait()  # With a timeout it would poll, and so round the time up.
            seconds = time.perf_counter() - start
        finally:
            finished.set()
            send(signal.SIGKILL)
    if stopped.is_set() and allowed < limit:
        raise OutOfTime
    return Ended(None if stopped.is_set() else status, seconds)
