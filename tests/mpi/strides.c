/* A flattened array that is also read in rows of other lengths, and an array with one value for each row. */
#include <stdio.h>
int main(int argc, char **argv)
{
  int n = 6 + argc, m = 4 + argc, i, j;
  double u[35], v[35] = {0}, source[7], sum = 0;
  for (i = 0; i < n * m; i++) u[i] = i * i % 11;
#pragma xev mpi stencil
  for (int step = 0; step < 3; step++) {
    for (i = 0; i < n; i++) source[i] = i + step;
    for (i = 1; i < n; i++)
      for (j = 0; j < m; j++) v[i * m + j] = u[(i - 1) * m + j] + source[i];
    for (i = 0; i < n * m; i++) u[i] = v[i] / 3;
    for (i = 0; i < m; i++)
      for (j = 0; j < n; j++) sum += u[i * n + j] * i;
    for (i = 0; i < 17; i++)
      for (j = 0; j < 2; j++) sum += v[2 * i + j];
    printf("%a\n", sum);
  }
}
