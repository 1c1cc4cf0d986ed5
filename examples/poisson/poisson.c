/* Conjugate gradients for -laplace(u) = f on the unit square, with u = 0 on the boundary.
   f comes from a known u, so the run can check its error, which must fall with the square of the spacing. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Grids have n points along each side, the boundary included. */
static void apply(int n, const double *restrict p, double *restrict q)
{
#pragma xev kernel
    for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++)
            q[j * n + i] = 4 * p[j * n + i] - p[j * n + i - 1] - p[j * n + i + 1]
                           - p[(j - 1) * n + i] - p[(j + 1) * n + i];
}

/* Each row is summed on its own, so the order of the additions is the same on every system. */
static double dot(int n, const double *restrict a, const double *restrict b, double *restrict rows)
{
    double total = 0;
#pragma xev kernel
    for (int j = 0; j < n; j++) {
        double sum = 0;
        for (int i = 0; i < n; i++)
            sum += a[j * n + i] * b[j * n + i];
        rows[j] = sum;
    }
    for (int j = 0; j < n; j++)
        total += rows[j];
    return total;
}

/* y = a x + b y */
static void combine(int points, double a, const double *restrict x, double b, double *restrict y)
{
#pragma xev kernel
    for (int k = 0; k < points; k++)
        y[k] = a * x[k] + b * y[k];
}

static double exact(double x, double y)
{
    return x * (1 - x) * y * (1 - y) * exp(x);
}

static double source(double x, double y)
{
    return (x * (x + 3) * y * (1 - y) + 2 * x * (1 - x)) * exp(x);
}

/* Returns the greatest error. */
static double solve(int n)
{
    const double h = 1.0 / (n - 1);
    const int points = n * n;
    double *u = calloc(points, sizeof *u), *r = calloc(points, sizeof *r);
    double *p = calloc(points, sizeof *p), *q = calloc(points, sizeof *q);
    double *rows = calloc(n, sizeof *rows);
    double residual, error = 0;
    int steps = 0;

    if (!u || !r || !p || !q || !rows)
        exit(2);
#pragma xev kernel
    for (int j = 1; j < n - 1; j++)
        for (int i = 1; i < n - 1; i++)
            p[j * n + i] = r[j * n + i] = h * h * source(i * h, j * h);
    residual = dot(n, r, r, rows);

#pragma xev time_loop
    while (residual > 1e-24 && steps < 10 * n) {
        double alpha, next;
        apply(n, p, q);
        alpha = residual / dot(n, p, q, rows);
        combine(points, alpha, p, 1, u);
        combine(points, -alpha, q, 1, r);
        next = dot(n, r, r, rows);
        combine(points, 1, r, next / residual, p);
        residual = next;
        steps++;
    }

    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            error = fmax(error, fabs(u[j * n + i] - exact(i * h, j * h)));
    printf("%3d points a side: %3d steps, error %.6e\n", n, steps, error);
    free(u);
    free(r);
    free(p);
    free(q);
    free(rows);
    return error;
}

int main(void)
{
    const double coarse = solve(33), fine = solve(65), order = log2(coarse / fine);

    printf("order %.3f\n", order);
    if (!(fabs(order - 2) < 0.05 && fine < 1e-4))
        return 1;
    puts("passed");
    return 0;
}
