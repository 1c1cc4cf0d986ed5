"""Generate, build and time the programs of an example."""

import resource
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from timing import XEVDRIVER, Seconds

EXAMPLES = Path(__file__).parents[1] / "examples"


def generated(home: Path, folder: Path, *options: str | Path) -> list[Path]:
    """The sources that `xevdriver`, run in `home`, writes to the folder."""
    subprocess.run([XEVDRIVER, folder, *options], cwd=home, check=True, capture_output=True)
    return sorted(path for path in folder.iterdir() if path.suffix in (".c", ".f90"))


def built(sources: list[Path], program: Path, *flags: str, compiler: str = "") -> Path:
    compiler = compiler or ("gcc" if sources[0].suffix == ".c" else "gfortran")
    command = [compiler, "-w", *flags, *sources, "-lm", "-o", program]
    subprocess.run(command, cwd=program.parent, check=True, capture_output=True)
    return program


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def in_turn(
    programs: dict[str, Path], arguments: list[str], runs: int = 5, result: Callable[[bytes], object] = bytes
) -> dict[str, list[Seconds]]:
    """The time of each run. What the programs print must all give one `result`."""
    times: dict[str, list[Seconds]] = {name: [] for name in programs}
    results = set()
    for _ in range(runs):
        for name, program in programs.items():
            wall, cpu = time.perf_counter(), children_cpu()
            printed = subprocess.run([program, *arguments], check=True, capture_output=True).stdout
            times[name].append(Seconds(time.perf_counter() - wall, children_cpu() - cpu))
            results.add(result(printed))
    if len(results) > 1:
        raise SystemExit(f"the programs disagree: {results}")
    return times


def least_times(programs: dict[str, Path], arguments: list[str], runs: int = 5) -> dict[str, float]:
    """CPU seconds."""
    return {name: min(run.cpu for run in own) for name, own in in_turn(programs, arguments, runs).items()}
