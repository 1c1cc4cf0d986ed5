"""Each case is the rest of a program that calls `shift`, whose loop is parallel unless its arrays overlap."""

import pytest

START = """\
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define N 64
#define NEW ((double *)calloc(N + 8, sizeof(double)))
struct pair { int n; double *a, *b; };
void shift(double *to, const double *from)
{
#pragma xev omp parallel
    for (int i = 0; i < N; i++)
        to[i + 1] = from[i] + i;
    printf("%g\\n", to[N]);
}
"""

APART = {
    "malloc": ("", "shift(a, b);"),
    "arrays": ("double x[N + 1];", "double y[N] = {1}; shift(x, y);"),
    "each call on its own": ("", "shift(a, b); shift(b, a);"),
    "overwritten": ("", "double *p = a; p = b; shift(a, p);"),
    "swapped": ("", "for (int t = 0; t < 3; t++) { shift(a, b); double *old = a; a = b; b = old; }"),
    "swapped by a callee": (
        "static void swap(double **p, double **q) { double *t = *p; *p = *q; *q = t; }",
        "for (int t = 0; t < 3; t++) { shift(a, b); swap(&a, &b); }",
    ),
    "swapped by a macro": (
        "#define SWAP(p, q) do { double *t_ = p; p = q; q = t_; } while (0)",
        "for (int t = 0; t < 3; t++) { shift(a, b); SWAP(a, b); }",
    ),
    "rotated": (
        "",
        "double *c = NEW; for (int t = 0; t < 4; t++) { shift(a, c); double *o = a; a = b; b = c; c = o; }",
    ),
    "wrapper": (
        "static void *get(size_t n) { return calloc(n, 8); }"
        " static double *grid(void) { return get(N + 1); }",
        "shift(grid(), grid());",
    ),
    "out parameter": ("static void make(double **p) { *p = NEW; }", "make(&a); make(&b); shift(a, b);"),
    "members": ("", "struct pair s = {N, a, b}, t = s; shift(t.a, t.b);"),
    "returned structure": (
        "static struct pair make(void) { struct pair s = {.b = NEW, .a = NEW}; return s; }",
        "struct pair s = make(); shift(s.a, s.b);",
    ),
    "allocated structure": (
        "static struct pair *make(void) { struct pair *s = malloc(sizeof *s);"
        " s->a = NEW; s->b = NEW; return s; }",
        "struct pair *s = make(), *t = make(); shift(s->a, s->b); shift(s->a, t->a);",
    ),
    "array members": ("static struct { double x[N + 1], y[N]; } s;", "shift(s.x, s.y);"),
    "constant subscripts": ("", "double *f[2] = {a, b}; shift(f[0], f[1]);"),
    "globals": ("double *g, *h; void run(void) { shift(g, h); }", "g = a; h = b; run();"),
    "a new one each step": ("", "for (int t = 0; t < 3; t++) { a = NEW; shift(a, b); free(b); b = a; }"),
    "realloc": ("", "a = realloc(a, 2 * N * sizeof *a); shift(a, b);"),
    "goto": ("", "int t = 0; again: shift(a, b); { double *o = a; a = b; b = o; } if (++t < 3) goto again;"),
    "seen by the library": ("", "fwrite(a, 8, 0, stdout); memcpy(b, a, 8); shift(a, b);"),
    "either build": ("", "\n#ifdef OTHER\nb = NEW;\n#endif\nshift(a, b);"),
}

