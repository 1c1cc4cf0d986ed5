/* `i + 1 < n` must not become `i < n - 1`, which wraps round or overflows. */
#include <limits.h>
#include <stddef.h>
#include <stdio.h>

#define GAP 2 << 1 /* So the test below is `(k + 2) << 1 < n`. */

static int a[40], b[40];

static void work(size_t count, int n, int k)
{
    size_t i;
#pragma xev omp parallel
    for (i = 0; i + 1 < count; i++)
        b[i] = a[i + 1] - a[i];
#pragma xev loop reverse
    for (int j = 2; n >= k + j; j += 3)
        b[j] += a[j + k];
#pragma xev loop unroll(2)
    for (int j = 0; j + 4 <= n; j += 4)
        b[j] += a[j + 3];
#pragma xev omp parallel
    for (int j = 0; j < 4; j++)
        for (int k = 0; k + GAP < n; k++)
            b[j]++;
    printf("%zu", i);
    for (int j = 0; j < 40; j++)
        printf(" %d", b[j]);
}

int main(void)
{
    for (int i = 0; i < 40; i++)
        a[i] = i * i;
    work(0, INT_MIN, 1);
    for (int n = 0; n < 12; n++)
        work(n, n, n % 3 - 1);
    return 0;
}
