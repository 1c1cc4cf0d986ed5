/* Each column has its own work array. A long one leaves the stack no room for copies. */
#include <stdio.h>
static double a[3000][70], x[3000][70];
static void solve(int n, int levels)
{
  double upper[levels];
#pragma xev loop auto
  for (int i = 0; i < n; i++) {
    upper[0] = a[0][i]/2;
    for (int k = 1; k < levels; k++)
      upper[k] = a[k][i]/(2 - a[k][i]*upper[k - 1]);
    for (int k = levels - 2; k >= 0; k--)
      x[k][i] = 1 - upper[k]*x[k + 1][i];
  }
}
int main(void)
{
  for (int i = 0; i < 3000*70; i++)
    a[i/70][i%70] = 7*i % 13/50.0;
  solve(7, 3000);
  solve(70, 20);
  solve(3, 1);
  for (int i = 0; i < 70; i++)
    printf("%a %a\n", x[0][i], x[25][i]);
}
