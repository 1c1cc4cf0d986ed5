/* Constant arrays, a stencil that is a loop, mixed boundary loops, and a return from the time loop. */
#include "stdio.h"
#include <math.h>
#define N 9
#define MAX(a,b) ((a)>(b)?(a):(b))
#define size 3
static double A[N][N], B[N][N];
static const double w[3] = {.25,.5,.25};
static void dump(double a[N][N]) { for (int i=0;i<N;i++) printf("%a\n", a[i][3]); }
static double avg(double a, double b) { static const double by[] = {2, 4}; return (a+b)/by[a > 1]; }
int main()
{
  int i, j, t; double e;
  const double c[2] = {1, 0.5};
  for (i=0;i<N;i++) for (j=0;j<N;j++) A[i][j] = i*j%5;
  t = 0;
  #pragma xev mpi stencil
  while (1) {
    e = 0;
    for (i=1;i<N-1;++i) for (j=1;j<N-1;++j) {
      double s = 0;
      for (int d=-1; d<=1; d++) s += w[d+1]*A[i+d][j];
      B[i][j] = avg(s, A[i][j-1])*c[1];
      e = MAX(e, fabs(B[i][j]-A[i][j]));
    }
    for (j=0;j<N;j++) { B[0][j] = B[1][j]; B[N-1][j] = B[N-2][j]; B[j][0] = B[j][1]; }
    for (j=0;j<N;j++) for (i=0;i<N;i++) A[i][j] = B[i][j];
    if (++t % 2) continue;
    dump(A);
    printf("%a\n", e);
    if (t > 5) return 0;
  }
}
