"""`xevfc` and `xevcc`, run as a build runs them."""

import re
from pathlib import Path

import pytest
from builds import FIELDS, MAIN, SUM_C, SWEEP, fortran_project, header, make_newer, run

from xevolver.project.builds.compiler_command import CompilerCommand
from xevolver.project.builds.line_markers import with_markers


def test_several_sources_each_find_their_own_included_files(workspace):
    fortran_project(workspace)
    workspace.write("src/start.inc", "a = 100\n")
    workspace.write("inc/start.inc", "a = 2\n")
    workspace.write("main.f90", MAIN.replace("call", "include 'start.inc'\ncall"))
    run("xevfc", "mpif90", "-Iinc", "lib/fields.f90", "src/sweep.f90", "main.f90", "-o", "app")
    assert run("./app") == "704.0\n"


def test_make_builds_in_parallel_and_its_depfiles_name_the_originals(workspace):
    fortran_project(workspace)
    workspace.write("xev.toml", '[project]\nsources = ["lib", "src"]\n[system.mine]\n')
    workspace.write(
        "Makefile",
        "VPATH = src lib\napp: fields.o sweep.o main.o\n\t$(FC) $^ -o $@\n"
        "%.o: %.f90\n\t$(FC) -cpp -MMD -c $<\nsweep.o main.o: fields.o\n-include sweep.d\n",
    )
    make = ("make", "-j3", "FC=xevfc gfortran")
    run(*make, XEV_SYSTEM="mine")
    assert run("./app") == "640.0\n"
    assert {"src/sweep.f90", "src/step.inc", "xev.toml"} <= set(workspace.read("sweep.d").split())
    assert "up to date" in run(*make)
    make_newer("xev.toml")
    assert re.findall(r"-c (\S+)", run(*make)) == ["src/sweep.f90"]


def test_a_module_file_beside_the_source_and_an_include_above_it_are_found(workspace):
    fortran_project(workspace)
    workspace.write("src/fields.f90", FIELDS)
    workspace.write("src/step.inc", "include '../up.inc'\n")
    workspace.write("up.inc", "integer, parameter :: step = 2\n")
    run("xevfc", "gfortran", "-c", "-Jsrc", "src/fields.f90")
    run("xevfc", "gfortran", "-c", "src/sweep.f90")
    assert Path("sweep.o").exists()


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_c_sees_its_own_names_and_lines(workspace, compiler):
    workspace.write("my src/sum.c", SUM_C)
    workspace.write("my src/n.h", header(5))
    workspace.write("inc/n.h", header(9))
    workspace.write("args", "-Iinc -g -MD -std=c99 -pedantic -Werror -c 'my src/sum.c'")
    run("xevcc", compiler, "@args")
    run("xevcc", compiler, "sum.o")
    assert run("./a.out") == "11 my src/sum.c:8 my src/n.h\n"
    listed = workspace.read("sum.d")
    assert " my\\ src/sum.c" in listed and " my\\ src/n.h" in listed
    assert b"xevolver-" not in Path("sum.o").read_bytes() and "xevolver-" not in listed


def test_a_header_beside_the_source_hides_none_from_other_headers(workspace):
    workspace.write("src/sum.c", SUM_C.replace('"n.h"', '"outer.h"'))
    workspace.write("src/n.h", header(9))
    workspace.write("inc/outer.h", '#include "n.h"\n')
    workspace.write("gen/n.h", header(5))
    run("xevcc", "gcc", "-Iinc", "-Igen", "src/sum.c")
    assert run("./a.out") == "11 src/sum.c:8 gen/n.h\n"


def test_a_macro_may_name_the_header(workspace):
    workspace.write("src/sum.c", SUM_C.replace('"n.h"', "SIZES"))
    workspace.write("src/sub/n.h", header(5))
    run("xevcc", "gcc", '-DSIZES="sub/n.h"', "src/sum.c")
    assert run("./a.out") == "11 src/sum.c:8 src/sub/n.h\n"


def test_directives_in_a_header_apply(workspace):
    workspace.write("main.c", '#include "outer.h"\n')
    workspace.write("inc/outer.h", "#include <sum.h>\n")
    workspace.write("inc/sum.h", SUM_C)
    workspace.write("inc/n.h", header(5))
    assert "a[i + 1]" in run("xevcc", "gcc", "-Iinc", "-E", "main.c")
    run("xevcc", "gcc", "-Iinc", "main.c")
    assert run("./a.out") == "11 inc/sum.h:8 inc/n.h\n"


