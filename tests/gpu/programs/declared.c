/* A declared variable is always present, so a data region does not copy it in. */
#include <math.h>
#include <stdio.h>

static int weights[64];

/* The device's mark must come before the first use, which is here on the host. */
static int weight(int i);
static int first(void) { return weight(0); }

static void extremes(const int *y, double high, double low) {
    /* expect: if (high == high) */
#pragma xev acc parallel
    for (int i = 0; i < 64; i++) {
        high = fmax(high, y[i]);
        if (y[i] < low) low = y[i];
    }
    printf("%f %f %d\n", high, low, first());
}

int main(void) {
    int y[64];
#pragma xev kernel
    for (int i = 0; i < 64; i++) y[i] = weight(i);
    weights[5] = 5;
#pragma xev acc data
    for (int step = 0; step < 3; step++) {
        printf("%d %d\n", weights[5], y[5]);
#pragma xev kernel
        for (int i = 0; i < 64; i++) weights[i] += i;
    }
    extremes(y, NAN, NAN);
    extremes(y, -1, -0.0);
    return 0;
}

static int weight(int i) { return weights[i]; }
