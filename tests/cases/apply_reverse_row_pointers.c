/* Each pointer stays what it is declared to be. */
#include <stdio.h>
#include <stdlib.h>
static double a[16], b[16];

static void run(int n)
{
    double *x = NULL;
    x = calloc(4 * 8, sizeof *x);
#pragma xev loop reverse
    for (int i = 0; i < n; i++) {
        double *row = x + i * 4;
        double *sum = &a[i];
        for (int j = 0; j < 4; j++) *sum += row[j] += b[j];
    }
    free(x);
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
