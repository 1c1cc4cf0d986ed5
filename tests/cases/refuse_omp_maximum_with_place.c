/* refused: running iterations together */
#include <stdio.h>

int main(void)
{
    int best = 0, place = 0;
#pragma xev omp parallel
    for (int i = 0; i < 999; i++)
        if (i * 7 % 100 > best) {
            best = i * 7 % 100;
            place = i;
        }
    printf("%d %d\n", best, place);
    return 0;
}
