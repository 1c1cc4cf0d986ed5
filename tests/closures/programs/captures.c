#include <assert.h>
#include <setjmp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define AT(i, j) grid[(i) * width + (j)]
#define SHOW(x) printf(#x " = %d\n", x)
#define BUMP(x) ((x) += 2)
#define CLEAR(x) memset(&(x), 0, sizeof(x))
#define SWAP(a, b) do { int t = a; a = b; b = t; } while (0)
typedef int triple[3];
static int helper = 5;
static jmp_buf escape;

static int twice(int f(int), int x) { return f(f(x)); }

static void kinds(int n, double row[], const triple fixed, double matrix[n][n + 1], register int fast)
{
    int list[] = {1, 2, 3}, square[2][2] = {{1, 2}, {3, 4}}, unset;
    long lengths[n][2];
    const int constant = 7;
    char text[8] = "abc";
    volatile int changing = 1;
    struct { int a, b; } pair = {1, 2}, *other = &pair;
    int aliased = 1, *alias = &aliased;

    void use(void)
    {
        unset = (int)(sizeof list + sizeof square + sizeof lengths + sizeof *matrix + sizeof text);
        lengths[n - 1][1] = list[2] + square[1][0] + constant + fixed[1] + fast++;
        matrix[1][n] += *row++;
        text[0]++, changing++, pair.a += other->b;
        aliased += 2, *alias *= 3;
        n = 1;
    }

    use();
    printf("%d %ld %g %g %s %d %d %d %d\n", unset, lengths[1][1], matrix[1][2], *row, text, changing, pair.a,
           aliased, fast);
}

static void places(void)
{
    int count = 0, limit = 3;
    int next(void) { return ++count; }
    int add(int x) { return x + limit; }

    if (next())
        printf("%d\n", count);
    else
        next();
    while (next() < 5)
        if (count == 3)
            continue;
    do
        limit++;
    while (add(0) < 6 && next());
    for (int i = 0; next() < 12; i++)
        count += i;
    int first = next(), second = first + count;
    limit = twice(add, limit);
    printf("%d %d %d\n", second, limit, (count++, next()));
    if (count > 0) next(); else limit = 0;
    printf("%d\n", count);
}

static void awkward_places(void)
{
    int count = 0;
    int next(void) { return ++count; }

    for (next(); count < 5; next())
        ;
    switch (next()) {
    case 6:
        count *= 2;
    }
    for (int count = 0; count < 2; count++)
        printf("%d\n", next());
    for (int i = 0; i < 2; i++) {
        int sum(void) { return i++ + count; }
        int i = 9;
        printf("%d\n", sum() + i);
    }
}

static int depth(int a)
{
    int calls = 0;
    auto int odd(int);
    int even(int n) { calls++; return n ? odd(n - 1) : 1; }
    int odd(int n) { return n ? even(n - 1) : 0; }
    int middle(int b)
    {
        int a2 = a * 2;
        int inner(int c)
        {
            int a = 100;
            int innermost(int d) { calls++; return a + a2++ + b + c + d + twice(odd, 3); }
            return twice(innermost, c);
        }
        b = inner(1);
        return b + a2 + (a > 0 ? depth(a - 1) : 0);
    }
    int result = middle(2);
    result += even(7);
    return result + calls;
}

static void local_declarations(void)
{
    enum { SIZE = 4 };
    typedef struct node { int key; struct node *next; } node;
    static int compared = 1, helper;
    extern int abs(int);
    node items[SIZE] = {{3, 0}, {-1, 0}, {2, 0}, {0, 0}};
    int order(const void *x, const void *y) { compared = 2; return abs(((const node *)x)->key) - abs(((const node *)y)->key); }
    int last(void) { return items[SIZE - 1].key + helper; }

    qsort(items, SIZE, sizeof(node), order);
    printf("%d %d %d\n", items[1].key, last(), compared);
}

static void same_names(void)
{
    enum { SIZE = 2 };
    typedef double node;
    node value = 1.5;
    const char *last(void) { value *= SIZE; return __func__; }
    int helper() { return (int)sizeof(node); }
    const char *name = last();
    printf("%s %g %d\n", name, value, helper());
}

static void macros(void)
{
    int grid[6] = {0}, width = 3, x = 1, y = 2, z = 3;
    void work(int i)
    {
        AT(1, i) = width + x;
        SHOW(x);
        BUMP(y);
        CLEAR(z);
        SWAP(x, y);
        assert(y > 0);
    }
    work(2);
    printf("%d %d %d %d\n", AT(1, 2), x, y, z);
}

static void jumping(void)
{
    static int kept;
    volatile int state = 1;
    void leave(void) { state = kept = 2; longjmp(escape, 1); }
    if (!setjmp(escape))
        leave();
    printf("%d %d\n", state, kept);
}

#define FIELD(s, name) (s).name
typedef struct { int first, count; } counted;

static void scopes(int which)
{
    int count = 1;
    counted record = {2, 3};
    size_t members(void) { return offsetof(counted, count) + FIELD(record, count) + count++; }

    switch (which) {
    case 0:;
        int ticks = 4;
        int tick(void) { return ticks++; }
        tick();
    case 1:
        printf("%d\n", tick());
        printf("%d %zu\n", ticks, members() + FIELD(record, count));
    }
}

static void chosen_body(int wanted)
{
    int total = 0;
    void add(int x) { total += x; }

    if (wanted)
#ifdef OTHER
        add(1);
#else
        add(2);
#endif
    printf("%d\n", total);
}

static void statement_value(void)
{
    int calls = 0;
    int tenfold(int x) { return calls++, 10 * x; }

    int value = __extension__ ({ tenfold(1); tenfold(4); });
    printf("%d %d\n", value, calls);
}

#pragma xev proc lift
int main(void)
{
    double row[] = {1, 2}, matrix[2][3] = {{0}};
    triple fixed = {4, 5, 6};
    kinds(2, row, fixed, matrix, helper);
    places();
    awkward_places();
    printf("%d\n", depth(2));
    local_declarations();
    same_names();
    macros();
    jumping();
    scopes(0);
    statement_value();
    chosen_body(0);
    chosen_body(1);
    return 0;
}
