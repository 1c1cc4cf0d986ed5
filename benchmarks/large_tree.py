"""Time `xevdriver` on a copy of FOLDER that has one directive in each of some files.

It is set beside `cp -r` of the copy plus a run on those files alone, in one process and without the cache.
"""

import random
import shutil
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from sources import with_one_directive
from timing import XEVDRIVER, Seconds, timed, times

from xevolver.fortran.library import Library
from xevolver.project.config import System
from xevolver.project.files import files_under
from xevolver.project.languages import is_source
from xevolver.project.transform import Transformer
from xevolver.tree.diagnostics import XevError

LOOPS_TRIED = 3


def mark(path: Path, transformer: Transformer) -> bool:
    """Put a directive on one of the first innermost loops, if one can be unrolled."""
    try:
        texts = list(islice(with_one_directive(path, transformer.library), LOOPS_TRIED))
    except XevError:
        return False
    for _, data in texts:
        warnings: list[str] = []
        try:
            transformer.transform(data, path, warnings)
        except XevError:
            continue
        if not warnings:
            path.write_bytes(data)
            return True
    return False


def marked_files(sources: list[Path], count: int) -> list[Path]:
    """Their names differ, so that one folder can take their outputs."""
    transformer = Transformer([], System(), Library())
    marked: dict[str, Path] = {}
    for path in random.Random(0).sample(sources, len(sources)):
        if len(marked) < count and path.name not in marked and mark(path, transformer):
            marked[path.name] = path
    if len(marked) < count:
        raise click.ClickException(f"only {len(marked)} files have a loop that can be unrolled")
    return list(marked.values())


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--files", default=50, type=click.IntRange(1), help="How many get a directive. Default: 50.")
@click.option("--runs", default=2, type=click.IntRange(1), help="Take the fastest of so many. Default: 2.")
def main(folder: Path, files: int, runs: int) -> None:
    with TemporaryDirectory() as name:
        scratch = Path(name)
        shutil.copytree(folder, scratch / "src", ignore=shutil.ignore_patterns(".git"))
        everything = list(files_under(scratch / "src"))
        sources = list(filter(is_source, everything))
        lines = sum(path.read_bytes().count(b"\n") for path in sources)
        marked = marked_files(sources, files)
        timed(scratch, XEVDRIVER, "warm", "-t", marked[0], cache="warm-cache")

        def measured(run: int) -> list[Seconds]:
            whole, cache = (XEVDRIVER, f"out-{run}", "-t", "src"), f"cache-{run}"
            return [
                timed(scratch, "cp", "-r", "src", f"copy-{run}"),
                timed(scratch, XEVDRIVER, f"alone-{run}", "-j1", "-t", *marked),
                timed(scratch, *whole, cache=cache),
                timed(scratch, *whole, cache=cache),
            ]

        copy, alone, first, second = map(min, zip(*map(measured, range(runs)), strict=True))
        for path in marked:
            output = scratch / "out-0" / path.relative_to(scratch / "src")
            if output.read_bytes() != (scratch / "alone-0" / path.name).read_bytes():
                raise click.ClickException(f"{path.name} comes out differently on its own")
    print(f"{folder}: {len(everything)} files, {lines} lines of source, directives in {files} files")
    print(f"  cp -r:             {copy}")
    print(f"  those files alone: {alone}")
    print(f"  first run:         {first}  {times(first, copy, alone)}")
    print(f"  second run:        {second}  {times(second, copy, alone)}")


if __name__ == "__main__":
    main()