@pytest.mark.parametrize("name", ["a.f", "a.F", "a.f90", "a.F90"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_messages_name_the_original_lines(workspace, name, end):
    lines = ["subroutine s(a, n)", "real a(n)", "k = 1.5", "!", "do i = 1, n", "a(i) = 1d0/3*i", "end do"]
    lines = ["      " + line for line in [*lines, "m = 2.5", "end"]]
    lines[3] = "!$xev loop unroll(3)"
    workspace.write(f"src/{name}", (end.join(lines) + end).encode())
    said = run("xevfc", "gfortran", "-c", "-pedantic", "-Wconversion", f"src/{name}")
    assert re.findall(r"(?m)^(\S+):(\d+):\d+:", said) == [(f"src/{name}", line) for line in "366668"]


def test_markers_follow_skipped_branches_and_the_sources_own_markers():
    before = b'#if A\nx = 1;\n#endif\ny = 2;\n#line 50 "a.y"\nz = 3;\nw = 4;\n'
    after = before.replace(b"x = 1;", b"x = 1;\nx = 1;").replace(b"z = 3;", b"z = 3;\nz = f(3,\n3);")
    marked = with_markers(before, after, "a.c", "c", True).decode()
    assert '#endif\n#line 4 "a.c"\ny' in marked
    assert '#line 50 "a.y"\nz = f(3,\n3);\n#line 51 "a.y"\nw' in marked


def test_what_has_nothing_to_do_goes_to_the_compiler_as_it_is(workspace):
    workspace.write("plain.f90", "end\n")
    workspace.write("sweep.f90", SWEEP)
    workspace.write("args", "-O2")
    assert run("xevfc", "echo", "@args", "-c", "plain.f90") == "@args -c plain.f90\n"
    assert run("xevfc", "echo", "-M", "sweep.f90") == "-M sweep.f90\n"
    workspace.write("xev.toml", "broken")
    loaded = run("xevfc", "--system", "x", "gfortran", "--version", PYTHONPROFILEIMPORTTIME="1")
    assert "GNU Fortran" in loaded and "lxml" not in loaded


def test_failures_keep_their_status_and_say_where(workspace):
    workspace.write("sum.c", SUM_C)
    workspace.write("n.h", header(5))
    run("xevcc", "sh", "-c", "exit 7", "sum.c", status=7)
    for source in ("sum.c", "sum.o"):
        assert "no-such-cc: error: no such file" in run("xevcc", "no-such-cc", source, status=127)
    assert "no system 'x'" in run("xevcc", "gcc", "sum.c", status=1, XEV_SYSTEM="x")
    assert "name the compiler" in run("xevcc", status=2)
    workspace.write("sum.c", SUM_C.replace("unroll(2)", "unrol(2)"))
    assert run("xevcc", "gcc", "sum.c", status=1).startswith("sum.c:5:")
    assert not Path("a.out").exists()


@pytest.mark.parametrize(
    ("line", "flags"),
    [
        ("-I a -isystem b -Ic -DX=1 -D Y -UX -o b.f90 a.f90", "-Ia -Ic -Ib -DY"),
        ("-Wp,-DX,-MD,b.f90 -xHost -free a.f90", "-DX -ffree-form"),
        ("-x f77 a.txt -x none a.txt", "-ffixed-form"),
        ("-x c++ b.f90 -x f95-cpp-input a.txt", "-ffree-form"),
        ("-extend-source 80 -f fixed a.f90", "-ffixed-line-length-80 -ffixed-form"),
        ("-Mextend -ffree-line-length-none a.f90", "-ffixed-line-length-132 -ffree-line-length-none"),
    ],
)
def test_flags_are_read_as_compilers_spell_them(workspace, line, flags):
    for name in ("a.f90", "b.f90", "a.txt"):
        workspace.write(name, "")
    command = CompilerCommand(["fc", *line.split()])
    assert [" ".join(command.reading_flags(source)) for source in command.sources] == [flags]


@pytest.mark.parametrize(
    ("options", "variables"),
    [("--system cpu --auto", {}), ("", {"XEV_SYSTEM": "cpu", "XEV_AUTO": "1"}), ("--system=mine", {})],
)
def test_auto_applies_once_even_if_preprocessing_is_a_step_of_its_own(workspace, options, variables):
    workspace.write("xev.toml", '[system.mine]\nextends = "cpu"\nauto = true\n')
    workspace.write("a.f90", "subroutine s(a, n)\nreal a(n)\ndo i = 1, n\na(i) = i\nend do\nend\n")
    wrapper = ("xevfc", *options.split(), "gfortran")
    assert "1 of 1 nest changed" in run(*wrapper, "-cpp", "-E", "a.f90", "-o", "pp.f90", **variables)
    assert "!$omp" in workspace.read("pp.f90") and "xevolver-" not in workspace.read("pp.f90")
    assert run(*wrapper, "-fpreprocessed", "-fopenmp", "-c", "pp.f90", **variables) == ""


def test_a_forced_headers_macros_reach_the_analysis(workspace):
    workspace.write("force.h", "#define b a\n")
    loops = "for (int i = 1; i < 9; i++)\n  a[i] = b[i - 1] + 1;\n"
    workspace.write("a.c", f"int a[9];\nint b[9];\nvoid f(void) {{\n#pragma xev loop reverse\n{loops}}}\n")
    run("xevcc", "gcc", "-c", "a.c", CC="xevcc gcc")
    assert "a.c:6:" in run("xevcc", "gcc", "-include", "force.h", "-c", "a.c", status=1)


def test_a_build_folder_outside_the_project_finds_its_configuration(workspace, monkeypatch):
    workspace.write("project/xev.toml", "[system.mine]\n")
    workspace.write("project/src/a.c", "int a;\n")
    monkeypatch.chdir(workspace.write("build/empty", "").parent)
    run("xevcc", "--system", "mine", "gcc", "-c", "../project/src/a.c")
    assert Path("a.o").exists()
