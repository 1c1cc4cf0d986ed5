/* The callee stores in the next element. */
#include <stdio.h>
static double a[16], b[16];
static void next(double *p) { p++; *p = p[-1] * 2; }

static void run(int n)
{
#pragma xev loop reverse
    for (int i = 0; i < n; i++) next(a + i);
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
