/* A macro may leave the function. */
#include <stdio.h>
#define TRY(x) do { if (x) return; } while (0)
static double a[16], b[16];

static void run(int n)
{
#pragma xev loop strip_mine(2)
    for (int i = 0; i < n; i++) {
        TRY(b[i] > 4);
        a[i] = 0;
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
