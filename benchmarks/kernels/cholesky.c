/* Triangular: the Cholesky factor, A = L L', column by column.
   Usage: cholesky [N] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void factorise(int n, double a[restrict n][n], double l[restrict n][n])
{
#pragma xev loop auto
    for (int j = 0; j < n; j++) {
        double diagonal = a[j][j];
        for (int k = 0; k < j; k++)
            diagonal -= l[j][k] * l[j][k];
        l[j][j] = sqrt(diagonal);
        for (int i = j + 1; i < n; i++) {
            double sum = a[i][j];
            for (int k = 0; k < j; k++)
                sum -= l[i][k] * l[j][k];
            l[i][j] = sum / l[j][j];
        }
    }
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
    double (*a)[n] = malloc(sizeof(double[n][n]));
    double (*l)[n] = malloc(sizeof(double[n][n]));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            a[i][j] = (3 * i + 3 * j + (i % 89) * (j % 89)) % 101 / 101.0 + (i == j ? n : 0);
            l[i][j] = 0;
        }

    clock_t start = clock();
    factorise(n, a, l);
    printf("kernel seconds: %.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    for (int period = 7; period <= 13; period += 6)
        printf("checksum of l: %.17g\n", checksum((size_t)n * n, (double *)l, period));
    return 0;
}
