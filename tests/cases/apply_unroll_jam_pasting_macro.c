/* The macro pastes its own argument, and has nothing to do with the index beside it. */
#include <stdio.h>
#define SINGLE(x) x##f

int main(void)
{
    float sum[5];
#pragma xev loop unroll_jam(2)
    for (int i = 0; i < 5; i++) {
        sum[i] = SINGLE(0.1);
        for (int j = 0; j < 3; j++)
            sum[i] += i * j;
    }
    printf("%a %a\n", sum[1], sum[4]);
    return 0;
}
