"""A stale hit is a wrong program. So each thing that an output depends on is changed in turn."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from builds import fortran_project, run
from programs import squares

from xevolver.project import cache, driver
from xevolver.tree import watch

PROBE = "import sys, atexit; atexit.register(lambda: print('xevolver.project.transform' in sys.modules))\n"
RULE = """
    import os, subprocess
    from pathlib import Path
    from xevolver.api import Loop, Site, rule

    @rule("my mark")
    def mark(loop: Loop, site: Site):
        return [*site.statements(f"a(1) = {{{}}}"), loop]
"""
C_NEST = """
    #include "shape.h"
    void f(void) {
    #pragma xev loop interchange
      for (int i = 1; i < 8; i++)
        for (int j = 1; j < 7; j++)
          a[i][j] = a[i - 1][COLUMN];
    }
"""
TOOLS = "module tools\ncontains\nsubroutine put(x)\nreal, intent(out) :: x\n{}\nend subroutine\nend module\n"
KERNEL = """
    use tools
    real :: a(100000)
    !$xev kernel
    do i = 1, 100000
      call put(a(i))
    end do
    print *, a(1)
    end
"""


def shape(step):
    return f"#define COLUMN j + {step}\nstatic int a[8][8];\n"


@pytest.fixture
def redone(workspace, monkeypatch):
    """Runs xevdriver, checks it against a run without the cache, and gives the files that it transformed."""
    monkeypatch.setenv("XEV_CACHE", str(workspace.folder / "cache"))
    Path("cache").mkdir()
    names = []
    transform = driver.Driver._transform

    def counted(self, outcome):
        names.append(outcome.job.source.name)
        transform(self, outcome)

    def result(*arguments):
        shutil.rmtree("dst", ignore_errors=True)
        done = workspace.drive("dst", "-j1", *arguments)
        return done.exit_code, done.stderr, {p: p.read_bytes() for p in Path("dst").rglob("*") if p.is_file()}

    def redone(*arguments, status=0):
        expected = result(*arguments, "--no-cache")
        assert expected[0] == status, expected[1]
        names.clear()
        assert result(*arguments) == expected
        return sorted(names)

    monkeypatch.setattr(driver.Driver, "_transform", counted)
    return redone


def settle(redone, *arguments):
    assert redone(*arguments)
    assert redone(*arguments) == []


def test_only_the_edited_file_is_redone_even_if_its_size_and_time_stay(workspace, redone):
    for name in "abc":
        workspace.write(f"src/{name}.f90", squares())
    settle(redone, "-t", "src")
    before = os.stat("src/a.f90")
    workspace.write("src/a.f90", squares("loop unroll(2)"))
    os.utime("src/a.f90", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert redone("-t", "src") == ["a.f90"]


def test_warnings_and_the_summary_come_back(workspace, redone):
    workspace.write("a.f90", squares("kernel"))
    workspace.write("b.f90", squares("unbound"))
    arguments = ("-t", "a.f90", "b.f90", "--system", "cpu")
    settle(redone, *arguments)
    printed = workspace.drive("dst", *arguments).stderr
    assert "b.f90:" in printed and "warning" in printed and "summary:" in printed


def test_modules_and_included_files(workspace, redone):
    fortran_project(workspace)
    workspace.write("src/other.f90", workspace.read("src/sweep.f90").replace("sweep", "other"))
    arguments = ("-t", "src", "-Ilib")
    settle(redone, *arguments)
    workspace.write("src/step.inc", "integer, parameter :: step = 3\n")
    assert redone(*arguments) == ["other.f90", "sweep.f90"]
    workspace.write("lib/unused.f90", "end\n")
    assert redone(*arguments) == []
    # The second file gets the module from memory, and depends on it all the same.
    module = workspace.read("lib/fields.f90")
    workspace.write("lib/fields.f90", module.replace("real ::", "real, volatile ::"))
    assert redone(*arguments, status=1) == ["other.f90", "sweep.f90"]
    workspace.write("lib/fields.f90", module)
    assert redone(*arguments) == []
    workspace.write("lib/unused.f90", module.replace("real ::", "real, volatile ::"))
    assert redone(*arguments, status=1)


def test_a_header_and_one_that_comes_to_hide_it(workspace, redone):
    workspace.write("a.c", C_NEST)
    workspace.write("far/shape.h", shape(0))
    arguments = ("-t", "a.c", "-Inear", "-Ifar")
    settle(redone, *arguments)
    workspace.write("near/shape.h", shape(1))
    assert redone(*arguments, status=1)
    Path("near/shape.h").unlink()
    assert redone(*arguments) == []
    workspace.write("far/shape.h", shape(1))
    assert redone(*arguments, status=1)


def test_a_link_that_is_turned(workspace, redone):
    workspace.write("a.c", C_NEST)
    workspace.write("0.h", shape(0))
    workspace.write("1.h", shape(1))
    os.symlink("0.h", "shape.h")
    settle(redone, "-t", "a.c")
    os.unlink("shape.h")
    os.symlink("1.h", "shape.h")
    assert redone("-t", "a.c", status=1)


def test_the_preprocessor_and_the_systems_headers(workspace, redone, monkeypatch):
    workspace.write("a.c", C_NEST)
    workspace.write("old/shape.h", shape(0))
    workspace.write("new/shape.h", shape(1))
    monkeypatch.setenv("CC", "gcc -isystem old")
    settle(redone, "-t", "a.c")
    monkeypatch.setenv("CC", "gcc -isystem new")
    assert redone("-t", "a.c", status=1)
    monkeypatch.setenv("CC", "gcc -isystem old")
    workspace.write("old/shape.h", shape(1))
    assert redone("-t", "a.c", status=1)


def test_flags_and_compile_commands(workspace, redone):
    workspace.write("a.c", C_NEST)
    workspace.write("shape.h", "static int a[8][8];\n")
    settle(redone, "-t", "a.c", "-DCOLUMN=j+0")
    assert redone("-t", "a.c", "-DCOLUMN=j+1", status=1)
    for step in (0, 1):
        entry = {"directory": ".", "file": "a.c", "command": f"cc -DCOLUMN=j+{step} a.c"}
        workspace.write("compile_commands.json", json.dumps([entry]))
        run("xevdriver", "dst", "-t", "a.c", status=step)


def test_settings_tuned_choices_and_the_version(workspace, redone, monkeypatch):
    workspace.write("a.f90", squares("tag"))
    arguments = ("-t", "a.f90", "--system", "mine")
    for factor in (2, 3):
        workspace.write("xev.toml", f"[system.mine.tags]\ntag = ['loop unroll({factor})']\n")
        settle(redone, *arguments)
    site = "file = 'a.f90'\nprocedure = 'p'\ndirective = 'tag'\ncode = '0'\nunchanged = true\n"
    workspace.write("xev.tuned.toml", f"version = 1\n[[system.mine.site]]\n{site}")
    settle(redone, *arguments)
    monkeypatch.setattr(cache, "__version__", "next")
    settle(redone, *arguments)


@pytest.mark.parametrize(
    "value",
    [
        "Path('n.txt').read_text()",
        "int(os.path.exists('n.txt'))",
        "len(os.listdir('many'))",
        "os.getenv('N')",
    ],
)
def test_whatever_a_python_rule_reads(workspace, redone, monkeypatch, value):
    workspace.write("a.f90", squares("my mark"))
    workspace.write("rule.py", RULE.format(value))
    workspace.write("many/one", "")
    workspace.write("n.txt", "1")
    monkeypatch.setenv("N", "1")
    settle(redone, "-t", "a.f90", "-r", "rule.py")
    workspace.write("many/two", "")
    workspace.write("n.txt", "2") if "read" in value else os.unlink("n.txt")
    monkeypatch.setenv("N", "2")
    settle(redone, "-t", "a.f90", "-r", "rule.py")
    workspace.write("rule.py", RULE.format(7))
    settle(redone, "-t", "a.f90", "-r", "rule.py")


@pytest.mark.parametrize("value", ["subprocess.call('true')", "Path('log').write_text('')"])
def test_a_rule_that_runs_a_program_or_writes_a_file_is_always_run(workspace, redone, value):
    workspace.write("a.f90", squares("my mark"))
    workspace.write("rule.py", RULE.format(value))
    assert redone("-t", "a.f90", "-r", "rule.py") == redone("-t", "a.f90", "-r", "rule.py") == ["a.f90"]


def test_a_module_that_a_rule_imports(workspace):
    workspace.write("a.f90", squares("my mark"))
    workspace.write("rule.py", RULE.format("__import__('helper').N"))
    for folder, number in (("far", 11), ("far", 222), ("near", 3333)):
        workspace.write("near/other.py", "")
        workspace.write(f"{folder}/helper.py", f"N = {number}\n")
        run("xevdriver", "dst", "-t", "a.f90", "-r", "rule.py", XEV_CACHE="cache", PYTHONPATH="near:far")
        assert f"a(1) = {number}" in workspace.read("dst/a.f90")


def test_what_a_stylesheet_imports_and_reads(workspace, redone):
    def sheet(body):
        return f'<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">{body}</xsl:stylesheet>'

    rename = """<xsl:import href="identity.xsl"/>
        <xsl:template match="SgIntVal"><SgIntVal value="{{{}}}"/></xsl:template>"""
    workspace.write("a.f90", "print *, 5\nend\n")
    workspace.write("main.xsl", sheet('<xsl:import href="part.xsl"/>'))
    for value, number in (("6", 6), ("document('n.xml')/n", 7), ("document('n.xml')/n", 8)):
        workspace.write("n.xml", f"<n>{number}</n>")
        workspace.write("part.xsl", sheet(rename.format(value)))
        settle(redone, "-t", "a.f90", "-r", "main.xsl")
        assert str(number) in workspace.read("dst/a.f90")


def test_a_depfile_lists_what_rules_import_with_or_without_the_cache(workspace):
    workspace.write("a.f90", squares("my mark"))
    workspace.write("rule.py", "    import helper" + RULE.format("helper.N"))
    workspace.write("lib/helper.py", "N = 1\n")
    for place in ("off", "cache", "cache"):
        run("xevdriver", "dst", "-t", "a.f90", "-rrule.py", "--depfile=d", XEV_CACHE=place, PYTHONPATH="lib")
        listed = re.findall(r"(?m)^(\S+):$", workspace.read("d"))
        assert {Path(name).name for name in listed} == {"a.f90", "rule.py", "helper.py"}


def test_a_whole_program_rule_depends_on_every_file(workspace, redone):
    main = "#pragma xev layout permute(a, 2, 1)\ndouble a[4][3];\nint main(void) {{\n{}\n}}\n"
    workspace.write(
        "src/main.c", main.format("#pragma xev loop unroll(2)\nfor (int i = 0; i < 4; i++) a[i][0] = 1;")
    )
    workspace.write("src/other.c", "void f(void) {}\n")
    settle(redone, "-t", "src")
    workspace.write("src/other.c", "extern double a[4][3];\nvoid f(void) { a[0][1] = 1; }\n")
    settle(redone, "-t", "src")
    assert "a[1][0]" in workspace.read("dst/other.c")
    workspace.write("src/new.c", "extern double a[4][3];\nvoid g(void) { a[0][2] = 1; }\n")
    settle(redone, "-t", "src")
    assert "a[2][0]" in workspace.read("dst/new.c")


def test_pointers_depend_on_the_caller(workspace, redone):
    nest = "for (int i = 1; i < 8; i++)\n for (int j = 0; j < 7; j++) p[i][j] = q[i - 1][j + 1];"
    workspace.write(
        "src/f.c", f"void f(int p[8][8], int q[8][8]) {{\n#pragma xev loop interchange\n{nest}\n}}\n"
    )
    main = "void f(int p[8][8], int q[8][8]);\nint a[8][8], b[8][8];\nint main(void) {{ f(a, {}); }}\n"
    workspace.write("src/main.c", main.format("b"))
    settle(redone, "-t", "src")
    workspace.write("src/main.c", main.format("a"))
    assert redone("-t", "src", status=1) == ["f.c"]


def test_a_kernel_depends_on_its_callee_and_wrappers_share_its_analysis(workspace, redone):
    workspace.write("xev.toml", "[project]\nsources = ['src']\n")
    workspace.write("src/tools.f90", TOOLS.format("x = 1"))
    workspace.write("src/main.f90", KERNEL)
    settle(redone, "--system", "gpu")
    assert "acc routine" in workspace.read("dst/tools.f90")
    workspace.write("src/tools.f90", TOOLS.format("read *, x"))
    settle(redone, "--system", "gpu")
    assert "acc routine" not in workspace.read("dst/tools.f90")
    workspace.write("src/tools.f90", TOOLS.format("x = 2"))
    code = PROBE + "from xevolver.cli.wrappers import wrap; wrap()"
    for has_loaded in ("True", "False"):
        for name in ("tools", "main"):
            printed = run(
                "python", "-Pc", code, "--system=gpu", "gfortran", "-fopenacc", "-c", f"src/{name}.f90"
            )
            assert has_loaded in printed
    assert "1 of 1 nest changed" in printed


def test_a_file_that_changes_while_it_is_read_spoils_the_result(tmp_path):
    path, watched = tmp_path / "a", watch.Watch()
    path.write_text("1")
    with watch.watching(watched):
        path.read_text()
    path.write_text("22")
    assert not watched.is_repeatable()


def test_damage_is_a_miss_and_a_cache_that_cannot_be_written_is_no_error(workspace, redone, monkeypatch):
    workspace.write("a.f90", squares())
    settle(redone, "-t", "a.f90")
    for damaged in (lambda data: data[:-3], lambda data: data[:9] + b"x" + data[10:], lambda data: b""):
        for path in Path("cache").glob("*/*"):
            path.write_bytes(damaged(path.read_bytes()))
        settle(redone, "-t", "a.f90")
    monkeypatch.setenv("XEV_CACHE", "a.f90")
    assert redone("-t", "a.f90") == redone("-t", "a.f90") == ["a.f90"]


def test_old_entries_are_removed(workspace, redone):
    workspace.write("a.f90", squares())
    settle(redone, "-t", "a.f90")
    old = set(Path("cache").glob("*/*"))
    for path in old:
        os.utime(path, (1, 1))
    workspace.write("a.f90", squares("loop unroll(2)"))
    settle(redone, "-t", "a.f90")
    workspace.write("a.f90", squares())
    assert redone("-t", "a.f90") == ["a.f90"]


def test_commands_that_run_together_share_it_and_a_hit_loads_no_engine(workspace):
    for number in range(4):
        workspace.write(f"src/{number}.f90", squares(f"loop unroll({number + 2})"))
    environment = {**os.environ, "XEV_CACHE": "cache"}
    code = PROBE + "from xevolver.cli.xevdriver import xevdriver; xevdriver()"
    commands = [["python", "-Pc", code, f"dst{number}", "-j2", "-t", "src"] for number in range(4)]
    together = [subprocess.Popen(words, env=environment, stdout=subprocess.DEVNULL) for words in commands[:3]]
    assert [process.wait() for process in together] == [0, 0, 0]
    assert run(*commands[3], XEV_CACHE="cache") == "False\n"
    assert len({tuple(p.read_bytes() for p in sorted(Path(f"dst{n}").iterdir())) for n in range(4)}) == 1
