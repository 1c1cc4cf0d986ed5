/* Arrays of variable size, pointers to rows, three time levels and an unsigned index. */
#include <stdio.h>
#include <stdlib.h>

enum { N = 3 };
static float first[7][N][N], second[7][N][N], third[7][N][N];

int main(int argc, char **argv)
{
    const int n = argc > 1 ? atoi(argv[1]) : 7;
    double source[n];
    float (*old)[N][N] = first, (*now)[N][N] = second, (*next)[N][N] = third, (*spare)[N][N];
    unsigned i, planes = n;
    int j, k, step = 0, changed;
    long positive = 5;
    puts("once");
    for (i = 0; i < planes; i++) {
        source[i] = 0.5 * i;
        for (j = 0; j < N; j++)
            for (k = 0; k < N; k++) old[i][j][k] = now[i][j][k] = (i * 7 + j * 3 + k) % 5 - 2.0f;
    }
#pragma xev mpi stencil begin
    do {
        changed = 0;
        for (i = 1; i < planes - 1; i++)
            for (j = 0; j < N; j++)
                for (k = 0; k < N; k++) {
                    next[i][j][k] = 2 * now[i][j][k] - old[i][j][k] + 0.1f * (now[i - 1][j][k] + now[i + 1][j][k]) + source[i];
                    if (next[i][j][k] > 0) positive++;
                    if (next[i][j][k] != now[i][j][k]) changed = 1;
                }
        spare = old;
        old = now;
        now = next;
        next = spare;
        switch (step) {
        case 1:
            for (i = 0; i < planes; i++) source[i] += now[i][1][1];
            break;
        default:
            printf("%d %ld %u\n", step, positive, i);
        }
        if (now[5][0][0] > 200) goto done;
    } while (changed && ++step < 20);
    puts("ran out");
#pragma xev end
done:
    for (i = 0; i < planes; i++) printf("%a %a %a\n", now[i][1][2], old[i][0][0], source[i]);
    return 0;
}
