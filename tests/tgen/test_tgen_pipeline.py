import pytest
from by_example import LOOP_INV, program, rule, squeezed, swap
from lxml import etree

from xevolver.cli.pipes import xml2src, xsltexec
from xevolver.cli.tgen import xev_modgen, xevparse, xevtgen, xevunparse

DECLARATIONS = """\
subroutine s(a,  n, *)
  use m, only: p, q => r, operator(+)
  ! The arrays.
  real(8), intent(in), dimension(n) :: a, b(2, 0:n)  ! Both.
  integer  n, z /1/
  character(len=3) :: c*4, d(2)*5, e = 'x'
  character f*2, g*(*)
  real, pointer, contiguous :: w(:) => null()
  real, save :: co(3)[*], v(2) = [1, 2]
  integer, parameter, private :: k = 0
  pointer (address, target)
  enum, bind(c)
    enumerator :: red = 1, green
  end enum
entry t(n)
end
"""
SHEET = '<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">{}</xsl:stylesheet>'


def succeed(workspace, command, *arguments, stdin=None):
    result = workspace.invoke(command, *arguments, stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def parsed(workspace, name, text):
    workspace.write(name, text.encode())
    succeed(workspace, xevparse, name, "p.xml")
    assert succeed(workspace, xevunparse, "p.xml", "-") == text
    return etree.parse("p.xml")


def piped(workspace, sheet):
    workspace.write("q.xml", succeed(workspace, xsltexec, sheet, stdin=workspace.read("p.xml")).encode())
    assert etree.parse("q.xml").xpath("/*/*/xev_pragma/*/xev_clause/@name")[:3] == ["xev", "xevparse", "info"]
    text = succeed(workspace, xevunparse, "q.xml", "-")
    assert succeed(workspace, xml2src, stdin=workspace.read("q.xml")) == text
    return text


def compiled(workspace, rules, name="r"):
    workspace.write(f"{name}.f90", program(rules))
    succeed(workspace, xevparse, f"{name}.f90", f"{name}.xml")
    succeed(workspace, xevtgen, f"{name}.xml", f"{name}.xsl")


def test_declared_names_are_shaped_like_expressions(workspace):
    root = parsed(workspace, "a.f90", DECLARATIONS)
    first = root.find(".//SgVariableDeclaration")
    assert [part.tag for part in first][:4] == [
        "modifier_list",
        "SgTypeFloat",
        "SgVarRefExp",
        "SgPntrArrRefExp",
    ]
    assert first.xpath("modifier_list/*/@name") == ["intent(in)", "dimension"]
    assert root.xpath("//SgVariableDeclaration/SgAssignOp/SgVarRefExp/@name") == ["e", "k", "red"]
    assert root.xpath("//SgFunctionParameterList/SgVarRefExp/@name") == ["a", "n", "*", "n"]
    assert root.xpath("//SgUseStatement/SgVarRefExp/@name") == ["p", "operator(+)"]


def test_reshaped_tree_holds_all_that_the_text_does(workspace):
    root = parsed(workspace, "a.f90", DECLARATIONS)
    for name in root.xpath("//SgVarRefExp[@name = 'n' or @name = 'p']"):
        name.set("name", name.get("name") * 2)
    etree.strip_attributes(root, "text")
    root.write("p.xml")
    expected = DECLARATIONS
    for old, new in {" n,": " nn,", "(n)": "(nn)", ":n": ":nn", " p,": " pp,"}.items():
        expected = expected.replace(old, new)
    expected = expected.replace("intent(in), dimension(nn)", "dimension(nn), intent(in)")
    expected = expected.replace("parameter, private", "private, parameter")
    assert squeezed(succeed(workspace, xevunparse, "p.xml", "-")) == squeezed(expected)


def test_words_keep_their_case(workspace):
    root = parsed(workspace, "a.f90", program("!$xev(.) Hot(F(x)) BEGIN\nu = 1\n!$xev {\nv = 1\n!$xev }"))
    first, second = root.xpath("//SgBasicBlock/xev_pragma")
    assert first.xpath(".//@name") == ["xev", ".", "Hot", "F", "x", "BEGIN"]
    assert (first.find("xev_target"), len(second.find("xev_target"))) == (None, 1)


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("a.f90", ["  !testdir$ a &", "  !testdir$ & b", "  !$OMP do ! it's", "  !$Two x", "!$XEVPP c"]),
        ("a.f", ["ctestdir$ a b", "c$OMP do ! it's", "*$two x", "C$XEVPP", "C$XEVPP& c"]),
    ],
)
def test_other_sentinels(workspace, monkeypatch, name, lines):
    monkeypatch.setenv("XEVTOOLSDIR", "home")
    workspace.write("home/xevparse.toml", 'prefixes = ["!$omp"]\nexact = ["!$two x"]')
    root = parsed(workspace, name, "\n".join([*lines, "!$acc loop", "!$two y", "      u = 1", "      end\n"]))
    names = "xev testdir a b xev string_pragma xev string_pragma xev xevpp c"
    assert root.xpath("//xev_target//xev_clause/@name") == names.split()
    assert root.xpath("//xev_target//xev_string/@value")[0][1:] == "$OMP do ! it's"


