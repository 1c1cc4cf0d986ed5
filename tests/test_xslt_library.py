"""The original's library: each program is compiled and run before and after, from the driver and the pipe."""

import re

import pytest
from programs import AFTER_TAG

from xevolver.cli.pipes import src2xml, xml2src, xsltexec

SHEET = """\
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
    xmlns:exslt="http://exslt.org/common">
  <xsl:import href="../../../lib/libCHiLL.xsl"/>
  <xsl:output method="xml" encoding="UTF-8"/>
  {}
</xsl:stylesheet>
"""
PROGRAM = """\
program p
  implicit none
  integer, parameter :: width = 3
  integer :: a(7, 7, 7), b(0:20), c(0:20), i, j, k, n
  n = 7
  a = 0
  b = 1
  c = 2
{}
  print *, a, b, c
end program p
"""
TAG = "  !$xev loop_tag\n"
NEST = f"""{TAG}\
  do k = 1, n
    do j = 1, n
      do i = 1, n
        ! Each point once.
        a(i, j, k) = a(i, j, k) + i + 10*j + 100*k
      end do
    end do
  end do"""
FIRST = "  do i = 1, n\n    b(i) = 3*i\n  end do\n"
SECOND = "  do i = 1, n\n    c(i) = b(i) + 1\n  end do"
SKEWED = f"{TAG}do j = 2, n\n do i = 1, n - 1\n  a(i, j, 1) = a(i + 1, j - 1, 1) + i\n end do\nend do"


def call(mode, select=".", **parameters):
    given = "".join(f'<xsl:with-param name="{n}" select="{v!r}"/>' for n, v in parameters.items())
    return f'<xsl:apply-templates select="{select}" mode="{mode}">{given}</xsl:apply-templates>'


def template(body, mode=None, match="*"):
    return f'<xsl:template match="{match}"' + f' mode="{mode}"' * bool(mode) + f">{body}</xsl:template>"


def chain(*steps):
    """Each step is a mode and its parameters, applied to the result of the one before."""
    text, select = "", "."
    for number, (mode, parameters) in enumerate(steps):
        text += f'<xsl:variable name="s{number}">{call(mode, select, **parameters)}</xsl:variable>'
        select = f"exslt:node-set($s{number})"
    return text + f'<xsl:copy-of select="{select}"/>'


def hooks(transformation, move=None):
    return (
        template(call("xevFindDirective", directiveName="xev loop_tag"), "xevInitHook")
        + template(move or call("xevGoToHere"), "xevMoveHook")
        + template(transformation, "xevTransformationHook")
    )


def in_2014_style(body):
    return template(body, match=AFTER_TAG)


def prepare(workspace, code, templates):
    workspace.write("a.f90", PROGRAM.format(code))
    workspace.write("r.xsl", SHEET.format(templates))


def piped(workspace, name="a.f90"):
    return workspace.invoke(xsltexec, "r.xsl", stdin=workspace.invoke(src2xml, name).stdout_bytes)


def both_ways(workspace, code, templates):
    """The driver's output. The pipe's differs only in keeping the directive."""
    prepare(workspace, code, templates)
    output = workspace.transformed("a.f90", "-r", "r.xsl")
    tree = piped(workspace)
    assert tree.exit_code == 0, tree.stderr
    kept = workspace.invoke(xml2src, stdin=tree.stdout_bytes).stdout
    assert re.sub(r" *!\$xev.*\n", "", kept) == output
    return output


def indices(output):
    return " ".join(re.findall(r"^ *do (\w+) =", output, re.M))


