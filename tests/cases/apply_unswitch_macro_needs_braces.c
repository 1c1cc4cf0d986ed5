/* Each macro becomes the whole body of a loop that had no braces. */
#include <stdio.h>
#define BOTH(k) a[k] += 1; b[k] += 2
static double a[16], b[16];

static void run(int n)
{
#pragma xev loop unswitch
    for (int i = 0; i < n; i++)
        if (n > 3) {
            BOTH(i);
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
