"""Rules that see and edit several files."""

import re
from pathlib import Path

import pytest
from builds import make_newer, run

from xevolver.project.config import Config
from xevolver.project.driver import Driver
from xevolver.project.flags import Flags

MANUAL = (Path(__file__).parents[1] / "docs" / "python-rules.md").read_text()
RULES = """\
from xevolver.api import *

@rule("proc twin", whole_program=True)
def twin(target: Statement, name: str, project: Project, site: Site):
    [old] = project.procedures(name)
    new = Procedure(Expr(old.element).copy())
    new.element.set("name", f"{name}2")
    return replace(old, lambda old: [old, new])

@rule("proc double", whole_program=True)
def double(target: Statement, name: str, project: Project, site: Site):
    [procedure] = project.procedures(name)
    last = procedure.body[-1]
    if not isinstance(last, Assignment):
        raise Refusal("it ends in no assignment", last)
    kept = site.at(last).fresh("kept", last.target)
    return replace(last, lambda last: [assignment(kept, last.value), assignment(last.target, 2 * kept)])

@rule("mark calls")
def mark_calls(target: Statement, project: Project):
    callees = (callee for call in project.calls(target) for callee in call.callees)
    return [request(project.file_of(callee), callee, "mark body") for callee in callees]

@rule("mark body")
def mark_body(procedure: Procedure, project: Project, site: Site):
    last = procedure.body[-1]
    return [replace(last, site.at(last).directed(last, "omp flush")), mark_calls(procedure, project)]

""" + re.search(r'@rule\("proc redirect".*?(?=```)', MANUAL, re.S)[0]

MAIN = """\
program main
  use tools, only: twice => outer
  integer, external :: other
  integer :: n
  {}
  n = twice(3) + other(1)
  print *, n
end program
"""
TOOLS = """\
module tools
contains
  integer function outer(n)
    outer = inner(n) + 1
  end function
  integer function unused(n)
    unused = n
  end function
end module
"""
LEAVES = """\
{}
integer function inner(n)
  inner = 10*n
end function
integer function large(n)
  large = 1000*n
end function
"""
OTHER = "integer function other(n)\n  other = n\n  continue\nend function\n"
FILES = ["tools.f90", "leaves.f90", "other.f90", "main.f90"]


@pytest.fixture
def project(workspace):
    def write(in_main="", in_leaves=""):
        workspace.write("rules.py", RULES)
        workspace.write("xev.toml", '[project]\nsources = ["src"]\nrules = ["rules.py"]\n')
        for name, text in zip(
            FILES, [TOOLS, LEAVES.format(in_leaves), OTHER, MAIN.format(in_main)], strict=True
        ):
            workspace.write(f"src/{name}", text)

    return write


def printed(workspace):
    result = workspace.drive("dst")
    assert result.exit_code == 0, result.stderr
    return int(workspace.printed(*(f"dst/{name}" for name in FILES)))


def test_calls_in_other_files_are_replaced(workspace, project):
    project(in_leaves="!$xev proc redirect(large)")
    assert printed(workspace) == 3002
    assert workspace.read("dst/tools.f90") == TOOLS.replace("inner", "large")


def test_each_rule_sees_what_the_last_has_left(workspace, project):
    project("!$xev proc twin(inner)\n!$xev proc double(inner2)", "!$xev proc double(inner)")
    assert printed(workspace) == 62
    assert "function inner2(n)" in workspace.read("dst/leaves.f90")


def test_a_refusal_leaves_no_half_of_a_change(workspace, project):
    project("!$xev proc double(inner)")
    assert printed(workspace) == 62
    project("!$xev proc double(inner)\n!$xev proc double(other)")
    message = workspace.failure("dst")
    assert "src/other.f90:3:3: error: cannot apply proc double(other): it ends in no assignment" in message
    assert "src/main.f90:6:1: note" in message
    assert sorted(path.name for path in Path("dst").iterdir()) == ["other.f90", "tools.f90"]
    assert "it ends in no assignment" in workspace.failure("dst", "-t", "src/leaves.f90")


def test_a_later_failure_takes_the_whole_change_with_it(workspace, project):
    project("!$xev proc double(inner)\n!$xev loop unroll(2)")
    assert "src/main.f90:7:3: error: " in workspace.failure("dst")
    assert not Path("dst/leaves.f90").exists()


