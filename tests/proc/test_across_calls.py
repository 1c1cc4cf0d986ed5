"""Loop rules after inlining, work across files, and the growth budget."""

import re
import shutil
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "tree_walk" / "walk.c"

FORTRAN_ROWS = """\
module rows
  implicit none
  integer, parameter :: dp = kind(1d0)
contains
  subroutine update(y, x, s)
    real(dp), intent(inout) :: y(:)
    real(dp), intent(in) :: x(:), s
    real(dp), parameter :: half = 0.5_dp
    integer :: k
    do k = 1, size(y)
      y(k) = y(k) + s*half*x(k)
    end do
  end subroutine
end module
"""
FORTRAN_MAIN = """\
program main
  use rows, only: update
  implicit none
  real(8) :: a(200, 300), b(200, 300)
  integer :: i
  a = 1
  b = spread([(i, i = 1, 200)], 2, 300)
  !$xev proc inline
  !$xev {directive}
  do i = 1, 200
    call update(a(i, :), b(i, :), 3d0)
  end do
  !$xev loop fuse
  !$xev proc inline begin
  call update(a(:, 1), b(:, 2), 2d0)
  call update(b(:, 3), a(:, 1), 1d0)
  !$xev end
  print *, sum(a), sum(b)
end program
"""
C_ROWS = """\
void update(int n, double a[][300], double b[][300], int column) {
  int k;
  for (k = 0; k < n; k++)
    a[k][column] += 3 * b[k][column];
}
"""
C_MAIN = """\
#include <stdio.h>
void update(int n, double a[][300], double b[][300], int column);
double a[200][300], b[200][300];
int main(void) {
  int i;
  double sum = 0;
  for (i = 0; i < 200; i++) b[i][i] = b[i][2] = i;
#pragma xev proc inline
#pragma xev {directive}
  for (i = 0; i < 300; i++)
    update(200, a, b, i);
#pragma xev loop fuse
#pragma xev proc inline begin
  update(200, a, b, 1);
  update(200, b, a, 2);
#pragma xev end
  for (i = 0; i < 200; i++) sum += a[i][i] + b[i][2];
  printf("%g\\n", sum);
}
"""


def transformed(workspace, files):
    """The outputs, once they have been seen to print what the sources print."""
    workspace.write("xev.toml", '[project]\nsources = ["src"]\n')
    for name, text in files.items():
        workspace.write(f"src/{name}", text)
    result = workspace.drive("dst")
    assert result.exit_code == 0, result.stderr
    units = [name for name in files if not name.endswith(".h")]
    before, after = (
        workspace.printed(*(f"{folder}/{name}" for name in units), "-Isrc") for folder in ("src", "dst")
    )
    assert before and after == before
    return {name: workspace.read(f"dst/{name}") for name in units}


@pytest.mark.parametrize(
    ("directive", "expected"),
    [
        ("loop interchange", r"k_update\w* = [01][,;].*\n.*\bi = "),
        ("loop auto", r"k_update\w* = [01][,;].*\n(.*ivdep.*\n)?.*\bi\w* = "),
        ("omp parallel", r"omp parallel (do|for)"),
    ],
)
@pytest.mark.parametrize(
    ("suffix", "rows", "main"), [("f90", FORTRAN_ROWS, FORTRAN_MAIN), ("c", C_ROWS, C_MAIN)], ids=["f90", "c"]
)
def test_loop_rules_work_across_a_former_call(workspace, suffix, rows, main, directive, expected):
    outputs = transformed(
        workspace, {f"rows.{suffix}": rows, f"main.{suffix}": main.replace("{directive}", directive)}
    )
    output = outputs[f"main.{suffix}"]
    assert outputs[f"rows.{suffix}"] == rows
    assert not re.search(r"(?m)^ +(call )?update\(", output)
    assert re.search(expected, output), output
    assert len(re.findall(r"(do |for \()k_update", output)) == 2, "the second and third loop are fused"


def test_a_tree_walk_becomes_one_clone_without_indirect_calls(workspace):
    shutil.copy(EXAMPLE, workspace.folder)
    output = workspace.transformed("walk.c")
    [clone] = re.findall(r"(?ms)^static void walk_\w+\([^;{]*\{.*?^\}", output)
    assert re.findall(r"(?m)^ +(\w+)\(", clone) == ["count", "walk_count_mark", "walk_count_mark", "mark"]
    assert "pre" not in clone and "post" not in clone


