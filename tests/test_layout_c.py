"""The layout rules in C."""

import pytest
from layouts import compared, refusal

CHANGES = ["permute(2,1)", "pad(1,2)"]
GRID = """
--- grid.h
#define N 3
#define M 4
#define MAX(x, y) ((x) > (y) ? (x) : (y))
typedef struct {
  int tag;
#pragma xev layout <change>
  int cell[N][M];
} Block;
extern int a[][M];
void fill(int n, int m, int[n][m], int seed);
int corner(int x[][M]);
--- grid.c
#include "grid.h"
#pragma xev layout <change>
int a[N][M] = {0};
void fill(int n, int m, int x[n][m], int seed) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) x[i][j] = seed * i + j * j;
}
int corner(int (*x)[M]) { return x[N - 1][1]; }
--- main.c
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "grid.h"
static void twice(int *p) { *p *= 2; }
static int next(int *p) { return p[1]; }
static void other(int n, int m, int x[n][m]) { printf("%d", x[n - 1][m - 1]); }
int main(int argc, char **argv) {
  int n = argc + 1, m = argc + 4, b[N][M];
  Block one = {7}, *block = &one;
  fill(N, M, a, 10);
  fill(N, M, block->cell, 5);
  <statements>
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) printf("%d %d\\n", a[i][j], MAX(one.cell[i][j], 3));
  return 0;
}
"""


@pytest.mark.parametrize(
    ("change", "declared"), [("permute(2,1)", "a[M][N]"), ("pad(1,2)", "a[N + 1][M + 2]")]
)
@pytest.mark.parametrize(
    "statements",
    [
        'printf("%d %d", corner(a), a[a[0][1]][2]); twice(&a[1][2]); int *at = &a[2][1]; *at = 4;',
        "memcpy(b, a, sizeof b); memset(a, 0, N * sizeof *a); a[1][2] = b[2][1];",
        "fill(N, M, b, 1); memcpy(a, b, sizeof b); int (*p)[M] = b; a[0][1] = p[1][3];",
        "int (*p)[m] = malloc(n * sizeof *p); if (p) fill(n, m, p, 3); a[0][0] = p[1][4]; free(p);",
        "int (*p)[m] = (int (*)[m])calloc(n * m, sizeof(int)); fill(n, m, p, 3); a[0][0] = p[1][3];",
        "int (*p)[M]; if ((p = malloc(sizeof(int[N][M]))) != NULL) fill(N, M, p, 2); a[0][0] = p[2][3];",
        "block = malloc(sizeof *block); *block = one; a[0][0] = block->cell[2][1]; free(block);\n"
        "int v[n][m]; fill(n, m, v, 2); a[0][0] = v[1][4];",
        "{ int a[2][2] = {{1, 2}, {3, 4}}; putchar(48 + a[0][1]); }",
    ],
)
def test_dimensions_change_in_every_file(workspace, change, declared, statements):
    assert declared in compared(workspace, GRID, change=change, statements=statements)


def test_padding_is_not_copied_over_elements(workspace):
    statements = "int top[1][M] = {0}; memcpy(a, top, sizeof top);"
    compared(workspace, GRID, change="pad(1,2)", statements=statements)


def test_a_padded_row_is_still_a_row(workspace):
    compared(workspace, GRID, change="pad(1,2)", statements="a[0][0] = next(a[n]);")


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(
    ("statements", "reason"),
    [
        ("n = ((int *)a)[5];", "a cast"),
        ("n = next(&a[0][3]);", "stored after it"),
        ("n = next(a[0]);", "as it is stored"),
        ("n = **(a + 1);", "may see how"),
        ("n = sizeof a;", "may see how"),
        ("fwrite(a, sizeof(int), 12, stdout);", "no source"),
        ("int flat[12]; memcpy(flat, a, sizeof flat);", "2 dimensions"),
        ("memset(a, 0, 5 * sizeof(int));", "how many rows"),
        ("other(M, N, (void *)a);", "a cast"),
        ("other(n, m, a);", "may differ"),
        ("int c[N][M] = {1, 2}; n = corner(c) + corner(a);", "storage order"),
        ("int (*f)(int (*)[M]) = corner; corner(a);", "callers"),
        ("fwrite(block, sizeof one, 1, stdout);", "laid bare"),
        ("block = malloc(sizeof(int) * (1 + N * M));", "counts on the layout"),
        ("memset(block, 0, 24);", "counts on the layout"),
        ("Block two = {1, {{1, 2}}};", "may set cell"),
        ("union { Block b; int i[13]; } u;", "union"),
        ("\n#define AT(i, j) a[i][j]\nAT(1, 2) = 0;", "macro AT"),
        ("\n#define SHOW(x) puts(#x)\nSHOW(a[1][2]);", "macro SHOW"),
        ("\n#define GLUE(x, y) x##y\nn = GLUE(one.ce, ll)[1][2];", "macro GLUE"),
    ],
)
def test_dimensions_stay_where_storage_shows(workspace, change, statements, reason):
    assert reason in refusal(workspace, GRID, change=change, statements=statements)


