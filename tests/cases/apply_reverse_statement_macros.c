/* Each macro is statements that leave the index alone. */
#include <stdio.h>
#define SWAP(x, y) do { double t_ = (x); (x) = (y); (y) = t_; } while (0)
#define BOTH(k) a[k] += 1; b[k] += 2
#define MAX(x, y) ({ __typeof__(x) x_ = (x), y_ = (y); x_ > y_ ? x_ : y_; })
#define CLIP(k) { if (a[k] > 9) a[k] = 9; }
#define LET(x, value) double x = (value)
#ifdef QUIET
#define ADD(x, y)
#else
#define ADD(x, y) x += y
#endif
static double a[16], b[16];

static void run(int n)
{
#pragma xev loop reverse
    for (int i = 0; i < n; i++) {
        LET(old, a[i]);
        SWAP(a[i], b[i]);
        BOTH(i);
        ADD(b[i], MAX(old, 4));
        CLIP(i)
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
