"""Scripts, traces, drafts, cases, reports and the shipped applications."""

import shutil
from pathlib import Path

import pytest
from by_example import LOOP_INV, program, rule, squeezed, swap

from xevolver.cli.tgen import xevtgen
from xevolver.cli.xevolver import xevolver

EXAMPLES = Path(__file__).parents[2] / "examples"


def output_of(workspace, source, *options):
    result = workspace.drive("dst", "-t", source, *options)
    assert (result.exit_code, result.stderr) == (0, "")
    return squeezed(workspace.read(f"dst/{Path(source).name}"))


def test_inverse(workspace):
    lines = output_of(workspace, EXAMPLES / "meta/inverse.f90")
    assert [line[:6] for line in lines if line.startswith("b(")] == [
        f"b({i},{j})" for i in "123" for j in "123"
    ]
    assert workspace.printed("dst/inverse.f90") == b" 1 0 0 0 1 0 0 0 1\nT\n"


def test_cyclic(workspace):
    code = "u = 1\n!$xev cyclic begin\n! once\n"
    code += "c(i1) = p(i2)*q(i3)\ns = sumi(p(i1)*q(i2))\nt = 2*sumj(p(j1))\n!$xev end"
    workspace.write("a.f90", program(code))
    assert output_of(workspace, "a.f90")[2:-1] == squeezed(
        "! once\nc(1) = p(2)*q(3)\nc(2) = p(3)*q(1)\nc(3) = p(1)*q(2)\n"
        "s = p(1)*q(2) + p(2)*q(3) + p(3)*q(1)\nt = 2*(p(1) + p(2) + p(3))"
    )


@pytest.mark.parametrize(("name", "line"), [("cyclic", "s = sumi(i1)"), ("lambda eval", "s = a(I, 6)")])
def test_jump_into_a_region(workspace, name, line):
    workspace.write(
        "a.f90", program(f"goto 10\n!$xev {name} begin\nstop\n10 {line}\n!$xev end\nprint *, int(s)")
    )
    output_of(workspace, "a.f90")
    assert workspace.printed("dst/a.f90").split() == [b"6"]


def test_cyclic_update_in_c(workspace):
    workspace.write("a.c", "void f(int *d) {\n#pragma xev cyclic\n  d[i1] += i2;\n}\n")
    assert output_of(workspace, "a.c")[1:-1] == ["d[1]+=2;", "d[2]+=3;", "d[3]+=1;"]


def test_atomic_update_is_not_repeated(workspace):
    workspace.write("a.f90", program("real c(3)\n!$xev cyclic\n!$omp atomic\nc(i1) = c(i1) + 1"))
    assert "only the first instance would be atomic" in workspace.failure("dst", "-t", "a.f90")


def test_terms(workspace):
    assert output_of(workspace, EXAMPLES / "meta/terms.f90")[1:-1] == ["r=l(X1,X1)", "x=h(2)", "y=2"]


OMEGA = "a(l(x, a(x, x)), l(x, a(x, x)))"


@pytest.mark.parametrize(
    ("term", "normal"),
    [
        ("a(l(x, l(y, a(x, y))), y)", "l(X1,a(y,X1))"),
        ("a(l(x, l(y, x)), x1)", "l(X2,x1)"),
        (f"a(l(x, 7), {OMEGA})", "7"),
        ("a(l(x, x*2), n + 1)", "(n+1)*2"),
    ],
)
def test_lambda(workspace, term, normal):
    workspace.write("a.f90", program(f"!$xev lambda eval\nr = {term}"))
    assert output_of(workspace, "a.f90")[1] == f"r={normal}"


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (f"!$xev lambda eval\nr = {OMEGA}", "no normal form"),
        ("!$xev lambda eval\nr = a(l(x, a(a(x, x), x)), l(x, a(a(x, x), x)))", "no normal form"),
        ("!$xev unify(x)\ncall equal(x, f(x))", "x would have to contain itself"),
        ("!$xev unify(x)\ncall equal(f(x, 1), f(2, x))", "do not unify"),
        ("!$xev cyclic\ni1 = 2", "cannot be assigned to"),
        ("!$xev cyclic\nprint *, i1", "not in an assignment"),
    ],
)
def test_refusal(workspace, code, cause):
    workspace.write("a.f90", program(code))
    message = workspace.failure("dst", "-t", "a.f90")
    assert message.startswith("a.f90:3:")
    assert cause in message


def test_macros(workspace):
    lines = output_of(workspace, EXAMPLES / "meta/macros.f90", "--script", EXAMPLES / "meta/expand_macros.py")
    assert len(lines) == 3
    assert workspace.printed("dst/macros.f90") == b"25\n"


def test_a_macro_parameter_is_a_plain_name_in_later_macros(workspace):
    defines = "!$xev macro over(k) define(`sq(k)`, `k*k`)\n!$xev macro over(m) define(`more(m)`, `m + k`)\n"
    workspace.write("a.f90", f"{defines}k = 3\nprint *, more(sq(2))\nend\n")
    output_of(workspace, "a.f90", "--script", EXAMPLES / "meta/expand_macros.py")
    assert workspace.printed("dst/a.f90").split() == [b"7"]