@pytest.mark.parametrize(
    ("mode", "parameters", "loops", "text"),
    [
        ("xevLoopUnroll", {"loopName": "I", "factor": "4"}, "k j i i", "a(i+3,j,k)="),
        ("chillUnroll", {"loopName": "j", "factor": 2, "surplus": 1}, "k j i j i", "a(i,j+1,k)="),
        ("chillUnrollJam", {"loopName": "k", "factor": 4}, "k j i k j i", "a(i,j,k+3)="),
        ("xevLoopInterchange", {}, "j k i", "!Eachpointonce."),
        ("chillPermute", {"firstLoop": 3, "secondLoop": 1, "thirdLoop": "2"}, "i k j", ""),
        ("chillPermute", {"firstLoop": "j", "secondLoop": "k"}, "j k i", ""),
        ("xevLoopTile", {"size1": 2, "size2": 3}, "k_tile j_tile k j i", "min(j_tile+2,n)"),
        ("chillTile", {"size1": 2, "size2": 3}, "k_tile j_tile k j i", "min(k_tile+1,n)"),
        ("xevLoopStripMining", {"size": 4}, "k_strip k j i", "min(k_strip+3,n)"),
        ("xevLoopReversal", {}, "k j i", "k=n,1,-1"),
        ("xevLoopCollapse", {"firstLoop": "k", "secondLoop": "j"}, "kj_all i", ""),
        ("xevLoopCollapse", {"firstLoop": "k", "secondLoop": "i"}, "j ki_all", ""),
        ("xevApply", {"rule": "loop peel(1)", "loopName": "i"}, None, "a(1,j,k)="),
    ],
)
def test_modes_through_the_hooks(workspace, mode, parameters, loops, text):
    output = both_ways(workspace, NEST, hooks(call(mode, **parameters)))
    assert loops is None or indices(output) == loops
    assert text in output.replace(" ", "")


@pytest.mark.parametrize(
    ("mode", "parameters", "loops"),
    [
        ("chill_unroll_jam", {"max": 4, "var": "k"}, "k j i k j i"),
        ("chill_unroll", {"max": 2, "var": "i"}, "k j i i"),
        ("loop_unroll", {"max": 2, "var": "i"}, "k j i i"),
        ("loop_interchange", {"loopName": "j"}, "k i j"),
        ("loop_tile", {"loopName": "i", "start": "1", "end": "n", "size": "width + 1"}, "i_strip k j i"),
        ("chill_tile", {"loopName": "k", "start": "1", "end": "n", "size": "2"}, "k_strip k j i"),
        ("loop_collapse", {"firstLoop": "j", "secondLoop": "i"}, "k ji_all"),
        ("chill_permute", {"firstLoop": 2, "secondLoop": 3, "thirdLoop": 1}, "j i k"),
    ],
)
def test_modes_of_2014(workspace, mode, parameters, loops):
    assert indices(both_ways(workspace, NEST, in_2014_style(call(mode, **parameters)))) == loops


THREE = "do i = 1, n\n b(i) = i\n c(i) = 2*i\n a(i, 1, 1) = 3*i\nend do"
BRANCH = "do i = 1, n\n if (n > 9) then\n  b(i) = i\n else\n  b(i) = -i\n end if\n c(i) = b(i)\nend do"
WHILE = "up: do while (n > 0)\n n = n - 1\n if (n == 0) cycle\n if (n < -2) exit up\n b(n) = n\nend do up"
TILED = """\
do k = 1, floor(real(n - 1)/2)*2 + 1, 2
  do j = max(1, k), min(n, k + 1)
    b(j) = b(j) + j
  end do
end do"""


@pytest.mark.parametrize(
    ("mode", "code", "loops", "text"),
    [
        *(
            (mode, THREE, "i i i", "")
            for mode in ("xevLoopFission", "chillSplit", "loop_fission", "chill_split")
        ),
        ("xevLoopReversal", "do i = 1, 10, 2\n b(i) = i\nend do", "i", "i = 9, 1, -"),
        ("xevLoopUnswitching", BRANCH, "i i", "else\n"),
        ("xevLoopInversion", WHILE, "", "if (n > 0) then"),
        ("xevLoopUnrollUndo", "do i = 1, n, 2\n b(i) = c(i)\n b(i+1) = c(i+1)\nend do", "i", "b(i) ="),
        ("xevLoopTileUndo", TILED, "j", ""),
    ],
)
def test_what_the_original_got_wrong(workspace, mode, code, loops, text):
    output = both_ways(workspace, TAG + code, hooks(call(mode)))
    assert indices(output) == loops
    assert text in output


