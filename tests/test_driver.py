import os
import subprocess
import sys
from pathlib import Path

import pytest
from programs import squares, stylesheet


def test_the_diff_is_the_loop_alone(workspace):
    head = b"! caf\xe9 \t\r\nmodule odd\r\ncontains\r\n\x0c\r\n subroutine  untouched ( x ) ;x=1\r\n"
    head += b" @macro\r\n end subroutine\r\nend\r\n"
    source = head + squares().replace("\n", "\r\n").encode().rstrip()
    workspace.write("a.f90", source)
    assert workspace.drive("dst", "-t", "a.f90").exit_code == 0
    output = Path("dst/a.f90").read_bytes()
    assert output.startswith(source[: source.index(b"  !$xev")])
    assert output.endswith(source[source.index(b"  end do") :])
    assert output.count(b"\n") == output.count(b"\r\n") == source.count(b"\n") + 5


def test_folders_are_mirrored(workspace):
    workspace.write("src/deep/a.f90", squares())
    workspace.write("src/broken_but_idle.f90", "do i = 1,\n")
    workspace.write("src/run.sh", "#!/bin/sh\n").chmod(0o755)
    workspace.write("src/.git/config", "")
    workspace.write("other/b.F90", squares())
    os.symlink("..", "src/deep/loop")
    assert workspace.drive("dst", "-t", "src", "other/b.F90").exit_code == 0
    found = {str(path.relative_to("dst")) for path in Path("dst").rglob("*") if path.is_file()}
    assert found == {"deep/a.f90", "broken_but_idle.f90", "run.sh", "b.F90"}
    assert os.access("dst/run.sh", os.X_OK)
    assert "a(i+3)" in workspace.read("dst/deep/a.f90")


def test_destination_inside_the_source_folder(workspace):
    workspace.write("a.f90", squares())
    for _ in range(2):
        assert workspace.drive("out", "-t", ".").exit_code == 0
    assert [path.name for path in Path("out").iterdir()] == ["a.f90"]


def test_unchanged_output_keeps_its_time_stamp(workspace):
    workspace.write("a.f90", squares())
    workspace.drive("dst", "-t", "a.f90")
    os.utime("dst/a.f90", (1, 1))
    workspace.drive("dst", "-t", "a.f90")
    assert Path("dst/a.f90").stat().st_mtime == 1


def test_diff_is_a_patch(workspace):
    workspace.write("a.f90", squares().rstrip())
    patch = workspace.drive("dst", "-t", "a.f90", "--diff").stdout
    assert patch.startswith("--- a.f90\n+++ dst/a.f90\n")
    assert "\n-  !$xev loop unroll(4)\n" in patch


def test_processes_give_the_same_files_and_messages(workspace):
    for number in range(6):
        workspace.write(f"src/{number}.f90", squares(f"loop unroll({number})"))
    runs = [
        subprocess.run(
            [Path(sys.executable).with_name("xevdriver"), f"j{n}", "-t", "src", "-j", n], capture_output=True
        )
        for n in "13"
    ]
    assert [run.returncode for run in runs] == [1, 1]
    assert runs[0].stderr == runs[1].stderr
    assert sorted(os.listdir("j3")) == [f"{number}.f90" for number in range(1, 6)]
    assert all(workspace.read(f"j1/{name}") == workspace.read(f"j3/{name}") for name in os.listdir("j1"))


RAISING = (
    'from xevolver.api import Loop, rule\n\n@rule("loop_tag")\ndef broken(loop: Loop):\n    return 1 / 0\n'
)
BAD_INPUT = {
    "truncated file": (squares()[:130], {}, "a.f90:6:3: error: this DO is not closed"),
    "truncated statement": (
        squares()[:130] + " &\n",
        {},
        "a.f90:8:3: error: the file ends inside this statement",
    ),
    "unclosed block": (squares().replace("  end do\n", ""), {}, "a.f90:6:3: error: this DO is not closed"),
    "raising rule": (
        squares("loop_tag"),
        {"r.py": RAISING},
        "r.py:5:1: error: loop_tag: the rule raised ZeroDiv",
    ),
    "failing stylesheet": (
        squares("loop_tag"),
        {"r.xsl": stylesheet('<xsl:message terminate="yes">no good</xsl:message>')},
        "r.xsl:1:1: error: the stylesheet failed: no good",
    ),
}


