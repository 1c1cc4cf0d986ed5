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
    int all = 1, any = 0;
    _Bool parity = 1;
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
        all = all && x[i] < 0.99;
        any = i % 4000 == 3999 || any;
        parity = parity ^ (x[i] > 0.5) ^ (i & 1);
        if (fabs(AT(i)) > error)
            error = fabs(AT(i));
    }
    printf("%d %ld %u %u %d %d %d %d %a %a\n", i, total, bits, odd, low, top, counts[0], counts[4], big, error);
    printf("%d %d %d\n", all, any, parity);
}

/* They start as the caller says, which may be NaN or -0.0. */
static void extremes(double big, double error, double scale)
{
#pragma xev omp parallel
#pragma xev omp simd innermost
    for (int j = 0; j < 50; j++) {
        for (int i = 0; i < 100; i++)
            if (fabs(scale * AT(i + j)) > error)
                error = fabs(scale * AT(i + j));
    }
#pragma xev omp parallel
    for (int i = 0; i < 5000; i++)
        big = fmax(big, scale * AT(i));
    printf("%a %a\n", fabs(big), error);
}

int main(void)
{
    for (int i = 0; i < 5000; i++)
        x[i] = sin(i);
    work(5000);
    work(0);
    extremes(NAN, NAN, NAN);
    extremes(NAN, NAN, 1);
    extremes(1, -0.0, 0);
    return 0;
}
