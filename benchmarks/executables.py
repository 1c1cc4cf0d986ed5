"""Generate, build and time the C programs of an example."""

import resource
import subprocess
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


def generated(example: str, system: str, folder: Path) -> list[Path]:
    subprocess.run(["xevdriver", folder / system, "--system", system], cwd=EXAMPLES / example, check=True)
    return sorted((folder / system).glob("*.c"))


def built(compiler: str, sources: list[Path], program: Path, *flags: str) -> Path:
    subprocess.run([compiler, "-O2", "-w", *flags, *sources, "-o", program], check=True, capture_output=True)
    return program


def least_times(programs: dict[str, Path], arguments: list[str], runs: int = 5) -> dict[str, float]:
    """CPU seconds. The programs take turns, and must all print the same."""
    times: dict[str, list[float]] = {name: [] for name in programs}
    outputs = set()
    for _ in range(runs):
        for name, program in programs.items():
            before = resource.getrusage(resource.RUSAGE_CHILDREN)
            outputs.add(subprocess.run([program, *arguments], check=True, capture_output=True).stdout)
            after = resource.getrusage(resource.RUSAGE_CHILDREN)
            times[name].append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    if len(outputs) > 1:
        raise SystemExit(f"the programs disagree: {outputs}")
    return {name: min(found) for name, found in times.items()}