@pytest.mark.parametrize("mode", ["xevLoopFusion", "chillFuse", "loop_fusion", "chill_fuse"])
def test_fusion_takes_the_adjacent_loop(workspace, mode):
    code = f"do j = 1, 2\n c(j) = 9\nend do\n{FIRST}{TAG}{SECOND}"
    assert indices(both_ways(workspace, code, hooks(call(mode)))) == "j i"


def test_fusion_when_the_stylesheet_deletes_the_first_loop(workspace):
    second = "SgFortranDo[preceding-sibling::*[2]/SgPragma]"
    nth = call("xevFindNthDirective", directiveName="xev loop_tag", N=2)
    moves = template(call("xevLoopFusion"), "xevMoveHook")
    templates = in_2014_style("") + template(nth, match=second) + moves
    assert indices(both_ways(workspace, TAG + FIRST + SECOND, templates)) == "i"


def test_fusion_tells_loops_from_one_line_apart(workspace):
    workspace.write("a.f90", PROGRAM.format(f"!$xev loop fission\n{THREE}\n{TAG}{SECOND}"))
    deletes = template("", match="SgFortranDo[following-sibling::*[1]/SgPragma]")
    workspace.write("r.xsl", SHEET.format(deletes + in_2014_style(call("loop_fusion"))))
    assert indices(workspace.transformed("a.f90", "-r", "r.xsl")) == "i i i"


def test_a_users_own_mode_finds_a_loop_in_an_earlier_result(workspace):
    copy = '<xsl:copy><xsl:copy-of select="@*"/><xsl:apply-templates mode="find"/></xsl:copy>'
    inner = "SgFortranDo[SgAssignOp/SgVarRefExp/@name = 'i']"
    templates = (
        in_2014_style(chain(("chill_unroll_jam", {"max": 4, "var": "k"}), ("find", {})))
        + template(copy, "find")
        + template(call("chill_unroll", max=2, var="i"), "find", inner)
    )
    output = both_ways(workspace, NEST, templates)
    assert indices(output) == "k j i i k j i"
    assert "a(i+1,j,k+3)=" in output.replace(" ", "")


@pytest.mark.parametrize(
    ("first", "loop", "loops"),
    [
        (("xevLoopInterchange", {}), "k", "j k_strip k i"),
        (("xevLoopInterchange", {}), "j", "j_strip j k i"),
        (("xevLoopTile", {"size1": 2, "size2": 2}), "j_tile", "k_tile j_tile_strip"),
        (("xevLoopStripMining", {"size": 2}), "k_sm", "k_strip_strip"),
    ],
)
def test_a_movement_sees_the_loops_of_an_earlier_result(workspace, first, loop, loops):
    move = chain(first, ("xevGoToLoop", {"loopName": loop}))
    assert indices(both_ways(workspace, NEST, hooks(call("xevLoopStripMining", size=2), move))).startswith(
        loops
    )


def test_tiling_one_loop_after_another(workspace):
    steps = (("loop_tile", {"loopName": index, "size": "4"}) for index in "ij")
    assert indices(both_ways(workspace, NEST, in_2014_style(chain(*steps)))) == "j_strip i_strip k j i"


def test_jamming_after_an_inner_unroll(workspace):
    steps = (
        ("chillUnroll", {"loopName": "i", "factor": 3}),
        ("chillUnrollJam", {"loopName": "j", "factor": 2}),
    )
    assert "a(i+2,j+1,k)=" in both_ways(workspace, NEST, hooks(chain(*steps))).replace(" ", "")


def test_skewing_makes_an_interchange_legal(workspace):
    move = chain(("xevGoToLoop", {"loopName": "i"}), ("xevLoopInterchange", {}))
    assert indices(both_ways(workspace, SKEWED, hooks(call("xevLoopSkewing", index="j"), move))) == "i j"


def test_skewing_a_marked_inner_loop(workspace):
    code = SKEWED.removeprefix(TAG).replace(" do i", TAG + " do i")
    assert "a(i-j,j,1)=" in both_ways(workspace, code, hooks(call("xevLoopSkewing", index="j"))).replace(
        " ", ""
    )


