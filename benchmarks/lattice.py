"""On two threads: examples/lattice under `--auto` against OpenMP by hand, and examples/tasks against serial.

python benchmarks/lattice.py
"""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from executables import EXAMPLES

RUNS = 5
GRID = ["768", "384", "150"]
YEARS = ["10000000"]
HEADER = "double (*from)[SPEEDS], double (*to)[SPEEDS], const int *is_solid)\n{\n"
BY_HAND = """double (*restrict from)[SPEEDS], double (*restrict to)[SPEEDS], const int *restrict is_solid)
{
#pragma omp parallel for schedule(static)
"""


def built(sources: list[Path], program: Path) -> Path:
    compiler = "gcc" if sources[0].suffix == ".c" else "gfortran"
    subprocess.run([compiler, "-O3", "-march=native", "-fopenmp", *sources, "-lm", "-o", program], check=True)
    return program


def generated(source: Path, folder: Path, *options: str) -> Path:
    subprocess.run(["xevdriver", folder, "-t", source, *options], check=True, capture_output=True)
    return folder


def least_wall_times(programs: dict[str, Path], arguments: list[str]) -> dict[str, float]:
    """The programs take turns, and must print the same numbers but for rounding."""
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    times: dict[str, list[float]] = {name: [] for name in programs}
    results = set()
    for _ in range(RUNS):
        for name, program in programs.items():
            start = time.perf_counter()
            done = subprocess.run([program, *arguments], env=environment, check=True, capture_output=True)
            times[name].append(time.perf_counter() - start)
            results.add(tuple(f"{float(word):.6g}" for word in done.stdout.split() if not word.isalpha()))
    if len(results) > 1:
        raise SystemExit(f"the programs disagree: {results}")
    return {name: min(found) for name, found in times.items()}


def lattice(folder: Path) -> None:
    source = EXAMPLES / "lattice" / "src"
    by_hand = Path(shutil.copytree(source, folder / "by_hand"))
    step = (source / "step.c").read_text()
    assert HEADER in step
    (by_hand / "step.c").write_text(step.replace(HEADER, BY_HAND))
    forms = {
        "serial": source,
        "by hand": by_hand,
        "auto": generated(source, folder / "auto", "--auto", "--system", "cpu"),
    }
    programs = {name: built(sorted(at.glob("*.c")), folder / f"{name}.exe") for name, at in forms.items()}
    times = least_wall_times(programs, GRID)
    print("lattice:", ", ".join(f"{name} {seconds:.2f} s" for name, seconds in times.items()), end="; ")
    print(f"auto has {times['by hand'] / times['auto']:.0%} of the speed of the hand-written version")


def tasks(folder: Path) -> None:
    for source in sorted((EXAMPLES / "tasks").glob("populations.*")):
        forms = {"serial": source, "tasks": generated(source, folder / "tasks") / source.name}
        times = least_wall_times(
            {name: built([at], folder / f"{name}.exe") for name, at in forms.items()}, YEARS
        )
        serial = times["serial"]
        print(f"{source.name}: serial {serial:.2f} s, omp tasks {serial / times['tasks']:.2f}x")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        lattice(Path(name))
        tasks(Path(name))


if __name__ == "__main__":
    main()
