/* Every kind of reduction, some behind macros. */
#include <math.h>
#include <stdio.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define AT(i) x[i]

static double x[5000];

static void work(int n)
{
    long total = 3;
    unsigned bits = 64, odd = 5;
    int i, low = 900, top = -4, counts[7] = {1, 1, 1, 1, 1, 1, 1};
    double big = -7, error = 0;
#pragma xev omp parallel
    for (i = 0; i != n; i++) {
        total -= i % 11;
        bits |= i % 17;
        odd = odd ^ i;
        low = i % 1001 + 3 < low ? i % 1001 + 3 : low;
        top = MAX(top, i % 313);
        counts[i * i % 7]++;
        big = fmax(big, AT(i));
        if (fabs(AT(i)) > error)
            error = fabs(AT(i));
    }
    printf("%d %ld %u %u %d %d %d %d %a %a\n", i, total, bits, odd, low, top, counts[0], counts[4], big, error);
}

int main(void)
{
    for (int i = 0; i < 5000; i++)
        x[i] = sin(i);
    work(5000);
    work(0);
    return 0;
}
