"""Source text and file names are data, and a stylesheet can neither write nor reach the network."""

import json
import re
import socket
from pathlib import Path

import pytest
from builds import run
from programs import STYLESHEET, squares, stylesheet

from xevolver.cli.pipes import src2xml, xml2src, xsltexec

NAMES = [
    "$(touch hit)",
    "`touch hit`",
    "a'; touch hit; '",
    'a"; touch hit; "',
    "a\ntouch hit",
    "-ohit",
    "@hit",
]
NAMES += ["a b é", "%s%n{0}", "a'] | x['", "<a>&b;", "a#b?c%41", "*", "a\\b", "\udce9"]
PROGRAM_C = """
    #include <stdio.h>
    #include "size.h"
    int main(void) {
      count a[N], sum = 0;
    #pragma xev loop unroll(tune(2, 3))
      for (count i = 0; i < N; i++) sum += a[i] = i;
      printf("%d '$(touch hit)'\\n", sum);
    }
"""
HEADER = "#include <stddef.h>\ntypedef int count;\n#define N 7\n"


@pytest.fixture(autouse=True)
def nothing_is_hit(workspace, monkeypatch):
    (workspace.folder / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(workspace.folder / "tmp"))
    monkeypatch.setenv("XEV_TIMING_LOCK", str(workspace.folder / "lock"))
    yield
    assert not list(workspace.folder.rglob("hit"))


@pytest.mark.parametrize("name", NAMES, ids=ascii)
def test_names_in_the_driver_and_the_pipes(name, workspace):
    workspace.write("plain/size.h", HEADER)
    workspace.write(f"{name}/size.h", HEADER)
    workspace.write(f"{name}/inner.xsl", STYLESHEET.format(templates=""))
    sheet = workspace.write(
        f"{name}/{name}.xsl", STYLESHEET.format(templates="").replace("identity", "inner")
    )
    for suffix, text in ((".f90", squares()), (".c", PROGRAM_C)):
        workspace.write(f"plain/a{suffix}", text)
        source = workspace.write(f"{name}/{name}{suffix}", text)
        assert workspace.drive("expected", "-t", f"plain/a{suffix}").exit_code == 0
        result = workspace.drive("dst", f"--target=./{name}/{source.name}", "-r", sheet, "--diff")
        assert result.exit_code == 0, result.stderr
        assert workspace.read(f"dst/{source.name}") == workspace.read(f"expected/a{suffix}")
        tree = workspace.invoke(src2xml, "--", f"{name}/{source.name}").stdout_bytes
        tree = workspace.invoke(xsltexec, "--", f"{name}/{sheet.name}", stdin=tree).stdout_bytes
        assert workspace.invoke(xml2src, stdin=tree).stdout_bytes == source.read_bytes()


def test_names_in_builds(workspace, monkeypatch):
    name = "-ohit $(touch hit) '`touch hit` \udce9"
    workspace.write(f"{name}/src/{name}.c", PROGRAM_C)
    workspace.write(f"{name}/src/size.h", HEADER)
    system = "[system.s]\nbuild = 'gcc ./*.c -o app'\nrun = './app'\n"
    workspace.write(f"{name}/xev.toml", f"[project]\nsources = ['src']\n{system}")
    monkeypatch.chdir(f"./{name}")
    run("xevolver", "tune", "--system", "s", "--trials", "2")
    assert "since it was tuned" not in run("xevolver", "verify", "--system", "s")
    monkeypatch.chdir("src")
    run("xevcc", "gcc", "-MD", "-g", f"./{name}.c", "-o", "app")
    assert run("./app") == "21 '$(touch hit)'\n"
    run("xevolver", "shake", "--layouts=3", "--runs=1", "--cycle=64", "--", f"{name}.c")


def test_names_in_cmake(workspace):
    name = "it's a `touch hit` é"
    workspace.write(f"{name}/main.c", PROGRAM_C)
    workspace.write(f"{name}/more/size.h", HEADER)
    workspace.write(
        "CMakeLists.txt",
        f"""
        cmake_minimum_required(VERSION 3.20)
        project(p C)
        find_package(Xevolver REQUIRED)
        add_executable(app "{name}/main.c")
        target_include_directories(app PRIVATE "{name}/more")
        target_compile_definitions(app PRIVATE "LETTER='a'" "TEXT=\\"a b\\"")
        xevolver_transform(app)
        """,
    )
    run("cmake", "-B", "build", "-G", "Ninja", f"-DXevolver_DIR={run('xevolver', 'cmake-dir').strip()}")
    run("cmake", "--build", "build")
    assert run("build/app") == "21 '$(touch hit)'\n"
    assert any("more/size.h" in path.read_text() for path in Path("build").rglob("stamp.d"))


