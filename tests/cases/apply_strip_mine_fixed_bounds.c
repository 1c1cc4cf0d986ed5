/* No pointer can reach the static bound, and sizeof reads nothing. */
#include <stdio.h>
#define LENGTH(x) (sizeof(x) / sizeof((x)[0]))
static double a[16], b[16];
static int size = 5;
static void fill(int *x)
{
#pragma xev loop strip_mine(2)
    for (int i = 0; i < size; i++) x[i] = i;
}

static void run(int n)
{
    int counts[6] = {0};
    fill(counts);
#pragma xev loop strip_mine(4)
    for (size_t i = 0; i < LENGTH(counts); i++) a[i] += counts[i]++ * n;
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
