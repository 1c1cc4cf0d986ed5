/* The pointers overlap in the second call, which must take the old loops. */
#include <stdio.h>

static void copy(int n, double *to, const double *from)
{
#pragma xev loop tile(2,2) version
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            to[i * n + j] = from[j * n + i] + 1;
}

int main(void)
{
    double a[40], b[40] = {0};
    for (int i = 0; i < 40; i++)
        a[i] = i * i;
    copy(5, b, a);
    copy(5, a + 3, a);
    copy(0, a, a);
    for (int i = 0; i < 40; i++)
        printf("%g %g\n", a[i], b[i]);
    return 0;
}