@pytest.mark.parametrize("name", ["a;touch hit;.f90", "a!=touch${IFS}hit .f90", "a\n\ttouch hit\n.f90"])
def test_a_depfile_holds_no_recipe(name, workspace):
    workspace.write(f"src/{name}", squares())
    assert "a depfile cannot name" in workspace.failure("dst", "-t", "src", "--depfile", "dst.d")


def test_a_folder_named_like_an_option_for_the_preprocessor(workspace):
    loop = "#pragma xev loop unroll(2)\nfor (size_t i = 0; i < n; i++) a[i] = 0;"
    workspace.write("@flags/main.c", f"#include <stddef.h>\nvoid f(int *a, size_t n) {{\n{loop}\n}}\n")
    workspace.write("flags", ". -MD -MF hit")
    assert workspace.drive("dst", "-t", "@flags/main.c").exit_code == 0


@pytest.mark.parametrize("name", ["trap", "trap.py", "'./trap.py'"])
def test_use_runs_no_python(name, workspace):
    for path in ("trap.py", "trap/trap.py", "trap/__init__.py", "trap/trap.drs", "src/trap.py"):
        workspace.write(path, "open('hit', 'w')")
    workspace.write("src/a.f90", f"!$xev use({name})\n{squares('trap trap')}")
    assert "a.f90:1:1: error:" in workspace.failure("dst", "-t", "src")


def test_a_directive_is_no_xpath(workspace):
    text = """xev it's "] | document('hit')"""
    workspace.write("a.f90", squares("""tag('"]|', "it's")"""))
    workspace.write("r.json", json.dumps({text: {"replace": "stop"}}))
    assert workspace.drive("dst", "-t", "a.f90", "-r", "r.json").exit_code == 0
    assert workspace.read("dst/a.f90") == workspace.read("a.f90")


WRITERS = [f'<{tag} href="{{}}">x</{tag}>' for tag in ("xsl:document", "e:document", "s:output")]
EXTENSIONS = (
    'xmlns:e="http://exslt.org/common" xmlns:s="http://icl.com/saxon" extension-element-prefixes="e s"'
)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("target", ["hit", "hit/below"])
def test_a_stylesheet_cannot_write(writer, target, workspace):
    workspace.write("a.f90", squares("loop_tag"))
    workspace.write("r.xsl", stylesheet(writer.format(target)).replace("version=", f"{EXTENSIONS} version="))
    assert re.search(r"r.xsl:\d+:\d+: error: ", workspace.failure("dst", "-t", "a.f90", "-r", "r.xsl"))


@pytest.mark.parametrize(
    "sheet",
    [
        stylesheet("""<xsl:copy-of select="document('URL')"/>"""),
        stylesheet(WRITERS[0].format("URL")),
        STYLESHEET.format(templates='<xsl:include href="URL"/>'),
        STYLESHEET.format(templates='<xsl:import href="URL"/>'),
        '<!DOCTYPE a SYSTEM "URL">' + stylesheet("&e;"),
        '<!DOCTYPE a [<!ENTITY e SYSTEM "URL">]>' + stylesheet("&e;"),
        '<!DOCTYPE a [<!ENTITY % e SYSTEM "URL">%e;]>' + stylesheet(""),
    ],
    ids=["document", "write", "include", "import", "dtd", "entity", "parameter entity"],
)
def test_a_stylesheet_cannot_reach_a_server(sheet, workspace):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        workspace.write("a.f90", squares("loop_tag"))
        workspace.write("r.xsl", sheet.replace("URL", f"http://127.0.0.1:{server.getsockname()[1]}/a.xsl"))
        assert "r.xsl:" in workspace.failure("dst", "-t", "a.f90", "-r", "r.xsl")
        with pytest.raises(BlockingIOError):
            server.accept()
    assert not Path("dst/a.f90").exists()
