/* No signed counter holds the start of the empty range. */
#include <stdio.h>
int a[40][40], c[40][40];
static void multiply(size_t first, size_t n) {
    #pragma xev loop auto
    for (size_t i = first; i < n; i++)
        for (size_t j = 0; j < n; j++)
            for (size_t k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];
}
int main(void) {
    for (int i = 0; i < 1600; i++) a[i / 40][i % 40] = i % 7;
    multiply((size_t)-1, 40);
    multiply(2, 40);
    printf("%d %d\n", c[0][3], c[39][5]);
}
