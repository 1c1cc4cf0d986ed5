/* Pointers that overlap in part, though no element that is written is used through another. */
#include <stdio.h>
#include <stdlib.h>

struct pair { double *left, *right; };

static void add(int n, const double *a, const double *b, const double *c, double *restrict sum) {
#pragma xev acc parallel
  for (int i = 0; i < n; i++) sum[i] += a[i] + 2 * b[i] + 3 * c[i];
}

static void interleave(int n, double *restrict even, const double *restrict odd) {
#pragma xev acc parallel
  for (int i = 0; i < n; i++) even[2 * i] += odd[2 * i];
}

static void members(int n, struct pair *p, double *restrict sum) {
#pragma xev acc parallel extent('p->left[0:n], p->right[0:n]')
  for (int i = 0; i < n; i++) sum[i] += p->left[i] - 2 * p->right[i];
}

static void steps(int n, double *restrict even, double *restrict odd) {
#pragma xev acc data
  for (int step = 0; step < 3; step++) {
#pragma xev acc parallel
    for (int i = 0; i < n; i++) even[2 * i] += odd[2 * i];
    odd[2] += step;
  }
}

int main(void) {
  double *x = malloc(100 * sizeof *x), *y = calloc(100, sizeof *y);
  struct pair p = {x + 3, x};
  for (int i = 0; i < 100; i++) x[i] = i;
  add(40, x, x + 60, x + 30, y);
  add(40, x + 1, x, x, y);
  add(0, NULL, x, x + 1, y);
  interleave(40, x + 1, x);
  members(40, &p, y);
  steps(40, x, x + 1);
  steps(40, x, y);
  for (int i = 0; i < 100; i++) printf("%g %g\n", x[i], y[i]);
  return 0;
}
