/* A flattened array that is also read in rows of other lengths, and an array with one value for each row. */
#define rank 2
#include <stdio.h>
#include <string.h>
static const double start[35] = {1, [30] = rank};
int main(int argc, char **argv)
{
  register int n = 6 + argc, m = 4 + argc, i, j, ghost = argc;
  double u[35], v[35] = {0}, sum = 0;
  typedef double Column[n];
  Column source;
  for (i = 0; i < n * m; i++) u[i] = i * i % 11;
#pragma xev mpi stencil
  for (int step = 0; step < 3; step++) {
    for (i = 0; i < n; i++) source[i] = i + step;
    if (step == 1) memcpy(v, start, sizeof start);
    for (i = 0; i < n - 1; i++)
      for (j = 0; j < m; j++) v[(i + ghost) * m + j] += u[i * m + j] + source[i];
    for (i = 0; i < n * m; i++) u[i] = v[i] / 3;
    for (i = 0; i < m; i++)
      for (j = 0; j < n; j++) sum += u[i * n + j] * i;
    for (i = 0; i < 17; i++)
      for (j = 0; j < 2; j++) sum += v[2 * i + j];
    printf("%a\n", sum);
  }
}
