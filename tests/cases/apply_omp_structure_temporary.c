/* Each loop sets the members that it reads, in both branches or one by one. */
#include <stdio.h>

struct point { double x, y; struct { int v[2]; } tag; };

int main(void)
{
    static double a[3000], b[3000];
    struct point p;
    for (int step = 0; step < 2; step++) {
#pragma xev omp parallel
        for (int i = 0; i < 3000; i++) {
            p.x = i + step;
            if (i % 2)
                p.y = 1;
            else
                p.y = p.x / 2;
            p.tag.v[1] = i % 7;
            a[i] += p.x * p.y + p.tag.v[1];
        }
#pragma xev omp parallel
        for (int i = 0; i < 3000; i++) {
            p.y = a[i];
            p.x = 2;
            b[i] += p.x - p.y;
        }
    }
#pragma xev loop interchange
    for (int j = 0; j < 2; j++)
        for (int i = 0; i < 3000; i++) {
            p.x = a[i] + j;
            b[i] = b[i] / 2 + p.x;
        }
    for (int i = 0; i < 3000; i++)
        printf("%g %g\n", a[i], b[i]);
    return 0;
}
