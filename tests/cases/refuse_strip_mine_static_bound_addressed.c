/* A macro takes the address of the bound. */
#include <stdio.h>
#define ADDRESS(x) (&x)
static double a[16], b[16];
static int size;
static void fill(int *x)
{
#pragma xev loop strip_mine(4)
    for (int i = 0; i < size; i++) a[i] = *x = 2;
}

static void run(int n)
{
    size = n;
    fill(ADDRESS(size));
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
