/* The second statement uses what the first declares. */
#include <stdio.h>
#define LET(x, value) double x = (value)
static double a[16], b[16];

static void run(int n)
{
    double t = 100;
#pragma xev loop fission
    for (int i = 0; i < n; i++) {
        LET(t, i);
        b[i] = t;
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
