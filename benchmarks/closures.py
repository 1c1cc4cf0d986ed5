"""examples/collector after `proc lift`, against the same source with the trampolines of gcc."""

import subprocess
import tempfile
from pathlib import Path

from executables import EXAMPLES, built, generated, least_times

RUNS = {"never called": ["100000", "100", "1000"], "called often": ["60", "16", "500"]}
"""The heap's cells, the keys and the rounds. Only a full heap calls the closures."""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        nested = sorted((EXAMPLES / "collector").glob("*.c"))
        lifted = generated(EXAMPLES / "collector", folder / "standard", "--system", "standard")
        programs = {
            "trampolines": built(nested, folder / "nested", "-O2", "-Dclosure="),
            "gcc": built(lifted, folder / "gcc", "-O2"),
            "clang": built(lifted, folder / "clang", "-O2", "-std=c11", "-pedantic-errors", compiler="clang"),
        }
        for title, arguments in RUNS.items():
            printed = subprocess.run([programs["gcc"], *arguments], capture_output=True, text=True).stdout
            times = least_times(programs, arguments, runs=3)
            base = times.pop("trampolines")
            gains = ", ".join(f"{base / time:.2f}x with {compiler}" for compiler, time in times.items())
            print(f"{title} ({printed.split()[-2]} collections): trampolines {base:.2f} s, lifted {gains}")


if __name__ == "__main__":
    main()
