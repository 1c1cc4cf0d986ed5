/* Each callee touches only what its argument points to. */
#include <stdio.h>
static double a[16], b[16];
static void put(double *p, double x) { *p = x; }
static double get(const double *p, int k) { return p[k]; }

static void run(int n)
{
#pragma xev loop reverse
    for (int i = 0; i < n; i++) put(&a[i], get(b, i + 1));
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
