"""What `proc clone` and `proc inline` gain over gcc alone, as ratios from one run."""

import re
from argparse import ArgumentParser
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from executables import EXAMPLES, built, generated, in_turn

WALK = EXAMPLES / "tree_walk" / "walk.c"
ROWS = """\
module rows
contains
  subroutine update(y, x)
    real(8) :: y(:), x(:)
    integer :: k
    do k = 1, size(y)
      y(k) = y(k) + 0.5d0*x(k)
    end do
  end subroutine
end module
program main
  use rows
  implicit none
  real(8), allocatable :: a(:, :), b(:, :)
  integer :: i, round
  allocate(a(1000, 1000), b(1000, 1000), source=1d0)
  do round = 1, 100
    !$xev proc inline
    !$xev loop interchange
    do i = 1, 1000
      call update(a(i, :), b(i, :))
    end do
  end do
  print *, sum(a)
end program
"""


def chain(levels):
    """Each level calls the next with two new constants."""
    lines = ["static int f0(int n, int x) {\n  if (n % 3) x += n;\n  return x;\n}"]
    for level in range(1, levels):
        first, second = (f"f{level - 1}(2 * n + {bit}, x / 2)" for bit in (0, 1))
        lines.append(f"static int f{level}(int n, int x) {{\n  return x % 2 ? {first} : {second};\n}}")
    main = f"int main(int count, char **words) {{\n  return f{levels - 1}(0, count);\n}}"
    return "\n".join([*lines, "#pragma xev proc clone all", main, ""])


def transformed(folder, name, text):
    (folder / name).write_text(text)
    return folder / name, *generated(folder, folder / f"{name}.out", "-t", name)


def speed_up(sources, level, arguments, runs):
    programs = {str(source): built([source], source.parent / "app", level) for source in sources}
    before, after = in_turn(programs, arguments, runs).values()
    return median(old.wall / new.wall for old, new in zip(before, after, strict=True))


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="the median ratio of this many is shown")
    runs = parser.parse_args().runs
    with TemporaryDirectory() as name:
        folder = Path(name)
        cases = [
            ("tree walk, cloned", transformed(folder, "walk.c", WALK.read_text()), ["30000"]),
            ("rows, inlined and interchanged", transformed(folder, "rows.f90", ROWS), []),
        ]
        for title, sources, arguments in cases:
            for level in ("-O2", "-O3"):
                print(f"{title}, {level}: {speed_up(sources, level, arguments, runs):.2f}x", flush=True)
        texts = (path.read_text() for path in transformed(folder, "chain.c", chain(30)))
        before, after = (len(re.findall(r"(?m)^\S.*\) \{", text)) for text in texts)
        print(f"chain of 30: {before} functions become {after}; every clone would be {2**30 - 1} more")


if __name__ == "__main__":
    main()
