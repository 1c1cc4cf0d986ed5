#include <stdio.h>

static double u[20];

static void set_edge(double value) { u[0] = u[1] + value; }

int main(void) {
#pragma xev acc data
  for (int step = 0; step < 3; step++) {
#pragma xev acc parallel
    for (int i = 0; i < 20; i++) u[i] = u[i] / 2 + i;
    {
      double u = step;
      set_edge(u);
    }
  }
  printf("%g %g\n", u[0], u[19]);
}
