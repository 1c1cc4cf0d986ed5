/* Statistics: the Euclidean distance from each point to each cluster centre.
   Usage: cluster_distances [POINTS CENTRES DIMS] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void measure(int points, int centres, int dims, double x[restrict points][dims],
             double centre[restrict centres][dims], double distance[restrict points][centres])
{
#pragma xev loop auto
    for (int i = 0; i < points; i++)
        for (int j = 0; j < centres; j++) {
            double sum = 0;
            for (int k = 0; k < dims; k++)
                sum += (x[i][k] - centre[j][k]) * (x[i][k] - centre[j][k]);
            distance[i][j] = sqrt(sum);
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
    int points = argc > 1 ? atoi(argv[1]) : 6000;
    int centres = argc > 2 ? atoi(argv[2]) : 500;
    int dims = argc > 3 ? atoi(argv[3]) : 300;
    double (*x)[dims] = malloc(sizeof(double[points][dims]));
    double (*centre)[dims] = malloc(sizeof(double[centres][dims]));
    double (*distance)[centres] = malloc(sizeof(double[points][centres]));
    for (int i = 0; i < points; i++)
        for (int j = 0; j < dims; j++)
            x[i][j] = (3 * i + 7 * j + (i % 89) * (j % 83)) % 101 / 101.0;
    for (int i = 0; i < centres; i++)
        for (int j = 0; j < dims; j++)
            centre[i][j] = (5 * i + 2 * j + (i % 89) * (j % 83)) % 103 / 103.0;
    for (int i = 0; i < points; i++)
        for (int j = 0; j < centres; j++)
            distance[i][j] = 0;

    clock_t start = clock();
    measure(points, centres, dims, x, centre, distance);
    printf("kernel seconds: %.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    for (int period = 7; period <= 13; period += 6)
        printf("checksum of distance: %.17g\n", checksum((size_t)points * centres, (double *)distance, period));
    return 0;
}
