"""What rules need of the compiler and the standard: C89 stays C89, and the library is known by name."""


def test_c89_stays_c89(workspace):
    source = """
        #include <stdio.h>
        int main(void)
        {
            static double a[8], b[8] = {1, 2, 3};
            int i, j, n = 5;
        #pragma xev loop unroll_jam(2)
            for (i = 0; i < n; i++) {
                double t = b[i];
                b[i] = 0;
                for (j = 0; j < 3; j++) a[i] += t * j;
            }
        #pragma xev loop collapse(2)
            for (i = 0; i < n; i++)
                for (j = 0; j < n; j++) printf("%g\\n", a[i] + j);
            return 0;
        }
        """
    workspace.write("old.c", source)
    output = workspace.transformed("old.c")
    assert "long long" not in output
    assert (
        output.index("b[i] = 0;") < output.index("{\n", output.index("b[i] = 0;")) < output.index("b[i + 1];")
    )


def test_library_is_known_without_a_compiler(workspace, monkeypatch):
    monkeypatch.setenv("CC", "false")
    source = """
        #include <math.h>
        #include "absent.h"
        double a[9];
        void f(int n)
        {
        #pragma xev loop reverse
            for (int i = 0; i < n; i++) a[i] = %s(a[i]);
        }
        """
    workspace.write("known.c", source % "sqrt")
    assert workspace.drive("dst", "-t", "known.c").exit_code == 0
    workspace.write("unknown.c", source % "scale")
    assert "'absent.h'" in workspace.failure("dst", "-t", "unknown.c")


def test_one_line_layouts_are_opened_up(workspace):
    source = """
        void f(int n, int *a)
        {
          n--;
          _Pragma("xev loop unroll(2)") for (int i = 0; i < n; ++i) { a[i] = 0; }
        }
        """
    workspace.write("line.c", source)
    assert workspace.drive("dst", "-t", "line.c").exit_code == 0
    assert workspace.read("dst/line.c").splitlines()[3:-1] == [
        "  for (int i = 0; i < n / 2 * 2; i += 2) {",
        "    a[i] = 0;",
        "    a[i + 1] = 0;",
        "  }",
        "  for (int i = n / 2 * 2; i < n; ++i) { a[i] = 0; }",
    ]
