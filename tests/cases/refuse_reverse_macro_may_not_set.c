/* Neither macro always sets its variable. */
#include <stdio.h>
#ifdef KEEP
#define SET(x, y)
#else
#define SET(x, y) x = y
#endif
#define MAYBE(c, x, y) do { if (!(c)) break; x = y; } while (0)
static double a[16], b[16];

static void run(int n)
{
    double t = 1;
#pragma xev loop reverse
    for (int i = 0; i < n; i++) {
        SET(t, a[i]);
        MAYBE(i == 3, t, b[i]);
        a[i] = t;
    }
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
