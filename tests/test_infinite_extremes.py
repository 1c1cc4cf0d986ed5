"""A maximum or minimum that should stay infinite does so under either compiler."""

import subprocess

import pytest

SOURCE = """\
#include <float.h>
#include <math.h>
#include <stdio.h>
static double x[5000];
static void from_infinity(int n) {
  double top = -INFINITY;
  float low = HUGE_VALF;
#pragma xev omp parallel
#pragma xev omp simd
  for (int i = 0; i < n; i++) {
    if (x[i] > top) top = x[i];
    low = fminf(low, -x[i]);
  }
  printf("%g %g\\n", top, low);
}
static void from(double top) {
#pragma xev omp simd
  for (int i = 0; i < 5000; i++) top = fmax(top, x[i]);
  printf("%g\\n", top);
}
int main(void) {
  for (int i = 0; i < 5000; i++) x[i] = -INFINITY;
  from_infinity(0), from_infinity(5000), from(-INFINITY);
  x[7] = -FLT_MAX;
  from_infinity(5000), from(NAN);
}
"""


@pytest.mark.parametrize("compiler", ["gcc -fopenmp", "clang -fopenmp-simd"])
def test_it_stays_infinite(workspace, compiler):
    workspace.write("top.c", SOURCE)
    assert workspace.drive("dst", "-t", "top.c").exit_code == 0
    assert workspace.read("dst/top.c").count("declare reduction(xev_max") == 1
    subprocess.run([*compiler.split(), "dst/top.c", "-lm", "-o", "app"], check=True)
    printed = subprocess.run(["./app"], check=True, capture_output=True, text=True).stdout
    assert printed.split() == "-inf inf -inf inf -inf -3.40282e+38 3.40282e+38 -3.40282e+38".split()
