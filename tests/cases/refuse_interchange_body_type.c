/* The inner bound uses a constant that the outer body declares. */
#include <stdio.h>

enum { N = 1 };

int main(void)
{
    int a[3][4] = {{0}};
#pragma xev loop interchange
    for (int t = 0; t < 3; t++) {
        enum { N = 4 };
        for (int i = 0; i < N; i++)
            a[t][i] = t + i;
    }
    printf("%d %d\n", a[1][3], a[2][2]);
    return 0;
}
