/* refused: cannot tell which memory the read of rows[1][i] stands for */
static void shift(int n, int *to, int *first, int *second)
{
    int *rows[2] = {first, second};
#pragma xev loop reverse version
    for (int i = 0; i < n; i++)
        to[i] = rows[1][i] + 1;
}
