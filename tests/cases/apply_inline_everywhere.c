#include <stdio.h>
static void add(double *sum, int n, int twice);

int main(void) {
  double sum = 0, each[8] = {0};
  int i;
  add(&sum, 4, 0);
#pragma omp parallel for
  for (i = 0; i < 8; i++) add(&each[i], 1000 * i, i & 1);
#ifdef MORE
  add(each, 2, 1);
#endif
  printf("%g %g %g\n", sum, each[0], each[7]);
  return 0;
}

#pragma xev proc inline
static void add(double *sum, int n, int twice) {
  int i, j = 1;
  double t = 0;
  if (n == 0) return;
#pragma omp parallel for reduction(+ : t) shared(n)
  for (i = 0; i < n; i++) t += i * j;
#ifdef HALF
  t /= 2;
  if (twice) return;
#endif
  *sum += twice ? 2 * t : t;
}
