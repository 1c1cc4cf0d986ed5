"""One file's edit may change another's text. A plain Makefile must then never link a wrong program."""

import shutil
from pathlib import Path

import pytest
from builds import make_newer, run

MAKEFILE = "app: main.o grid.o idle.o\n\t$(CC) $^ -o $@\n%.o: src/%.c\n\t$(CC) -c $< -o $@\n"
MAIN = """
    #include <stdio.h>
    {}
    double a[2][3];
    void fill(void);
    int main(void) {{
      fill();
      printf("%g %g\\n", a[0][2], a[1][0]);
    }}
"""
GRID = """
    extern double a[2][3];
    void fill(void) {
      for (int i = 0; i < 2; i++)
        for (int j = 0; j < 3; j++)
          a[i][j] = 10 * i + j;
    }
"""
PERMUTE = "#pragma xev layout permute(a, 2, 1)"
CONFIG = "[project]\nsources = ['src']\n"
MAKE = ("make", "-j3", "CC=xevcc gcc")


@pytest.fixture
def edit(workspace, monkeypatch):
    def edit(directive):
        workspace.write("src/main.c", MAIN.format(directive))
        make_newer("src/main.c")

    monkeypatch.setenv("XEV_CACHE", str(workspace.folder / "cache"))
    workspace.write("Makefile", MAKEFILE)
    workspace.write("xev.toml", CONFIG)
    workspace.write("src/grid.c", GRID)
    workspace.write("src/idle.c", "int idle(void) { return 0; }\n")
    edit("")
    return edit


def test_adding_or_removing_a_directive_stops_the_build_once(edit):
    run(*MAKE)
    for directive in (PERMUTE, ""):
        edit(directive)
        assert (
            "src/main.c: error: a change elsewhere in the project has made these objects stale: grid.o\n"
            in run(*MAKE, status=2)
        )
        assert "idle.c" not in run(*MAKE)
        assert run("./app") == "2 10\n"


def test_other_edits_stop_nothing(edit):
    edit(PERMUTE)
    run(*MAKE)
    edit(f"/* a remark */\n    {PERMUTE}")
    assert "grid.c" not in run(*MAKE)
    assert run("./app") == "2 10\n"


def test_a_link_notices_what_no_compilation_has(workspace, edit):
    workspace.write("xev.toml", CONFIG + "[project.tags]\nturn = []\n")
    edit("#pragma xev turn")
    run(*MAKE)
    workspace.write("xev.toml", CONFIG + "[project.tags]\nturn = ['layout permute(a, 2, 1)']\n")
    Path("app").unlink()
    assert "stale: grid.o, main.o\n" in run(*MAKE, status=2)
    run(*MAKE)
    assert run("./app") == "2 10\n"


def test_objects_for_another_system_are_not_mixed_in(workspace, edit):
    tags = "[system.a.tags]\nturn = []\n[system.b.tags]\nturn = ['layout permute(a, 2, 1)']\n"
    workspace.write("xev.toml", CONFIG + tags)
    edit("#pragma xev turn")
    run(*MAKE, XEV_SYSTEM="a")
    make_newer("src/grid.c")
    assert "main.o" in run(*MAKE, status=2, XEV_SYSTEM="b").partition("stale:")[2]
    run(*MAKE, XEV_SYSTEM="b")
    assert run("./app") == "2 10\n"


def test_a_link_notices_a_change_of_system(workspace, edit):
    workspace.write("src/grid.c", GRID.replace("      for (int i", "#pragma xev kernel\n      for (int i"))
    workspace.write("xev.toml", CONFIG + "[system.twice.tags]\nkernel = ['loop unroll(2)']\n")
    run(*MAKE, XEV_SYSTEM="twice")
    make_newer("src/idle.c")
    assert "XEV_AUTO has made these objects stale: grid.o\n" in run(*MAKE, status=2, XEV_SYSTEM="cpu")
    assert "grid.c" in run(*MAKE, XEV_SYSTEM="cpu")
    run(*MAKE, "-B", XEV_SYSTEM="twice")
    make_newer("src/grid.c")
    assert "main.o" in run(*MAKE, status=2, XEV_SYSTEM="gpu").partition("stale:")[2]


def test_an_object_that_came_through_no_wrapper_is_named(edit):
    run("make", "CC=gcc")
    edit(PERMUTE)
    assert "grid.o: error: a directive changes src/grid.c" in run(*MAKE, status=2)
    run("rm", "grid.o", "main.o")
    run(*MAKE)
    assert run("./app") == "2 10\n"


def test_a_copy_of_the_project_leaves_the_originals_objects(workspace, edit, monkeypatch, tmp_path_factory):
    run(*MAKE)
    monkeypatch.chdir(shutil.copytree(workspace.folder, tmp_path_factory.mktemp("copy") / "project"))
    Path("src/main.c").write_text(MAIN.format(PERMUTE))
    assert "grid.o: error" in run(*MAKE, status=2)
    assert (workspace.folder / "grid.o").exists()


def test_a_rule_for_each_file_comes_out_right(workspace, edit):
    rules = "app: gen/main.c gen/grid.c\n\tgcc $^ -o $@\n"
    rules += "gen/%.c: src/%.c\n\txevdriver gen -t $< --depfile $@.d\n-include gen/*.d\n"
    workspace.write("Makefile", rules)
    run("make")
    edit(PERMUTE)
    run("make")
    assert "a[j][i]" in workspace.read("gen/grid.c")
    assert run("./app") == "2 10\n"
