/* Stencil: an image convolved with a square filter.
   Usage: image_filter [N WIDTH] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void convolve(int n, int width, double weight[restrict width][width],
              double in[restrict n + width][n + width], double out[restrict n][n])
{
#pragma xev loop auto
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            out[i][j] = 0;
            for (int p = 0; p < width; p++)
                for (int q = 0; q < width; q++)
                    out[i][j] += weight[p][q] * in[i + p][j + q];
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
    int n = argc > 1 ? atoi(argv[1]) : 1900;
    int width = argc > 2 ? atoi(argv[2]) : 15;
    double (*weight)[width] = malloc(sizeof(double[width][width]));
    double (*in)[n + width] = malloc(sizeof(double[n + width][n + width]));
    double (*out)[n] = malloc(sizeof(double[n][n]));
    for (int i = 0; i < width; i++)
        for (int j = 0; j < width; j++)
            weight[i][j] = 1.0 / (1 + i + 2 * j);
    for (int i = 0; i < n + width; i++)
        for (int j = 0; j < n + width; j++)
            in[i][j] = (3 * i + 7 * j + (i % 89) * (j % 83)) % 101 / 101.0;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            out[i][j] = 0;

    clock_t start = clock();
    convolve(n, width, weight, in, out);
    printf("kernel seconds: %.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    for (int period = 7; period <= 13; period += 6)
        printf("checksum of out: %.17g\n", checksum((size_t)n * n, (double *)out, period));
    return 0;
}
