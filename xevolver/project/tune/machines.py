"""Where variants are built and run: here, or on the workers of a Dask cluster."""

import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from xevolver.project.harness import Harness
from xevolver.project.verify.processes import OutOfTime
from xevolver.project.verify.workshop import Failure, Status, Workshop
from xevolver.tree.diagnostics import Location, XevError

Answer = TypeVar("Answer")
Work: TypeAlias = Callable[[Workshop], Answer]

_CONNECT_SECONDS = 10.0
_RETURN_SECONDS = 0.5
"""For what a worker has by its deadline to come back."""


class Machines(ABC):
    """Work that is still going at its deadline ends in OutOfTime."""

    @property
    @abstractmethod
    def slots(self) -> int:
        """How much work may usefully be under way at once."""

    @abstractmethod
    def start(self, work: Work[Answer], deadline: float) -> "Future[Answer]": ...

    @abstractmethod
    def close(self) -> None: ...

    def call(self, work: Work[Answer], deadline: float) -> Answer:
        try:
            return self.start(work, deadline).result(patience(deadline))
        except TimeoutError:
            raise OutOfTime from None


def patience(deadline: float) -> float | None:
    """How long to wait for work that has this deadline."""
    return None if deadline == math.inf else max(0.0, deadline - time.time()) + _RETURN_SECONDS


class Here(Machines):
    """One piece of work at a time, in one workshop, so that finalists need no second build."""

    slots = 1

    def __init__(self, harness: Harness, project: Path) -> None:
        self._workshop = Workshop(harness, project)

    def start(self, work: Work[Answer], deadline: float) -> "Future[Answer]":
        future: Future[Answer] = Future()
        self._workshop.deadline = deadline
        try:
            future.set_result(work(self._workshop))
        except (Failure, OutOfTime) as error:
            future.set_exception(error)
        return future

    def close(self) -> None:
        self._workshop.close()


def _on_worker(work: Work[Answer], harness: Harness, project: Path, deadline: float) -> Answer | Exception:
    """A failed variant is an answer, and no cause for Dask to log a traceback."""
    try:
        with Workshop(harness, project, deadline) as workshop:
            return work(workshop)
    except (Failure, OutOfTime) as error:
        return error
    except XevError as error:
        return XevError(f"on a worker: {error.report()}")


class Cluster(Machines):
    """The sources travel with the work. Dask gives the work of a worker that dies to another."""

    def __init__(self, harness: Harness, project: Path, address: str, deadline: float) -> None:
        from distributed import Client

        self._harness, self._project, self._address = harness, project.resolve(), address
        timeout = max(1.0, min(_CONNECT_SECONDS, deadline - time.time()))
        try:
            self._client: Any = Client(address, timeout=timeout, set_as_default=False)
        except (OSError, ValueError) as error:
            hint = "give the address that `dask scheduler` prints, such as tcp://HOST:8786"
            raise XevError(f"cannot reach the scheduler: {error}", Location(address), hint) from None
        self._under_way: set[Any] = set()

    @property
    def slots(self) -> int:
        return max(1, len(self._client.nthreads()))

    def start(self, work: Work[Answer], deadline: float) -> "Future[Answer]":
        from distributed import KilledWorker

        future: Future[Answer] = Future()

        def finish(remote: Any) -> None:
            try:
                answer = remote.result()
            except KilledWorker:
                answer = Failure(Status.CRASHED, "each worker that ran it has died")
            except BaseException as error:  # A cancellation is no Exception in every Dask.
                hint = "workers need this version of Xevolver; the trials so far are kept"
                answer = XevError(f"the cluster has failed: {error!r}", Location(self._address), hint)
            self._under_way.discard(remote)
            if isinstance(answer, Exception):
                future.set_exception(answer)
            else:
                future.set_result(answer)

        remote = self._client.submit(_on_worker, work, self._harness, self._project, deadline, pure=False)
        self._under_way.add(remote)
        remote.add_done_callback(finish)
        return future

    def close(self) -> None:
        self._client.close()
