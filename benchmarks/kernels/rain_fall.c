/* Column physics: rain falls through each column, level by level, and part evaporates.
   Usage: rain_fall [COLUMNS LEVELS STEPS] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void fall(int columns, int levels, int steps, double speed[restrict levels][columns],
          double dryness[restrict levels][columns], double rain[restrict levels][columns],
          double ground[restrict columns])
{
#pragma xev loop auto
    for (int t = 0; t < steps; t++)
        for (int i = 0; i < columns; i++) {
            double flux = 0;
            for (int k = 0; k < levels; k++) {
                rain[k][i] = (rain[k][i] + flux) / (1 + speed[k][i] + dryness[k][i]);
                flux = speed[k][i] * rain[k][i];
            }
            ground[i] += flux;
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
    int columns = argc > 1 ? atoi(argv[1]) : 9000;
    int levels = argc > 2 ? atoi(argv[2]) : 90;
    int steps = argc > 3 ? atoi(argv[3]) : 200;
    double (*speed)[columns] = malloc(sizeof(double[levels][columns]));
    double (*dryness)[columns] = malloc(sizeof(double[levels][columns]));
    double (*rain)[columns] = malloc(sizeof(double[levels][columns]));
    double *ground = calloc(columns, sizeof(double));
    for (int i = 0; i < levels; i++)
        for (int j = 0; j < columns; j++) {
            speed[i][j] = 0.1 + (3 * i + 7 * j + (i % 89) * (j % 83)) % 101 / 101.0 / 4;
            dryness[i][j] = (i + j) % 11 / 2000.0;
            rain[i][j] = (5 * i + 2 * j + (i % 89) * (j % 83)) % 103 / 103.0;
        }

    clock_t start = clock();
    fall(columns, levels, steps, speed, dryness, rain, ground);
    printf("kernel seconds: %.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    for (int period = 7; period <= 13; period += 6)
        printf("checksum of rain: %.17g\n", checksum((size_t)levels * columns, (double *)rain, period));
    for (int period = 7; period <= 13; period += 6)
        printf("checksum of ground: %.17g\n", checksum(columns, (double *)ground, period));
    return 0;
}
