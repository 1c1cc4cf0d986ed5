/* A _Bool is 1 after `^= 2`, whatever it was. refused: the read of parity */
int parity_of(const int *x)
{
    _Bool parity = 1;
#pragma xev omp parallel
    for (int i = 0; i < 40; i++)
        parity ^= x[i];
    return parity;
}
