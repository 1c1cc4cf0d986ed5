/* With no trip, the pointer is null. */
#include <stdio.h>

static void dot(int n, float *restrict out, const double *restrict x)
{
#pragma xev loop scalar_replace
    for (int k = 0; k < n; k++)
        out[1] += x[k] * x[0];
}

int main(void)
{
    float out[2] = {0, 0.1f};
    double x[3] = {0.1, 0.2, 0.3};
    dot(0, NULL, NULL);
    dot(3, out, x);
    printf("%a\n", out[1]);
    return 0;
}
