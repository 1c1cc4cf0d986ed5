/* Two populations, each a recurrence in time that no loop rule can share among threads. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void grow(int n, double *sizes, double rate)
{
    for (int year = 1; year < n; year++)
        sizes[year] = sizes[year - 1] * exp(rate * (1 - sizes[year - 1]));
}

#pragma xev omp tasks
static void compare(int n, double *hares, double *voles)
{
    int i;

    hares[0] = 0.5;
    voles[0] = 0.3;
    grow(n, hares, 2.8);
    grow(n, voles, 3.1);
    double mean_hares = 0;
    for (i = 0; i < n; i++)
        mean_hares += hares[i] / n;
    double mean_voles = 0;
    for (i = 0; i < n; i++)
        mean_voles += voles[i] / n;
    double gap = 0;
    for (i = 0; i < n; i++)
        gap = fmax(gap, fabs(hares[i] - voles[i]));
    printf("%.17g %.17g %.17g\n", mean_hares, mean_voles, gap);
}

int main(int argc, char **argv)
{
    int years = argc > 1 ? atoi(argv[1]) : 2000;
    double *hares = malloc(years * sizeof *hares), *voles = malloc(years * sizeof *voles);

    compare(years, hares, voles);
    free(hares);
    free(voles);
    return 0;
}
