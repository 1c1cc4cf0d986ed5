#include <stdio.h>
#include <stdlib.h>

static void sweep(int n, const int *restrict old, int *restrict new) {
#pragma xev kernel
    for (int i = 1; i < n - 1; i++) new[i] = (old[i - 1] + 3 * old[i + 1] + i) % 1009;
}

static int run(int n, int steps) {
    int *u = calloc(n, sizeof *u), *v = calloc(n, sizeof *v), total = 0;
    u[0] = 7;
    /* expect: acc update self */
#pragma xev acc data begin
    for (int step = 0; step < steps; step++) {
        sweep(n, u, v);
        int *spare = u;
        u = v;
        v = spare;
        if (step % 4 == 0) u[n / 2] += step;
        if (step == 5) continue;
        if (step == 9) printf("%d\n", v[3]);
        switch (step) {
        case 2:
            v[1]++;
            break;
        case 3:
            goto late;
        }
        v[2]--;
    late:
        u[4] += 2;
        if (step == 12) return u[5];
    }
#pragma xev end
    for (int i = 0; i < n; i++) total += u[i] - 2 * v[i];
    free(u);
    free(v);
    return total;
}

int main(void) {
    printf("%d\n", run(100, 11));
    printf("%d\n", run(60, 20));
    return 0;
}
