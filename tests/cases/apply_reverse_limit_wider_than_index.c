/* The index cannot hold the limit of a loop that has no trips. */
#include <stdio.h>
static int a[8];
static void fill(long long n)
{
#pragma xev loop reverse
    for (int i = 0; i < n; i++)
        a[i] += i + 1;
#pragma xev loop peel(-1)
    for (int i = 0; i < n; i++)
        a[i] *= 3;
}
int main(void)
{
    fill(5 - (1LL << 32));
    fill(3);
    printf("%d %d %d\n", a[0], a[2], a[4]);
    return 0;
}
