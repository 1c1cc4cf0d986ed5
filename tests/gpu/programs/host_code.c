/* Every way in which host code between kernels may reach their arrays. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define N 64
#define AT(i) g[i]
int g[N], h[N][4], scale = 2;
static const int lut[4] = {1,2,3,4};
static int f(int x) { return x * scale + lut[x & 3]; }
static void kg(void) {
#pragma xev kernel
  for (int i = 0; i < N; i++) AT(i) += f(i);
}
static void kp(int *restrict p, int n) {
#pragma xev kernel
  for (int i = 0; i < n; i++) p[i] += i;
}
static void k2(int n, int m, int a[n][m]) {
#pragma xev kernel
  for (int i = 0; i < n; i++) for (int j = 0; j < m; j++) a[i][j] += i * j;
}
static void poke(int *p) { p[3]++; }
static void apply(void (*fn)(int *), int *p) { fn(p); }
static int cmp(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }
int main(void) {
  int *p = calloc(N, sizeof *p), *q = p + 5, *r = calloc(N, sizeof *r), loc[N] = {0};
#pragma xev acc data begin
  for (int s = 0; s < 3; s++) {
    kg(); scale++;
    kp(p, N); *q += 2;
    kp(p, N); memset(p, 0, 8);
    kp(p + 2, 40); apply(poke, p);
    kp(r, 30 + s); poke(r);
    kp(loc, N); qsort(loc, N, sizeof(int), cmp);
    kp(g, N); AT(2) = 0;
    k2(N, 4, h); h[1][1] += g[7];
    kp(loc, N);
    do { kp(loc, N); } while (loc[5] % 3 && loc[5] < 1000);
    for (int t = 0; t < 2; loc[1]++, t++) kp(loc, N);
  }
#pragma xev end
  for (int i = 0; i < N; i++) printf("%d %d %d %d %d\n", g[i], p[i], r[i], loc[i], h[i][1]);
}
