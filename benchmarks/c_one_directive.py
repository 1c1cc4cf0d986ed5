"""Time the whole `xevdriver` process on a C FILE with one unroll directive, beside `gcc -O2 -c` of it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from one_directive import place_directive, run


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-I", "folders", multiple=True, help="As for the compiler.")
@click.option("--runs", default=3, type=click.IntRange(1), help="Take the fastest of so many. Default: 3.")
def main(file: Path, folders: tuple[str, ...], runs: int) -> None:
    flags = [f"-I{folder}" for folder in (file.parent, *folders)]
    gcc = shutil.which("gcc")
    if gcc is None:
        raise click.ClickException("gcc is not installed")
    with TemporaryDirectory() as scratch:
        copy, output = Path(scratch, file.name), Path(scratch, "out")
        line = place_directive(file, copy, output, flags)
        ours = min(run("xevdriver", output, "-t", copy, *flags) for _ in range(runs))
        theirs = min(run(gcc, "-O2", "-c", file, "-o", output / "file.o", *flags) for _ in range(runs))
    if not (ours.finished and theirs.finished):
        raise click.ClickException(f"{'gcc' if ours.finished else 'xevdriver'} fails on {file}")
    print(f"{file}: {len(file.read_bytes().splitlines())} lines, directive on the loop at line {line}")
    print(f"  xevdriver: {ours.seconds:.2f} s")
    print(f"  gcc -O2 -c: {theirs.seconds:.2f} s")
    print(f"  ratio: {theirs.seconds / ours.seconds:.1f}x")


if __name__ == "__main__":
    main()
