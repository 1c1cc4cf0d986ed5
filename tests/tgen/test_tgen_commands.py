import re

import pytest
from by_example import LOOP_INV, program, rule, squeezed, swap
from lxml import etree

from xevolver.cli.pipes import src2xml, xml2src, xsltexec
from xevolver.cli.tgen import xev_modgen, xevparse, xevtgen, xevunparse

SUMS = """\
!$xev use(loop)
program inv0_test
  integer :: k, total
  total = 0
  !$xev loop inv
  do k = 1, 100
    total = total  +  k   ! as typed
    print *, total
  end do
end program inv0_test
"""
INVERTED = SUMS.replace("  !$xev loop inv\n", "").replace("1, 100", "100, 1, -1")
BODY = "@var(i, x, y, c) exp\n@list(b, b2, b3) stmt\n"


def succeed(workspace, command, *arguments, stdin=None):
    result = workspace.invoke(command, *arguments, stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return result


@pytest.mark.parametrize(
    ("command", "arguments", "kept"),
    [(xevtgen, [], "r.xsl"), (xevtgen, ["b.f90"], "b.f90"), (xevparse, ["b.c"], "b.c")],
)
def test_what_a_user_wrote_is_not_overwritten(workspace, command, arguments, kept):
    workspace.write(kept, "mine")
    assert workspace.invoke(command, workspace.write("r.f90", LOOP_INV), *arguments).exit_code
    assert workspace.read(kept) == "mine"


def test_module_workflow(workspace):
    workspace.write("loop_inv0.f90", LOOP_INV)
    workspace.write("src/inv0_test.f90", SUMS)
    for _ in range(2):
        succeed(workspace, xevtgen, "loop_inv0.f90")
        succeed(workspace, xev_modgen, "loop_inv0.f90", "loop.xmod")
    assert workspace.read("loop.xmod").count("<entry") == 1
    result = workspace.drive("dst", "-t", "src/inv0_test.f90")
    assert (result.exit_code, result.stderr) == (0, "")
    assert workspace.read("dst/inv0_test.f90") == INVERTED
    assert workspace.printed("dst/inv0_test.f90").split()[:2] == [b"100", b"199"]


@pytest.mark.parametrize("rules", ["loop_inv0.f90", "loop_inv0.xsl"])
def test_rule_file_in_one_step(workspace, rules):
    workspace.write("loop_inv0.f90", LOOP_INV)
    workspace.write("a.f90", SUMS)
    succeed(workspace, xevtgen, "loop_inv0.f90")
    assert workspace.drive("dst", "-r", rules, "-t", "a.f90").exit_code == 0
    assert workspace.read("dst/a.f90") == INVERTED


@pytest.mark.parametrize("folder", ["src", "lib"])
def test_module_search(workspace, monkeypatch, folder):
    monkeypatch.setenv("XEVTOOLSMODULESDIR", "none:lib")
    workspace.write("r.f90", LOOP_INV)
    workspace.write("src/a.f90", SUMS)
    succeed(workspace, xev_modgen, "r.f90", f"{folder}/loop.xmod")
    workspace.drive("dst", "-t", "src/a.f90")
    assert workspace.read("dst/a.f90") == INVERTED


def test_missing_or_newer_module(workspace):
    workspace.write("a.f90", SUMS.replace("use(loop)", "use(mine)"))
    assert "a.f90:1:1: error: there is no module mine" in workspace.failure("dst", "-t", "a.f90")
    workspace.write("mine.xmod", '<xmod version="2"/>')
    assert "module version 2" in workspace.failure("dst", "-t", "a.f90")


def test_unmatched_directive_says_why(workspace):
    workspace.write("r.f90", LOOP_INV)
    workspace.write("a.f90", SUMS.replace("1, 100", "1, 100, 7"))
    stderr = workspace.drive("dst", "-r", "r.f90", "-t", "a.f90").stderr
    assert "a.f90:5:3: warning: no rule matched" in stderr
    assert "it has nothing where the code has `7`" in stderr


def test_pipes(workspace):
    workspace.write("r.f90", LOOP_INV)
    workspace.write("a.f90", SUMS)
    succeed(workspace, xevparse, "r.f90", "r.xml")
    succeed(workspace, xevtgen, "r.xml", "out.xsl")
    tree = succeed(workspace, src2xml, "a.f90").stdout
    assert (
        succeed(workspace, xml2src, stdin=succeed(workspace, xsltexec, "out.xsl", stdin=tree).stdout).stdout
        == INVERTED
    )
    succeed(workspace, xevparse, "a.f90", "a.xml")
    workspace.write("b.xml", succeed(workspace, xsltexec, "out.xsl", stdin=workspace.read("a.xml")).stdout)
    succeed(workspace, xevunparse, "b.xml", "b.f90")
    assert workspace.read("b.f90") == INVERTED


def test_xevparse_round_trip(workspace):
    text = program(
        "! a\n!$xev Hot( 2 ) &\n!$xev& t('a''b', true, k, f(x), 1:2, `n+1`) begin ! b\n"
        "! c\nif (c) u = 1\n"
        "#ifdef A\n!$xev end else begin\nv = 2\n#endif\n!$xev end\n! d"
    )
    workspace.write("a.F90", text)
    succeed(workspace, xevparse, "a.F90", "a.xml")
    root = etree.parse("a.xml")
    [block] = root.xpath("//xev_pragma[xev_clause_list/xev_clause[@name='Hot']/xev_integer/@value=2]")
    assert len(block.findall("xev_target")) == 2
    assert [term.tag for term in block[0][2]] == [
        *("xev_string", "xev_boolean", "xev_literal", "xev_func_call", "xev_pair", "xevparse_code_exp")
    ]
    assert root.xpath("/*/*/xev_pragma/*/*/@name")[:3] == ["xev", "xevparse", "info"]
    assert root.xpath("//SgIfStmtWithoutElse")
    succeed(workspace, xevunparse, "a.xml", "b.F90")
    assert workspace.read("b.F90") == text


def test_clause_rule(workspace):
    workspace.write(
        "r.f90", program("@var(t) term\n@trans clause src simd(t)\n@trans clause dst vector(t) on")
    )
    workspace.write("a.f90", program("!$xev a simd(4) b\nu = 1"))
    succeed(workspace, xevtgen, "r.f90")
    tree = succeed(workspace, xsltexec, "r.xsl", stdin=succeed(workspace, src2xml, "a.f90").stdout).stdout
    assert "!$xev a vector(4) on b\n" in succeed(workspace, xml2src, stdin=tree).stdout


def test_emitted_directives_get_their_turn(workspace):
    def loop(body):
        return f"do i = x, y\n{body}\nend do"

    branches = "if (c) then\nb = xevtgen_var\nelse\nb2 = xevtgen_var\nend if"
    hoisted = (
        f"if (c) then\n!$xev loop unroll(2)\n{loop('b = xevtgen_var')}\nelse\n"
        f"!$xev loop unswitch\n{loop('b2 = xevtgen_var')}\nend if"
    )
    plain = loop("b = xevtgen_var")
    rules = rule(f"!$xev loop unswitch\n{loop(branches)}", hoisted) + rule(
        f"!$xev loop unswitch\n{plain}", plain
    )
    workspace.write("r.f90", program(BODY + rules + swap("f(x)", "f(x + 1)")))
    chain = "if (m == 1) then\nprint *, k\nelse if (m == 2) then\nprint *, -k\nelse\nprint *, 0\nend if"
    workspace.write(
        "a.f90", program(f"do m = 1, 3\n!$xev loop unswitch\ndo k = 1, 5\n{chain}\nend do\nend do")
    )
    output = workspace.transformed("a.f90", "-r", "r.f90")
    assert "xev" not in output
    assert squeezed(output)[2] == "if(m==1)then"
    assert squeezed(output).count("dok=1,4,2") == 2


def test_copies_of_labelled_code_run(workspace):
    twice = "do i = x, x\nb = xevtgen_var\nend do\ndo i = x + 1, y\nb = xevtgen_var\nend do"
    workspace.write("r.f90", program(BODY + rule("!$xev two\ndo i = x, y\nb = xevtgen_var\nend do", twice)))
    lines = ["      PROGRAM P", "      DO 10 J = 1, 2", "c$xev two", "      DO 10 K = 1, 4"]
    lines += [
        "      IF (K .EQ. 3) GO TO 10",
        "      PRINT 20, J, K",
        "   20 FORMAT (2I3)",
        "   10 CONTINUE",
        "      END",
    ]
    workspace.write("a.f", ("\n".join(lines) + "\n").encode())
    assert workspace.transformed("a.f", "-r", "r.f90").count("PRINT") == 2


def test_labels_in_a_destination_are_made_free(workspace):
    skip = "if (x > 1) goto 10\nprint *, x\n10 continue"
    workspace.write("r.f90", program("@var(x) exp\n" + "\n" * 6 + rule("call show(x)", skip)))
    workspace.write("a.f90", program("do 10 i = 1, 2\ncall show(i)\ncall show(i - 1)\n10 continue"))
    assert workspace.drive("dst", "-r", "r.f90", "-t", "a.f90").exit_code == 0
    assert workspace.printed("dst/a.f90").split() == [b"1", b"0", b"1"]


def test_openmp_lines_stay_on_their_loop(workspace):
    loop = "do i = x, y\nb = xevtgen_var\nend do"
    workspace.write("r.f90", program(BODY + rule(f"!$xev note\n{loop}", f"t = 0\n{loop}")))
    code = "!$omp parallel do\ndo k = 1, 4\na(k) = k\nend do\n!$omp end parallel do\nprint *, a"
    workspace.write("a.f90", program(f"real a(4)\n!$xev note\n{code}"))
    assert squeezed(workspace.transformed("a.f90", "-r", "r.f90"))[2:-1] == ["t=0", *squeezed(code)]


def test_code_does_not_cross_cpp_lines(workspace):
    workspace.write("r.f90", program(rule("u = 1\nv = 2", "call both")))
    text = program("u = 1\n#ifdef A\nv = 2\n#endif")
    workspace.write("a.F90", text)
    assert "not applied across this cpp line" in workspace.drive("dst", "-r", "r.f90", "-t", "a.F90").stderr
    assert workspace.read("dst/a.F90") == text


def test_fresh_names_are_declared(workspace):
    rules = "@var(x, y) exp\n@var(t) exp fresh(x)\n" + rule("call swap(x, y)", "t = x\nx = y\ny = t")
    workspace.write("r.f90", program(rules))
    code = "implicit none\nreal(8) :: t = 0.1d0, u = 2\ninteger :: i = 3, j = 4\n"
    code += "call swap(t, u)\n!$omp parallel num_threads(1)\ncall swap(i, j)\n"
    code += "5 call swap(i, j)\nif (i == 3) goto 5\n!$omp end parallel\n"
    workspace.write("a.f90", program(code + "print '(f3.1, l2, 2i2)', t, u == 0.1d0, i, j"))
    assert workspace.drive("dst", "-r", "r.f90", "-t", "a.f90").exit_code == 0
    assert workspace.printed("dst/a.f90") == b"2.0 T 4 3\n"
    assert squeezed(workspace.read("dst/a.f90")).count("endblock") == 2


def test_threads_must_not_share_a_fresh_name(workspace):
    loop = "do i = 1, 9\n{}\nend do"
    rules = "@var(x, y) exp\n@var(t) exp fresh(x)\n" + rule(loop.format("x = y"), loop.format("t = y\nx = t"))
    workspace.write("r.f90", program(rules))
    workspace.write("a.f90", program("real a(9)\n!$omp parallel do\n" + loop.format("a(i) = i")))
    assert "would share the new t" in workspace.failure("dst", "-r", "r.f90", "-t", "a.f90")


def test_included_stylesheet_and_message(workspace):
    workspace.write(
        "rules/own.xsl",
        """<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
        <xsl:template match="SgIntVal" mode="m"><xsl:param name="p"/><SgVarRefExp name="{$p}"/></xsl:template>
        </xsl:stylesheet>""",
    )
    rules = '@include("own.xsl")\n@var(y) exp\n@var(x) exp mode("m", pair("p", y))\n'
    workspace.write("rules/r.f90", program(rules + swap("f(x, y)", "x", "message('it''s <done>')")))
    workspace.write("a.f90", program("u = f(a + 1, n) + 2"))
    assert workspace.drive("dst", "-r", "rules/r.f90", "-t", "a.f90").stderr == "it's <done>\n"
    assert "u=a+n+2" in squeezed(workspace.read("dst/a.f90"))


def test_c(workspace):
    workspace.write(
        "r.c",
        """
        void rules(void) {
        #pragma xev tgen var(i, n, x, y) exp
        #pragma xev tgen var(t) exp fresh(x)
        #pragma xev tgen list(b) stmt
        #pragma xev tgen trans exp src(`x + x`) dst(`2 * x`)
        #pragma xev tgen src begin
        #pragma xev down
          for (i = 0; i < n; i++) { xev_exec(b); }
        #pragma xev tgen end dst begin
          for (i = n - 1; i >= 0; i--) { xev_exec(b); }
        #pragma xev tgen end
        #pragma xev tgen src begin
          SWAP(x, y);
        #pragma xev tgen end dst begin
          t = x; x = y; y = t;
        #pragma xev tgen end
        #pragma xev tgen trans exp src(`square(x)`) dst(`x * x`)
        #pragma xev tgen trans exp src(`x * 4`) dst(`4 * x`)
        #pragma xev tgen src begin
          while (x) { xev_exec(b); }
        #pragma xev tgen end dst begin
          again: if (x) { xev_exec(b); goto again; }
        #pragma xev tgen end
        #pragma xev tgen src begin
          for (i = 0; i < 2; i++) { xev_exec(b); }
        #pragma xev tgen end dst begin
          i = 0; xev_exec(b); i = 1; xev_exec(b); i = 2;
        #pragma xev tgen end
        }
        """,
    )
    workspace.write(
        "a.c",
        """
        #include <stdio.h>
        #define SWAP(a, b) do { int s_ = a; a = b; b = s_; } while (0)
        #define N K + 2
        #define SHARE(x) 1000 / x
        int square(int x) { return x * x; }
        int main(void) {
          int k, K = 1, a[4], v = 5;
          /* Fill. */
        #pragma xev down
          for (k = 0; k < 4; k++)
            a[k] = (k + k) * (k + K); /* kept */
          if (K) SWAP(a[0], a[3]); else K = 2;
        #pragma omp parallel num_threads(2)
        #pragma omp single
          SWAP(a[1], a[2]);
          if (!K)
        #ifdef OTHER
            SWAP(a[0], a[1]);
        #else
            SWAP(a[0], a[2]);
        #endif
          for (k = 0; k < 2; k++) { int v = a[k]; a[3] += v; }
          while (v < 9) { v++; while (k < v) k += 3; }
          printf("%d %d %d %d %d %d\\n", a[0], a[3], v, k, square(N), N * 4);
          printf("%d %d\\n", SHARE(square(v)), SHARE(v + v));
          return 0;
        }
        """,
    )
    output = workspace.transformed("a.c", "-r", "r.c", builds=[(), ("-DOTHER",)])
    for piece in ("/* Fill. */", "k = 4 - 1; k >= 0; k--", "(2 * k) * (k + K); /* kept */", "t = a[0];"):
        assert piece in output
    assert re.search(r"omp single\s+\{", output)
    assert "SHARE((v * v)), SHARE(v + v)" in output
    assert "(N) * (N), N * 4" in output and "goto again2;" in output and "k = 1;" in output


@pytest.mark.parametrize("type", ["real*8", "real(8)", "real, save ::"])
def test_changed_type_is_spaced_as_usual(workspace, type):
    workspace.write("r.f90", program("@list(r) exp\n" + rule("real r", f"{type} r")))
    workspace.write("a.f90", program("real a(2)"))
    workspace.drive("dst", "-r", "r.f90", "-t", "a.f90")
    assert workspace.read("dst/a.f90") == program(f"{type} a(2)")
