/* The k of the subscripts is not the one that a test before the loop would read. */
#include <stdio.h>

static void shift(int n, int *to, const int *from)
{
    int k = 0;
#pragma xev loop reverse version
    for (int i = 0; i < n; i++) {
        int k = i + 1;
        to[k] = from[k];
    }
    printf("%d %d\n", k, to[2]);
}

int main(void)
{
    int a[7] = {1, 2, 3, 4, 5, 6, 7};
    shift(5, a, a + 1);
    return 0;
}
