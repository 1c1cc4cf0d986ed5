/* The test of a do loop comes after its body, and does not see the body's names. */
#include <stdio.h>
#define HIDE(name) int name = 100

static int calls;

static int is_small(int x)
{
    calls++;
    if (x > 40)
        return 0;
    return x % 7 != 6;
}

#pragma xev proc inline(is_small)
int main(void)
{
    int k = 0, sum = 0, *p = &k;
    do
        sum += k;
    while (is_small(++k) && sum < 90);
    do {
        int k = 50;
        sum += k + (*p)++;
        for (int i = 0; i < 3; i++)
            if (i)
                continue;
#ifdef MORE
        sum++;
#endif
    } while (is_small(k));
    do {
        HIDE(k);
        sum += k;
        if (++*p == 17)
            break;
    } while (is_small(k + 1));
    do ; while (is_small(k++));
    printf("%d %d %d\n", k, sum, calls);
    return 0;
}
