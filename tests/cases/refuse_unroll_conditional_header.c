/* refused: parts its header from its body */
#include <stdio.h>
static double a[16], b[16];

static void run(int n)
{
    int i = 0;
#ifdef ALL
#pragma xev loop unroll(2)
    for (i = 0; i < n; i++)
#endif
    {
        a[i] += 1;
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
