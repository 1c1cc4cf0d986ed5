"""How much faster examples/bytecode runs once it is threaded, and once it is also fused."""

import tempfile
from pathlib import Path

from executables import EXAMPLES, built, generated, least_times


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        home = EXAMPLES / "bytecode"
        sources = {"switch": [home / "machine.c"]}
        sources |= {form: generated(home, folder / form, "--system", form) for form in ("threaded", "fused")}
        for compiler in ("gcc", "clang"):
            programs = {
                form: built(files, folder / f"{form}.exe", "-O2", compiler=compiler)
                for form, files in sources.items()
            }
            times = least_times(programs, ["100000"])
            plain = times.pop("switch")
            gains = ", ".join(f"{form} {plain / time:.2f}x" for form, time in times.items())
            print(f"{compiler} -O2: switch {plain:.2f} s, {gains}")


if __name__ == "__main__":
    main()
