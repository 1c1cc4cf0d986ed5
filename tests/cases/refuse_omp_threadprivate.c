/* refused: each thread has its own scale */
#include <stdio.h>

static int a[999], scale;
#pragma omp threadprivate(scale)

int main(void)
{
    scale = 3;
#pragma xev omp parallel
    for (int i = 0; i < 999; i++)
        a[i] = scale * i;
    printf("%d\n", a[998]);
    return 0;
}
