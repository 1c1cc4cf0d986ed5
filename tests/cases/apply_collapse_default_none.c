/* The new trip counts are not among the variables that default(none) lists. */
#include <stdio.h>
int main(void)
{
    int d[9][9] = {{0}}, m = 5, n = 7;
#pragma xev loop collapse(2)
#pragma omp parallel for default(none) shared(d, m, n)
    for (int j = 0; j < m; j++)
        for (int i = 0; i < n; i++)
            d[j][i] = i * j;
    printf("%d %d\n", d[4][6], d[2][3]);
    return 0;
}
