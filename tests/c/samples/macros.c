#include <inttypes.h>
#include <stdio.h>

#define REAL double
#define API static
#define RESTRICT restrict
#define UNUSED __attribute__((unused))
#define GRID(name, rows, columns) name[rows][columns]
#define SUFFIXED(name) name##_64
#define FOR(i, n) for (int i = 0; i < (n); i++)
#define FOREVER for (;;)
#define CAST(type, x) ((type)(x))
#define BUMP(x) { x += 1; }
#define HEADER int size; int kind
#define COUNTER(name) static int name;
#define N 3 /* a comment
               over two lines */
#define LONG_ONE(a) \
    ((a) + 1)

#ifdef __cplusplus
extern "C" {
#endif

COUNTER(calls)
struct box { HEADER; REAL value; };

#if 0
this isn't C {
#endif

API REAL SUFFIXED(total)(REAL GRID(a, N, N + 1), const REAL *RESTRICT scale, int spare UNUSED)
{
    REAL sum = 0;
    FOR(i, N) {
        FOR(j, N)
            sum += a[i][j] * *scale;
    }
    BUMP(calls)
    FOREVER { break; }
    return (REAL)sum;
}

#ifdef WIDE
static long count(long n) {
#else
static int count(int n) {
#endif
    int i, steps = 0;
#ifdef BACKWARDS
    for (i = n; i > 0; i--)
#else
    for (i = 0; i < n; i++)
#endif
        steps += i;
#ifndef PLAIN
    if (n > 2) {
#endif
        steps *= 2;
#ifndef PLAIN
    }
#endif
    if (n > 100
#ifndef PLAIN
        || n == 4
#endif
       ) steps++;
    return steps +
#if defined(EXTRA)
        1
#else
        2
#endif
        ;
}

int main(void)
{
    REAL GRID(a, N, N + 1), scale = 2;
    int i, j;
#pragma scop
    for (i = 0; i < N; i++)
#ifdef _OPENMP
        #pragma omp simd \
            safelen(4) // four lanes
#endif
        for (j = 0; j < N; j++) a[i][j] = LONG_ONE(i) * j;
    _Pragma("GCC diagnostic ignored \"-Wall\"") i = CAST(unsigned char, 300);
#pragma endscop
    printf("%g %d %" PRId64 " %d\n", SUFFIXED(total)(a, &scale, 0), (int)count(4), (int64_t)i, calls);
    return 0;
}

#ifdef __cplusplus
}
#endif