@pytest.mark.parametrize(("source", "rules", "message"), BAD_INPUT.values(), ids=BAD_INPUT)
def test_a_failing_file_gets_no_output_and_others_go_on(workspace, source, rules, message):
    workspace.write("a.f90", source)
    workspace.write("good.f90", squares())
    workspace.write("dst/a.f90", "stale")
    options = [part for name, text in rules.items() for part in ("-r", workspace.write(name, text).name)]
    assert workspace.failure("dst", "-t", "a.f90", "good.f90", *options).startswith(message)
    assert os.listdir("dst") == ["good.f90"]


BAD_RULES = {
    "r.py": ("def f(:\n", "r.py:1:7: error: SyntaxError"),
    "imports.py": ("\nimport no_such_thing\n", "imports.py:1:1: error: ModuleNotFoundError"),
    "empty.py": ("x = 1\n", "empty.py:1:1: error: this file defines no rule"),
    "unclosed.xsl": (stylesheet("<a>"), "unclosed.xsl:3:"),
    "xpath.xsl": (stylesheet('<xsl:value-of select="1 +"/>'), "xpath.xsl:3:1: error: broken stylesheet"),
    "import.xsl": (
        stylesheet("").replace("identity", "absent"),
        "import.xsl:2:1: error: cannot find absent.xsl",
    ),
    "r.txt": ("", "r.txt: error: a rule file must be"),
}


@pytest.mark.parametrize("name", BAD_RULES)
def test_a_broken_rule_file_stops_the_run_before_any_output(workspace, name):
    workspace.write("a.f90", squares())
    workspace.write(name, BAD_RULES[name][0])
    assert workspace.failure("dst", "-t", "a.f90", "-r", name).startswith(BAD_RULES[name][1])
    assert not Path("dst").exists()


def test_missing_files(workspace):
    assert workspace.failure("dst", "-t", "absent.f90") == "absent.f90: error: no such file or directory\n"
    workspace.write("a.f90", squares())
    assert workspace.failure("dst", "-t", "a.f90", "-r", "absent.xsl").startswith(
        "absent.xsl: error: no such"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["src", "-t", "src/a.f90"],
        ["src", "-t", "src"],
        ["link", "-t", "src"],
        ["src", "-t", "alias/a.f90"],
        ["src", "-t", "other/a.f90", "src"],
        ["dst", "-t", "src/a.f90", "other/a.f90"],
        ["dst", "-t", "src", "other"],
        ["src/a.f90", "-t", "other"],
    ],
    ids=" ".join,
)
def test_no_source_or_output_is_overwritten(workspace, arguments):
    workspace.write("src/a.f90", squares())
    workspace.write("other/a.f90", squares("loop unroll(2)"))
    os.symlink("src", "link")
    os.mkdir("alias")
    os.symlink("../src/a.f90", "alias/a.f90")
    before = {path: path.read_bytes() for path in Path().rglob("*.f90")}
    assert ".f90: error: " in workspace.failure(*arguments)
    assert {path: path.read_bytes() for path in Path().rglob("*.f90")} == before


def test_a_project_source_is_no_output(workspace):
    workspace.write("xev.toml", '[project]\nsources = ["src"]\n')
    workspace.write("src/a.f90", squares())
    workspace.write("other/a.f90", "end\n")
    assert "would overwrite the source" in workspace.failure("src", "-t", "other")


@pytest.mark.parametrize(
    "arguments", [[], ["dst"], ["-t", "a", "b"], ["dst", "-t", "a", "-fast"], ["d", "-t", "a", "-j0"]]
)
def test_usage_errors(workspace, arguments):
    assert workspace.drive(*arguments).exit_code == 2


