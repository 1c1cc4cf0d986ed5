/* Stencil: Gauss-Seidel sweeps for Poisson's equation on a square.
   Usage: poisson_relaxation [N SWEEPS] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void relax(int n, int sweeps, double h, double f[restrict n][n], double u[restrict n][n])
{
#pragma xev loop auto
    for (int s = 0; s < sweeps; s++)
        for (int i = 1; i < n - 1; i++)
            for (int j = 1; j < n - 1; j++)
                u[i][j] = 0.25 * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1] - h * h * f[i][j]);
}

static double checksum(size_t count, const double *values, int period)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fabs(values[i]) * (1 + i % period);
    return sum;
}

int main(int argc, char **argv)
{
    int n = argc > 1 ? atoi(argv[1]) : 1500;
    int sweeps = argc > 2 ? atoi(argv[2]) : 60;
    double (*f)[n] = malloc(sizeof(double[n][n]));
    double (*u)[n] = malloc(sizeof(double[n][n]));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            f[i][j] = (3 * i + 7 * j + (i % 89) * (j % 83)) % 101 / 101.0;
            u[i][j] = (5 * i + 2 * j + (i % 89) * (j % 83)) % 103 / 103.0;
        }

    clock_t start = clock();
    relax(n, sweeps, 1.0 / n, f, u);
    printf("kernel seconds: %.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    for (int period = 7; period <= 13; period += 6)
        printf("checksum of u: %.17g\n", checksum((size_t)n * n, (double *)u, period));
    return 0;
}
