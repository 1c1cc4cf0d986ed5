/* The body declares the start's name, and the index is wider than the start. */
#include <stdio.h>

int main(void)
{
    long a[4] = {0};
    int lo = 1, big = 100000;
#pragma xev loop peel(2)
    for (int i = lo; i < 4; i++) {
        int lo = 7;
        a[i] += i * lo;
    }
#pragma xev loop peel(1)
    for (long i = big; i < big + 4; i++)
        a[i - big] += i * i;
#pragma xev loop peel(-1)
    for (long i = 99997; i <= 100000; i++)
        a[i - 99997] += i * i + sizeof i;
    printf("%ld %ld %ld %ld\n", a[0], a[1], a[2], a[3]);
    return 0;
}
