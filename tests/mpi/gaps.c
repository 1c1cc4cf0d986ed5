/* fmax and fmin pass over NaNs, also where a rank has nothing else. */
#include <math.h>
#include <stdio.h>
int main(void)
{
  double u[7] = {NAN, NAN, NAN, NAN, 1, 3, 2}, v[7];
#pragma xev mpi stencil
  for (int step = 0; step < 2; step++) {
    double high = NAN, low = NAN;
    for (int i = 1; i < 7; i++) {
      v[i] = u[i - 1] + u[i];
      high = fmax(high, v[i]);
      low = fmin(low, v[i]);
    }
    for (int i = 1; i < 7; i++) u[i] = v[i];
    printf("%g %g\n", high, low);
  }
}
