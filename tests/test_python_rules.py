import textwrap

import pytest
from programs import NEST, squares


@pytest.fixture
def with_rule(workspace):
    def write(source):
        workspace.write("mine.py", "from xevolver.api import *\n" + textwrap.dedent(source))
        return "-r", "mine.py"

    return write


def test_snippets_keep_precedence_and_fresh_names_clash_with_nothing(workspace, with_rule):
    rules = with_rule('''
        @rule("my square")
        def square(statement: Assignment, scale: Expr, site: Site):
            t = site.fresh("a", "integer")
            source = """
                {t} = {value}  ! kept
                {target} = {t}*{scale}/({scale})
            """
            return site.statements(source, t=t, value=statement.value, target=statement.target, scale=scale)
    ''')
    workspace.write(
        "a.f90",
        NEST.format(outer="", inner="").replace("      a(i", "      !$xev my square(`n + 1`)\n      a(i"),
    )
    output = workspace.transformed("a.f90", *rules)
    assert "  integer :: a2\n" in output
    assert "      a2 = i - j  ! kept\n      a(i,j) = a2*(n + 1)/(n + 1)\n" in output


@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "a.c",
            "void f(int *a, int n) {\n#pragma xev last\nfor (int i = 0; i <= n; i++) { int n; a[i] = 2; }}",
        ),
        (
            "a.f90",
            "real a(9)\n!$xev last\ndo i = 1, n\nblock\ninteger n\nn = 2\na(i) = n\nend block\nend do\nend",
        ),
    ],
)
def test_a_copy_refuses_a_value_that_a_declaration_would_capture(workspace, with_rule, name, source):
    rules = with_rule("""
        @rule("last")
        def last(loop: Loop, site: Site):
            return site.copy(loop.body, {site.facts.symbol(loop.index): loop.stop})
    """)
    assert "hides the n that" in workspace.failure("dst", "-t", workspace.write(name, source), *rules)


def test_new_text_follows_fixed_form_and_upper_case(workspace, with_rule):
    rules = with_rule("""
        @rule("guard")
        def guard(loop: Loop, site: Site):
            long = " .and. ".join(["{stop} >= {start}"] * 9)
            clauses = "schedule(static) num_threads(1) default(shared) reduction(+:k)"
            source = "if (" + long + ") then\\n!$omp parallel do " + clauses + "\\n{loop}\\nend if"
            return site.statements(source, loop=loop, start=loop.start, stop=loop.stop)
    """)
    workspace.write(
        "a.f",
        b"      K = 0\nC$XEV GUARD\n      DO 10 I = 1, 1000\n         K = K + I\n"
        b"   10 CONTINUE\n      PRINT *, K\n      END\n",
    )
    output = workspace.transformed("a.f", *rules)
    assert max(map(len, output.splitlines())) <= 72
    assert "      IF (1000 >= 1 .AND. " in output
    assert "\n!$omp& " in output
    assert "\n            K = K + I\n" in output


def test_regions_and_their_parts(workspace, with_rule):
    rules = with_rule("""
        @rule("my choose")
        def choose(region: Region, site: Site, *, part: int = 1):
            return region.parts[part - 1]
    """)
    source = "!$xev my choose part(2) begin\nprint *, 1\n"
    source += "!$xev end else begin\nprint *, 2\nprint *, 3\n!$xev end\nend\n"
    workspace.write("a.f90", source)
    assert workspace.drive("dst", "-t", "a.f90", *rules).exit_code == 0
    assert workspace.read("dst/a.f90") == "print *, 2\nprint *, 3\nend\n"


def test_deleting_a_statement_keeps_the_lines_and_label_around_it(workspace, with_rule):
    rules = with_rule('@rule("drop")\ndef drop(statement: Statement):\n    return []')
    workspace.write(
        "a.F90", "goto 5\n#ifdef A\n! why\n!$xev drop\nx = 1\n#endif\n!$xev drop\n5 y = 2\nprint *, 1\nend\n"
    )
    assert (
        workspace.transformed("a.F90", *rules)
        == "goto 5\n#ifdef A\n! why\n#endif\n5 continue\nprint *, 1\nend\n"
    )


def test_emitted_directives_get_their_turn(workspace, with_rule):
    rules = with_rule("""
        @rule("twice")
        def twice(loop: Loop, site: Site):
            return site.statements("!$xev loop unroll(2)\\n{loop}", loop=loop)
    """)
    workspace.write("a.f90", squares("twice"))
    output = workspace.transformed("a.f90", *rules)
    assert "a(i+1)" in output
    assert "$xev" not in output


def test_endless_emitting_is_stopped(workspace, with_rule):
    rules = with_rule("""
        @rule("again")
        def again(loop: Loop, site: Site):
            return site.statements("!$xev again\\n{loop}", loop=loop)
    """)
    workspace.write("a.f90", squares("again"))
    assert workspace.failure("dst", "-t", "a.f90", *rules).startswith("a.f90:5:3: error: rules keep emitting")


def test_a_users_rule_goes_before_the_shipped_one_and_may_refuse(workspace, with_rule):
    rules = with_rule("""
        @rule("loop unroll")
        def never(loop: Loop, factor: int):
            raise Refusal(f"not {factor} on this machine", at=loop, hint="ask for less")
    """)
    workspace.write("a.f90", squares())
    assert workspace.failure("dst", "-t", "a.f90", *rules) == (
        "a.f90:6:3: error: cannot apply loop unroll(4): not 4 on this machine\n"
        "    do i = 1, 10\n"
        "    ^\n"
        "a.f90:5:3: note: !$xev loop unroll(4)\n"
        "  hint: ask for less\n"
    )


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 'x = 1'", "a rule returns statements, not str"),
        ("return site.statements('x = = 1')", "the snippet line 'x = = 1' is not Fortran"),
        ("return site.statements('do i = 1, 2')", "this DO is not closed"),
        ("return site.statements('x = {missing}')", "is not Fortran"),
        ("raise SystemExit(0)", "the rule raised SystemExit"),
    ],
)
def test_a_rules_mistakes(workspace, with_rule, body, message):
    rules = with_rule(f'@rule("bad")\ndef bad(loop: Loop, site: Site):\n    {body}')
    workspace.write("a.f90", squares("bad"))
    assert message in workspace.failure("dst", "-t", "a.f90", *rules)


def test_a_directive_before_a_procedure(workspace, with_rule):
    rules = with_rule("""
        @rule("count")
        def count(procedure: Statement):
            raise Refusal(f"{len(list(procedure.loops()))} loops")
    """)
    workspace.write("a.f90", "!$xev count\n! remark\nsubroutine s\ndo i = 1, 2\nend do\nend\n")
    assert "1 loops" in workspace.failure("dst", "-t", "a.f90", *rules)
