/* New braces must stay inside the #if branch. */
#include <stdio.h>
static double a[16], b[16];

static void run(int n)
{
    if (n > 3)
#ifdef ALL
#pragma xev loop unroll(2)
        for (int i = 0; i < n; i++) a[i] += 1;
#else
        a[0] = 9;
#endif
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