OVERLAPPING = {
    "twice": ("", "shift(a, a);"),
    "set in an assertion": ("#define NDEBUG\n#include <assert.h>", "b = a; assert(b = NEW); shift(a, b);"),
    "offset": ("", "shift(a + 2, a);"),
    "one call of two": ("", "shift(a, b); shift(b, b);"),
    "branch": ("", "if (argc) b = a; shift(a, b);"),
    "choice": ("", "shift(a, argc ? a : b);"),
    "short circuit": ("", "double *p = a; (void)(!argc && (p = b)); shift(a, p);"),
    "later trip": ("", "for (int t = 0; t < 2; t++) { shift(a, b); b = a; }"),
    "continue": ("", "for (int t = 0; t < 2; t++) { shift(a, b); b = a; if (argc) continue; b = NEW; }"),
    "fall through": ("", "switch (argc) { case 1: b = a; case 2: shift(a, b); }"),
    "no case": ("", "b = a; switch (argc) { case 2: b = NEW; } shift(a, b);"),
    "goto": ("", "b = a; if (argc) goto on; b = NEW; on: shift(a, b);"),
    "cached allocation": (
        "static double *get(void) { static double *p; if (!p) p = NEW; return p; }",
        "a = get(); b = get(); shift(a, b);",
    ),
    "earlier allocation": (
        "",
        "double *f[3]; for (int t = 0; t < 3; t++) f[t] = NEW; shift(f[0], f[argc - 1]);",
    ),
    "order of arguments": (
        "static double *g; static double *set(double *p) { double *old = g; g = p; return old; }"
        "static void both(double *p, double *q) { }",
        "both(set(a), set(b)); shift(a, g);",
    ),
    "function pointer": ("", "void (*f)(double *, const double *) = shift; shift(a, b); f(a, a);"),
    "table": ("static void (*table[])(double *, const double *) = {shift};", "shift(a, b); table[0](a, a);"),
    "callback": (
        "static double *g, *h; static int order(const void *p, const void *q) { g = h; return 0; }",
        "g = a; h = b; qsort(a, 2, 8, order); shift(g, h);",
    ),
    "signal": (
        "static double *g, *h; static void on(int number) { g = h; }",
        "signal(SIGINT, on); g = a; h = b; raise(SIGINT); shift(g, h);",
    ),
    "setjmp": (
        "static jmp_buf back; static double *g;",
        "g = b; if (setjmp(back)) { shift(a, g); return 0; } g = a; longjmp(back, 1);",
    ),
    "constructor": (
        "static double x[N + 1], *g; __attribute__((constructor)) static void first(void) { g = x; }",
        "first(); shift(x, b);",
    ),
    "cleanup": (
        "static double *g, *h; static void done(int *p) { g = h; }",
        "g = a; h = b; { int t __attribute__((cleanup(done))) = 0; } shift(g, h);",
    ),
    "varargs": (
        "static void set(int n, ...) { va_list v; va_start(v, n); double **p = va_arg(v, double **);"
        " *p = va_arg(v, double *); va_end(v); }",
        "set(2, &b, a); shift(a, b);",
    ),
    "recursion": (
        "static double *last(int n, double *p, double *q) { return n ? last(n - 1, q, p) : p; }",
        "shift(a, last(1, b, a));",
    ),
    "union": ("", "union { double *p, *q; } u; u.q = b; u.p = a; shift(a, u.q);"),
    "union with a number": ("", "union { double *p; uintptr_t n; } u, v; u.p = a; v.n = u.n; shift(a, v.p);"),
    "integer": ("", "shift(a, (double *)((uintptr_t)a & ~(uintptr_t)7));"),
    "other structure": (
        "struct other { int m; double *b, *a; };",
        "struct pair s = {N, a, b}; shift(a, ((struct other *)&s)->b);",
    ),
    "first member": (
        "struct outer { struct pair base; double *c; };",
        "struct outer s = {{N, a, b}, b}; ((struct outer *)&s.base)->c = a; shift(a, s.c);",
    ),
    "past a member": ("", "struct pair s = {N, a, b}; (&s.a)[1] = a; shift(s.a, s.b);"),
    "offsetof": (
        "",
        "struct pair s = {N, a, b}; *(double **)((char *)&s + offsetof(struct pair, b)) = a;"
        " shift(s.a, s.b);",
    ),
    "braces left out": ("", "struct pair s[2] = {N, a, b, N, b, a}; shift(s[0].a, s[1].b);"),
    "memcpy": ("", "memcpy(&b, &a, sizeof a); shift(a, b);"),
    "bytes": ("", "for (int k = 0; k < 8; k++) ((char *)&b)[k] = ((char *)&a)[k]; shift(a, b);"),
    "realloc": ("", "double **f = malloc(8); *f = a; f = realloc(f, 800); shift(a, *f);"),
    "compound literal": ("", "struct pair *s = &(struct pair){N, a, a}; shift(s->a, s->b);"),
    "initializer": ("static double x[N + 1], *g = x;", "shift(x, g);"),
    "text": ("", "b = ({ typedef double *T; (T)a; }); shift(a, b);"),
    "some builds": ("", "b = a;\n#ifdef OTHER\nb = NEW;\n#endif\nshift(a, b);"),
    "some definitions": (
        "#ifdef OTHER\n#define SECOND b\n#else\n#define SECOND a\n#endif",
        "shift(a, SECOND);",
    ),
    "private copy": ("", "b = a;\n#pragma omp parallel private(b)\n{ b = NEW; }\nshift(a, b);"),
    "unseen callee": ("void elsewhere(void);", "shift(a, b); elsewhere();"),
    "unseen variable": ("extern void (*hook)(void);", "shift(a, b); hook();"),
    "unseen caller": ("void entry(double *p, double *q) { shift(p, q); }", "shift(a, b);"),
}


