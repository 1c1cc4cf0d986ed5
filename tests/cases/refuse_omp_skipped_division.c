/* refused: could run */
int work(void)
{
    int ok = 1;
#pragma xev omp parallel
    for (int i = 900; i >= 0; i--)
        ok = ok && 1000 / i < 5;
    return ok;
}
