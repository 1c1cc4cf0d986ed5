#include <math.h>
#include <stdio.h>

static double x[4000], parts[4000];

int main(void) {
  double whole, sum = 0;
  int power;
  for (int i = 0; i < 4000; i++) x[i] = i * 0.37;
#pragma xev omp parallel
  for (int i = 0; i < 4000; i++) {
    double fraction = modf(x[i], &whole), mantissa = frexp(whole, &power);
    x[i] = fraction + mantissa * power + modf(whole / 3, &parts[i]);
  }
  for (int i = 0; i < 4000; i++) sum += x[i] + parts[i];
  printf("%a %a %d\n", sum, whole, power);
}
