"""Past each limit of docs/limits.md comes a located refusal, within a cap on memory and CPU time."""

import os
import resource
import sys
import traceback

import pytest
from deep import deep_program
from programs import squares, stylesheet

MEGABYTES, CPU_SECONDS = 1000, 10


def capped(workspace, *arguments, megabytes=MEGABYTES):
    """The message of a run of the driver that must fail. A fork has the caps, and nothing to import."""
    if (child := os.fork()) == 0:
        try:
            with open("/proc/self/statm") as sizes:
                room = int(sizes.read().split()[0]) * resource.getpagesize() + (megabytes << 20)
            resource.setrlimit(resource.RLIMIT_AS, (room, room))
            resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
            workspace.write("message", workspace.failure("dst", "-j", "1", *arguments).encode())
            os._exit(0)
        except BaseException:
            traceback.print_exc(limit=-5, file=sys.__stderr__)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    assert not list(workspace.folder.glob("dst/*"))
    return workspace.read("message")


def fortran(body, directive="loop unroll(2)"):
    return squares(directive).replace("    a(i) = i*i\n", body)


def c(body, directive="loop unroll(2)"):
    loop = f"#pragma xev {directive}\nfor (int i = 0; i < n; i++) {{\n{body}}}\n"
    return f"int a[10];\nvoid fill(int n)\n{{\n{loop}}}\n"


TOO_MUCH = {
    "nesting.f90": (lambda: fortran("if (i > 0) then\n" * 5000 + "end if\n" * 5000), "nest more than 150"),
    "nesting.c": (lambda: c("if (i) {\n" * 5000 + "}\n" * 5000), "nest too deep"),
    "arms.f90": (lambda: deep_program(".f90", "loop unroll(2)", terms=2, arms=3000), "2048 levels"),
    "arms.c": (lambda: deep_program(".c", "loop unroll(2)", terms=2, arms=3000), "2048 levels"),
    "terms.f90": (lambda: deep_program(".f90", "loop interchange", terms=20_000, arms=1), "nests more than"),
    "terms.c": (lambda: deep_program(".c", "loop interchange", terms=20_000, arms=1), "loop interchange"),
    "brackets.f90": (lambda: fortran(f"a(i) = {'(1+' * 20_000}i{')' * 20_000}\n", "loop reverse"), "reverse"),
    "brackets.c": (lambda: c(f"a[i] = {'(1+' * 20_000}i{')' * 20_000};\n", "loop reverse"), "reverse"),
    "size.f90": (lambda: squares() + f"!{70_000 * ' '}\n" * 1000, "64 MiB"),
    "size.c": (lambda: c("") + f"//{70_000 * ' '}\n" * 1000, "64 MiB"),
    "factor.f90": (lambda: squares("loop unroll(1000000000)"), "from 1 to 1024"),
    "factor.c": (lambda: c("a[i] = i;\n", "loop unroll(1025)"), "from 1 to 1024"),
    "tile.f90": (lambda: squares("loop strip_mine(2000000)"), "from 1 to 1048576"),
    "statements.f90": (lambda: fortran("a(i) = i\n" * 200, "loop unroll(1024)"), "100000 statements"),
    "stacked.c": (lambda: c("a[i] = i;\n", "loop unroll(200)\n#pragma xev loop unroll(1024)"), "statements"),
    "operands.f90": (lambda: deep_program(".f90", "loop unroll(1024) at(i)", arms=1), "operands"),
    "directive.f90": (lambda: squares(f"loop unroll{'(a' * 5000}{')' * 5000}"), "nest more than 50"),
    "macros.c": (
        lambda: (
            "#define M0 i\n"
            + "".join(f"#define M{n + 1} (M{n} + M{n})\n" for n in range(60))
            + c("a[i] = M60;\n", "loop reverse")
        ),
        "it uses the macro",
    ),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_a_source_past_a_limit_is_refused(workspace, name):
    source, words = TOO_MUCH[name]
    workspace.write(name, source().encode())
    message = capped(workspace, "-t", name).partition("\n")[0]
    assert message.startswith(f"{name}:")
    assert words in message


PYTHON = """\
from xevolver.api import Loop, Site, rule

@rule("mine again")
def again(loop: Loop, site: Site):
    return {result}
"""
ITSELF = "site.statements('!$xev mine again\\n{loop}', loop=loop)"
EXAMPLE = "program rules\n!$xev tgen var(x) exp\n{}\nend\n"
ENDLESS = {
    "rounds.py": (PYTHON.format(result=ITSELF), "keep emitting"),
    "recursion.py": (PYTHON.format(result="again(loop, site)"), "recursion.py:5"),
    "caught.f90": (EXAMPLE.format("!$xev tgen trans exp src(`x`) dst(`abs(x)`)"), "without end"),
    "templates.xsl": (stylesheet('<xsl:apply-templates select="."/>', "SgFortranDo"), "recursion"),
}


@pytest.mark.parametrize("name", ENDLESS)
def test_a_rule_without_end_is_stopped(workspace, name):
    rule, words = ENDLESS[name]
    workspace.write(name, rule)
    workspace.write("a.f90", squares("mine again" if name.endswith(".py") else "skip"))
    assert words in capped(workspace, "-t", "a.f90", "-r", name)


def test_running_out_of_memory_is_reported(workspace):
    workspace.write("a.f90", squares() + "subroutine s\n!$xev skip\n" + "x = y + z\n" * 100_000 + "end\n")
    assert "out of memory" in capped(workspace, "-t", "a.f90", megabytes=60)
