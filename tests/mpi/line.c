/* One dimension, with fewer points than ranks in the second sweep. */
#include <stdio.h>

int main(void)
{
    double u[8] = {1, 5, 2, 7, 3, 0, 4, 9}, v[8] = {0}, total = 0;
    int i, step;
#pragma xev mpi stencil reassociate
    for (step = 0; step < 4; step++) {
        u[0] = u[6];
        u[7] = u[1];
#pragma omp parallel for
        for (i = 1; i < 7; i++) v[i] = 0.25 * (u[i - 1] + u[i + 1]) + 0.5 * u[i];
        for (i = 3; i < step + 2; i++) v[i] += u[i + 3];
        for (i = 0; i < 6; i++) u[i + 1] = v[i + 1];
        for (i = 0; i < 8; i++) total += u[i];
        printf("%g\n", total);
    }
    for (i = 0; i < 8; i++) printf("%a\n", u[i]);
}
