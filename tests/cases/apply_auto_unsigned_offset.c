/* The offset is negative only in the index's own width. */
#include <stdio.h>
int a[40][40], c[40][40];
static void multiply(unsigned n, unsigned offset) {
    #pragma xev loop auto
    for (unsigned i = 1; i < n; i++)
        for (unsigned j = 0; j < n; j++)
            for (unsigned k = 0; k < n; k++) c[i][j] += a[i + offset][k] * a[k][j];
}
int main(void) {
    for (int i = 0; i < 1600; i++) a[i / 40][i % 40] = i % 7;
    multiply(40, -1);
    printf("%d %d\n", c[1][3], c[39][5]);
}
