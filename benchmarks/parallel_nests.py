"""How many of the loops that a code's authors gave to OpenMP threads `--auto` finds parallel.

    python benchmarks/parallel_nests.py FOLDER [--system cpu]

The OpenMP lines of the folder's Fortran files are blanked. A loop counts as found if it, or one around or
inside it, gets the system's parallel directive, with real sums allowed to change their order.
"""

import re
from dataclasses import replace
from pathlib import Path

import click
from sources import fortran_files

from xevolver.fortran.library import Library
from xevolver.project.config import Config
from xevolver.project.languages import Source
from xevolver.project.transform import Transformer

_OPENMP = re.compile(rb"(?im)^[ \t]*[!c*]\$omp.*")


def authors_nests(source: Source) -> list[set[int]]:
    """For each, the lines of the loops in it and around it."""
    program = source.program(source.tree())
    shared = (loop for loop in program.root.iter("SgFortranDo") if program.loop_directives(loop).shares_work)
    return [
        {int(near.get("line")) for near in (*loop.iter("SgFortranDo"), *loop.iterancestors("SgFortranDo"))}
        for loop in shared
    ]


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--system", "name", default="cpu")
def main(folder: Path, name: str) -> None:
    files = fortran_files(folder)
    system = Config().system(name, auto=True)
    library = Library(files)
    transformer = Transformer(
        [], replace(system, settings=replace(system.settings, reassociate=True)), library
    )
    found = total = 0
    for path in files:
        source = Source.of_file(path, library)
        nests = authors_nests(source)
        findings = transformer.findings = []
        transformer.transform(_OPENMP.sub(b"", source.data), path, [])
        parallel = {f.line for f in findings if f.rule.endswith("parallel") and not f.obstacle}
        missed = [min(lines) for lines in nests if not lines & parallel]
        found, total = found + len(nests) - len(missed), total + len(nests)
        for line in missed:
            print(f"{path}:{line}: missed")
    print(f"{found} of {total} nests found parallel")


if __name__ == "__main__":
    main()
