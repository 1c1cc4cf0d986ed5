/* Regions that begin and end with other directives. */
#include <stdio.h>
#include <stdlib.h>
typedef struct { int n; double *x; double w; } S;
static double tot(int n, int m, double **a) {
  double t = 0;
#pragma xev acc parallel extent('a[0:n], a[i][0:m]')
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) t += a[i][j];
  return t;
}
int main(void) {
  S s = {40, calloc(40, 8), 2}; double **a = malloc(24); int u[50] = {1}, v[50] = {2};
  for (int i = 0; i < 3; i++) { a[i] = calloc(5, 8); a[i][i] = i + 1; }
#pragma xev acc deepcopy(s) begin
#pragma xev acc parallel
  for (int i = 0; i < 40; i++) s.x[i] = i * s.w;
  s.w = 3;
#pragma xev acc parallel
  for (int i = 0; i < 40; i++) s.x[i] += s.w;
#pragma xev end
#pragma xev acc data begin
#pragma xev acc data begin
#pragma xev kernel
  for (int i = 0; i < 50; i++) u[i] += v[i] + i;
  v[3] = u[4];
#pragma xev kernel
  for (int i = 0; i < 50; i++) v[i] += u[i];
#pragma xev end
  u[2] = v[7];
#pragma xev kernel
  for (size_t i = 0; i < 50; ++i) u[i] += v[i];
#pragma xev end
  if (s.n > 3)
#pragma xev acc parallel
    for (int i = 0; i < s.n; i++) s.x[i] *= 2;
  else puts("no");
  printf("%g %g %d %d %d\n", s.x[7], tot(3, 5, a), u[2], u[3], v[3]);
}
