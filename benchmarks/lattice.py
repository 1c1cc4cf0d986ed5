"""On two threads: examples/lattice under `--auto` against OpenMP by hand, and examples/tasks against serial.

python benchmarks/lattice.py
"""

import os
import shutil
import tempfile
from pathlib import Path

from executables import EXAMPLES, built, generated, in_turn

FLAGS = ["-O3", "-march=native", "-fopenmp"]
GRID = ["768", "384", "150"]
YEARS = ["10000000"]
HEADER = "double (*from)[SPEEDS], double (*to)[SPEEDS], const int *is_solid)\n{\n"
BY_HAND = """double (*restrict from)[SPEEDS], double (*restrict to)[SPEEDS], const int *restrict is_solid)
{
#pragma omp parallel for schedule(static)
"""


def rounded(printed: bytes) -> tuple[str, ...]:
    return tuple(f"{float(word):.6g}" for word in printed.split() if not word.isalpha())


def least_wall_times(forms: dict[str, list[Path]], folder: Path, arguments: list[str]) -> dict[str, float]:
    programs = {name: built(sources, folder / f"{name}.exe", *FLAGS) for name, sources in forms.items()}
    return {name: min(runs).wall for name, runs in in_turn(programs, arguments, result=rounded).items()}


def lattice(folder: Path) -> None:
    source = EXAMPLES / "lattice" / "src"
    by_hand = Path(shutil.copytree(source, folder / "by_hand"))
    step = (source / "step.c").read_text()
    assert HEADER in step
    (by_hand / "step.c").write_text(step.replace(HEADER, BY_HAND))
    forms = {
        "serial": sorted(source.glob("*.c")),
        "by hand": sorted(by_hand.glob("*.c")),
        "auto": generated(folder, folder / "auto", "-t", source, "--auto", "--system", "cpu"),
    }
    times = least_wall_times(forms, folder, GRID)
    print("lattice:", ", ".join(f"{name} {seconds:.2f} s" for name, seconds in times.items()), end="; ")
    print(f"auto has {times['by hand'] / times['auto']:.0%} of the speed of the hand-written version")


def tasks(folder: Path) -> None:
    for source in sorted((EXAMPLES / "tasks").glob("populations.*")):
        forms = {"serial": [source], "tasks": generated(folder, folder / source.name, "-t", source)}
        times = least_wall_times(forms, folder, YEARS)
        serial = times["serial"]
        print(f"{source.name}: serial {serial:.2f} s, omp tasks {serial / times['tasks']:.2f}x")


def main() -> None:
    os.environ["OMP_NUM_THREADS"] = "2"
    with tempfile.TemporaryDirectory() as name:
        lattice(Path(name))
        tasks(Path(name))


if __name__ == "__main__":
    main()
