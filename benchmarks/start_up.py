"""Time `xevdriver` on a 20-line file with one directive, beside a Python that only imports lxml and click."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click
from timing import PYTHON, XEVDRIVER, timed, times

FORTRAN = """\
program smooth
  implicit none
  integer, parameter :: n = 100
  integer :: i, j
  real :: a(n, n), b(n, n)

  do j = 1, n
    do i = 1, n
      a(i, j) = i + j
    end do
  end do
  b = 0
  !$xev loop unroll_jam(2)
  do j = 2, n - 1
    do i = 2, n - 1
      b(i, j) = (a(i-1, j) + a(i+1, j) + a(i, j-1) + a(i, j+1))/4
    end do
  end do
  print *, sum(b)
end program
"""
C = """\
#include <stdio.h>

#define N 100

static float a[N][N], b[N][N];

int main(void) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      a[j][i] = i + j;

#pragma xev loop unroll_jam(2)
  for (int j = 1; j < N - 1; j++) {
    for (int i = 1; i < N - 1; i++) {
      b[j][i] = (a[j][i-1] + a[j][i+1] + a[j-1][i] + a[j+1][i]) / 4;
    }
  }
  printf("%f\\n", b[N/2][N/2]);
  return 0;
}
"""
BASELINE = "python, lxml and click"


@click.command(help=__doc__)
@click.option("--runs", default=7, type=click.IntRange(1), help="Take the fastest of so many. Default: 7.")
def main(runs: int) -> None:
    with TemporaryDirectory() as name:
        scratch = Path(name)
        commands = {BASELINE: ([PYTHON, "-c", "import lxml.etree, click"], "off")}
        for language, file, text in (("Fortran", "smooth.f90", FORTRAN), ("C", "smooth.c", C)):
            (scratch / file).write_text(text)
            words: list[str | Path] = [XEVDRIVER, "out", "-t", file]
            commands[f"{language}, no cache"] = words, "off"
            commands[f"{language}, empty cache"] = words, "empty-{}"
            commands[f"{language}, from the cache"] = words, "full"
        # The commands take turns, so that a busy spell slows all alike. The first round only warms up.
        rounds = [
            {
                what: timed(scratch, *words, cache=cache.format(run))
                for what, (words, cache) in commands.items()
            }
            for run in range(runs + 1)
        ]
    best = {what: min(found[what] for found in rounds[1:]) for what in commands}
    for what, seconds in best.items():
        print(f"{what:24} {seconds}  {times(seconds, best[BASELINE])}")


if __name__ == "__main__":
    main()
