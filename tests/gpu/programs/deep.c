#include <stdio.h>
#include <stdlib.h>

struct row { int count; long *x; };
struct grid { int n; long gain; long *restrict a, *restrict b; };

static void scale(struct grid *g) {
#pragma xev acc parallel force
    for (int i = 0; i < 50; i++) g->a[i] = g->b[i] * g->gain + g->a[i];
}

int main(void) {
    int n = 4;
    struct row *rows = malloc(n * sizeof *rows);
    struct grid g = {50, 3, calloc(50, sizeof(long)), calloc(50, sizeof(long))};
    for (int k = 0; k < n; k++) {
        rows[k].count = 5 + k;
        rows[k].x = calloc(rows[k].count, sizeof(long));
    }
    for (int i = 0; i < 50; i++) g.b[i] = i;
    /* expect: acc enter data copyin(rows[0:n]) */
#pragma xev acc deepcopy(rows) extent('rows[0:n], rows[k].x[0:rows[k].count]')
    for (int step = 0; step < 3; step++) {
#pragma xev acc parallel force
        for (int k = 0; k < n; k++)
            for (int i = 0; i < rows[k].count; i++) rows[k].x[i] += i + k + step;
        printf("%ld\n", rows[2].x[3]);
    }
#pragma xev acc deepcopy(g)
    for (int step = 0; step < 3; step++) {
        scale(&g);
        g.gain++;
    }
    printf("%ld %ld\n", rows[3].x[7], g.a[49]);
    return 0;
}
