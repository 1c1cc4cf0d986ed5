#include <stdio.h>
#include <stdlib.h>

#define N 24
static int table[N][N];

static int square(int x) { return x * x; }

static void smooth(int n, const long *restrict in, long *restrict out) {
    /* expect: routine seq */
#pragma xev acc parallel
    for (int i = 1; i < n - 1; i++) out[i] = in[i - 1] + square((int)in[i + 1]);
}

static void flat(int rows, int columns, long *restrict grid, const long *restrict line) {
    int i, j;
#pragma xev acc parallel
    for (j = 0; j < rows; j++)
        for (i = 0; i < columns; i++) grid[j * columns + i] = line[i] + j;
}

static long gather(int n, const long *values, const int *where, int count) {
    long total = 0;
    /* expect: values[0:count] */
#pragma xev acc parallel extent('values[0:count]')
    for (int i = 0; i != n; i++) total += values[where[i]];
    return total;
}

int main(void) {
    long *a = malloc(N * sizeof *a), *b = calloc(N, sizeof *b), *grid = calloc(N * N, sizeof *grid);
    int where[5] = {3, 23, 0, 7, 7}, last = -1, i, j;
    for (i = 0; i < N; i++) a[i] = i * 5 % 11, b[i] = -i;
    smooth(N, a, b);
    smooth(0, a, b);
    flat(N - 4, N, grid, b);
    /* expect: copyout(table) */
#pragma xev kernel
    for (i = 0; i < N; i++)
        for (j = 0; j < N; j++) table[j][i] = i - 2 * j;
#pragma xev acc parallel
    for (i = N - 1; i >= 2; i -= 2) {
        last = table[i][1];
        a[i] = last;
    }
    for (j = 0; j < N; j++) printf("%ld %ld %ld\n", a[j], b[j], grid[j * N + j]);
    printf("%ld %d %d\n", gather(5, b, where, N), last, i);
    return 0;
}
