import pytest
from programs import NEST, squares

from xevolver.engine.directives import Clause, Code, Word, parse_clauses
from xevolver.tree.diagnostics import XevError


def test_every_kind_of_argument():
    [clause] = parse_clauses("""C( 32, -1, 'a''b', "x!", TRUE, a.b, ., f(x, g()), lo:4, `n + 1` ) ! remark""")
    nested = Clause("f", (Word("x"), Clause("g")))
    assert clause == Clause("c", (32, -1, "a'b", "x!", True, "a.b", ".", nested, ("lo", 4), Code("n + 1")))


def test_braces_are_begin_and_end():
    assert parse_clauses("hot(2) { }") == [Clause("hot", (2,)), Clause("begin"), Clause("end")]


@pytest.mark.parametrize(
    "text", ["c()", "c(1.5)", "c(n+1)", "c(a:b:d)", "a-b", "a, b", "c(1", "c('x)", "c(" * 99]
)
def test_bad_grammar(text):
    with pytest.raises(XevError, match="bad directive"):
        parse_clauses(text)


@pytest.mark.parametrize(
    "directive",
    [
        "LOOP  Unroll ( 4 )",
        "loop unroll(4) ! four at a time",
        "loop &\n  !$xev unroll(4)",
        "loop unr& ! split\n  !$XEV&oll(4) at(I)",
    ],
)
def test_spellings_of_one_directive(workspace, directive):
    workspace.write("plain.f90", squares())
    workspace.write("spelt.f90", squares(directive))
    assert workspace.drive("dst", "-t", "plain.f90", "spelt.f90").exit_code == 0
    assert workspace.read("dst/spelt.f90") == workspace.read("dst/plain.f90")


def test_fixed_form_continuation(workspace):
    source = "      K = 0\nC$XEV LOOP\n*$XEV+ UNROLL(2)\n      DO 1 I = 1, 5\n    1 K = 2*K + I\n"
    source += "      PRINT *, K\n      END\n"
    workspace.write("old.f", source)
    assert "K = 2*K + (I + 1)" in workspace.transformed("old.f")


def test_block_around_a_loop(workspace):
    workspace.write("a.f90", squares("loop unroll(2) begin").replace("  print", "  !$xev end\n  print"))
    assert "$xev" not in workspace.transformed("a.f90")


def test_stacked_directives_apply_top_first(workspace):
    workspace.write(
        "a.f90", NEST.format(outer="!$xev loop unroll_jam(2)\n  !$xev loop unroll(3) at(i)", inner="")
    )
    stores = [
        line.split("=")[0].strip() for line in workspace.transformed("a.f90").splitlines() if "a(i" in line
    ]
    assert stores[:4] == ["a(i, j)", "a(i, j+1)", "a(i+1, j)", "a(i+1, j+1)"]


def test_nested_directives_apply_innermost_first(workspace):
    workspace.write("a.f90", NEST.format(outer="!$xev loop unroll_jam(2)", inner="!$xev loop unroll(3)"))
    stores = [
        line.split("=")[0].strip() for line in workspace.transformed("a.f90").splitlines() if "a(i" in line
    ]
    assert stores[:4] == ["a(i, j)", "a(i+1, j)", "a(i+2, j)", "a(i, j+1)"]


@pytest.mark.parametrize(
    ("directive", "message"),
    [
        ("loop unrol(4)", "there is no rule `loop unrol`\n  *hint: the nearest is `loop unroll(factor)`"),
        ("lop unroll(4)", "the nearest is `loop unroll(factor)`"),
        ("loop", "there is no rule `loop`"),
        ("loop unroll", "it needs one factor"),
        ("loop unroll(n)", "its factor must be an integer, not n"),
        ("loop unroll(2, 3)", "too many arguments"),
        ("loop unroll(0)", "the factor must be from 1 to 1024"),
        ("loop unroll(99999)", "the factor must be from 1 to 1024"),
        ("loop unroll(2) fast", "it has no clause 'fast'"),
        ("loop unroll(2) assume(luck)", "cannot assume luck"),
        ("loop unroll(2", "expected ',' or ')'"),
        ("loop unroll(2) begin", "this block is not closed"),
        ("end", "this directive closes no block"),
        ("", "this directive is empty"),
    ],
)
def test_mistakes_are_located(workspace, directive, message):
    workspace.write("a.f90", squares(directive))
    report = workspace.failure("dst", "-t", "a.f90")
    assert report.startswith("a.f90:5:3: error: ")
    assert all(part.strip(" *") in report for part in message.split("\n"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            squares("loop unroll(2) at(k)"),
            "a.f90:6:3: error: loop unroll(2) at(k): the target has no loop over k",
        ),
        ("!$xev loop unroll(2)\nx = 1\nend\n", "a.f90:2:1: error: loop unroll(2): it needs a loop"),
        ("x = 1\n!$xev loop unroll(2)\nend\n", "a.f90:2:1: error: no statement follows this directive"),
        ("x = 1 + &\n!$xev loop unroll(2)\n 2\nend\n", "a.f90:2:1: error: a directive cannot stand here"),
    ],
)
def test_misplaced_directives(workspace, source, message):
    workspace.write("a.f90", source)
    assert workspace.failure("dst", "-t", "a.f90").startswith(message)


def test_unbound_tag_is_a_warning_and_stays(workspace):
    workspace.write("a.f90", squares("loop_tag"))
    result = workspace.drive("dst", "-t", "a.f90")
    assert result.exit_code == 0
    assert result.stderr.startswith("a.f90:5:3: warning: no system binds the tag loop_tag")
    assert workspace.read("dst/a.f90") == squares("loop_tag")


SUM = """\
subroutine total(p, q, s)
  real, pointer :: p(:, :), q(:, :)
  !$xev loop unroll_jam(2) {clauses}
  do j = 1, 9
    do i = 1, 9
      {statement}
    end do
  end do
end
"""


@pytest.mark.parametrize(
    ("statement", "clause"),
    [
        ("s = s + p(i, j)", "reassociate"),
        ("p(i, j) = q(i, j)", "assume(noalias(P, q))"),
        ("p(i, j) = f(i, j)", "assume(pure(f))"),
        ("p(i, j) = p(i + 1, j - 1)", "assume(independent)"),
        ("p(i, j) = p(i + 1, j - 1)", "force"),
    ],
)
def test_only_the_users_word_lifts_a_check(workspace, statement, clause):
    workspace.write("a.f90", SUM.format(statement=statement, clauses=""))
    assert "cannot apply" in workspace.failure("dst", "-t", "a.f90")
    workspace.write("a.f90", SUM.format(statement=statement, clauses=clause))
    assert workspace.drive("dst", "-t", "a.f90").exit_code == 0
    assert "j+1" in workspace.read("dst/a.f90").replace(" ", "")