def chain(levels, growth):
    """Each level calls the next with two new constants, so that the last could have 2**levels clones."""
    lines = ["#include <stdio.h>", "static int f0(int n, int x) {", "  if (n % 3) x += n;", "  return x; }"]
    for level in range(1, levels):
        first, second = (f"f{level - 1}(2 * n + {bit}, x / 2)" for bit in (0, 1))
        lines += [f"static int f{level}(int n, int x) {{", f"  return x % 2 ? {first} : {second}; }}"]
    lines += [f"#pragma xev proc clone all growth({growth})", "int main(void) {"]
    return "\n".join([*lines, f'  for (int x = 0; x < 9; x++) printf("%d ", f{levels - 1}(0, x));', "}", ""])


@pytest.mark.parametrize("growth", [100, 300])
def test_a_chain_that_could_double_stays_inside_the_budget(workspace, growth):
    source = chain(30, growth)
    output = transformed(workspace, {"chain.c": source})["chain.c"]
    before, after = (len(re.findall(r"(?m)^static int \w+\(.*\) \{", text)) for text in (source, output))
    assert re.search(r"static int f0_\d+\(int x\) \{", output), "the clones reach the end of the chain"
    assert before < after <= (before + 3) * (1 + growth / 100)


def test_a_c_clone_goes_to_the_file_of_a_static_callback(workspace):
    header = "struct list { struct list *next; int value; };\nint fold(struct list *, int (*)(int, int));\n"
    library = """\
#include "list.h"
int visits;
int fold(struct list *list, int (*f)(int, int)) {
  visits++;
  return list ? f(list->value, fold(list->next, f)) : 1;
}
"""
    main = """\
#include <stdio.h>
#include "list.h"
static int times(int a, int b) { return a * b; }
int plus(int a, int b) { return a + b; }
int main(void) {
  struct list last = {0, 3}, first = {&last, 5};
#pragma xev proc clone
  printf("%d %d\\n", fold(&first, times), fold(&first, plus));
}
"""
    outputs = transformed(workspace, {"main.c": main, "list.c": library, "list.h": header})
    assert "static int fold_times(struct list *list) {" in outputs["main.c"]
    assert "\nint fold_plus(struct list *list) {" in outputs["list.c"]


def test_a_fortran_clone_goes_to_the_module_of_its_callback(workspace):
    library = """\
module solver
  implicit none
  integer :: steps = 3
contains
  real function iterate(f, x)
    interface
      real function f(x)
        real :: x
      end function
    end interface
    real :: x
    integer :: i
    iterate = x
    do i = 1, steps
      iterate = f(iterate)
    end do
  end function
end module
"""
    model = """\
module model
  use solver, only: iterate
  implicit none
  private
  public :: grow, run
contains
  real function grow(x)
    real :: x
    grow = 2*x + 1
  end function
  subroutine run()
    print *, iterate(grow, 1.0)
  end subroutine
end module
"""
    main = "use model\nuse solver\n!$xev proc clone all\ncall run()\nprint *, iterate(grow, 2.0)\nend\n"
    outputs = transformed(workspace, {"solver.f90": library, "model.f90": model, "main.f90": main})
    assert outputs["solver.f90"] == library
    assert outputs["model.f90"].count("real function iterate_grow(x)") == 1
    assert "iterate_grow(2.0)" in outputs["main.f90"]


def test_two_directives_share_a_clone(workspace):
    call = "#pragma xev proc clone\n    walk(root, 0, count, mark, &total);\n"
    workspace.write("walk.c", EXAMPLE.read_text().replace(call, call * 2))
    output = workspace.transformed("walk.c")
    assert output.count("walk_count_mark(root") == 2
    assert output.count("/* walk, with") == 1


def test_a_clone_in_a_header_is_static(workspace):
    workspace.write("h.h", "static inline int times(int n, int x) { return n ? n * x : 1; }\n")
    workspace.write("other.c", '#include "h.h"\nint other(int x) { return times(x, x); }\n')
    workspace.write(
        "main.c",
        """
        #include <stdio.h>
        #include "h.h"
        int main(int count, char **words) {
        #pragma xev proc clone
          printf("%d", times(3, count));
        }
        """,
    )
    assert workspace.drive("dst", "-t", "h.h", "other.c", "main.c").exit_code == 0
    assert workspace.printed("dst/main.c", "dst/other.c") == b"3"
