/* SQUARE(i + 1) is not the next iteration's SQUARE(i). */
#include <stdio.h>
#define SQUARE(k) k * k
static double a[16], b[16];

static void run(int n)
{
#pragma xev loop reroll
    for (int i = 0; i < n; i += 2) {
        a[i] = SQUARE(i);
        a[i + 1] = SQUARE(i + 1);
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
