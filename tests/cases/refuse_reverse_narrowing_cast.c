/* The cast makes two iterations store to one element. */
#include <stdio.h>
int main(void)
{
    int a[256];
#pragma xev loop reverse
    for (int i = 0; i < 300; i++)
        a[(unsigned char)i] = i;
    printf("%d\n", a[1]);
    return 0;
}
