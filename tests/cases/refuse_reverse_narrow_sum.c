/* Each sum is cut down to 0 or 1, so their order matters. */
#include <stdio.h>

int main(void)
{
    int a[2] = {1, -1};
    _Bool s = 0;
#pragma xev loop reverse
    for (int i = 0; i < 2; i++)
        s += a[i];
    printf("%d\n", s);
    return 0;
}
