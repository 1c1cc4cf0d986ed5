/* The macro prints its argument's spelling, so nothing can be written for the index there. */
#include <stdio.h>
#define SHOW(x) printf(#x " = %d\n", x)

int main(void)
{
#pragma xev loop unroll(2)
    for (int i = 0; i < 5; i++)
        SHOW((2 + 1) * i);
    return 0;
}
