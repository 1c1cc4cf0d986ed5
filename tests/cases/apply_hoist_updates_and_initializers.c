/* Neither is a plain assignment. */
#include <stdio.h>
static double a[16], b[16];

static void run(int n)
{
    double s = n, q = 3;
#pragma xev loop hoist
    for (int i = 0; i < n; i++) {
        double t = s / q;
        a[i] += s * q * b[i] + t;
    }
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
