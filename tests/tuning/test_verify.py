import pytest
from projects import command, configure, pretending, project  # noqa: F401

from xevolver.project.verify.comparison import ROUNDING, Tolerance, first_difference, without_lines

pytestmark = pytest.mark.usefixtures("project")

SHORT = """
from dataclasses import replace

from xevolver.api import Loop, rule


@rule("my shorten")
def shorten(loop: Loop):
    return loop.replaced(replace(loop.range, stop=loop.stop - 1), loop.body)
"""
RIGHT = ["unroll(2)", "peel(1)", "reverse", "strip_mine(4)", "unroll(3)"] * 2


def eleven_loops(workspace, directives):
    loops = "".join(
        f"!$xev {text}\ndo i = 1, 10\n  a(i) = a(i) + {n} * i\nend do\n"
        for n, text in enumerate(directives, 1)
    )
    workspace.write(
        "src/main.f90", f"program p\ninteger :: i, a(10)\na = 0\n{loops}print *, a\nend program\n"
    )
    workspace.write("short.py", SHORT)
    configure(workspace, build="gfortran main.f90 -o app", rules=["short.py"])


@pytest.mark.parametrize("place", [0, 6, 10])
def test_a_wrong_rule_among_ten_right_directives_is_named(workspace, place):
    directives = [f"loop {rule}" for rule in RIGHT]
    directives.insert(place, "my shorten")
    eleven_loops(workspace, directives)
    said = command(workspace, "verify", status=1)
    assert f"src/main.f90:{4 + 4 * place}:1: error: `my shorten` changes the result" in said
    assert f"word 10: the original gives '660', the transformed program '{650 - 10 * place}'" in said


def test_right_directives_verify(workspace):
    eleven_loops(workspace, [f"loop {rule}" for rule in RIGHT])
    assert command(workspace, "verify") == "build: the results agree byte for byte\n"


@pytest.mark.parametrize(
    ("kind", "verdict"),
    [("crash", "killed by SIGSEGV"), ("junk", "breaks the build"), ("hang", "keeps the program from ending")],
)
def test_other_failures_are_bisected_too(workspace, kind, verdict):
    pretending(workspace, "save(1)", f"fault({kind})", "save(2)", timeout=2)
    said = command(workspace, "verify", status=1)
    assert f"src/main.c:6:1: error: `fault({kind})`" in said
    assert verdict in said


BY_EXAMPLE = """
program rule
!$xev tgen src begin
!$xev(.) double
x = x + 1
!$xev end tgen src
!$xev tgen dst begin
x = x + 2
!$xev end tgen dst
end
"""


@pytest.mark.parametrize("directive", ["double", None])
def test_a_rule_by_example_is_named_by_its_directive_or_its_file(workspace, directive):
    workspace.write("rule.f90", BY_EXAMPLE if directive else BY_EXAMPLE.replace("!$xev(.) double\n", ""))
    mark = f"!$xev {directive}\n" if directive else ""
    workspace.write("src/main.f90", f"program p\nx = 1\n{mark}x = x + 1\nprint *, x\nend\n")
    configure(workspace, build="gfortran main.f90 -o app", rules=["rule.f90"])
    said = command(workspace, "verify", status=1)
    assert ("src/main.f90:3:1: error: `double`" if directive else "rule.f90: error: this rule file") in said


def printing(workspace, body, **keys):
    source = "#include <stdio.h>\n#include <unistd.h>\nint main(void) {\n  int sum = 0, cost = 0;\n"
    pretending(workspace, **{"time": "", **keys})
    workspace.write("src/main.c", f"{source}#pragma xev save(1)\n  sum++;\n  {body}\n  return 0;\n}}\n")


LAST_DIGITS = 'printf("x=%.15g\\n", 1.5 + cost * EPS);'
INEXACT = "gcc -DEPS=1e-13 main.c -o app"


def test_last_digits_blame_no_rule(workspace):
    printing(workspace, LAST_DIGITS, build=INEXACT)
    said = command(workspace, "verify", status=1)
    assert "differ only in their last digits" in said
    assert "main.c" not in said.partition("\n")[0]
    printing(workspace, LAST_DIGITS, build=INEXACT, tolerance=1e-9)
    command(workspace, "verify")


def test_the_check_build_is_exact_and_the_other_is_not(workspace):
    printing(workspace, LAST_DIGITS, build=INEXACT, check_build="gcc -DEPS=0 main.c -o app")
    assert "build: the results agree within 1e-05" in command(workspace, "verify")
    printing(workspace, LAST_DIGITS, build=INEXACT, check_build=INEXACT)
    assert "`save(1)` changes the result under check_build" in command(workspace, "verify", status=1)


def test_only_the_check_build_need_give_results(workspace):
    printing(
        workspace,
        'if (DUMP) puts("1");',
        build="gcc -DDUMP=0 main.c -o app",
        check_build="gcc -DDUMP main.c -o app",
    )
    assert "build: it runs, and gives no results" in command(workspace, "verify")


