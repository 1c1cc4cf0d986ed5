/* The macro pastes the index's name together. */
#include <stdio.h>
#define INDEX(k) i##k
static double a[16], b[16];

static void run(int n)
{
#pragma xev loop unroll(2)
    for (int i1 = 0; i1 < n; i1++) a[INDEX(1)] += i1;
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
