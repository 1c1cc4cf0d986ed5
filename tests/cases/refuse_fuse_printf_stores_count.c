/* refused: it passes a pointer to printf */
#include <stdio.h>
int widths[5];
int main(void)
{
    int total = 0;
#pragma xev loop fuse
    for (int i = 0; i < 4; i++)
        printf("%d%n\n", 100 * i, &widths[i]);
    for (int i = 0; i < 4; i++)
        total += widths[i + 1];
    return total;
}