WIDE = f"""\
      INTEGER IA(9)
C$XEV LOOP UNROLL(2)
      DO 10 I = 1, 9
{"         IA(I) = I":72} + 100*I
   10 CONTINUE
      PRINT *, IA
      END
"""


def test_code_past_column_72_is_not_dropped_silently(workspace):
    workspace.write("wide.f", WIDE)
    assert "-ffixed-line-length-N" in workspace.failure("dst", "-t", "wide.f")
    for flag in ("-ffixed-line-length-132", "-ffixed-line-length-72"):
        workspace.transformed("wide.f", flag, builds=[(flag,)])


def test_form_flag_overrides_the_suffix(workspace):
    workspace.write("free.f", squares())
    assert "a(i+3)" in workspace.transformed("free.f", "-ffree-form", builds=[("-ffree-form",)])


USER = """\
program user
  use grid
  implicit none
  integer :: i, j
#include "scale.h"
  !$xev loop unroll_jam(2)
  do j = 1, 5
    do i = 1, 5
      cells(i, j) = area(i, j)*SCALE
    end do
  end do
  print *, cells
end
"""
GRID = """\
module grid
  integer :: cells(5, 5)
contains
  integer function area(i, j)
    area = i*j
  end function
end module
"""


def test_modules_and_headers_are_found_through_inputs_and_include_folders(workspace):
    workspace.write("user.F90", USER)
    workspace.write("lib/grid.f90", GRID)
    workspace.write("inc/scale.h", "#define SCALE (i + 3)\n")
    assert "which was not found" in workspace.failure("dst", "-t", "user.F90")
    assert workspace.drive("dst", "-t", "user.F90", "lib", "-Iinc").exit_code == 0
    assert workspace.drive("dst", "-t", "user.F90", "-I", "lib", "-I", "inc").exit_code == 0
    build = ("-Iinc", "lib/grid.f90")
    assert workspace.printed(*build, "dst/user.F90") == workspace.printed(*build, "user.F90")


def test_copying_loads_no_parser(workspace):
    workspace.write("a.f90", "end\n")
    probe = "import sys, atexit; atexit.register(lambda: print('fparser' in sys.modules))\n"
    probe += "from xevolver.cli.xevdriver import xevdriver; xevdriver()"
    words = [sys.executable, "-c", probe, "dst", "-t", "a.f90"]
    assert subprocess.run(words, capture_output=True, text=True, check=True).stdout == "False\n"


def test_no_help_loads_a_parser():
    probe = """if True:
        import sys
        from importlib.metadata import distribution
        from xevolver.cli.xevolver import xevolver
        commands = [(p, []) for p in distribution("xevolver").entry_points if p.group == "console_scripts"]
        [main] = [point for point, _ in commands if point.name == "xevolver"]
        for point, words in [*commands, *((main, [name]) for name in xevolver.list_commands(None))]:
            sys.argv = [point.name, *words, "--help"]
            try:
                point.load()()
            except SystemExit as end:
                assert not end.code, sys.argv
        print({"fparser", "pycparser", "islpy", "lxml"} & sys.modules.keys())
    """
    printed = subprocess.run(
        [sys.executable, "-Pc", probe], capture_output=True, text=True, check=True
    ).stdout
    assert printed.lower().count("usage: ") > 20
    assert printed.endswith("set()\n")


def test_a_long_summary_has_a_line_for_each_kind_of_finding(workspace):
    nests = "".join(f"do i = 2, n\n  a(i, {k}) = a(i-1, {k})\nend do\n" for k in range(1, 41))
    workspace.write("a.f90", f"subroutine s(a, n)\nreal a(n, 40)\n{nests}end\n")
    arguments = ("dst", "-t", "a.f90", "--system", "cpu", "--auto")
    brief = workspace.drive(*arguments).stderr
    assert len(brief.splitlines()) < 8
    assert "a.f90:3: left out" in brief and "[and 39 more like it, in 1 file]" in brief
    assert "0 of 40 nests changed" in brief
    full = workspace.drive(*arguments, "--full-summary").stderr
    assert all(f"a.f90:{3 * k}: left out" in full for k in range(1, 41))
