"""Timing whole commands, as a user waits for them."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import click

PYTHON = Path(sys.executable)
XEVDRIVER = PYTHON.with_name("xevdriver")


class Seconds(NamedTuple):
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:6.3f} s ({self.cpu:.3f} s of CPU)"


def timed(scratch: Path, *words: str | Path, cache: str = "off") -> Seconds:
    """Run in the scratch folder. Byte code is kept there, as an installed package keeps its own."""
    variables = {
        "XEV_CACHE": cache,
        "PYTHONPYCACHEPREFIX": str(scratch / "pyc"),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    start = time.perf_counter()
    process = subprocess.Popen(words, cwd=scratch, env=os.environ | variables)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise click.ClickException(f"{words[0]} has failed")
    return Seconds(time.perf_counter() - start, usage.ru_utime + usage.ru_stime)


def times(ours: Seconds, *others: Seconds) -> str:
    wall, cpu = map(sum, zip(*others, strict=True))
    return f"{ours.wall / wall:.2f}x ({ours.cpu / cpu:.2f}x in CPU time)"
