import socket
from pathlib import Path

import pytest
from programs import NEST, STYLESHEET, squares, stylesheet

from xevolver.cli.pipes import src2xml, xml2src, xmlrebuild, xsltexec

GUARD = stylesheet("if (size(a) > 0) then\n<xsl:apply-imports/>end if")


def pipe(workspace, source, *stages):
    data = workspace.invoke(src2xml, source).stdout_bytes
    for command, *arguments in stages:
        result = workspace.invoke(command, *arguments, stdin=data)
        assert result.exit_code == 0, result.stderr
        data = result.stdout_bytes
    return data.decode()


def test_the_originals_pipeline(workspace):
    workspace.write("a.f90", squares("loop_tag"))
    workspace.write("guard.xsl", GUARD)
    assert "SgIfStmt" not in pipe(workspace, "a.f90", (xsltexec, "guard.xsl"))
    assert "<SgIfStmt " in pipe(workspace, "a.f90", (xsltexec, "guard.xsl"), (xmlrebuild,))
    assert pipe(workspace, "a.f90", (xsltexec, "guard.xsl"), (xml2src, "out.f90")) == ""
    assert "if (size(a) > 0) then\n" in workspace.read("out.f90")
    assert workspace.printed("out.f90") == workspace.printed("a.f90")


def test_pragma_options(workspace):
    workspace.write("a.f90", squares("loop_tag"))
    assert 'pragma="xev loop_tag"' in workspace.invoke(src2xml, "a.f90", "-rose:verbose", "-DX").stdout
    for off in (["-F0"], ["--check_fortran_pragma", "false"]):
        assert "SgPragma" not in workspace.invoke(src2xml, *off, "a.f90").stdout
    printing = workspace.invoke(src2xml, "-U1", "a.f90").stdout_bytes
    assert "!pragma xev loop_tag\n" in workspace.invoke(xml2src, stdin=printing).stdout


def test_named_encoding(workspace, monkeypatch):
    workspace.write("a.f90", "! é 漢\nend\n")
    monkeypatch.setenv("XEV_ENCODE", "ISO-8859-1")
    tree = workspace.invoke(src2xml, "a.f90").stdout_bytes
    assert b"ISO-8859-1" in tree.splitlines()[0]
    assert workspace.invoke(xml2src, stdin=tree).stdout == "! é 漢\nend\n"


def test_library_path(workspace, monkeypatch):
    workspace.write("a.f90", squares("loop_tag"))
    workspace.write("my lib/guard.xsl", GUARD)
    workspace.write("user.xsl", STYLESHEET.format(templates="").replace("identity.xsl", "../gone/guard.xsl"))
    assert "end if" in pipe(workspace, "a.f90", (xsltexec, "-L", "nowhere:my lib", "user.xsl"))
    monkeypatch.setenv("XEVXML_LIBRARY_PATH", "my lib")
    assert "end if" in workspace.transformed("a.f90", "-r", "user.xsl")


def test_stylesheets_and_python_rules_mix(workspace):
    workspace.write("a.f90", NEST.format(outer="!$xev loop unroll(2)", inner="!$xev loop_tag"))
    workspace.write("emit.xsl", stylesheet("!$xev loop unroll(3)\n<xsl:apply-imports/>"))
    output = workspace.transformed("a.f90", "-r", "emit.xsl")
    assert "a(i+2,j+1)" in output.replace(" ", "")
    assert "$xev" not in output


def test_a_copied_labelled_loop_gets_new_labels(workspace):
    source = b"      K = 0\nC$xev loop_tag\n      DO 10 I = 1, 4\n      IF (I .EQ. 2) GOTO 10\n"
    source += b"      K = I\n   10 CONTINUE\n      PRINT *, K\n      END\n"
    workspace.write("a.f", source)
    workspace.write("twice.xsl", stylesheet("<xsl:apply-imports/><xsl:apply-imports/>"))
    output = workspace.transformed("a.f", "-r", "twice.xsl")
    assert "GOTO 11" in output
    assert "$xev" not in output


