/* What looks like an assignment to a macro is a declaration. */
#include <stdio.h>
#define DECLARE(name) int name
#define POINTER int *p
#define AT(i) b[i]

static int t = -1, a[20], b[20], *p;

static int next(int x)
{
    if (x > 3)
        return 1;
    x++;
    return x * 2;
}

static int own(int x)
{
    DECLARE(t) = x + 1;
    return t * t;
}

int main(void)
{
    int k = 5, i;
    {
#pragma xev proc inline
        DECLARE(k) = next(1);
#pragma xev proc inline
        a[19] = own(k);
        printf("%d\n", k);
    }
#pragma xev loop unroll(2)
    for (i = 0; i < 9; i++) {
        DECLARE(t) = i;
        POINTER = &a[i];
        *p = t;
    }
#pragma xev omp parallel
    for (i = 0; i < 9; i++) {
        DECLARE(t) = i;
        AT(i) = t;
    }
    printf("%d %d %d %d %d %d\n", k, t, a[3], a[19], b[8], !p);
    return 0;
}
