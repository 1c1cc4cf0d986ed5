import json

import pytest

from xevolver.cli.xevolver import xevolver

HEAT = """\
subroutine heat(a, b, p, n, m, s)
  integer :: n, m, i, j, p(n)
  real :: a(n, m), b(n*m), s, t
  do j = 2, m
    do i = 1, n - 1
      t = b((j - 1)*n + i) + b(p(i))
      a(i, j) = a(i + 1, j - 1) + t
    end do
  end do
  do i = n, 1, -2
    s = s + b(i)
  end do
  do while (s > 1)
    s = s/2
  end do
  do i = 1, n
    if (b(i) < 0) exit
  end do
end
"""
IN_C = """\
void f(int n, double a[n][n], double *restrict b, double *c, double *d) {
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = a[i - 1][j] + b[i*n + j];
  for (int i = 0; i < n; i++) d[i] = c[2*i];
}
"""


def explained(workspace, place):
    result = workspace.invoke(xevolver, "explain", place, "--json")
    assert result.exit_code == 0, result.stderr
    report = json.loads(result.stdout)
    assert report["format"] == 1
    return {loop["line"]: loop for nest in report["nests"] for loop in nest["loops"]}


def strides(loop):
    return {s["reference"].replace(" ", ""): (s["kind"], *s["steps"]) for s in loop["strides"]}


@pytest.fixture
def heat(workspace):
    workspace.write("heat.f90", HEAT)
    return explained(workspace, "heat.f90")


def test_dependences_and_parallelism(heat):
    assert {line: loop["parallel"] for line, loop in heat.items()} == {
        4: False,
        5: True,
        10: False,
        13: False,
        16: False,
    }
    assert heat[4]["dependences"] == [
        {
            "kind": "flow",
            "source": {"line": 7, "access": "the write of a(i,j)"},
            "sink": {"line": 7, "access": "the read of a(i+1,j-1)"},
            "directions": ["<", ">"],
        }
    ]
    assert heat[5]["private"] == ["t"]
    assert (heat[10]["parallel_if_reassociated"], heat[10]["reductions"]) == (True, ["s"])
    assert heat[13]["obstacle"] == "it is not a counted loop"
    assert heat[16]["obstacle"].startswith("line 17: this statement")


def test_strides(heat):
    assert strides(heat[4])["b((j-1)*n+i)"] == ("strided", "n")
    assert strides(heat[4])["a(i,j)"] == ("strided", "0", "1")
    assert strides(heat[4])["b(p(i))"] == ("invariant", "0")
    assert strides(heat[5])["a(i,j)"] == ("contiguous", "1", "0")
    assert strides(heat[5])["b(p(i))"] == ("irregular", None)
    assert strides(heat[10]) == {"b(i)": ("strided", "-2")}


@pytest.mark.parametrize("line", [4, 5, 13])
def test_each_verdict_is_what_the_driver_does(workspace, heat, line):
    lines = HEAT.splitlines(keepends=True)
    assert {"applies", "refused"} <= {verdict["result"] for verdict in heat[line]["rules"]}
    for verdict in heat[line]["rules"]:
        workspace.write(
            "a.f90", "".join([*lines[: line - 1], f"!$xev {verdict['rule']}\n", *lines[line - 1 :]])
        )
        result = workspace.drive("dst", "-t", "a.f90")
        assert result.exit_code == (verdict["result"] == "refused"), verdict
        assert (verdict["reason"] or "") in result.stderr


def test_c(workspace):
    workspace.write("f.c", IN_C)
    loops = explained(workspace, "f.c")
    assert [loop["parallel"] for loop in loops.values()] == [False, True, False]
    assert [found["directions"] for found in loops[2]["dependences"]] == [["<", "="]]
    assert strides(loops[2])["b[i*n+j]"] == ("strided", "n")
    assert strides(loops[3])["a[i][j]"] == ("contiguous", "0", "1")
    assert list(explained(workspace, "f.c:4")) == [2, 3]


@pytest.mark.parametrize(("line", "loops"), [(4, [4, 5]), (7, [4, 5]), (9, [4, 5]), (10, [10]), (18, [16])])
def test_a_line_picks_its_nest(workspace, line, loops):
    workspace.write("heat.f90", HEAT)
    assert list(explained(workspace, f"heat.f90:{line}")) == loops


def test_text(workspace):
    workspace.write("heat.f90", HEAT)
    text = workspace.invoke(xevolver, "explain", "heat.f90:4").stdout
    assert text.startswith("heat.f90:4: do j = 2, m\n    parallel:   no, it carries a dependence\n")
    assert "flow (<,>) from the write of a(i,j) (line 7) to the read of a(i+1,j-1) (line 7)" in text
    assert "refused:    interchange: the new order could run" in text
    assert "parallel:   yes, private(t)" in text
    workspace.write("none.f90", "end\n")
    assert workspace.invoke(xevolver, "explain", "none.f90").stdout == "none.f90: no loops\n"


@pytest.mark.parametrize(
    ("place", "message"),
    [
        ("heat.f90:3", "heat.f90:3: error: no loop holds this line"),
        ("heat.f90:19", "heat.f90:19: error: no loop holds this line"),
        ("gone.f90:3", "gone.f90: error: no such file"),
    ],
)
def test_bad_places(workspace, place, message):
    workspace.write("heat.f90", HEAT)
    result = workspace.invoke(xevolver, "explain", place)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.startswith(message)
