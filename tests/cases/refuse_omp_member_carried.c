/* refused: could run */
struct point { double x, y; };
void work(double *a)
{
    struct point p = {0, 0};
#pragma xev omp parallel
    for (int i = 0; i < 3000; i++) {
        p.x = i;
        if (i % 5 == 0)
            p.y = p.x;
        a[i] = p.y;
    }
}
