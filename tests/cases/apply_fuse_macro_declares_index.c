/* The second macro's i would capture the first loop's index. */
#include <stdio.h>
#define INCREMENT(x, k) do { int i = k; x[i] += 1; } while (0)
static double a[16], b[16];

static void run(int n)
{
#pragma xev loop fuse
    for (int i = 0; i < n; i++) a[i] *= 2;
    for (int j = 0; j < n; j++) INCREMENT(b, j);
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