def test_macros_in_fixed_form(workspace):
    define = "c$xev macro over(value) define(`fourth(value)`,\nc$xev&  `value*value*value*value`)\n"
    workspace.write("a.f", f"{define}      PRINT *, FOURTH(1 + 1)\n      END\n".encode())
    output_of(workspace, "a.f", "--script", EXAMPLES / "meta/expand_macros.py")
    assert workspace.printed("dst/a.f").split() == [b"16"]


def test_script_orders_steps_and_trace_keeps_them(workspace):
    workspace.write("one.f90", program("@var(x) exp\n" + swap("f(x)", "g(x)")))
    workspace.write("two.f90", program(rule("!$xev late mark", "call late") + swap("g(1)", "h(1)")))
    workspace.write("s.py", "def transform(file):\n    file.repeat('one.f90')\n    file.apply('two.f90')\n")
    workspace.write("a.f90", program("!$xev late mark\nu = f(1)"))
    assert output_of(workspace, "a.f90", "--script", "s.py", "--trace", "t")[1:-1] == ["calllate", "u=h(1)"]
    assert workspace.read("t/a.f90/log") == "a_0.f90: source\na_1.f90: one.f90\na_2.f90: two.f90\n"
    assert "g(1)" in workspace.read("t/a.f90/a_1.f90")


@pytest.mark.parametrize(
    ("script", "start"),
    [
        ("x = 1", "s.py:1:1: error: this script defines no"),
        ("def transform(file):\n    1/0", "s.py:2:1: error: the script raised ZeroDivisionError"),
        ("def transform(file):\n    file.apply('none.f90')", "none.f90: error: no such file"),
    ],
)
def test_broken_script(workspace, script, start):
    workspace.write("s.py", script)
    workspace.write("a.f90", program("u = 1"))
    assert workspace.failure("dst", "-t", "a.f90", "--script", "s.py").startswith(start)


def test_cases(workspace):
    shutil.copytree(EXAMPLES / "by_example", "r")
    result = workspace.invoke(xevolver, "test", "r/loop_inv.f90")
    assert (result.exit_code, result.stdout.count(": ok")) == (0, 2)
    Path("r/loop_inv.cases/count.after.f90").unlink()
    result = workspace.invoke(xevolver, "test", "r/loop_inv.f90")
    assert result.exit_code == 1
    assert "count.before.f90: FAILED" in result.stdout


def test_explain(workspace):
    workspace.write("r.f90", LOOP_INV)
    workspace.write(
        "a.f90", program("!$xev loop inv\ndo k = 1, 9\nend do\n!$xev loop inv\ndo k = 1, 9, 2\nend do")
    )
    assert workspace.invoke(xevolver, "explain", "a.f90", "-r", "r.f90").stdout == (
        "a.f90:2: the pattern at r.f90:4 matches\n"
        "a.f90:5: the pattern at r.f90:4 stops matching: it has nothing where the code has `2` (line 6)\n"
    )


def in_c(code):
    return f"void f(void)\n{{\n{code}\n}}\n"


@pytest.mark.parametrize(
    ("suffix", "texts"),
    [
        (
            "f90",
            [
                "u = 0\ndo k = 1, n\nu = u + k\nend do",
                "u = 0\ndo k = n, 1, -1\nu = u + k\nend do",
                "do j = 2, m + 1\nprint *, j\ncall f\nend do",
                "do j = m + 1, 2, -1\nprint *, j\ncall f\nend do",
            ],
        ),
        (
            "f90",
            ["if (c) then\nu = a(i)**2\nend if", "if (c) then\nu = a(i)*a(i)\nend if", "v = t**2", "v = t*t"],
        ),
        ("f90", ["call f(n)", "call f(n)\ncall log(n)", "call f(3)", "call f(3)\ncall log(3)"]),
        ("c", ["u = pow(t, 2);", "u = t * t;", "v[0] = pow(w, 2);", "v[0] = w * w;"]),
    ],
)
def test_draft_generalises(workspace, suffix, texts):
    before, after, other, expected = map(in_c if suffix == "c" else program, texts)
    for name, text in ("before", before), ("after", after), ("other", other):
        workspace.write(f"{name}.{suffix}", text)
    result = workspace.invoke(xevtgen, "--from", f"before.{suffix}", f"after.{suffix}")
    assert result.exit_code == 0, result.stderr
    workspace.write(f"r.{suffix}", result.stdout)
    assert output_of(workspace, f"before.{suffix}", "-r", f"r.{suffix}") == squeezed(after)
    assert output_of(workspace, f"other.{suffix}", "-r", f"r.{suffix}") == squeezed(expected)


def test_blanks_around_an_operator_stay_even(workspace):
    rule = "!$xev tgen var(x, y) exp\n!$xev tgen trans exp src(`sub(x, y)`) dst(`x - y`)\nend\n"
    workspace.write("rule.f90", rule)
    workspace.write("a.f90", "a = b + sub(p, q-r)*2\nend\n")
    assert workspace.drive("dst", "-t", "a.f90", "-r", "rule.f90").exit_code == 0
    assert workspace.read("dst/a.f90") == "a = b + (p - (q-r))*2\nend\n"
