/* The macro's n is not the n of the last index value. */
#include <stdio.h>
#define ADD(x) do { int n = 2; a[0] += (x) * n; } while (0)
static double a[16], b[16];

static void run(int n)
{
#pragma xev loop peel(-1)
    for (int i = 0; i < n; i++) {
        ADD(i);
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
