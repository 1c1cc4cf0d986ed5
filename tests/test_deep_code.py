"""A sum of 2,000 terms and an else-if chain of 500 arms go through every command."""

import subprocess

import pytest
from conftest import CHECKED
from deep import ARMS, TERMS, deep_program, expected_values, with_shallow_sums
from programs import stylesheet

from xevolver.cli import pipes, tgen
from xevolver.cli.xevolver import xevolver

pytestmark = pytest.mark.parametrize("suffix", [".f90", ".c"])
RULES = {".f90": "program rules\n{}end\n", ".c": "void rules(void) {{\n{}}}\n"}
SENTINELS = {".f90": "!$xev", ".c": "#pragma xev"}


def source(workspace, suffix, directive=""):
    return workspace.write(f"deep{suffix}", deep_program(suffix, directive)).name


def output(workspace, command, *arguments, stdin=None):
    result = workspace.invoke(command, *arguments, stdin=stdin)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def transformed(workspace, name, *options):
    """The output's text, once it has printed the right values. Run-time checks take long to compile here."""
    result = workspace.drive("dst", "-t", name, *options)
    assert result.exit_code == 0, result.stderr
    text, is_c = workspace.read(f"dst/{name}"), name.endswith(".c")
    built = workspace.write(f"built/{name}", (text if is_c else with_shallow_sums(text)).encode())
    compiler = ["gcc"] if is_c else ["gfortran", "-ffree-line-length-none"]
    subprocess.run([*compiler, *CHECKED, built, "-o", "app"], check=True)
    printed = subprocess.run(["./app"], check=True, capture_output=True, env={"OMP_NUM_THREADS": "2"}).stdout
    assert list(map(int, printed.split())) == expected_values(is_c)
    return text


def test_the_filters_keep_it(workspace, suffix):
    name = source(workspace, suffix)
    workspace.write("same.xsl", stylesheet("", "NoSuchElement"))
    xml = output(workspace, pipes.src2xml, name)
    xml = output(workspace, pipes.xsltexec, "same.xsl", stdin=output(workspace, pipes.xmlrebuild, stdin=xml))
    assert output(workspace, pipes.xml2src, stdin=xml) == workspace.read(name)
    assert output(workspace, pipes.xml2src, "--reformat", stdin=xml).lower().count("else if") == ARMS - 1
    output(workspace, tgen.xevparse, name, "parsed.xml")
    output(workspace, tgen.xevunparse, "parsed.xml", f"back{suffix}")
    assert workspace.read(f"back{suffix}") == workspace.read(name)


def test_query_sees_all_of_it(workspace, suffix):
    found = output(workspace, xevolver, "query", "//SgIfStmt", source(workspace, suffix))
    assert len(found.splitlines()) == ARMS


def test_a_stylesheet_reaches_its_depths(workspace, suffix):
    swap = '<xsl:copy><xsl:apply-templates select="*[2]"/><xsl:apply-templates select="*[1]"/></xsl:copy>'
    workspace.write("swap.xsl", stylesheet(swap, "SgMultiplyOp"))
    text = transformed(workspace, source(workspace, suffix), "-r", "swap.xsl")
    assert f"+2*{ARMS - 1}" in text.replace(" ", "")


def test_a_rule_by_example_fires_at_every_level(workspace, suffix):
    lines = ("var(x, y) exp", "trans exp src(`x + y`) dst(`x - (-y)`)")
    rules = RULES[suffix].format("".join(f"{SENTINELS[suffix]} tgen {line}\n" for line in lines))
    workspace.write(f"rules{suffix}", rules)
    text = transformed(workspace, source(workspace, suffix), "-r", f"rules{suffix}")
    assert text.count("(-") >= TERMS + ARMS - 1


def test_a_rule_is_drafted_from_an_edit_in_it(workspace, suffix):
    name = source(workspace, suffix)
    workspace.write(f"after{suffix}", workspace.read(name).replace(f"+ {TERMS - 2} +", "+ 7777 +"))
    output(workspace, tgen.xevtgen, "--from", name, f"after{suffix}", f"rules{suffix}")
    assert "7777" in workspace.read(f"rules{suffix}")


def test_its_loop_is_unrolled(workspace, suffix):
    text = transformed(workspace, source(workspace, suffix, "loop unroll(2) at(i)"))
    assert text.count(f"== {ARMS - 1})") == 3


def test_loop_auto_takes_it(workspace, suffix):
    assert "xev" not in transformed(workspace, source(workspace, suffix, "loop auto"))


def test_a_system_takes_it(workspace, suffix):
    system, directive = ("cpu", "omp parallel") if suffix == ".c" else ("gpu", "acc parallel")
    assert directive in transformed(workspace, source(workspace, suffix), "--auto", "--system", system)


def test_it_is_explained(workspace, suffix):
    name = source(workspace, suffix)
    line = workspace.read(name).partition("j = 2")[0].count("\n") + 1
    assert "parallel:   yes" in output(workspace, xevolver, "explain", f"{name}:{line}")
