"""`loop auto` on the shapes of nest that it is meant for, and on random ones."""

import re
from pathlib import Path

import pytest
from auto_trials import AutoNest, AutoTrials
from nest_languages import LANGUAGES

KERNELS = sorted((Path(__file__).parents[1] / "benchmarks" / "kernels").glob("*.[cf]*"))

C_PROGRAM = """
#include <stdio.h>
#include <stddef.h>
enum {{ N = 301 }};
static int a[N][N], b[N][N], c[N][N];
static void kernel({parameters})
{{
#pragma xev loop auto
{nest}
}}
int main(void)
{{
  unsigned long hash = 0;
  for (int i = 0; i < N*N; i++)
    a[i/N][i%N] = 1 + i*7 % 101, b[i/N][i%N] = i*5 % 89;
  {calls}
  for (int i = 0; i < N*N; i++)
    hash = 31*hash + a[i/N][i%N] + 3*b[i/N][i%N] + 5*c[i/N][i%N];
  printf("%lu\\n", hash);
}}
"""


def in_c(workspace, nest, parameters="int n", calls="kernel(0); kernel(3); kernel(67);"):
    workspace.write("nest.c", C_PROGRAM.format(parameters=parameters, nest=nest, calls=calls))
    return workspace.transformed("nest.c")


@pytest.mark.parametrize("language", LANGUAGES)
def test_random_nests_keep_their_output_under_any_choices(language, tmp_path):
    trials = AutoTrials(LANGUAGES[language], tmp_path, nests=AutoNest)
    faults = trials.faults([282, 2076, *range(1000, 1014)])
    assert not faults, faults[0]
    assert trials.planned > 8


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda path: path.stem)
def test_kernel_is_rewritten_and_keeps_every_bit(kernel, workspace):
    text = re.sub(r"(?m)^.*kernel seconds.*\n", "", kernel.read_text())
    source = workspace.write(kernel.name, text)
    assert workspace.drive("dst", "-t", source).exit_code == 0
    assert "_at" in workspace.read(f"dst/{kernel.name}")
    sizes = ["101", "53", "7"]  # They leave whole tiles, and a rest.
    before, after = (workspace.printed(path, arguments=sizes) for path in (source, f"dst/{kernel.name}"))
    assert before == after
    assert b"checksum" in before


def test_an_accumulator_gets_a_cell_for_each_point_of_a_tile(workspace):
    nest = """for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        int sum = c[i][j], spare;  // The dot product.
        for (int k = 0; k < n; k++)
          sum = (3*sum + a[i][k]*b[k][j]) % 1009;
        spare = sum/2;
        c[i][j] = spare;
      }"""
    output = in_c(workspace, nest)
    assert "sum_each[" in output
    assert output.count("The dot product") == 1


def test_a_loop_is_cut_where_it_overwrites_what_it_reads(workspace):
    nest = """for (int k = 0; k < n; k++)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          a[i][j] = (a[i][j] + a[i][k] + 2*a[k][j]) % 1009;"""
    output = in_c(workspace, nest)
    assert "a_kept = a[" in output
    assert "ivdep" in output


def test_pointers_that_may_overlap_are_tested_at_run_time(workspace):
    nest = """for (size_t i = 0; i < n; i++)
      for (size_t j = 0; j < n; j++)
        for (size_t k = 0; k < n; k++)
          z[i*n + j] = (3*z[i*n + j] + x[i*n + k]*y[k*n + j]) % 1009;"""
    calls = "for (int n = 0; n < 40; n += 13) kernel(n, *a, *b, *c), kernel(n, *a, *b + 5, *b);"
    output = in_c(workspace, nest, "size_t n, int *x, int *y, int *z", calls)
    assert "(const char *)" in output
    assert "k_block" in output


def test_a_transposed_operand_is_packed(workspace):
    nest = """for (int i = 0; i < n; i++)
      for (int j = i; j < n; j++)
        for (int k = n - 1; k >= 0; k--)
          c[i][j] = (3*c[i][j] + a[i][k]*b[j][k]) % 1009;"""
    assert "b_packed[" in in_c(workspace, nest, calls="kernel(0); kernel(3); kernel(270);")


def test_a_bound_is_not_evaluated_where_the_source_would_not(workspace):
    nest = """for (int i = 0; i < n; i++)
      for (int j = 0; j < 900/n; j++)
        c[j][i] = a[j][i] + i;"""
    assert "j_at" in in_c(workspace, nest, calls="kernel(0); kernel(3); kernel(67);")


def test_empty_ranges_with_extreme_bounds_do_not_overflow(workspace):
    nest = """for (int i = low; i <= high; i++)
      for (int j = low; j <= high; j++)
        c[j][i] += a[j][i] + b[i][j];"""
    calls = "kernel(2147483647, -2147483647 - 1); kernel(2, 270);"
    assert "_tile" in in_c(workspace, nest, "int low, int high", calls)


def test_a_nest_with_nothing_to_gain_keeps_its_text(workspace):
    nest = "for (int i = 0; i < n; i++)\n  for (int j = 0; j < n; j++)   c[i][j] = a[i][j] + b[i][j];"
    assert nest in in_c(workspace, nest)


def test_nests_inside_a_loop_that_may_be_left_are_planned(workspace):
    nest = """for (int step = 0; step < 9; step++) {
      for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
          c[j][i] += a[j][i];
      if (c[0][1] > 40) break;
    }"""
    output = in_c(workspace, nest)
    assert "for (int step = 0; step < 9; step++)" in output
    assert "j_at" in output


@pytest.mark.parametrize("pair", ["int t[2]", "struct { int v[2]; } t"])
def test_iterations_that_share_a_local_array_get_no_hint(pair, workspace):
    nest = f"""
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) {{
          {pair} = {{a[i][k], b[k][j]}};
          c[i][j] += {"t.v" if "struct" in pair else "t"}[b[k][j] & 1];
        }}"""
    output = in_c(workspace, nest)
    assert "_tile" in output
    assert "ivdep" not in output