def test_a_directive_that_no_template_matched_is_reported(workspace):
    workspace.write("a.f90", squares("loop_tag(2)"))
    workspace.write("guard.xsl", GUARD)
    result = workspace.drive("dst", "-t", "a.f90", "-r", "guard.xsl")
    assert "a.f90:5:3: warning: no stylesheet acted on `loop_tag(2)`" in result.stderr


def test_deep_trees(workspace):
    terms = " + &\n".join(" + ".join(["x"] * 20) for _ in range(100))
    arms = "".join(f"else if (k == {n}) then\n  k = 0\n" for n in range(500))
    source = f"x = {terms}\nif (k == -1) then\n{arms}end if\nend\n"
    workspace.write("deep.f90", source)
    workspace.write("same.xsl", STYLESHEET.format(templates=""))
    assert pipe(workspace, "deep.f90", (xsltexec, "same.xsl"), (xmlrebuild,), (xml2src,)) == source


TREE = '<SgSourceFile file="a.f90" lang="4" ofmt="2"><SgGlobal>\n{}</SgGlobal></SgSourceFile>'


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ("", "<stdin>:1:1: error: broken XML"),
        (TREE.format("<a>"), "<stdin>:2:"),
        (TREE.format("<SgNonsense/>"), "<stdin>:2:1: error: SgNonsense is not a Fortran statement"),
        ("<html/>", "<stdin>:1:1: error: the root element is html"),
        (
            '<!DOCTYPE a [<!ENTITY e SYSTEM "secret.txt">]>' + TREE.format("&e;"),
            "<stdin>:1:1: error: XML entities",
        ),
        ('<!DOCTYPE a SYSTEM "secret.dtd">' + TREE.format("&e;"), "<stdin>:2:1: error: XML entities"),
    ],
)
def test_bad_xml_leaves_the_output_file_alone(workspace, tree, message):
    workspace.write("secret.txt", "leak")
    workspace.write("secret.dtd", '<!ENTITY e "leak">')
    workspace.write("out.f90", "precious")
    result = workspace.invoke(xml2src, "out.f90", stdin=tree)
    assert result.exit_code == 1
    assert result.stderr.startswith(message)
    assert "leak" not in result.output
    assert workspace.read("out.f90") == "precious"


@pytest.mark.parametrize(
    "body",
    [
        '<x:document xmlns:x="http://exslt.org/common" xsl:extension-element-prefixes="x" '
        'href="written"><a/></x:document>',
        '<xsl:document href="written"><a/></xsl:document>',
        "<xsl:value-of select=\"document('entity.xml')\"/>",
        '<xsl:apply-templates select="."/>',
    ],
)
def test_a_stylesheet_cannot_write_files_expand_entities_or_run_for_ever(workspace, body):
    workspace.write("a.f90", squares("loop_tag"))
    workspace.write("entity.xml", '<!DOCTYPE a [<!ENTITY e SYSTEM "a.f90">]><a>&e;</a>')
    workspace.write("r.xsl", stylesheet(body))
    assert ":1: error: " in workspace.failure("dst", "-t", "a.f90", "-r", "r.xsl")
    assert not Path("written").exists()


def test_a_stylesheet_cannot_reach_the_network(workspace):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        url = f"http://127.0.0.1:{server.getsockname()[1]}/identity.xsl"
        workspace.write("a.f90", squares("loop_tag"))
        workspace.write("imports.xsl", stylesheet("").replace("identity.xsl", url))
        workspace.write("reads.xsl", stylesheet(f"<xsl:value-of select=\"document('{url}')\"/>"))
        for name in ("imports.xsl", "reads.xsl"):
            assert workspace.failure("dst", "-t", "a.f90", "-r", name).startswith(name)
        with pytest.raises(BlockingIOError):
            server.accept()