def test_rules_match_and_write_other_sentinels(workspace):
    workspace.write("xevparse.toml", 'version = 1\nprefixes = ["!$omp", "!$acc"]\n[renamed]\n"!$my" = "mine"')
    compiled(workspace, rule("!$omp  barrier\n!$my wait(1)", "!$acc  wait, x\n!$my done('a,b  c')"))
    parsed(workspace, "a.f90", program("  !$omp  barrier\n  !$my wait(1)\n  !$omp flush\n  u = 1"))
    assert piped(workspace, "r.xsl") == program(
        "  !$acc  wait, x\n  !$my done('a,b  c')\n  !$omp flush\n  u = 1"
    )


@pytest.mark.parametrize(
    "text", ["exact = 1", "prefixes = ['omp']", "version = 2", "[", "renamed = {'!a' = 1}"]
)
def test_bad_configuration(workspace, text):
    workspace.write("c.toml", text)
    workspace.write("a.f90", program("u = 1"))
    result = workspace.invoke(xevparse, "a.f90", "p.xml", "--config", "c.toml")
    assert (result.exit_code, result.stderr[:7]) == (1, "c.toml:")


def test_pipeline_makes_one_pass(workspace):
    compiled(workspace, rule("call f", "!$xev loop unroll(2)\ncall g"))
    parsed(workspace, "a.f90", program("real  ::  u(2)\ncall f"))
    assert piped(workspace, "r.xsl") == program("real  ::  u(2)\n!$xev loop unroll(2)\ncall g")


@pytest.mark.parametrize("word", ["import", "include"])
def test_stylesheet_that_takes_in_rules_by_example(workspace, word):
    compiled(workspace, "@var(x) exp\n" + swap("x + x", "2*x"))
    compiled(workspace, "@var(x) exp\n" + swap("f(x)", "f(x + 1)"), "s")
    own = '<xsl:template match="SgIntVal[@value = 2]"><SgVarRefExp name="two"/></xsl:template>'
    workspace.write("own.xsl", SHEET.format(f'<xsl:{word} href="r.xsl"/><xsl:{word} href="s.xsl"/>{own}'))
    parsed(workspace, "a.f90", program("u = f(v + v)"))
    assert workspace.drive("dst", "-r", "own.xsl", "-t", "a.f90").exit_code == 0
    assert piped(workspace, "own.xsl") == workspace.read("dst/a.f90")
    assert squeezed(workspace.read("dst/a.f90"))[1] == "u=f(two*v+1)"


def test_dotted_modules_and_submodules(workspace, monkeypatch):
    monkeypatch.setenv("XEVTOOLSDIR", "home")
    workspace.write("b.f90", program("!$xev module b dynamic begin\n!$xev use(x, .top)\n!$xev end"))
    workspace.write(
        "x.f90", program("!$xev module x dynamic begin\n!$xev use(.a.b)\n" + swap("1", "2") + "@end")
    )
    workspace.write("top.f90", program(swap("2", "3")))
    succeed(workspace, xevparse, "b.f90", "home/modules/a/b/b.xml")
    succeed(workspace, xevparse, "x.f90", "home/modules/a/b/x/x.xml")
    workspace.write("a.f90", program("!$xev use(a.b)\nu = 1"))
    assert "b.xml:3:1: error: there is no module top" in workspace.failure("dst", "-t", "a.f90")
    succeed(workspace, xev_modgen, "top.f90", "top/top.xmod")
    assert workspace.drive("dst", "-t", "a.f90").exit_code == 0
    assert "u = 3" in workspace.read("dst/a.f90")


@pytest.mark.parametrize("name", ["loop/loop.drs", "loop/loop.xml"])
def test_xevdrs_script_is_not_run(workspace, name):
    workspace.write(name, "<xevdrs_program/>")
    workspace.write("a.f90", program("!$xev use(loop)\nu = 1"))
    assert "xevdriver --script" in workspace.failure("dst", "-t", "a.f90")


@pytest.mark.parametrize("folder", [".", "dst"])
def test_trace_beside_the_source_or_the_output(workspace, folder):
    workspace.write("r.f90", LOOP_INV)
    workspace.write("a.f90", program("!$xev loop inv\ndo k = 1, 2\nend do"))
    assert workspace.drive("dst", "-r", "r.f90", "-t", "a.f90", "--trace", folder).exit_code == 0
    assert workspace.read(f"{folder}/a.f90.trace/a_1.f90") == workspace.read("dst/a.f90")
