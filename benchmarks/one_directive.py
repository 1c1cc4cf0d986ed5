"""Time the whole `xevdriver` process on FILE with one unroll directive, beside the whole `psyclone` process.

PSyclone only reads and writes the file, which is the least that any transformation costs it. Also reports
the peak memory of `src2xml` on copies of FILE joined to 10,000 lines or more.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
from sources import with_one_directive

from xevolver.fortran.form import FormOptions
from xevolver.fortran.library import Library

MEMORY_LINES = 10_000


class Run(NamedTuple):
    seconds: float
    megabytes: float
    finished: bool


def run(command: str, *arguments: str | Path) -> Run:
    """CPU time and peak memory of a command that is installed beside this Python, or has a full path."""
    program = Path(sys.executable).parent / command
    variables = os.environ | {"XEV_CACHE": "off"}
    process = subprocess.Popen(
        [program, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=variables
    )
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, process.returncode == 0)


def place_directive(original: Path, copy: Path, output: Path, flags: list[str]) -> int:
    """Write the copy with a directive on the first innermost loop that can be unrolled, and give its line."""
    for line, text in with_one_directive(original, Library()):
        copy.write_bytes(text)
        if run("xevdriver", output, "-t", copy, *flags).finished:
            return line
    raise click.ClickException(f"{original} has no loop that can be unrolled")


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--runs", default=3, type=click.IntRange(1), help="Take the fastest of so many. Default: 3.")
def main(file: Path, runs: int) -> None:
    data = file.read_bytes()
    count = data.count(b"\n")
    form = "--fixed-form" if FormOptions().form_of(file).fixed else "--free-form"
    with TemporaryDirectory() as scratch:
        copy, output = Path(scratch, file.name), Path(scratch, "out")
        line = place_directive(file, copy, output, [f"-I{file.parent}"])
        ours = min(run("xevdriver", output, "-t", copy, "-I", file.parent) for _ in range(runs))
        if not ours.finished:
            raise click.ClickException(f"xevdriver fails on the loop at line {line}")
        theirs = min(run("psyclone", form, "-o", output / "psyclone.f90", file) for _ in range(runs))
        copies = -(-MEMORY_LINES // count)
        copy.write_bytes(data * copies)
        memory = run("src2xml", copy)
    print(f"{file}: {count} lines, directive on the loop at line {line}")
    print(f"  xevdriver: {ours.seconds:.2f} s")
    print(f"  psyclone: {theirs.seconds:.2f} s", "" if theirs.finished else "until it fails")
    print(f"  ratio: {'' if theirs.finished else 'at least '}{theirs.seconds / ours.seconds:.1f}x")
    print(
        f"  src2xml on {count * copies} lines: {memory.megabytes:.0f} MB",
        "" if memory.finished else "(fails)",
    )


if __name__ == "__main__":
    main()
