"""What is remembered from one directive to the next must follow each change to the tree."""

import re

import pytest

RULES = """
from xevolver.api import Loop, Refusal, Site, Statement, replace, rule

@rule("my put")
def put(target: Statement, source: str, site: Site):
    return site.statements(source.replace("|", "\\n"))

@rule("my call", whole_program=True)
def call(target: Statement, backwards: str, site: Site):
    return [replace(target, site.statements(f"call {backwards[::-1]}()"))]

def answered(loop, site, answer):
    return [loop, site.statements(f"answer = {int(bool(answer))}" + ";" * site.is_c)]

@rule("my live")
def live(loop: Loop, name: str, site: Site):
    return answered(loop, site, site.facts.is_read_after(site.facts.symbol_at(name, loop), loop))

@rule("my free")
def free(loop: Loop, site: Site):
    try:
        return answered(loop, site, site.facts.sharing(loop))
    except Refusal:
        return answered(loop, site, False)

@rule("my threaded")
def threaded(loop: Loop, site: Site):
    return answered(loop, site, site.facts.threading_around(loop))

@rule("my doubtful")
def doubtful(loop: Loop, site: Site):
    return answered(loop, site, site.facts.is_conditional(loop, site.facts.procedure_of(loop).body[0]))

@rule("my entered")
def entered(loop: Loop, site: Site):
    return answered(loop, site, site.facts.jumps(loop))

@rule("my named", whole_program=True)
def named(target: Statement, backwards: str, site: Site):
    files = site.project.mentioning(backwards[::-1])
    return [replace(target, site.statements(f"answer = {len(files)}" + ";" * site.is_c))]
"""


def fortran(*lines):
    return "\n".join(
        ["recursive subroutine s(a)", "real :: a(9), x", "integer :: i, k, m, answer", *lines, "end\n"]
    )


def c(*lines):
    start = ["int g;", "void f(int *a, int *p) {", "int i, k, x, answer, t, b[9], *q = b;"]
    return "\n".join([*start, *lines, "}\n"])


def do(question, body="a(i) = 0"):
    return f"!$xev my {question}\ndo i = 1, 9\n{body}\nend do"


def loop(question, body="b[i] = 0;"):
    return f"#pragma xev my {question}\nfor (i = 0; i < 9; i++) {{\n{body}\n}}"


def put(source, old="x = 0"):
    return f'!$xev my put("{source}")\n{old}'


def c_put(source, old="x = 0;"):
    return f'#pragma xev my put("{source}")\n{old}'


FILLER = "\n".join(["x = x + 1"] * 40)
C_FILLER = "\n".join(["x++;"] * 40)


def twice(question, change, *, around=("", "")):
    return around[0], question, change, question, around[1]


STEPS, C_STEPS = (f"do k = 1, 2\n{FILLER}", "end do"), (f"for (k = 0; k < 2; k++) {{\n{C_FILLER}", "}")
CASES = {
    "new_read.f90": (
        fortran(*twice(do("live(m)"), f"{FILLER}\n{put('x = m')}\n{FILLER}", around=STEPS)),
        "01",
    ),
    "lost_read.f90": (fortran(*twice(do("live(m)"), put("x = 1", "x = m"), around=STEPS)), "10"),
    "lost_store.f90": (
        fortran(*twice(do("live(m)"), put("x = 1", "m = 1"), around=(STEPS[0], "end do\nx = m"))),
        "01",
    ),
    "new_read.c": (
        c(*twice(loop("live(t)"), f"{C_FILLER}\n{c_put('x = t;')}\n{C_FILLER}", around=C_STEPS)),
        "01",
    ),
    "new_address.c": (c("int d[9];", *twice(loop("free", "t = i; d[i] = t + *p;"), c_put("p = &t;"))), "10"),
    "moved_pointer.c": (
        c("double *restrict r = 0, d[9];", *twice(loop("free", "r[i] = d[0];"), c_put("r = d;"))),
        "10",
    ),
    "new_region.f90": (
        fortran(do("threaded"), put("!$omp parallel|x = 0"), do("threaded"), "!$omp end parallel"),
        "01",
    ),
    "second_region.f90": (
        fortran(
            "!$omp parallel\nx = 1\n!$omp end parallel", *twice(do("threaded"), put("!$omp parallel|x = 0"))
        ),
        "01",
    ),
    "within_a_branch.F90": (
        fortran(
            do("doubtful"), "#ifdef A", put("!$xev my doubtful|do i = 1, 9|end do"), "#endif", do("doubtful")
        ),
        "010",
    ),
    "new_jump.f90": (
        fortran(do("entered"), put("goto 10"), do("entered", "10 a(i) = 0")),
        "01",
    ),
    "label_before_a_read.f90": (
        fortran(do("entered", "goto 10"), put("x = m", "10 x = 0"), do("live(m)"), "if (x > 0) goto 10"),
        "11",
    ),
    "changed_callee.c": (
        "int g, x;\nvoid h(void) {\n"
        + c_put("g++;", "{ }")
        + "\n}\n"
        + c("{", loop("free", "h();"), "}", loop("free", "h();")).replace("int g;", ""),
        "10",
    ),
    "new_name.f90": (
        fortran(*twice("!$xev my named(arbez)\nx = 0", "!$xev my call(arbez)\nx = 0")),
        "01",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_answers_follow_a_change(workspace, name):
    source, answers = CASES[name]
    workspace.write("rules.py", RULES)
    workspace.write(name, source)
    result = workspace.drive("dst", "-t", name, "-r", "rules.py")
    assert result.exit_code == 0, result.stderr
    assert "".join(re.findall(r"answer = (\d)", workspace.read(f"dst/{name}"))) == answers
