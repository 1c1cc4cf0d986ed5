"""Time reading and writing every `.c` file of some folders, beside Coccinelle's parser.

Each tool gets one fresh process for each folder. Times are CPU seconds, without start-up, and the best of
several runs. Coccinelle only parses.
"""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from executables import children_cpu
from read_write import ReadWrite, in_fresh_process
from sources import c_files


def xevolver(files: list[Path]) -> ReadWrite:
    from xevolver.c.read.source import read_source
    from xevolver.c.write.printer import write_source

    return lambda path: write_source(read_source(path.read_bytes(), path))


def coccinelle_seconds(folder: Path) -> float:
    before = children_cpu()
    subprocess.run(["spatch", "--parse-c", folder], capture_output=True, check=True)
    return children_cpu() - before


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--runs", type=click.IntRange(1), default=3, show_default=True, help="Take the best of so many."
)
def main(folders: tuple[Path, ...], runs: int) -> None:
    for folder in folders:
        files = [path for path in c_files(folder) if path.suffix == ".c"]
        lines = sum(path.read_bytes().count(b"\n") for path in files)
        timings = [in_fresh_process(xevolver, files) for _ in range(runs)]
        ours = min(sum(seconds.values()) for seconds in timings)
        print(f"{folder}: {len(files)} files, {lines} lines; xevolver finishes {len(timings[0])}")
        if ours:
            print(f"  xevolver, read and write: {ours:.2f} s, {lines / ours:.0f} lines/s", flush=True)
        try:
            with TemporaryDirectory() as nothing:
                Path(nothing, "empty.c").touch()
                start_up = min(coccinelle_seconds(Path(nothing)) for _ in range(runs))
            theirs = min(coccinelle_seconds(folder) for _ in range(runs)) - start_up
        except (OSError, subprocess.CalledProcessError) as error:
            print(f"  coccinelle does not finish: {error}", flush=True)
        else:
            print(f"  coccinelle, parse: {theirs:.2f} s, {lines / theirs:.0f} lines/s", flush=True)


if __name__ == "__main__":
    main()
