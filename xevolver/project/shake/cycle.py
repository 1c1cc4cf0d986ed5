"""The cycle length: the distance after which the effect of an instruction's address repeats."""

import os
import platform
import shlex
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory

from xevolver.project.verify.processes import machine
from xevolver.tree.diagnostics import XevError

CACHE_LINE = 64
"""The cycle length to take where none shows."""
_STEP = 4
"""Bytes between the addresses that cycle.c tries."""
_CANDIDATES = (16, 32, 64, 128, 256, 512)
_LEAST_EFFECT = 0.005
_MOST_UNEXPLAINED = 0.25


@cache
def measured_cycle() -> int | None:
    """In bytes, or None if this machine shows none."""
    if platform.machine().lower() not in ("x86_64", "amd64", "aarch64", "arm64"):
        raise XevError(f"cannot shake code for {platform.machine()}", hint="x86-64 and AArch64 are supported")
    with TemporaryDirectory() as folder:
        probe = Path(folder, "cycle")
        compiler = shlex.split(os.environ.get("CC", "")) or ["cc"]
        try:
            source = Path(__file__).with_suffix(".c")
            subprocess.run([*compiler, "-O1", source, "-o", probe], check=True, capture_output=True)
            with machine(is_timed=True):
                printed = subprocess.run([probe], check=True, capture_output=True).stdout
        except (OSError, subprocess.CalledProcessError):
            raise XevError(
                f"cannot build and run the probe for the cycle length with {compiler[0]}",
                hint="set CC to GCC or Clang",
            ) from None
    return period([float(word) for word in printed.split()])


def period(times: Sequence[float]) -> int | None:
    """The least shift in bytes that maps this profile over addresses onto itself, but for noise."""
    mean = fmean(times)
    effect = fmean(abs(time - mean) for time in times)
    if effect < _LEAST_EFFECT * mean:
        return None
    for cycle in _CANDIDATES:
        stride = cycle // _STEP
        usual = [median(times[phase::stride]) for phase in range(stride)]
        unexplained = fmean(abs(time - usual[place % stride]) for place, time in enumerate(times))
        if unexplained < _MOST_UNEXPLAINED * effect:
            return cycle
    return None
