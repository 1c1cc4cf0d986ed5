"""Each program in mpi/ must print on 1, 2 and 3 ranks what it prints as it is written."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import CHECKED

PROGRAMS = sorted((Path(__file__).parent / "mpi").iterdir())
HEAT = Path(__file__).parents[1] / "examples" / "heat"
INPUTS = {"jacobi": ["5 7\n3.5 0.25\n", "3 1\n2 1\n", "0 0\n"], "flat": ["4 5\n2.5\n", "0 0\n"]}
MPIRUN = [
    *"mpirun --oversubscribe --bind-to none --mca mpi_yield_when_idle 1".split(),
    *"--mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo".split(),
    *["--allow-run-as-root"] * (os.geteuid() == 0),
]


def output_of(command, typed=""):
    environment = {**os.environ, "OMP_NUM_THREADS": "2"}
    done = subprocess.run(command, input=typed, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout


def check_ranks(source, inputs=("",)):
    is_c = source.suffix == ".c"
    flags = [
        *CHECKED,
        *(["-fsanitize=undefined", "-fno-sanitize-recover", "-lm"] if is_c else ["-fcheck=all"]),
    ]
    output_of(["gcc" if is_c else "gfortran", source, *flags, "-o", "serial"])
    output_of(["mpicc" if is_c else "mpif90", Path("dst", source.name), *flags, "-o", "parallel"])
    for number, typed in enumerate(inputs):
        expected = output_of(["./serial"], typed)
        assert expected
        for ranks in [3] if number else [1, 2, 3]:
            assert output_of([*MPIRUN, "-n", str(ranks), "./parallel"], typed) == expected, (ranks, typed)


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda source: source.name)
def test_ranks_print_what_the_serial_program_does(source, workspace):
    result = workspace.drive("dst", "-t", source)
    assert result.exit_code == 0, result.stderr
    assert re.search(r"(?i)xev_mpi_halo *\(\w+, (?!bits|size_t)", workspace.read(f"dst/{source.name}"))
    check_ranks(source, INPUTS.get(source.stem, [""]))


def test_heat_example(workspace):
    shutil.copytree(HEAT, workspace.folder, dirs_exist_ok=True)
    result = workspace.drive("dst", "--system", "mpi")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "call xev_mpi_halo(u, storage_size(u), lbound(u), -1, 1)" in workspace.read("dst/heat.f90")
    check_ranks(Path("heat.f90"))


@pytest.mark.parametrize("system", ["cpu", "gpu", "sx9", "aurora"])
def test_heat_example_serves_the_built_in_systems(workspace, system):
    shutil.copytree(HEAT, workspace.folder, dirs_exist_ok=True)
    assert "$xev" not in workspace.transformed("heat.f90", "--system", system)


FORTRAN = """
    program p
      real :: u(9, 9), v(9, 9), s
      real, pointer :: q(:, :)
      integer :: i, j, step, place(9)
      !$xev mpi stencil
      do step = 1, 3
        v = u
        {}
      end do
      print *, u
    9 continue
    contains
      subroutine smooth()
        u(:, 2) = v(:, 3)
      end subroutine
    end program
"""
C = """
    #include <stdlib.h>
    int main(void) {{
      double *u = malloc(72), *v = malloc(72), *w = u + 1, **rows = &w;
      int n = 3;
    #pragma xev mpi stencil
      for (int step = 0; step < 3; step++) {{
        for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) v[i * n + j] = u[i * n + j];
        {}
      }}
    }}
"""


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("do j = 2, 9; do i = 1, 9; u(i, j) = u(i, j - 1); end do; end do", "which it depends on"),
        ("do j = 1, 9; u(:, j) = v(:, place(j)); end do", "may need any rank's rows"),
        ("do j = 1, 9; do i = 1, 9; u(i, j) = v(j, i); end do; end do", "may need any rank's rows"),
        ("do j = 9, 1, -1; u(:, j) = v(:, j); end do", "must count upwards"),
        ("do j = 1, 9; u(:, j) = q(:, j); end do", "only rank 0 could run"),
        ("u = cshift(v, 1, 2)", "cannot share this work"),
        ("call smooth()", "inline the procedure"),
        ("if (s > 0) goto 9", "crosses an end of the region"),
        ("do while (v(1, 1) > 0); v = v - 1; end do", "only one rank has the value"),
        ("read (*, *, end=8) s\n8 continue", "only rank 0 could run"),
        ("for (int i = 0; i < 8; i++) v[i] = w[i];", "pointer w"),
        ("for (int i = 0; i < 8; i++) v[i] = rows[0][i];", "only rank 0 could run"),
        ("for (int i = 0; i < 8; i++) { double *p = v; p++; p[i] = 0; }", "p may not point"),
        ("for (int i = 0; i < n; i++) { static int z; v[i * n] = u[i * n] + z++; }", "z keeps its value"),
        ("u = v;", "may not point to an array of its own"),
        ("double *t = u; u = v; v = t; t[0] = 1;", "a second name"),
        ("n = 2;", "the length of a row"),
        ("free(v);", "cannot be freed"),
    ],
)
def test_code_outside_the_idiom_is_refused_at_its_line(workspace, code, cause):
    name, frame = ("p.c", C) if code.endswith((";", "}")) else ("p.f90", FORTRAN)
    workspace.write(name, frame.format(code.replace("\n", "\n    ")))
    message = workspace.failure("dst", "-t", name)
    assert cause in message
    assert f"{name}:8:" in message


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("subroutine s(u)\nreal u(9)\n!$xev mpi stencil\nu = 0\nend", "not in the main program"),
        ("real u(9)\ndo i = 1, 2\n!$xev mpi stencil\nu = 0\nend do\nend", "inside another construct"),
        ("real u(9)\n!$xev mpi stencil\nu = 0\n!$xev mpi stencil\nu = 1\nend", "uses MPI already"),
        ("real u(9)\ncall ieee_set_rounding_mode(up)\n!$xev mpi stencil\nu = u/3\nend", "would not reach"),
        ("real u(9)\n!$xev mpi stencil\ncall step(u)\nend", "no sweep"),
    ],
)
def test_a_misplaced_directive_is_refused(workspace, source, cause):
    workspace.write("p.f90", source + "\n")
    assert cause in workspace.failure("dst", "-t", "p.f90")
