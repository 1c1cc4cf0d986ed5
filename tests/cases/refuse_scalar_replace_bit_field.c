/* The member cuts down each sum, as a scalar would not. */
#include <stdio.h>

struct flags { unsigned count : 3; };

int main(void)
{
    struct flags f[2] = {{0}, {0}};
    int a[9];
#pragma xev loop scalar_replace
    for (int i = 0; i < 9; i++) {
        f[1].count += 3;
        a[i] = f[1].count;
    }
    printf("%d %d\n", a[4], a[8]);
    return 0;
}
