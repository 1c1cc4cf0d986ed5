/* expect: data copy(inner[ */
#include <stdio.h>
#include <stdlib.h>

static void raise_first(int n, double *x) {
#pragma xev acc parallel
  for (int i = 0; i < n; i++) x[i] += i;
}

static void raise_interior(int n, double *x) { raise_first(n - 2, x); }

static void raise_quarter(double cells, double *x) { raise_first((int)(cells / 4 * 10), x); }

int main(void) {
  double *first = calloc(40, 8), *inner = calloc(40, 8), *quarter = calloc(40, 8), reach = 20.5;
  size_t points = 1;
#pragma xev acc data
  for (int step = 0; step < 3; step++) {
    raise_first(reach, first);
    raise_quarter(10, quarter);
    printf("%g %g\n", first[19], quarter[22]);
  }
#pragma xev acc data
  for (int step = 0; step < 3; step++) {
    raise_interior(points, inner);
    printf("%g\n", inner[0]);
  }
}
