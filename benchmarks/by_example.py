"""Time twenty expression rules by example on Fortran files, beside only reading and writing them.

Without FOLDERS, the source is 100,000 generated lines. Printing a changed statement costs more than
finding it, so --every sets how many are changed.
"""

import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from sources import fortran_files

from xevolver.engine.source import write_tree
from xevolver.fortran.library import Library
from xevolver.project.config import Config
from xevolver.project.languages import Source
from xevolver.project.transform import Transformer

RULES = {
    "x + x": "2*x",
    "x - x": "0",
    "x + 0": "x",
    "x*1": "x",
    "1*x": "x",
    "x/1": "x",
    "x**2": "x*x",
    "x**0.5": "sqrt(x)",
    "x/2.0": "0.5*x",
    "x*y + x*z": "x*(y + z)",
    "exp(x)*exp(y)": "exp(x + y)",
    "log(exp(x))": "x",
    "abs(abs(x))": "abs(x)",
    "dabs(x)": "abs(x)",
    "dsqrt(x)": "sqrt(x)",
    "dble(x)": "real(x, 8)",
    "amax1(x, y)": "max(x, y)",
    "max(x, max(y, z))": "max(x, y, z)",
    "min(x, min(y, z))": "min(x, y, z)",
    ".not. (x == y)": "x /= y",
}
PROCEDURE = """\
subroutine step{n}(a, b, c, m)
  real(8) :: a(m, m), b(m, m), c(m), t
  ! Relax the interior.
  do j = 2, m - 1
    do i = 2, m - 1
      t = a(i-1, j) + a(i+1, j) + a(i, j-1) + a(i, j+1)
      b(i, j) = 0.25d0*t - c(i)*a(i, j)**2
      if (t > {n}) b(i, j) = max(t, c(j))
    end do
    c(j) = dsqrt(dabs(c(j))) + b(1, j)*{n}
    call note(j, c(j) - t)
  end do
  a = b
end subroutine
"""


def procedure(number: int, matches: bool) -> str:
    text = PROCEDURE.format(n=number)
    return text if matches else text.replace("**2", "**3").replace("dsqrt(dabs", "sqrt(abs")


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


@click.command(help=__doc__)
@click.argument("folders", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--runs", default=3, type=click.IntRange(1), help="Take the fastest of so many. Default: 3.")
@click.option(
    "--every", default=1, type=click.IntRange(1), help="Two of the 14 lines of every Nth procedure match."
)
def main(folders: tuple[Path, ...], runs: int, every: int) -> None:
    files = {path: path.read_bytes() for folder in folders for path in fortran_files(folder)}
    generated = (
        "".join(procedure(n, n % every == 0) for n in range(k * 143, k * 143 + 143)) for k in range(50)
    )
    files = files or {Path(f"part{k}.f90"): text.encode() for k, text in enumerate(generated)}
    lines = ["var(x, y, z) exp", *(f"trans exp src(`{old}`) dst(`{new}`)" for old, new in RULES.items())]
    library = Library()
    with TemporaryDirectory() as scratch:
        rules = Path(scratch, "rules.f90")
        rules.write_text("program rules\n" + "".join(f"!$xev tgen {line}\n" for line in lines) + "end\n")
        transformer = Transformer([rules], Config.find(Path(scratch)).system(None), library)

    def read_and_write() -> None:
        for path, data in files.items():
            write_tree(Source.of(data, path, library).tree())

    def rewrite() -> None:
        for path, data in files.items():
            transformer.transform(data, path, [])

    plain, ruled = map(
        min, zip(*((seconds(read_and_write), seconds(rewrite)) for _ in range(runs)), strict=True)
    )
    count = sum(data.count(b"\n") for data in files.values())
    print(f"{count} lines: read and write {plain:.2f} s, with rules {ruled:.2f} s, ratio {ruled / plain:.2f}")


if __name__ == "__main__":
    main()
