/* The two rules in either order, on one loop and on two. */
#include <stdio.h>

static int a[60][70];

int main(void)
{
    int i, j, t, sum = 1, last = 0;
#pragma xev omp parallel
    for (i = 0; i < 60; i++)
#pragma xev omp simd
        for (j = i; (j < 70); j++) {
            t = i * j;
            a[i][j] = t;
            sum += t % 7;
        }
    /* A comment that stays above. */
#pragma xev omp simd
#pragma xev omp parallel
    for (j = 0; j < 70; j++)
        sum += a[3][j];
#pragma xev omp parallel
#pragma xev omp simd
    for (j = 69; j >= 0; j -= 2) {
        last = a[5][j];
        sum += last;
    }
    printf("%d %d %d\n", sum, last, j);
    return 0;
}