@pytest.mark.parametrize("processes", [1, 2])
def test_requests_follow_the_calls(workspace, project, processes):
    project("!$xev mark calls", "!$xev mark calls")
    assert workspace.drive("dst", "-j", processes).exit_code == 0
    assert [workspace.read(f"dst/{name}").count("omp flush") for name in FILES] == [1, 1, 1, 0]


@pytest.mark.parametrize("directive", ["mark calls", "proc double(inner)"])
def test_one_file_gets_what_it_gets_among_all(workspace, project, directive):
    project(f"!$xev {directive}")
    assert workspace.drive("all").exit_code == 0
    for name in FILES:
        assert workspace.drive(f"only-{name}", "-t", f"src/{name}").exit_code == 0
        assert {p.name: p.read_text() for p in Path(f"only-{name}").iterdir()} == {
            name: workspace.read(f"all/{name}")
        }
    config, leaves = Config.find(Path.cwd()), Path("src/leaves.f90")
    assert Path("src/main.f90") in Driver(
        Path("dst"), [leaves], config, config.system(None), [], Flags()
    ).depends_on(leaves)


def test_a_change_reaches_files_that_other_commands_compile(workspace, project):
    project("!$xev proc double(inner)")
    workspace.write(
        "Makefile",
        "VPATH = src\napp: tools.o leaves.o other.o main.o\n\t$(FC) $^ -o $@\n"
        "%.o: %.f90\n\t$(FC) -cpp -MMD -c $<\nmain.o: tools.o\n-include leaves.d\n",
    )
    make = ("make", "-j2", "FC=xevfc gfortran")
    run(*make)
    assert int(run("./app")) == 62
    workspace.write("src/main.f90", MAIN.format(""))
    make_newer("src/main.f90")
    run(*make)
    assert int(run("./app")) == 32


def test_a_command_that_sees_part_of_an_unlisted_program_refuses_to_change_it(workspace, project):
    project("!$xev proc double(inner)")
    workspace.write("xev.toml", '[project]\nrules = ["rules.py"]\n')
    sources = [f"src/{name}" for name in FILES]
    assert "list the whole program" in run("xevfc", "gfortran", "-c", *sources, status=1)
    run("xevfc", "gfortran", *sources, "-o", "app")
    assert int(run("./app")) == 62


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_cmake_follows_a_change_from_another_file(workspace, project, generator):
    project()
    workspace.write("xev.toml", '[project]\nsources = ["."]\nrules = ["rules.py"]\n')
    workspace.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(app Fortran)\nfind_package(Xevolver REQUIRED)\n"
        f"add_executable(app {' '.join(f'src/{name}' for name in FILES)})\nxevolver_transform(app)\n",
    )
    run("cmake", "-Bbuild", "-G", generator, f"-DXevolver_DIR={run('xevolver', 'cmake-dir').strip()}")
    for directive, result in ("", 32), ("!$xev proc double(inner)", 62), ("", 32):
        workspace.write("src/main.f90", MAIN.format(directive))
        run("cmake", "--build", "build", "-j2")
        assert int(run("build/app")) == result


def test_files_that_no_name_leads_to_are_not_parsed(workspace, project):
    project("!$xev proc double(inner)")
    workspace.write("src/broken.f90", "subroutine s\n  do i = 1, 2\nend subroutine\n")
    assert printed(workspace) == 62


def test_c_functions_are_found_by_linkage(workspace):
    workspace.write("rules.py", RULES)
    workspace.write(
        "src/a.c", "#pragma xev proc redirect(g)\nint f(void) { return 1; }\nint g(void) { return 2; }\n"
    )
    own = workspace.write("src/b.c", "static int f(void) { return 30; }\nint h(void) { return f(); }\n")
    workspace.write(
        "src/main.c",
        '#include <stdio.h>\nint f(void), g(void), h(void);\nint main(void) { printf("%d", f() + h()); }\n',
    )
    assert workspace.drive("dst", "-t", "src", "-r", "rules.py").exit_code == 0
    assert workspace.printed("dst/a.c", "dst/b.c", "dst/main.c") == b"32"
    assert workspace.read("dst/b.c") == own.read_text()
