/* Flattened arrays from malloc, a pointer swap, and periodic rows. */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define AT(i, j) ((i) * (m + 2) + (j))
#define count 12

struct settings { double rate; int every; };

static double mean(const double *u, int size)
{
    double sum = 0;
    for (int k = 0; k < size; k++) sum += u[k];
    return sum / size;
}

int main(void)
{
    int rows, columns;
    if (scanf("%d %d", &columns, &rows) != 2 || columns < 1) {
        puts("no grid");
        return 0;
    }
    const int n = rows + 2, m = columns;
    const struct settings run = {0.2, 3};
    double *u = malloc(n * (m + 2) * sizeof *u), *v = (double *)calloc(n * (m + 2), sizeof *v);
    double *old;
    if (!(old = malloc(n * (m + 2) * sizeof *u))) return 1;
    for (int k = 0; k < n * (m + 2); k++) u[k] = k * k % 13;
#pragma xev mpi stencil
    for (int step = 0; step < count; step++) {
        double change = 0, energy = 0;
        memcpy(old, u, n * (m + 2) * sizeof *u);
        for (int j = 0; j < m + 2; j++) {
            u[AT(0, j)] = u[AT(n - 2, j)];
            u[AT(n - 1, j)] = 1;
        }
        for (int i = 1; i < n - 1; i++) {
            u[AT(i, 0)] = u[AT(i, 1)];
            for (int j = 1; j <= m; j++) {
                int k = AT(i, j);
                v[k] = 0;
            }
        }
        for (int i = 0; i < n; i++)
            for (int j = 1; j <= m; j++) {
                const double around = u[AT((i + 1) % n, j)] + u[AT((i - 1 + n) % n, j)] + u[AT(i, j - 1)];
                v[AT(i, j)] = u[AT(i, j)] + run.rate * (around - 3 * u[AT(i, j)]);
                change = fmax(change, fabs(v[AT(i, j)] - u[AT(i, j)]));
            }
        double *t = u;
        u = v;
        v = t;
        for (size_t k = 0; k < (size_t)(n * (m + 2)); k++) energy += (u[k] - old[k]) * (u[k] - old[k]);
        double level = mean(u, n * (m + 2));
        if (step % run.every == 0) printf("%d %a %a %a %a\n", step, change, energy, level, u[AT(n - 1, 1)]);
        if (step == 4 && scanf("%lf", &u[AT(n - 1, 1)]) != 1) return 1;
        if (change < level * 1e-2) break;
    }
    for (int k = 0; k < n * (m + 2); k++) printf("%a %a\n", u[k], v[k]);
    free(u);
    return 0;
}
