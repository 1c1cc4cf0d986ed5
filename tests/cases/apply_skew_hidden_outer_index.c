/* The body has a t of its own. */
#include <stdio.h>

int main(void)
{
    int a[3][4];
#pragma xev loop skew(1)
    for (int t = 0; t < 3; t++)
        for (int i = 0; i < 4; i++) {
            int *row = a[t];
            int t = 5;
            row[i] = t * i;
        }
    printf("%d %d\n", a[1][3], a[2][2]);
    return 0;
}
