"""Loops whose index, bounds and step differ in type, with values that leave them few trips or none."""

import pytest

# The parameters, the index's type, the header, and the arguments of each call.
LOOPS = [
    ("long n", "unsigned", "i = 0; i < n; i++", ["-3", "20"]),
    ("long n", "int", "i = 0; i < n; i++", ["-4294967290L", "20"]),
    ("int n", "unsigned short", "i = 0; i < n - 1; i++", ["0", "20"]),
    ("int n", "unsigned char", "i = 30; i > n; i--", ["266", "20"]),
    ("int n", "unsigned char", "i = n; i >= 9; i--", ["0", "276"]),
    ("int n, int s", "int", "i = 0; i < n; i += s", ["0, 0", "0, -1", "20, 3"]),
    ("size_t lo, size_t s", "size_t", "i = lo; i < 20; i += s", ["30, 3", "1, 3"]),
    ("int n", "size_t", "i = 0; i < n + 1; i++", ["-1", "20"]),
    ("size_t last", "size_t", "i = last + 1; i < 1; i++", ["-1", "0"]),
    ("size_t lo", "size_t", "i = 20; i > lo - 1; i--", ["0", "5"]),
    ("size_t lo", "size_t", "i = 9; i > lo + 1; i -= 3", ["-1", "2"]),
    ("int lo", "unsigned", "i = 20; i > lo; i--", ["-1", "5"]),
    ("unsigned lo", "size_t", "i = lo + 1; i < 7; i += 2", ["-1", "2"]),
    ("int n", "int", "((i) = 0); ((i) < n); ((i)++)", ["0", "20"]),
]
FUNCTION = """
static void f{number}({parameters}) {{
  {type} i;
  int a[40] = {{0}}, sum = 0;
#pragma xev {rule}
  for ({header}) a[i] += i + 1;
  for (int k = 0; k < 40; k++) sum += k * a[k];
  printf("{number}: %d %ld\\n", sum, (long)i);
}}
"""
INNER = """
#include <stdio.h>
static void f(int n) {
  int a[20][20] = {{0}};
#pragma xev acc parallel
  for (int j = 0; j < 20; j++) {
    FIRST
    for (unsigned char i = 0; i < n - 250; i++) ELEMENT += 1;
  }
  printf("%d\\n", a[3][3]);
}
int main(void) { f(0); f(260); }
"""


@pytest.mark.parametrize(
    "rule",
    ["omp parallel", "omp simd", "acc parallel", "loop unroll(2)", "loop peel(-1)", "loop strip_mine(3)"],
)
def test_a_loop_keeps_its_trips_and_its_last_index(rule, workspace):
    functions = (
        FUNCTION.format(number=number, parameters=parameters, type=type, header=header, rule=rule)
        for number, (parameters, type, header, _) in enumerate(LOOPS)
    )
    calls = (f"f{number}({arguments});" for number, loop in enumerate(LOOPS) for arguments in loop[3])
    workspace.write(
        "a.c", f"#include <stdio.h>\n{''.join(functions)}int main(void) {{ {' '.join(calls)} }}\n"
    )
    assert "xev" not in workspace.transformed("a.c")


@pytest.mark.parametrize("element", ["a[j][i]", "a[j][3]"])
@pytest.mark.parametrize("first", ["", "a[j][0] = 1;"])
def test_a_loop_inside_a_kernel_keeps_its_trips(first, element, workspace):
    workspace.write("a.c", INNER.replace("FIRST", first).replace("ELEMENT", element))
    assert "acc parallel" in workspace.transformed("a.c")
