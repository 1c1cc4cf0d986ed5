/* Dense: one layer of a neural network on a batch, y = max(0, x w + bias).
   Usage: dense_layer [BATCH INPUTS OUTPUTS] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void forward(int batch, int inputs, int outputs, double x[restrict batch][inputs],
             double w[restrict inputs][outputs], double bias[restrict outputs],
             double y[restrict batch][outputs])
{
#pragma xev loop auto
    for (int i = 0; i < batch; i++)
        for (int j = 0; j < outputs; j++) {
            double sum = bias[j];
            for (int k = 0; k < inputs; k++)
                sum += x[i][k] * w[k][j];
            y[i][j] = sum > 0 ? sum : 0;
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
    int batch = argc > 1 ? atoi(argv[1]) : 900;
    int inputs = argc > 2 ? atoi(argv[2]) : 1000;
    int outputs = argc > 3 ? atoi(argv[3]) : 700;
    double (*x)[inputs] = malloc(sizeof(double[batch][inputs]));
    double (*w)[outputs] = malloc(sizeof(double[inputs][outputs]));
    double (*y)[outputs] = malloc(sizeof(double[batch][outputs]));
    double *bias = malloc(sizeof(double[outputs]));
    for (int i = 0; i < batch; i++)
        for (int j = 0; j < inputs; j++)
            x[i][j] = (3 * i + 7 * j + (i % 89) * (j % 83)) % 101 / 101.0;
    for (int i = 0; i < inputs; i++)
        for (int j = 0; j < outputs; j++)
            w[i][j] = (5 * i + 2 * j + (i % 89) * (j % 83)) % 103 / 103.0 - 0.5;
    for (int i = 0; i < batch; i++)
        for (int j = 0; j < outputs; j++)
            y[i][j] = 0;
    for (int j = 0; j < outputs; j++)
        bias[j] = j % 5;

    clock_t start = clock();
    forward(batch, inputs, outputs, x, w, bias, y);
    printf("kernel seconds: %.6f\n", (double)(clock() - start) / CLOCKS_PER_SEC);
    for (int period = 7; period <= 13; period += 6)
        printf("checksum of y: %.17g\n", checksum((size_t)batch * outputs, (double *)y, period));
    return 0;
}
