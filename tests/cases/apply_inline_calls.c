#include <assert.h>
#include <stdio.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define SWAP(a, b) do { int t = a; a = b; b = t; } while (0)
#define LIMIT (n + 1)
struct pair { int a, b; };
int g = 5;
static int later(int);

static int next(void) { static int count = 10; return ++count; }
static int square(int x) { return x * x; }
static double half(double x) { return x / 2; }
static unsigned char narrow(int x) { return x; }
static int twice(int x) { g++; return x + x; }
static void order(int *p, int *q) { if (*p > *q) SWAP(*p, *q); }
static int find(const int a[], int n, int wanted) {
  int i, t;
  assert(n > 0);
  for (i = 0; i < n; i++) {
    t = a[i];
    if (t == wanted) return i;
    if (t < 0) goto out;
  }
  return -LIMIT;
out:
  return (int)sizeof a;
}
static struct pair swapped(struct pair p) { int t = p.a; p.a = p.b; p.b = t; return p; }
static int sign(long x) {
  if (x < 0) return -1;
  else if (x == 0) { puts(__func__); return 0; }
  int one = 1;
  return one;
}
static int apply(int (*f)(int), int x, int mode) {
  switch (mode) {
  case 0: x++;
  case 1: x = f(x); break;
  default: return 0;
  }
  return f ? MAX(x, 3) : -1;
}
static void scale(int n, int m, double a[n][m], struct pair *p) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i][j] = i * p->a + j;
}

int main(void) {
  int i = 2, t = 9, n = 4, v[] = {3, 1, 4, -1};
  double a[2][3];
  struct pair p = {1, 2};
#pragma xev proc inline begin
  printf("%d\n", square(i++));
  printf("%d %g %d\n", square(square(i + 1)), half(3), narrow(300));
  printf("%d\n", twice(g));
  order(&t, &i);
  int k = find(v, n, 4), one = find(v, k, 7);
  printf("%d %d %d\n", k, one, find(v, n, 8));
  p = swapped(p);
  if (i > 100 && next()) puts("no");
  if (i < 100 || next()) puts("yes");
  else if (sign(i)) puts("no");
  t = i ? next() : sign(0);
  while (next() < 15)
    if (sign(t - 11)) continue;
  for (i = sign(-3); sign(i - 2); i++) t += apply(square, i, 0) + apply(later, i, i);
  scale(2, 3, a, &p);
#pragma xev end
  printf("%d %d %d %d %g %d\n", i, t, g, p.a, a[1][2], next());
  return 0;
}
static int later(int x) { return x + 1; }
