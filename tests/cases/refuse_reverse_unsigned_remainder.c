/* With i at 0, the dividend wraps round. */
#include <stdio.h>
static double a[16], b[16];

static void run(int n)
{
#pragma xev loop reverse
    for (unsigned i = 0; i < 6; i++) a[(i - 1) % 7] = i + n;
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
