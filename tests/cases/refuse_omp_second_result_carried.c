/* refused: the write of power */
#include <math.h>

void split(int n, double *restrict x) {
  int power = 0;
#pragma xev omp parallel
  for (int i = 0; i < n; i++) {
    double old = power;
    x[i] = old + frexp(x[i], &power);
  }
}
