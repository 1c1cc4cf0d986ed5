/* Pointers that overlap in part, though no element that is written is used through another. */
#include <stdio.h>
#include <stdlib.h>

struct pair { double *left, *right; };
struct row { int n; double *x; };
static double *base, seen[100];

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

static void rows(int n, struct row *r, double *restrict sum) {
  /* expect: acc enter data copyin(r[0:n]) if(xev_span_apart */
#pragma xev acc deepcopy(r) extent('sum[0:n], r[0:n], r[i].x[0:r[i].n]')
  for (int step = 0; step < 2; step++) {
#pragma xev acc parallel force
    for (int i = 0; i < n; i++)
      for (int j = 0; j < r[i].n; j++) sum[i] += r[i].x[j];
  }
}

static void mark(double *p, int k) { p[2 * k] = -k; }

/* The host stores between the elements that the kernels use. */
static void between(int n, double *restrict even, double *restrict odd, double *restrict last) {
  /* expect: acc data if(xev_span_apart */
#pragma xev acc data
  for (int step = 0; step < 3; step++) {
#pragma xev acc parallel
    for (int i = 0; i < n; i++) even[2 * i] += 1;
    odd[2 * step] += step + 1;
    *last = step;
  }
#pragma xev acc data
  for (int step = 0; step < 3; step++) {
#pragma xev acc parallel
    for (int i = 0; i < n; i++) even[2 * i] += 1;
    mark(odd + 10, step);
  }
}

static void from_own_pointer(int k) {
  const double *p = base + k;
#pragma xev acc parallel force
  for (int i = 0; i < 40; i++) seen[i] += p[i];
}

int main(void) {
  double *x = malloc(100 * sizeof *x), *y = calloc(100, sizeof *y);
  double *spare = calloc(50, sizeof *spare);
  void (*release)(void *) = free;
  struct row r[40];
  struct pair p = {x + 3, x};
  for (int i = 0; i < 100; i++) x[i] = i;
  add(40, x, x + 60, x + 30, y);
  add(40, x + 1, x, x, y);
  add(0, NULL, x, x + 1, y);
  interleave(40, x + 1, x);
  members(40, &p, y);
  steps(40, x, x + 1);
  steps(40, x, y);
  for (int i = 0; i < 40; i++) r[i] = (struct row){5, x + i * 37 % 90};
  rows(40, r, y);
  between(40, x, x + 1, x + 99);
  between(40, x, y, x + 9);
  base = x;
#pragma xev acc data
  for (int step = 0; step < 3; step++) {
#pragma xev acc parallel
    for (int i = 0; i < 50; i++) y[i] += x[i];
    from_own_pointer(step * 20);
  }
#pragma xev acc data
  for (int step = 0; step < 3; step++) {
#pragma xev acc parallel force
    for (int i = 0; i < 50; i++) y[i] += x[i] + base[i];
    base += 10;
  }
  /* What a call may have released is not sent again. expect: acc data copy(spare[0:50]) */
#pragma xev acc data begin
#pragma xev acc parallel
  for (int i = 0; i < 50; i++) spare[i] += i;
  release(spare);
#pragma xev end
  for (int i = 0; i < 100; i++) printf("%g %g %g\n", x[i], y[i], seen[i]);
  return 0;
}
