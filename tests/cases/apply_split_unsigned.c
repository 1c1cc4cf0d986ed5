/* Nothing here may wrap round below zero. */
#include <stdio.h>

static void work(size_t n, size_t cut)
{
    int a[9] = {0};
    size_t i;
#pragma xev loop split(cut)
    for (i = 0; i < n; i++)
        a[i + 1] = a[i] + 2;
#pragma xev loop split(cut)
    for (size_t k = n; k > 0; k--)
        a[k - 1] += a[k];
    printf("%d %d %zu\n", a[0], a[n], i);
}

int main(void)
{
    for (size_t n = 0; n < 8; n += 7)
        for (size_t cut = 0; cut < 9; cut += 4)
            work(n, cut);
    return 0;
}
