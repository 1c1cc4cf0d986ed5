"""The rounding mode, the floating-point flags and errno belong to a thread, wherever they are used."""

import pytest
from builds import run

HEADERS = "".join(f"#include <{name}.h>\n" for name in "errno fenv math stdio stdlib string".split())
KERNEL = """
    #include <math.h>
    void work(double *restrict a, double *restrict b) {{
    #pragma xev {rule}
      for (int i = 0; i < 900; i++) a[i] = {call}(800.0 - i) / 3;
      for (int i = 0; i < 900; i++) b[i] = i / 3.0;
    {end}
    }}
"""
MAIN = "void work();\n{top}\nint main(int n, char **v) {{\ndouble a[900], b[900];\n{body}\n}}\n"


def write(workspace, body, top="", rule="omp parallel", call="sqrt"):
    end = "#pragma xev end" * ("begin" in rule)
    workspace.write("src/work.c", KERNEL.format(rule=rule, call=call, end=end))
    workspace.write("src/main.c", HEADERS + MAIN.format(top=top, body=body))


@pytest.mark.parametrize("rule", ["omp parallel", "omp tasks begin"])
@pytest.mark.parametrize(
    ("top", "body"),
    [
        ("#define UP fesetround(FE_UPWARD)\nvoid up(void) { UP; }", "up(); work(a, b);"),
        ("", "work(a, b); return fetestexcept(FE_INVALID);"),
        ("", "errno = 0; work(a, b); free(0); if (n) return errno;"),
        ("", 'work(a, b); if (isnan(a[899])) perror("work"); exit(0);'),
        ("int failed(void) { return errno; }", "work(a, b); return failed();"),
    ],
)
def test_a_caller_in_another_file_counts(workspace, rule, top, body):
    write(workspace, body, top, rule)
    assert "the other threads (src/main.c:" in workspace.failure("dst", "-t", "src")


@pytest.mark.parametrize(
    ("top", "body", "call"),
    [
        ("#define UP fesetround(FE_UPWARD)", "/* errno */ work(a, b);", "sqrt"),
        ("", "work(a, b); return errno;", "fabs"),
        ("", "errno = 0; n = strtol(v[0], 0, 10); if (errno) return 1; work(a, b);", "sqrt"),
        ("", 'work(a, b); FILE *f = fopen("out", "w"); if (!f) puts(strerror(errno));', "sqrt"),
        ("void die(int n) { if (n) perror(0); exit(1); }", "work(a, b); die(n);", "sqrt"),
    ],
)
def test_other_uses_cost_nothing(workspace, top, body, call):
    write(workspace, body, top, call=call)
    assert workspace.drive("dst", "-t", "src").exit_code == 0
    assert "omp parallel for" in workspace.read("dst/work.c")


def test_the_cache_notices_a_new_use_beside_a_lone_file(workspace, monkeypatch):
    monkeypatch.setenv("XEV_CACHE", str(workspace.folder / "cache"))
    write(workspace, "work(a, b);")
    run("xevdriver", "dst", "-t", "src/work.c")
    write(workspace, "fesetround(FE_UPWARD); work(a, b);")
    assert "fesetround would not reach" in run("xevdriver", "dst", "-t", "src/work.c", status=1)


def test_errors_keep_their_order(workspace):
    write(workspace, "work(a, b); return errno;", rule="loop reverse", call="log")
    assert "it may set errno, which src/main.c:" in workspace.failure("dst", "-t", "src")


def test_loop_auto_keeps_arithmetic_under_its_mode(workspace):
    text = """
        int main(void) {
          double c[200][200], third = 1;
        #pragma xev loop auto
          for (int i = 0; i < 200; i++) {
            fesetround(i % 2 ? FE_DOWNWARD : FE_UPWARD);
            for (int j = 0; j < 200; j++) c[j][i] = third / 3;
          }
          printf("%a %a\\n", c[1][2], c[1][3]);
        }
    """
    workspace.transformed(workspace.write("a.c", HEADERS + text))


FORTRAN = """
    subroutine work(a, x)
      real :: a(9), x, own(9)
      !$xev {rule}
      do i = 1, 9
        own(i) = x/3*i
        {call}
      end do
      a = own
    end
"""
MODES = """
    subroutine up
      use ieee_arithmetic, only: set => ieee_set_rounding_mode, ieee_up
      call set(ieee_up)
    end
"""


@pytest.mark.parametrize("rule", ["omp parallel", "loop hoist", "loop fission"])
def test_fortran_arithmetic_stays_under_its_mode(workspace, rule):
    workspace.write("src/work.f90", FORTRAN.format(rule=rule, call="call up" * rule.startswith("loop")))
    assert workspace.drive("dst", "-t", "src").exit_code == 0
    workspace.write("src/modes.f90", MODES)
    assert "cannot apply" in workspace.failure("dst", "-t", "src")
