#include <stdio.h>
#define SKIP_IF(test) if (test) continue

static int is_small(int x)
{
    printf("%d\n", x);
    return x < 5;
}

int main(void)
{
    int k = 0;
#pragma xev proc inline
    do {
        k++;
        SKIP_IF(k == 2);
    } while (is_small(k));
    return 0;
}
