/* This fabs is not the library's. */
#include <stdio.h>
#include <math.h>
#define fabs(x) (calls++ + (x))
static double a[16], b[16];

static void run(int n)
{
    int calls = 0;
#pragma xev loop reverse
    for (int i = 0; i < n; i++) a[i] = fabs(b[i]);
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
