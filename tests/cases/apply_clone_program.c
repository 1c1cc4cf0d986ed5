#include <stdio.h>
#define SIZE 5
#define LAST (n - 1)
enum mode { ADD, MULTIPLY, BOTH };
int table[SIZE] = {1, 2, 3, 4, 5};

static int reduce(const int *a, int n, enum mode mode, unsigned char bias, int unused) {
  static int calls;
  int result = mode != ADD;
  for (int i = 0; i <= LAST; i++)
    switch (mode) {
    case BOTH: result += 1;
    case MULTIPLY: result *= a[i]; break;
    default: result += a[i];
    }
  if (bias - 50 < 0) result += bias;
  return result + ++calls + unused;
}
static int wrapper(int n, enum mode mode) { return reduce(table, n, mode, 300, 1); }
static long power(long x, int n) { return n == 0 ? 1 : x * power(x, n - 1); }
static int odd(int n, int (*f)(int));
static int even(int n, int (*f)(int)) { if (n > 20) return 0; return (*f)(n) + odd(n + 1, f); }
static int odd(int n, int (*f)(int)) { return even(n + 1, f); }
static int below(unsigned n, int limit) {
  for (int i = 0; i < 3; i++)
    if (limit < n) return i;
  return -1;
}
static int square(int x) { return x * x; }

#pragma xev proc clone all growth(400)
int main(int argc, char **argv) {
  printf("%d\n", wrapper(SIZE, ADD));
  printf("%d\n", wrapper(3, BOTH));
  printf("%d\n", reduce(table, argc, MULTIPLY, 7, 2));
  printf("%ld %d %d\n", power(2, 10), even(0, square), below(1, -1));
  return 0;
}