def program(before, body):
    main = f"int main(int argc, char **argv)\n{{\ndouble *a = NEW, *b = NEW;\n{body}\nreturn 0;\n}}\n"
    return f"{START}{before}\n{main}"


@pytest.mark.parametrize("case", APART)
def test_arrays_that_are_apart(case, workspace):
    workspace.write("p.c", program(*APART[case]))
    assert workspace.drive("dst", "-t", "p.c").exit_code == 0
    assert "#pragma omp parallel for" in workspace.read("dst/p.c")


@pytest.mark.parametrize("case", OVERLAPPING)
def test_arrays_that_may_overlap(case, workspace):
    workspace.write("p.c", program(*OVERLAPPING[case]))
    assert "assume(noalias(" in workspace.failure("dst", "-t", "p.c")


def test_main_of_some_builds_is_no_whole_program(workspace):
    text = program("#ifdef TEST", "shift(a, b);") + "#endif\n"
    workspace.write("p.c", text)
    assert "assume(noalias(" in workspace.failure("dst", "-t", "p.c")


def test_swapping_beside_the_loop(workspace):
    body = """
    struct pair *s = malloc(sizeof *s);
    s->n = N, s->a = a, s->b = b;
    for (int t = 0; t < 5; t++) {
    #pragma xev loop unroll(2)
    #pragma xev omp parallel
        for (int i = 0; i < N; i++)
            s->a[i + 1] = s->b[i] + i;
        double *old = s->a;
        s->a = s->b;
        s->b = old;
    }
    shift(s->a, s->b);"""
    workspace.write("p.c", program("", body))
    assert workspace.transformed("p.c").count("omp parallel for") == 2


def test_a_loop_that_swaps_is_not_parallel(workspace):
    body = """
    #pragma xev omp parallel assume(noalias(a,old))
    for (int t = 0; t < 5; t++) {
        a[t + 1] = b[t];
        double *old = a; a = b; b = old;
    }
    shift(a, b);"""
    workspace.write("p.c", program("", body))
    assert "cannot apply omp parallel" in workspace.failure("dst", "-t", "p.c")


def test_a_call_tree_that_doubles_is_given_up(workspace):
    levels = ["static double *f0(double *p) { return NEW; }"]
    levels += [
        f"static double *f{n}(double *p) {{ double **q = malloc(16); q[0] = f{n - 1}(p);"
        f" q[1] = f{n - 1}(q[0]); return (double *)q; }}"
        for n in range(1, 40)
    ]
    workspace.write("p.c", program("\n".join(levels), "f39(a); shift(a, b);"))
    assert "assume(noalias(" in workspace.failure("dst", "-t", "p.c")