def test_renaming(workspace):
    code = f"{TAG}do i = 1, n\n b(I) = i\nend do"
    unrolled = chain(
        ("chillUnroll", {"loopName": "i", "factor": 2}), ("xevVarReplace", {"from": "i", "to": "j"})
    )
    assert indices(both_ways(workspace, code, hooks(unrolled))) == "j j"
    emitted = hooks(call("xevEmitVar", varName="k"), call("xevGoToVar", varName="i"))
    assert "b(k) = k" in both_ways(workspace, code, emitted)


def test_skipping_to_a_loop_extracts_it(workspace):
    code = f"{TAG}do j = 1, 1\n do i = 1, 0\n end do\n{FIRST}end do"
    move = call("xevSkipToNthLoop", loopName="i", N=2)
    output = both_ways(workspace, code, hooks(call("xevLoopReversal"), move))
    assert indices(output) == "i"
    assert "n, 1, -1" in output


def test_unnamed_templates_wait_for_the_init_hook_and_missing_hooks_erase_nothing(workspace):
    start = template(call("xevFindDirective", directiveName="xev loop_tag"), "xevInitHook")
    prepare(workspace, NEST, start + template("", match="SgFortranDo"))
    assert workspace.transformed("a.f90", "-r", "r.xsl") == workspace.read("a.f90")


def test_xalans_nodeset(workspace):
    prepare(workspace, NEST, hooks(chain(("xevLoopInterchange", {}))))
    sheet = workspace.read("r.xsl").replace("http://exslt.org/common", "http://xml.apache.org/xalan")
    workspace.write("r.xsl", sheet.replace("node-set", "nodeset"))
    assert indices(workspace.transformed("a.f90", "-r", "r.xsl")) == "j k i"


def test_rules_see_the_text_that_a_stylesheet_writes(workspace):
    shared = f"!$omp parallel do\n{call('chillUnroll', loopName='i', factor=2)}!$omp end parallel do"
    output = both_ways(workspace, TAG + FIRST, hooks(shared))
    assert output.count("!$omp parallel do") == output.count("!$omp end parallel do") == 2

    prepare(
        workspace, TAG + FIRST, hooks(f"n = n\nn = n\n{chain(('grow', {}), ('xevLoopReversal', {}))}") + GROW
    )
    assert re.match(
        r"a.f90:11:\d+: error: .*b\(i-1\)", workspace.failure("dst", "-t", "a.f90", "-r", "r.xsl")
    )


GROW = template(
    '<xsl:copy><xsl:copy-of select="@*|*[position() &lt; 4]"/>'
    '<SgBasicBlock><xsl:copy-of select="SgBasicBlock/*"/>c(i) = b(i-1)</SgBasicBlock></xsl:copy>',
    "grow",
    "SgFortranDo",
)


def test_unrolling_settles_for_separate_copies(workspace):
    templates = hooks(call("xevLoopUnroll", loopName="j", factor=2))
    assert indices(both_ways(workspace, SKEWED, templates)) == "j i i j i"
    assert re.match(r"a.f90:12:3: warning: .*; applied loop unroll\(2\) instead", piped(workspace).stderr)


def test_clauses_overrule_a_check(workspace):
    code = f"{TAG}do i = 1, n\n b(c(i) + i) = i\nend do"
    assert "n, 1, -1" in both_ways(workspace, code, hooks(call("xevLoopReversal", clauses="force")))


