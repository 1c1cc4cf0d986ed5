import pytest
from programs import squares, stylesheet

CONFIG = """\
version = 1

[project]
sources = ["src"]

[system.base]
extends = "cpu"
build = "gfortran *.f90 -o app"
run = "./app"
tags = { loop_tag = ["loop unroll(2)"], hot = "Loop_Tag" }

[system.mine]
extends = "base"
tags.loop_tag = ["loop unroll(5)"]

[system.more]
extends = "base"
tags.loop_tag = ["loop_tag", "loop unroll(3)"]

[system.idle.tags]
hot = []

[system.styled]
rules = ["rules/mark.xsl"]
"""


@pytest.fixture
def project(workspace):
    workspace.write("xev.toml", CONFIG)
    workspace.write("src/a.f90", squares("hot"))
    workspace.write("rules/mark.xsl", stylesheet("<xsl:apply-imports/>! marked", match="SgFortranDo"))
    return workspace


@pytest.mark.parametrize(("system", "stores"), [("base", 2), ("mine", 5), ("idle", 1), ("more", 8)])
def test_systems_extend_each_other_and_tags_name_tags(project, system, stores):
    result = project.drive("dst", "--system", system)
    assert (result.exit_code, result.stderr) == (0, "")
    assert project.read("dst/a.f90").count("    a(i") == stores
    assert "$xev" not in project.read("dst/a.f90")


def test_it_is_found_upwards_and_its_paths_are_its_own(project, monkeypatch):
    monkeypatch.chdir("rules")
    assert project.drive("dst", "--system", "styled").exit_code == 0
    assert "! marked" in project.read("rules/dst/a.f90")


def test_as_windows_saves_it(project):
    project.write("xev.toml", b"\xef\xbb\xbf# caf\xe9\r\n" + CONFIG.replace("\n", "\r\n").encode())
    assert project.drive("dst", "--system", "mine").exit_code == 0


def test_flags(project):
    project.write("xev.toml", '[project]\nflags = ["-ffree-form", "-I", "inc"]\n')
    project.write("free.f", squares())
    assert project.drive("dst", "-t", "free.f").exit_code == 0


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sources", "source", "xev.toml:4:1: error: unknown key 'source'"),
        ('extends = "base"', 'extend = "base"', "xev.toml:13:1: error: unknown key 'extend'"),
        ('extends = "base"', 'extends = "bass"', "xev.toml:13:1: error: there is no system 'bass'"),
        ('extends = "cpu"', 'extends = "mine"', "xev.toml:13:1: error: system mine extends itself"),
        ("unroll(5)", "unrol(5)", "xev.toml:14:1: error: there is no rule `loop unrol`"),
        ('["loop unroll(5)"]', "5", "xev.toml:14:1: error: loop_tag must be a list of strings"),
        ('loop_tag = ["loop unroll(5)"]', 'cold = ["cold"]', "error: there is no rule `cold`"),
        ('run = "./app"', 'offload = "cuda"', 'xev.toml:9:1: error: offload must be "openacc" or'),
        ('run = "./app"', "reassociate = 1", "xev.toml:9:1: error: reassociate must be true or false"),
        ('run = "./app"', 'run = "\\u0000"', "xev.toml:9:1: error: run holds a NUL character"),
        (
            'run = "./app"',
            "run = 'tr -d \\x00'\nauto = 1",
            "xev.toml:10:1: error: auto must be true or false",
        ),
        ("[project]", "[project", "xev.toml:3:9: error: bad TOML"),
        ("version = 1", "version = 2", "xev.toml:1:1: error: version 2 is newer"),
        ("system.mine", "system.other", "xev.toml: error: there is no system 'mine'"),
        ('run = "./app"', 'flags = ["-O2"]', "xev.toml:9:1: error: -O2 is not -I, -D"),
    ],
)
def test_mistakes_are_located(project, old, new, message):
    project.write("xev.toml", CONFIG.replace(old, new))
    assert message in project.failure("dst", "--system", "mine")
