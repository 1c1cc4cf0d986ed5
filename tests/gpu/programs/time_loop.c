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

static void trace(int is_on, int n, int *restrict tracer) {
    int count = n;
    if (!is_on) return;
#pragma xev kernel
    for (int i = 0; i < count; i++) tracer[i] += i;
}

static void shorten(int n, int *restrict a) {
    int count = n;
    n = 5;
#pragma xev kernel
    for (int i = 0; i < count; i++) a[i] += n;
}

/* Where a test skips its kernel, an array need not be as large. */
static void with_options(int n, int has_tracer, int has_heat) {
    int *tracer = calloc(has_tracer ? n : 1, sizeof *tracer), *heat = calloc(has_heat ? n : 1, sizeof *heat);
    int *plain = calloc(n, sizeof *plain);
    /* expect: tracer[0:(has_tracer ? (n > 0 ? n : 0) : 0)], heat[0:(has_heat ? */
#pragma xev acc data
    for (int step = 0; step < 3; step++) {
        trace(has_tracer, n, tracer);
        shorten(n, plain);
        if (has_heat) trace(step, n, heat);
    }
    printf("%d %d %d\n", tracer[has_tracer], heat[has_heat], plain[9]);
}

int main(void) {
    with_options(50, 1, 0);
    with_options(50, 0, 1);
    printf("%d\n", run(100, 11));
    printf("%d\n", run(60, 20));
    return 0;
}
