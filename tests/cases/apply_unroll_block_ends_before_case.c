/* A block may end just before the next case. */
#include <stdio.h>

static int twice(int x) { return 2 * x; }

static int pick(int c)
{
    int r = 0;
    switch (c) {
    case 1:
#pragma xev begin proc inline
        r = twice(c);
#pragma xev loop unroll(2) {
        for (int i = 0; i < 7; i++)
            r += twice(i);
#pragma xev }
        /* falls through */
#pragma xev end /* begin no more */
    case 2:
#pragma xev begin loop unroll(2)
        for (int i = 0; i < 9; i++)
            r += i;
#pragma xev end
    default:
        r++;
    }
    return r;
}

int main(void)
{
    printf("%d %d %d\n", pick(1), pick(2), pick(3));
    return 0;
}
