"""Depfiles, the CMake function and `xevolver init`."""

import tomllib
from pathlib import Path

import pytest
from builds import SUM_C, SWEEP, fortran_project, header, make_newer, run

from xevolver.cli.xevolver import xevolver

EXAMPLES = Path(__file__).parents[1] / "examples"
CMAKE_LISTS = """
    cmake_minimum_required(VERSION 3.20)
    project(demo Fortran C)
    find_package(Xevolver REQUIRED)
    add_library(fields lib/fields.f90)
    add_executable(app main.f90 "my src/sweep.f90")
    target_link_libraries(app fields)
    xevolver_transform(app SYSTEM mine)
    add_executable(sum sum.c)
    target_include_directories(sum PRIVATE $<$<COMPILE_LANGUAGE:C>:${CMAKE_SOURCE_DIR}/inc>)
    set_source_files_properties(sum.c PROPERTIES COMPILE_DEFINITIONS "N=5;UNUSED=it's")
    xevolver_transform(sum)
"""


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_cmake_builds_only_what_has_changed(workspace, generator):
    fortran_project(workspace, "my src")
    workspace.write("my src/sweep.f90", SWEEP.replace("loop interchange", "swap"))
    workspace.write("sum.c", SUM_C)
    workspace.write("inc/n.h", header(5).partition("\n")[2])
    settings = '[system.mine.tags]\nswap = ["loop interchange"]\n'
    workspace.write("xev.toml", settings)
    workspace.write("CMakeLists.txt", CMAKE_LISTS)
    folder = workspace.invoke(xevolver, "cmake-dir").stdout.strip()
    run("cmake", "-G", generator, "-B", "build", f"-DXevolver_DIR={folder}")
    build = ("cmake", "--build", "build")
    run(*build)
    assert run("build/app") == "640.0\n"
    assert run("build/sum").startswith(f"11 {Path.cwd()}/sum.c:8")
    generated = next(Path("build").rglob("sweep.f90")).read_text()
    assert generated.index("do j") < generated.index("do i")

    def steps():
        said = run(*build)
        return "Transforming my src/sweep.f90" in said, "Building" in said

    assert steps() == (False, False)
    workspace.write("xev.toml", settings + "# A remark\n")
    assert steps() == (True, False)
    assert steps() == (False, False)
    workspace.write("my src/step.inc", "integer, parameter :: step = 1\n")
    assert steps() == (True, True)
    assert run("build/app") == "352.0\n"


def test_cmake_finds_a_configuration_beside_the_sources(workspace):
    workspace.write("src/sum.c", SUM_C)
    workspace.write("src/n.h", header(5))
    workspace.write("src/xev.toml", "[system.mine]\n")
    workspace.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(sum C)\nfind_package(Xevolver REQUIRED)\n"
        "add_executable(sum src/sum.c)\nxevolver_transform(sum SYSTEM mine)\n",
    )
    run("cmake", "-GNinja", "-Bbuild", f"-DXevolver_DIR={run('xevolver', 'cmake-dir').strip()}")
    run("ninja", "-Cbuild")
    assert run("build/sum").startswith("11 ")
    assert "no work" in run("ninja", "-Cbuild")


def test_make_reruns_xevdriver_once_for_each_change(workspace):
    fortran_project(workspace, "my $rc#")
    workspace.write("rule.py", (EXAMPLES / "python_rule/timing.py").read_bytes())
    workspace.write("xev.toml", "[project]\nsources = ['my $rc#']\nflags = ['-Ilib']\nrules = ['rule.py']\n")
    workspace.write(
        "Makefile",
        "sweep.o: gen/sweep.f90\n\t@echo compiling; touch $@\ngen/sweep.f90: gen/stamp ;\n"
        "gen/stamp:\n\txevdriver gen --stamp $@ --depfile gen/stamp.d\n-include gen/stamp.d\n",
    )
    assert "compiling" in run("make")
    for name in ("my $rc#/step.inc", "lib/fields.f90", "rule.py", "xev.toml", "my $rc#"):
        assert "xevdriver" not in run("make")
        make_newer(name)
        said = run("make")
        assert "xevdriver" in said and "compiling" not in said, name
    workspace.write("my $rc#/sweep.f90", SWEEP.replace("interchange", "nothing"))
    make_newer("my $rc#/sweep.f90")
    for _ in range(2):
        assert "error" in run("make", status=2)


def test_ninja_reads_the_depfile(workspace):
    workspace.write("sum.c", SUM_C.replace("n.h", "a b.h"))
    workspace.write("a b.h", header(5))
    workspace.write(
        "build.ninja",
        "rule xev\n command = xevdriver gen -t $in --depfile $out.d\n depfile = $out.d\n deps = gcc\n"
        " restat = 1\nbuild gen/sum.c: xev sum.c\n",
    )
    for _ in range(2):
        assert "xevdriver" in run("ninja")
        assert "no work" in run("ninja")
        workspace.write("a b.h", header(6))


def test_a_depfile_never_overwrites_an_input(workspace):
    workspace.write("sum.c", SUM_C)
    workspace.write("n.h", header(5))
    assert "overwrite" in workspace.failure("gen", "-t", "sum.c", "--depfile", "n.h")
    assert workspace.read("n.h") == header(5)


def test_init_fits_the_folder_and_never_overwrites(workspace):
    workspace.write("src/sum.c", SUM_C.replace("loop unroll(2)", "Hot"))
    workspace.write("my include/n.h", header(5))
    workspace.write("build/sum.c", "")
    workspace.write("Makefile", "")
    assert 'make CC="xevcc gcc"' in workspace.invoke(xevolver, "init").stdout
    text = workspace.read("xev.toml")
    assert tomllib.loads(text)["project"] == {"sources": ["src"], "flags": ["-Imy include"]}
    result = workspace.drive("out", "--system", "mine")
    assert (result.exit_code, result.stderr) == (0, "") and "xev" not in workspace.read("out/sum.c")
    again = workspace.invoke(xevolver, "init")
    assert again.exit_code == 1 and "exists" in again.stderr and workspace.read("xev.toml") == text
