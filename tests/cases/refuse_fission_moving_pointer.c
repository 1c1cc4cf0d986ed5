/* The second statement reads through a pointer that the first has just set. */
#include <stdio.h>

int main(void)
{
    int a[5] = {1, 2, 3, 4, 5}, b[4], *p;
#pragma xev loop fission
    for (int i = 0; i < 4; i++) {
        p = &a[i];
        b[i] = p[1];
        a[i + 1] = b[i] + *p;
    }
    printf("%d %d\n", a[4], b[3]);
    return 0;
}
