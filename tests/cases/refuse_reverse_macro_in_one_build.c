/* Without the macro, the function of that name is called. */
#include <stdio.h>
static double a[16], b[16];
static int count(int x) { static int calls; return x + calls++; }

static void run(int n)
{
#ifdef QUICK
#define count(x) (x)
#endif
#pragma xev loop reverse
    for (int i = 0; i < n; i++) a[i] = count(i);
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
