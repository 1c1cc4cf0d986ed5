/* The macro that names the index is reached only by pasting. */
#include <stdio.h>
#define DO_ADD a[i] += 1
#define DO(what) DO_##what
static double a[16], b[16];

static void run(int n)
{
#pragma xev loop unroll(2)
    for (int i = 0; i < n; i++) DO(ADD);
}

int main(void)
{
    for (int n = 0; n < 8; n++) {
        for (int k = 0; k < 16; k++) a[k] = k % 5 + 1, b[k] = k;
        run(n);
        for (int k = 0; k < 16; k++) printf("%g %g\n", a[k], b[k]);
    }
}
