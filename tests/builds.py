"""Small projects, and running the installed commands as a build runs them."""

import os
import subprocess
from pathlib import Path

FIELDS = """
    module fields
      real :: a(8, 8) = 1
    end module
"""
# The interchange is legal only if the analysis has seen that `a` is an array.
SWEEP = """
    subroutine sweep()
      use fields
      integer :: i, j
      include 'step.inc'
      !$xev loop interchange
      do i = 1, 8
        do j = 1, 8
          a(i, j) = a(i, j) + step*i
        end do
      end do
    end subroutine
"""
MAIN = """
    use fields
    call sweep()
    print '(f5.1)', sum(a)
    end
"""
SUM_C = """
    #include <stdio.h>
    #include "n.h"
    int main(void) {
      int a[N];
    #pragma xev loop unroll(2)
      for (int i = 0; i < N; i++)
        a[i] = i + __LINE__;
      printf("%d %s:%d %s\\n", a[N - 1], __FILE__, __LINE__, header());
    }
"""


def header(n):
    return f"#define N {n}\nstatic const char *header(void) {{ return __FILE__; }}\n"


def run(*words, status=0, **variables):
    environment = {**os.environ, "LC_ALL": "C", **variables}
    done = subprocess.run(words, env=environment, capture_output=True, errors="replace", timeout=120)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def fortran_project(workspace, folder="src"):
    workspace.write("lib/fields.f90", FIELDS)
    workspace.write(f"{folder}/sweep.f90", SWEEP)
    workspace.write(f"{folder}/step.inc", "integer, parameter :: step = 2\n")
    workspace.write("main.f90", MAIN)


def make_newer(path):
    """Than all else, without waiting for the clock."""
    for other in Path().rglob("*"):
        if other.exists() and other != Path(path):
            times = other.stat()
            os.utime(other, ns=(times.st_atime_ns, times.st_mtime_ns - 10**10))
    Path(path).touch()
