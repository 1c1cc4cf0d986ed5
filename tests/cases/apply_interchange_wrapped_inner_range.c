#include <stdio.h>
static double a[8][8];
static void fill(size_t n) {
#pragma xev loop interchange
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < n - 1; j++) a[j][i] += i + 2 * j;
}
int main(void) {
  fill(0);
  fill(8);
  printf("%g\n", a[6][7]);
}
