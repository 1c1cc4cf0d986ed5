/* The body is under a loop whose header is a macro. */
#include <stdio.h>
#define FOR(k, n) for (int k = 0; k < (n); k++)
static double a[16], b[16];

static void run(int n)
{
#pragma xev loop unroll(2)
    for (int i = 0; i < n; i++) {
        FOR(j, 3) a[i] += b[j] * i;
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
