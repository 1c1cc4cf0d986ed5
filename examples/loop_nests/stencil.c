#include <stdio.h>

#define N 6

static int nests;

static void beginLoopNest(void) { printf("nest %d begins\n", ++nests); }
static void endLoopNest(void) { printf("nest %d ends\n", nests); }

int main(void)
{
    double a[N][N], sum = 0;

    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++)
            a[i][j] = i * j;

    for (int i = 0; i < N; i++) /* Not a nest. */
        sum += a[i][i];

    if (sum > 0)
        for (int i = 1; i < N; i++) {
            for (int j = 1; j < N; j++)
                sum += a[i - 1][j] - a[i][j - 1] / 2;
        }

    printf("sum %g\n", sum);
    return 0;
}