BODIES = """
--- body.h
typedef struct body { double x, y; int next; const char *name; float v[2]; } Body;
typedef struct {
  int n;
#pragma xev layout soa
  Body *b;
} Cloud;
extern Body p[4];
void push(Body *restrict, int);
double total(const Body q[], int n);
--- body.c
#include "body.h"
#pragma xev layout soa
Body p[4];
void push(Body *restrict q, int n) {
#pragma omp parallel for default(none) shared(q, n)
  for (int i = 0; i < n; i++) q[i].x += q[i].y;
}
double total(const Body q[], int n) {
  const Body *end = q + n;
  double sum = 0;
  for (; q < end; q++) sum += q->x * (*q).v[1] + (q->name != 0);
  return sum;
}
--- main.c
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "body.h"
static Body swapped(Body one) { double x = one.x; one.x = one.y; one.y = x; return one; }
int main(void) {
  Cloud cloud = {0}, *c = &cloud;
  Body z = {1, 2, 3, "z", {4, 5}};
  int k = 1;
  if ((c->b = (Body *)calloc(3, sizeof(Body))) == NULL) return 1;
  for (int i = 0; i < sizeof p / sizeof p[0]; i++) {
    p[i].x = i; p[i].y = 10 * i + 1; p[i].next = 3 - i; p[i].v[1] = 2 * i;
  }
  <statements>
  for (int i = 0; i < 3; i++) printf("%g %g %d %g %g\\n", p[i].x, p[i].y, p[i].next, p[i].v[1], c->b[i].y);
  if (cloud.b) free(cloud.b);
  return 0;
}
"""


@pytest.mark.parametrize(
    "statements",
    [
        "push(p, 4); push(p + 1, 2); push(&p[k], 1); push(&z, 1); p[0].y = total(p, 4) + total(&z, 1);",
        "z = p[0]; p[0] = p[1]; p[1] = z; if (k) c->b[2] = p[2]; else k = 0; p[2] = swapped(p[2]);",
        "p[1] = p[p[1].next]; p[0] = (Body){.x = p[0].y, .y = p[0].x}; p[k++].x = 9; p[k].y = k;",
        "Body *at = &p[1], *none = NULL, other; at->x = 5; at += 1; at->y = at - p; *at = z; p[0].x = !none;",
        "Body *q = malloc(sizeof(char[2][2]) / 1 * sizeof *q); q[3] = p[1]; p[0] = q[3]; free(q);",
        "c->b = realloc(c->b, 4 * sizeof *c->b); memcpy(c->b, p, sizeof p); memset(p, 0, 2 * sizeof(Body));",
        "Body *q = p; q = &z; z.next = 1; *q = p[z.next]; p[0] = z;",
        'sscanf("7", "%lf", &p[1].x); Body few[2] = {0}; few[1] = p[1]; push(few, 2); p[0] = few[1];',
    ],
)
def test_structures_are_split_in_every_file(workspace, statements):
    new = compared(workspace, BODIES, statements=statements)
    assert "float p_v[4][2];" in new
    assert "double *b_x;" in new


@pytest.mark.parametrize(
    ("statements", "reason"),
    [
        ("qsort(p, 4, sizeof *p, 0);", "as it is stored"),
        ("k = ((char *)p)[3];", "a cast"),
        ("double *r = &p[0].x; k = r[1];", "stored after it"),
        ("p[k++] = z;", "once for each member"),
        ("p[p[0].next] = z;", "between one member and the next"),
        ("int *at = &p[0].next; p[*at] = z;", "between one member and the next"),
        ("memset(p, 0, 16);", "once for each member"),
        ("void *raw = p;", "array of structures"),
        ("for (Body *q = p; q < p + 4; q++) q->x = 0;", "loop's header"),
        ("Body few[1] = {{1, 2}}; push(few, 1); push(p, 1);", "storage order"),
        ("Cloud two = {1, p};", "may set b"),
        ("z = p[0] = p[1];", "is used"),
    ],
)
def test_structures_stay_where_storage_shows(workspace, statements, reason):
    assert reason in refusal(workspace, BODIES, statements=statements)
