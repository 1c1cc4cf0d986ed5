/* The break in the chosen branch belongs to the loop, and the one in the switch does not. */
#include <stdio.h>

static int work(int n, int flag, const int *p)
{
    int s = 0, i;
#pragma xev loop unswitch
#pragma xev loop unroll(2)
    for (i = 0; i < n; i++) {
        switch (i % 3) {
        case 0: s += 1; break;
        case 1: continue;
        default: s *= 2;
        }
        if (flag) {
            int t = p[i];
            if (t > 3) break;
            s += t;
        } else
            s -= i;
    }
    return s * 100 + i;
}

int main(void)
{
    int p[] = {1, 2, 3, 0, 9, 9, 1};
    printf("%d %d %d\n", work(7, 1, p), work(7, 0, NULL), work(0, 1, NULL));
    return 0;
}
