/* The subscripts wrap round, so distant iterations meet. */
#include <stdio.h>

int main(void)
{
    int a[256] = {0};
#pragma xev loop reverse
    for (int i = 0; i < 300; i++)
        a[(unsigned char)i] = i;
    printf("%d\n", a[3]);
    return 0;
}
