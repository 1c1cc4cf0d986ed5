"""A progress bar on a terminal, for runs that turn out to be long."""

import sys
import time
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE_SECONDS = 0.5
_REFRESH_SECONDS = 0.1


class ProgressBar:
    """It is drawn only when told of progress: a thread of its own would not mix with forked workers."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE_SECONDS if sys.stderr.isatty() else float("inf")
        self._bar: Progress | None = None

    def show(self, done: int, total: int) -> None:
        if time.monotonic() < self._due or (done == total and not self._bar):
            return
        if self._bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, MofNCompleteColumn, Progress

            self._bar = Progress(
                BarColumn(),
                MofNCompleteColumn(),
                "files",
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._bar.add_task("", total=total, completed=done)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, refresh=True)
        self._due = time.monotonic() + _REFRESH_SECONDS

    def hide(self) -> None:
        """Until there is more progress."""
        if self._bar:
            self._bar.stop()
            self._bar = None

    def echo(self, message: str) -> None:
        self.hide()
        click.echo(message, err=True)
