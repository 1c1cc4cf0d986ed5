/* A declared variable is always present, so a data region does not copy it in. */
#include <stdio.h>

static int weights[64];

static int weight(int i) { return weights[i]; }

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
    return 0;
}
