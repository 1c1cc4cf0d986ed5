/* The start and the step are converted to the index's type. */
#include <stdio.h>
static double a[16], b[16];

static void run(int n)
{
    unsigned long size = n;
    unsigned step = 2;
#pragma xev loop unroll(2)
    for (int i = size - 1; i >= 0; i--) a[i] += i;
#pragma xev loop unroll(2)
    for (int i = n; i > -3; i -= step) b[i + 3] += i;
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
