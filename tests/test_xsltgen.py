import json
import shutil
from pathlib import Path

import pytest
from programs import NEST, squares

from xevolver.cli.pipes import src2xml, xml2src, xsltexec
from xevolver.cli.xsltgen import xsltgen


def through_pipe(workspace, name, definitions):
    workspace.write("r.xsl", workspace.invoke(xsltgen, stdin=json.dumps(definitions)).stdout_bytes)
    tree = workspace.invoke(xsltexec, "r.xsl", stdin=workspace.invoke(src2xml, name).stdout_bytes)
    assert tree.exit_code == 0, tree.stderr
    output = Path("out").with_suffix(Path(name).suffix)
    assert workspace.invoke(xml2src, output, stdin=tree.stdout_bytes).exit_code == 0
    return workspace.read(output)


def test_the_example_as_a_stylesheet_and_as_json(workspace):
    shutil.copytree(Path(__file__).parents[1] / "examples/chill", workspace.folder, dirs_exist_ok=True)
    output = workspace.transformed("matmul.f90", "-r", "jam.xsl")
    assert "c(i+1,j+3)=" in output.replace(" ", "")
    assert workspace.transformed("matmul.f90", "-r", "jam.json") == output
    kept = through_pipe(workspace, "matmul.f90", json.loads(workspace.read("jam.json")))
    assert kept.replace("  !$xev loop_tag\n", "") == output


def test_short_forms_run_in_alphabetical_order(workspace):
    workspace.write("a.f90", NEST.format(outer="!$xev t", inner=""))
    steps = {"xevLoopStripMining": {"size": 4.0}, "xevLoopInterchange": {}}
    assert "do i_strip = 1, n, 4" in through_pipe(workspace, "a.f90", {"xev t": steps})
    assert workspace.printed("out.f90") == workspace.printed("a.f90")


def test_text_is_escaped_and_goes_around_the_whole_result(workspace):
    tag = """say('a', "b")"""
    workspace.write("a.f90", squares(tag))
    texts = {"insert-before": """if (1 < 2) print '(a)', "<&>\"""", "insert-after": "a(10) = -a(10)"}
    definition = {**texts, "chillUnroll": {"loopName": "i", "factor": 4}}
    assert through_pipe(workspace, "a.f90", {f"xev {tag}": definition}).count("!$xev") == 1
    printed = workspace.printed("out.f90").split()
    assert (printed[0], printed[-1]) == (b"<&>", b"-100")


GUARDED = "program p\nk = 1\n#ifdef X\n!$xev t\n10 k = 2\n#endif\nif (k < 0) goto 20\n20 print *, k\nend\n"


@pytest.mark.parametrize(
    ("definition", "with_x"),
    [
        ({"replace": "k = 3", "xevLoopReversal": {}}, b"3"),
        ({"replace": ""}, b"1"),
        ({"insert-before": "print *, 0", "insert-after": "k = 5*k"}, b"0 10"),
        ({"insert-before": "k = 4", "replace": "k = k + 1", "insert-after": "k = 2*k"}, b"10"),
    ],
)
def test_text_stays_inside_its_conditional(workspace, definition, with_x):
    workspace.write("a.F90", GUARDED)
    output = through_pipe(workspace, "a.F90", {"xev t": definition})
    assert (output.count("\n10 "), output.count("!$xev t")) == (1, 1)
    assert workspace.printed("out.F90", "-DX").split() == with_x.split()
    assert workspace.printed("out.F90").split() == [b"1"]


def test_which_definition_fires(workspace):
    workspace.write("a.f90", NEST.format(outer="!$xev outer", inner="!$xev inner"))
    definitions = {
        "xev outer": {"target": "SgFortranDo", "insert-before": "! outer"},
        "xev inner": {"insert-before": "! any target"},
    }
    output = through_pipe(workspace, "a.f90", definitions)
    assert (
        output.index("! outer") < output.index("do j") < output.index("! any target") < output.index("do i")
    )
    hiding = {**definitions, "*": {"target": "SgFortranDo", "insert-after": "! every loop"}}
    output = through_pipe(workspace, "a.f90", hiding)
    assert (output.count("! every loop"), output.count("! outer")) == (2, 0)


def test_a_long_sum(workspace):
    source = "x = " + " + &\n".join(" + ".join(["x"] * 20) for _ in range(100)) + "\nend\n"
    workspace.write("a.f90", source)
    assert through_pipe(workspace, "a.f90", {"xev t": {"replace": ""}}) == source


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ('{\n"a": }', 1, "<stdin>:2:6: error: broken JSON"),
        ("[]", 2, "<stdin>:1:1: error: the JSON must be an object"),
        ('{"a": 1}', 1, "<stdin>:1:2: error: the definition of a must be an object"),
        ('{"a": {\n "m": {"p": {}}}}', 1, "<stdin>:2:8: error: p must be a string or a number"),
        ('{"a": {"rules": {}}}', 1, "<stdin>:1:8: error: rules must be an array"),
        ('{"a": {"insert_after": "x"}}', 1, "<stdin>:1:8: error: insert_after is neither a mode"),
        ('{"a": {"a b": {}}}', 1, "<stdin>:1:8: error: 'a b' cannot name a mode"),
        ('{"a": {"replace": "\\u0001"}}', 1, "<stdin>:1:8: error: XML cannot hold"),
    ],
)
def test_bad_json(workspace, text, status, message):
    result = workspace.invoke(xsltgen, stdin=text)
    assert (result.exit_code, result.stdout) == (status, "")
    assert result.stderr.startswith(message)
