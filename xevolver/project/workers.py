"""Forked workers, which share what their parent has loaded and never outlive it."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import active_children, get_context, parent_process
from threading import Thread
from typing import Any, TypeVar

from xevolver.tree.diagnostics import XevError

Item = TypeVar("Item")
Result = TypeVar("Result")

_function: Callable[[Any], Any]


@contextmanager
def in_parallel(
    function: Callable[[Item], Result], items: Sequence[Item], processes: int
) -> Iterator[Iterator[Result]]:
    """The results, in order. The work starts at once, and the caller may do its own meanwhile."""
    global _function
    _function = function
    others = set(active_children())
    with ProcessPoolExecutor(processes, get_context("fork"), _start) as pool:
        try:
            futures = [pool.submit(_call, item) for item in items]
            yield (future.result() for future in futures)
        except BrokenExecutor:
            hint = "if memory is short, give a smaller -j"
            raise XevError("a worker process has been killed", hint=hint) from None
        except BaseException:
            for worker in set(active_children()) - others:
                worker.terminate()
            raise


def _call(item: object) -> Any:
    return _function(item)


def _start() -> None:
    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers Ctrl-C.
    Thread(target=end_with_parent, daemon=True).start()
