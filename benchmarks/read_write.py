"""Time reading and writing every Fortran file of some folders, beside PSyclone and bare fparser.

Each tool gets one fresh process for each folder, and builds its full tree. Times are CPU seconds, without
imports: each tool first reads a tiny program, untimed, since some import on first use.
"""

import multiprocessing
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from sources import fortran_files

from xevolver.fortran.form import FormOptions

ReadWrite = Callable[[Path], object]


def xevolver(files: list[Path]) -> ReadWrite:
    from xevolver.fortran.library import Library
    from xevolver.fortran.write.printer import write_source
    from xevolver.project.languages import Source

    library = Library(files)
    return lambda path: write_source(Source.of_file(path, library).tree())


def psyclone(files: list[Path]) -> ReadWrite:
    from psyclone.psyir.backend.fortran import FortranWriter
    from psyclone.psyir.frontend.fortran import FortranReader

    readers = {fixed: FortranReader(free_form=not fixed) for fixed in (False, True)}
    return lambda path: FortranWriter()(readers[FormOptions().form_of(path).fixed].psyir_from_file(str(path)))


def fparser(files: list[Path]) -> ReadWrite:
    from fparser.common.readfortran import FortranFileReader
    from fparser.common.sourceinfo import FortranFormat
    from fparser.two.parser import ParserFactory
    from fparser.two.symbol_table import SYMBOL_TABLES

    parser = ParserFactory().create(std="f2008")

    def read_write(path: Path) -> str:
        SYMBOL_TABLES.clear()
        reader = FortranFileReader(str(path))
        reader.set_format(FortranFormat(not FormOptions().form_of(path).fixed, False))
        return str(parser(reader))

    return read_write


def time_files(tool: Callable[[list[Path]], ReadWrite], files: list[Path]) -> dict[Path, float]:
    """The seconds for each file that the tool finishes."""
    read_write = tool(files)
    with TemporaryDirectory() as folder:
        first = Path(folder, "first.f90")
        first.write_text("program first\n  integer :: k\n  k = 1\nend program\n")
        read_write(first)
    seconds = {}
    for path in files:
        start = time.process_time()
        try:
            read_write(path)
        except (Exception, SystemExit):  # fparser exits on some errors.
            continue
        seconds[path] = time.process_time() - start
    return seconds


def in_fresh_process(tool: Callable[[list[Path]], ReadWrite], files: list[Path]) -> dict[Path, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(time_files, tool, files).result()


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Take N evenly spaced files of each.")
def main(folders: tuple[Path, ...], sample: int | None) -> None:
    for folder in folders:
        files = fortran_files(folder, sample)
        lines = {path: path.read_bytes().count(b"\n") for path in files}
        ours = in_fresh_process(xevolver, files)
        print(f"{folder}: {len(files)} files, {sum(lines.values())} lines; xevolver finishes {len(ours)}")
        for peer in (psyclone, fparser):
            theirs = in_fresh_process(peer, files)
            both = ours.keys() & theirs.keys()
            print(f"  {peer.__name__} finishes {len(theirs)}", end="")
            if both:
                count = sum(lines[path] for path in both)
                our_time, their_time = (sum(times[path] for path in both) for times in (ours, theirs))
                print(
                    f"; on the {len(both)} files ({count} lines) that both finish:"
                    f" {their_time:.2f} s against {our_time:.2f} s,"
                    f" {count / their_time:.0f} against {count / our_time:.0f} lines/s,"
                    f" {their_time / our_time:.1f}x",
                    end="",
                )
            print(flush=True)


if __name__ == "__main__":
    main()
