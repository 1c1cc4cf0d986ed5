/* A cast that only widens the index leaves a flattened subscript affine. */
#include <stdio.h>
static void fill(int m, int n, int *restrict out)
{
#pragma xev loop interchange
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            out[(size_t)i * n + j] += i - 2 * j;
}
int main(void)
{
    int a[12] = {0};
    fill(3, 4, a);
    for (int i = 0; i < 12; i++)
        printf("%d\n", a[i]);
    return 0;
}
