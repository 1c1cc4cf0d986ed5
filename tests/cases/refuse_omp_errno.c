/* refused: errno would miss */
#include <errno.h>
#include <math.h>
#include <stdio.h>
int main(void) {
    double roots[100];
    errno = 0;
    #pragma xev omp parallel
    for (int i = 0; i < 100; i++) roots[i] = sqrt(98 - i);
    printf("%g %d\n", roots[0], errno);
}
