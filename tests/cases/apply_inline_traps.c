#include <stdio.h>
#define CAST(t, x) ((t)(x))
#define TWICE(x) x + x
#define SUM 1 + 2
struct box { int v[2]; unsigned bits : 3; };
int g = 1, *p = &g;

static void unpack(void *data) {
  struct box *b = CAST(struct box *, data);
  b->v[0]++;
}
static int changed(struct box b) { b.v[1] = 7; return b.v[1]; }
static int watched(int x) { *p += 10; return x; }
static int moved(int *q) { p = 0; return *q; }
static int negative(unsigned u) { return u - 9 < 0 ? 1 : 2; }
static int product(int x) { return x * TWICE(x); }
static int small(char c, _Bool b) { if (c == 300 || b == 2) return 1; return c + b; }
static float single(float f) { return f; }
static void dangling(int x) { if (x) puts("inner"); }
static int counted(int n) { int sum = 0; while (n--) sum += n; return sum; }
static void early(int n) {
  for (int i = 0; i < 3; i++) {
    if (i == n) return;
    printf("%d ", i);
  }
}
static void up(void) { g++; }
static void down(void) { g *= 2; }
static int *bumped(int *q) { q[0]++; return q; }
static int qualified(const int *q) { return _Generic(q + 1, const int *: 1, default: 2); }

int main(void) {
  struct box b = {{1, 2}, 5};
  int n = 3, i, sum = 4;
#pragma xev proc inline begin
  unpack(&b);
  n += changed(b);
  printf("%d\n", watched(g));
  printf("%d\n", moved(p));
  printf("%d %d %d\n", negative(b.bits), product(n + 1), product(SUM));
  printf("%d %.10f\n", small(300, 2), single(0.1));
  if (n < 0) dangling(n); else puts("outer");
  switch (n) {
  case 10: sum = counted(sum);
  default: early(sum - 5);
  }
  for (i = 0; i < 3; i++) early(i);
  n = (n++, counted(n));
  n ? up() : down();
  up(), (void)down(), n || (up(), 0);
  for (down(); i < 5; i++) g++;
  p = bumped((int[]){7, 8});
  g += qualified(p);
  g += ({ counted(*p); });
  p = n ? bumped(p) : NULL;
  g += *p;
#pragma xev end
  printf("%d %d %d %d %d\n", b.v[0], b.v[1], g, n, sum);
  return 0;
}
