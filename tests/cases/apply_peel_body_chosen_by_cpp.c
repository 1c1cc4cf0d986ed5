/* Each branch is the one statement that the `if` governs. */
#include <stdio.h>

int main(int argc, char **argv)
{
    int a[9] = {0}, i;
    if (argc > 5)
#if defined(ONE)
        a[0] = 1;
#elif 0
        a[0] = 2;
#else
#pragma xev loop peel(1)
        for (i = 0; i < 9; i++)
            a[i] = i;
#endif
    printf("%d\n", a[5]);
    return 0;
}
