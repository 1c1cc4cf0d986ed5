#include <stdio.h>
#include <stdlib.h>

typedef int (*step)(int);
typedef int action(int);
struct hook { const char *name; step run; struct { action *undo; } more[2]; };
static int negate(int x) { return -x; }
static int square(int);
static struct hook hooks[] = {{"negate", negate, {{0}, {&square}}}, {.more[1].undo = abs, .name = "abs"}, "flat", square};
static step saved;
static int (*plain)(int) = negate;

static int square(int x) { return x * x; }
static int later(int x) { return saved(x); }
static step choose(int which, action one, step other) { return which ? one : other; }
static void fetch(step *out, step from) { *out = from; }
static int swap_saved(void) { saved = negate; return 2; }
static int apply(int (*f)(step, int), step g) { return (*f)(g, 3); }
static int recursive(int x) { step self = recursive; return x ? (**self)(x - 1) + 2 : 0; }
static void each(void visit closure (), int n) { while (n--) visit(); }
static double total(double (*f)(int n, double v[n]), double *v) { return f(2, v); }

struct given { int (*call)(int); };
struct taken { int (*call)(int); };
static int with_context(void *context) { return ((struct taken *)context)->call(1); }

#pragma xev proc lift
int main(void)
{
    int base = 1, calls = 0, i = 0;
    int add(int x) { calls++; return x + base; }
    int scale(int x) { return x * base++; }
    int through(step g, int x) { return g(x) + calls; }
    int pure(int x) { return x + 40; }
    void tick() { calls += 100; }
    double sum(int n, double v[n]) { return v[0] + v[n - 1] + base; }
    step table[] = {add, &scale, pure, NULL, recursive}, got;
    step *heap = malloc(2 * sizeof *heap);

    saved = add;
    base = 10;
    printf("%d\n", later(1));
    printf("%d\n", calls);
    while (table[i])
        printf("%d\n", table[i++](2));
    fetch(&got, scale);
    printf("%d %d %d %d\n", got == scale, got == add, table[2] == pure, hooks[0].run != negate);
    hooks[1].run = add;
    printf("%d %d %d\n", hooks[1].run(-4), hooks[1].more[1].undo(-4), hooks[0].more[1].undo(5) + hooks[2].run(3));
    printf("%d\n", choose(0, add, scale)(3));
    printf("%d\n", (base > 3 ? add : negate)(3));
    printf("%d %d\n", apply(through, add), table[4](3));
    heap[0] = (step)add, *(heap + 1) = square;
    printf("%d\n", (*heap[0])((*(heap + 1))(3)));
    free(heap);
    i = saved(swap_saved());
    printf("%d\n", i == -2 || i == 2 + base);
    printf("%d\n", with_context(&(struct given){add}));
    each(tick, 2);
    printf("%d %d %g\n", calls, plain(1), total(sum, (double[]){1, 2}));
    return (*add)(0) != base;
}
