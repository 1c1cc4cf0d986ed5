/* refused: a pointer might reach t, so it is no temporary */
void use(int *);

void fill(int n, int a[64])
{
    int t;
    use(&t);
#pragma xev omp parallel
    for (int i = 0; i < n; i++)
        t = i;
}
