/* The second loop can be entered alone. */
#include <stdio.h>

int main(void)
{
    int a[3] = {0}, b[3] = {0}, i;
    switch (a[0]) {
    case 1:;
#pragma xev loop fuse
        for (i = 0; i < 3; i++)
            a[i] = 1;
    case 0:
        for (i = 0; i < 3; i++)
            b[i] = a[i];
    }
    printf("%d\n", b[1]);
    return 0;
}
