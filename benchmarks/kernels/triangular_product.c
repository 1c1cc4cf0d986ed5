/* Triangular: an upper triangular matrix times a full one, C = U B.
   Usage: triangular_product [N M] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void multiply(int n, int m, double u[restrict n][n], double b[restrict n][m],
              double c[restrict n][m])
{
#pragma xev loop auto
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            c[i][j] = 0;
            for (int k = i; k < n; k++)
                c[i][j] += u[i][k] * b[k][j];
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
    int n = argc > 1 ? atoi(argv[1]) : 1100;
    int m = argc > 2 ? atoi(argv[2]) : 900;
    double (*u)[n] = malloc(sizeof(double[n][n]));
    double (*b)[m] = malloc(sizeof(double[n][m]));
    double (*c)[m] = malloc(sizeof(double[n][m]));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            u[i][j] = (3 * i + 7 * j + (i % 89) * (j % 83)) % 101 / 101.0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < m; j++) {
            b[i][j] = (5 * i + 2 * j + (i % 89) * (j % 83)) % 103 / 103.0;
            c[i][j] = 0;
        }

    clock_t start = clock();
    multiply(n, m, u, b, c);
    printf("kernel seconds: %.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    for (int period = 7; period <= 13; period += 6)
        printf("checksum of c: %.17g\n", checksum((size_t)n * m, (double *)c, period));
    return 0;
}
