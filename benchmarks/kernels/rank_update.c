/* Dense: add M outer products to a matrix, C = C + alpha U V.
   Usage: rank_update [N M] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void update(int n, int m, double alpha, double u[restrict n][m], double v[restrict m][n],
            double c[restrict n][n])
{
#pragma xev loop auto
    for (int i = 0; i < n; i++)
        for (int k = 0; k < m; k++)
            for (int j = 0; j < n; j++)
                c[i][j] += alpha * u[i][k] * v[k][j];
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
    int n = argc > 1 ? atoi(argv[1]) : 1300;
    int m = argc > 2 ? atoi(argv[2]) : 1100;
    double (*u)[m] = malloc(sizeof(double[n][m]));
    double (*v)[n] = malloc(sizeof(double[m][n]));
    double (*c)[n] = malloc(sizeof(double[n][n]));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            u[i][j] = (3 * i + 7 * j + (i % 89) * (j % 83)) % 101 / 101.0;
            v[j][i] = (5 * i + 2 * j + (i % 89) * (j % 83)) % 103 / 103.0;
        }
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            c[i][j] = i == j;

    clock_t start = clock();
    update(n, m, 1.5, u, v, c);
    printf("kernel seconds: %.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    for (int period = 7; period <= 13; period += 6)
        printf("checksum of c: %.17g\n", checksum((size_t)n * n, (double *)c, period));
    return 0;
}
