/* The macro's k is not the k outside, which never changes. */
#include <stdio.h>
#define SHIFT(x) do { int k = x; a[k + 1] = a[x]; } while (0)
static double a[16], b[16];

static void run(int n)
{
    int k = 12;
#pragma xev loop reverse
    for (int i = 0; i < n; i++) {
        SHIFT(i);
    }
    b[k] = 0;
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