@pytest.mark.parametrize(
    ("code", "body", "message"),
    [
        (
            SKEWED,
            call("xevLoopInterchange"),
            "12:3: error: cannot apply xevLoopInterchange (loop interchange)",
        ),
        (SKEWED, call("chillUnrollJam", loopName="j", factor=2), "12:3: error: cannot apply chillUnrollJam"),
        (
            NEST,
            call("xevLoopStripMining", factor=4),
            "10:3: error: the mode xevLoopStripMining needs the par",
        ),
        (
            NEST,
            call("chillUnroll", loopName="m", factor=2),
            "10:3: error: chillUnroll: the target has no loop",
        ),
        (NEST, call("chillUnroll", loopName="i", factor="n"), "its factor must be an integer"),
        (
            NEST,
            call("loop_tile", loopName="i", size="n"),
            "10:3: error: loop_tile: its size, n, is not a const",
        ),
        (
            NEST,
            call("xevLoopSkewing", index="m"),
            "10:3: error: xevLoopSkewing: the target has no loop over m",
        ),
        (NEST, call("xevLoopTiled"), "no template has the mode xevLoopTiled"),
        (NEST, call("xevLoopFusion"), "10:3: error: xevLoopFusion needs a loop just before its target"),
        (FIRST + TAG + SECOND.replace("1, n", "2, n"), call("xevLoopFusion"), "the ranges differ"),
        (
            f"{TAG}n = 1",
            call("xevLoopReversal"),
            "10:1: error: xevLoopReversal (loop reverse): it needs a coun",
        ),
    ],
)
def test_refusals_are_located_in_the_source(workspace, code, body, message):
    prepare(workspace, code, hooks(body))
    error = workspace.failure("dst", "-t", "a.f90", "-r", "r.xsl")
    assert error.startswith("a.f90:")
    assert message in error
    result = piped(workspace)
    assert (result.exit_code, result.stdout) == (1, "")
    assert error.startswith(result.stderr)


def test_labelled_loops_in_fixed_form(workspace):
    lines = ["INTEGER A(7)", "DO 10 I = 1, 7", "A(I) = I", "IF (I .EQ. 2) GOTO 10", "A(I) = -I"]
    text = "".join(f"      {line}\n" for line in lines).replace("      DO", "C$xev loop_tag\n      DO")
    workspace.write("a.f", f"{text}   10 CONTINUE\n      PRINT *, A, I\n      END\n".encode())
    workspace.write("r.xsl", SHEET.format(hooks(call("chillUnroll", loopName="i", factor=3))))
    assert "A(I+2)" in workspace.transformed("a.f", "-r", "r.xsl").replace(" ", "")
    workspace.invoke(xml2src, "piped.f", stdin=piped(workspace, "a.f").stdout_bytes)
    assert "A(I+2)" in workspace.read("piped.f").replace(" ", "")
    assert workspace.printed("piped.f") == workspace.printed("a.f")


IN_C = """\
#include <stdio.h>
int main(void) {
  int a[7][7] = {{0}}, sum = 0;
#pragma xev loop_tag
  for (int i = 0; i < 7; i++)
    for (int j = 0; j < 7; j++)
      a[i][j] += i + 10*j;
  for (int i = 0; i < 49; i++) sum += i*a[i/7][i%7];
  printf("%d\\n", sum);
}
"""


@pytest.mark.parametrize("text", ["", "sum = 0;"])
def test_c(workspace, text):
    steps = ("xevLoopInterchange", {}), ("chillUnroll", {"loopName": "i", "factor": 2})
    workspace.write("a.c", IN_C)
    workspace.write("r.xsl", SHEET.format(hooks(chain(*steps) + text)))
    assert "a[i+1][j]" in workspace.transformed("a.c", "-r", "r.xsl").replace(" ", "")
    workspace.invoke(xml2src, "piped.c", stdin=piped(workspace, "a.c").stdout_bytes)
    assert "a[i+1][j]" in workspace.read("piped.c").replace(" ", "")
    assert workspace.printed("piped.c") == workspace.printed("a.c")


def test_fusion_in_c_sees_the_cpp_lines_on_the_directive(workspace):
    loop = "  for (int i = 0; i < 7; i++) a[i][0] += i;\n"
    source = IN_C.replace("#pragma", loop + "/* The second. */\n#pragma")
    workspace.write("r.xsl", SHEET.format(hooks(call("xevLoopFusion"))))
    workspace.write("a.c", source)
    output = workspace.transformed("a.c", "-r", "r.xsl")
    assert output.count("for (") == 3
    workspace.write("a.c", source.replace("/* The second. */", "#define ONE 1"))
    assert "cannot move across this line" in workspace.failure("dst", "-t", "a.c", "-r", "r.xsl")
