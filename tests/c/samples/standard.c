/* C89 to C17. */
#include <complex.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <wchar.h>

typedef unsigned long count_t, *count_p;
typedef struct node {
    struct node *next; /* the rest */
    unsigned flag : 1, : 2, level : 4;
#ifdef NEVER_SET
    int spare;
#endif
    union {
        int whole;
        float real;
    };
    // nothing more
} node_t, *node_p;
typedef int (*compare_t)(const void *left, const void *right);
enum colour { RED, /* middle */ GREEN = 5, BLUE, };
struct later;
static const char *const names[] = {"a\tb", "<&>" "\"", [3] = "c\\"};
static _Thread_local int per_thread;
static _Alignas(16) long unsigned aligned[2][3] = {{1ul, 0x2LU}, [1][2] = 07};
static _Atomic int shared;
static _Atomic(long) wide;
_Static_assert(sizeof(count_t) >= 4, "narrow");
extern int (puts)(const char *);
int no_prototype();

static int old_style(a, b, c)
    char *b;
    int a, c;
{
    return a + *b + c;
}

static inline int sum(int count, ...)
{
    va_list rest;
    int total = 0;
    va_start(rest, count);
    while (count--) total += va_arg(rest, int);
    va_end(rest);
    return total;
}

static int twice(int x) { return 2 * x; }
static int (*chosen(int which))(int) { return which ? twice : 0; }
static double first(int n, const double a[restrict static 1], double (*rows)[n]) { return a[0] + (*rows)[0]; }
static _Noreturn void never(void) { for (;;); }

static int classify(int x)
{
    switch (x) {
    case 0: case 1:
        return 1;
    case RED + 2 ? 3 : 4: {
        int y = x;
        return y;
    }
    default:
        ;
    }
    if (x < 0) goto negative;
    else if (x > 100) x = 100;   // clamp
    /* otherwise */
    else { x++; }
    do x -= 7; while (x > 7);
    return x;
negative:
    return - -x;
}

int main(void)
{
    int i, *p = &i, table[3] = {1, 2, 3};
    node_t n = {.next = NULL, .flag = 1};
    node_p q = &n;
    double rows[1][2] = {{1.5e0, 0x1p-2}};
    double _Complex z = 1.0f + 2.0L * I;
    volatile signed char c = '\'';
    for (int j = 0, k = 2; j < k; j++, k--)
        table[j] += table[k];
    *p = (int)sizeof table / (int)sizeof(table[0]) + _Alignof(char);
    q->whole = i++ + ++table[1] - (table[0] - table[2]) * ((3));
    { count_t count_t = 2; count_t *= 3; i += (count_t) - 1; }
    count_t after = (count_t)-1 >> 60;
    if (shared) never();
    printf("%d %d %lu %d %s\n", i, n.whole, after, c + L'x' + '\x41' + '\n', names[1]);
    printf("%d %d %d\n", old_style(1, "a", 2), sum(2, 3, 4), chosen(1)(4));
    printf("%g %g %zu\n", first(2, (double[]){2.5}, rows), cimag(z), wcslen(L"ab") + offsetof(node_t, whole));
    printf("%d %d %d\n", classify(3), classify(-4), classify(200) + _Generic(z, int: 1, default: BLUE));
    return per_thread + (int)wide + (int)aligned[1][0];
}