def test_lines_that_vary_are_reported_and_can_be_ignored(workspace):
    body = 'printf("pid %d\\nsum %d\\n", getpid(), sum);'
    printing(workspace, body)
    assert "two runs of the original differ, at standard output, line 1" in command(
        workspace, "verify", status=1
    )
    printing(workspace, body, ignore=["^pid"])
    command(workspace, "verify")
    printing(workspace, body, ignore=["."])
    assert "`silent = true`" in command(workspace, "verify", status=1).partition("no output to compare")[2]
    workspace.write("xev.toml", workspace.read("xev.toml").replace("ignore =", "silent = true\nignore ="))
    assert "it runs, and gives no results" in command(workspace, "verify")


def test_a_reported_time_is_left_out_but_not_the_rest_of_its_line(workspace):
    printing(workspace, 'printf("%8.1f s, sum %d\\n", 5.0 - 10 * cost, sum);', time=r"(\S+) s,")
    command(workspace, "verify")
    printing(workspace, 'printf("%8.1f s, sum %d\\n", 5.0, cost);', time=r"(\S+) s,")
    assert "the original gives '0', the transformed program '-1'" in command(workspace, "verify", status=1)


def test_result_files_are_compared(workspace):
    body = 'fwrite(&cost, 4, 1, fopen("out.bin", "w")); puts("done");'
    printing(workspace, body, results=["*.bin"])
    assert "out.bin, byte 0: the original gives 00000000" in command(workspace, "verify", status=1)
    printing(workspace, body, results=["*.dat"])
    assert "writes no result file like *.dat" in command(workspace, "verify", status=1)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"run": ""}, "system s has no run line"),
        ({"build": "exit 3"}, "with the original sources, `exit 3` exits with 3"),
        ({"time": "took"}, "time has no group"),
        ({"ignore": ["("]}, "bad regular expression in ignore"),
        ({"tolerance": -1}, "tolerance must be a number"),
        ({"results": ["../x"]}, "is no pattern for files"),
    ],
)
def test_a_bad_system_is_located(workspace, keys, message):
    pretending(workspace, "save(1)", **keys)
    said = command(workspace, "verify", status=1)
    assert said.startswith("xev.toml:")
    assert message in said


MANY = "0.25 " * 2000


@pytest.mark.parametrize(
    ("old", "new", "agree"),
    [
        ("1.0000001", "1.0000002", True),
        ("x=1.5D+00,y=2", "x=1.5000001D+00,y=2", True),
        ("0.1234567-100", "0.1234568-100", True),
        (" 0.0", "-0.0", True),
        ("0", "1e-17", True),
        ("1.234", "1.235", True),
        ("1.234", "1.236", False),
        ("0.5", "0.6", False),
        ("1000000", "1000001", False),
        ("1.0", "nan", False),
        ("1.0", "inf", False),
        ("1.0", "1.0 2.0", False),
        ("1.0\n", "1.0\n2.0\n", False),
        ("a=1.0", "b=1.0", False),
        (MANY + "0.12", MANY + "0.13", True),
        (MANY + "0.12", MANY + "0.14", False),
        (MANY, MANY.replace("25", "26"), False),
    ],
    ids=lambda value: str(value)[-14:],
)
def test_what_rounding_explains(old, new, agree):
    outputs = [{"out": text.encode()} for text in (old, new)]
    assert (first_difference(*outputs, ROUNDING) is None) == agree
    assert first_difference(*outputs, Tolerance())


def test_ignored_lines_need_not_pair_up_and_keep_the_numbering():
    old, new = (without_lines({"out": text}, [r"^\s*t "]) for text in (b"a\n\n t 1\nb\nc", b"a\n\nb\nt 2\nd"))
    assert first_difference(old, new, Tolerance()).place == "out, line 5, word 1"


REDIRECT = """
from xevolver.api import Expr, Procedure, Project, replace, rule


@rule("redirect", whole_program=True)
def redirect(old: Procedure, new: str, project: Project):
    calls = (found for file in project.mentioning(old.name) for found in project.calls(file.code))
    return [replace(call, Expr.call(new)) for call, callees in calls if old in callees]
"""


def test_a_whole_program_directive_is_named(workspace):
    workspace.write("redirect.py", REDIRECT)
    workspace.write(
        "src/parts.c",
        """
        int one(void) { return 1; }
        #pragma xev redirect(one)
        int also_one(void) { return 1; }
        #pragma xev redirect(one)
        int two(void) { return 2; }
        """,
    )
    start = "#include <stdio.h>\nint one(void), also_one(void), two(void);\n"
    workspace.write("src/main.c", start + 'int main(void) { printf("%d %d", also_one(), two()); }\n')
    configure(workspace, build="gcc *.c -o app", rules=["redirect.py"])
    assert "src/parts.c:4:1: error: `redirect(one)` changes" in command(workspace, "verify", status=1)


def test_a_nest_that_auto_has_tagged_is_named(workspace):
    eleven_loops(workspace, ["skip", "loop reverse"])
    loop = "do i = 1, 10\n  a(i) = -a(i)\nend do\n"
    workspace.write("src/main.f90", workspace.read("src/main.f90").replace("print", f"{loop}print"))
    configure(workspace, 'kernel = ["my shorten"]', build="gfortran main.f90 -o app", rules=["short.py"])
    assert "src/main.f90:12: error: `kernel` changes" in command(workspace, "verify", "--auto", status=1)
