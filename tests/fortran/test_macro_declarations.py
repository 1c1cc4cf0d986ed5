"""What macros and #if branches hide of a procedure's declarations."""

import pytest

LAST_VALUE = """\
{head}
  real a(40), t
  {declaration}
  if (a(1) > 0) print *, t
  !$xev omp parallel
  do i = 1, 40
    t = i
    a(i) = t
  end do
end
real a(40)
common /c/ u, t
a = 0
call s({arguments})
call s({arguments})
end
"""
TYPED = """\
#include "kinds.h"
program p
  use m
  implicit none
  INTEGER_T :: i
  REAL_T :: t
  !$xev {rule}
  do i = 1, 40
    t = c/7
    a(i) = third(t*i) + c*c
  end do
  print *, a
end program
"""
MODULE = """\
#include "kinds.h"
module m
  REAL_T :: a(40), c = 3
contains
  function third(x)
    REAL_T :: x, third
    {local}
    third = x/3
  end function
end module
"""
KINDS = """\
#define INTEGER_T integer
#ifdef SINGLE
#define REAL_T real(4)
#else
#define REAL_T real(8)
#endif
"""


@pytest.mark.parametrize(
    ("head", "declaration", "arguments"),
    [
        ("#define ARGUMENTS a, t\nsubroutine s(ARGUMENTS)", "", "a, t"),
        ("#ifdef SHORT\nsubroutine s(a)\n#else\nsubroutine s(a, t)\n#endif", "", "a, t"),
        ("#define MEMBERS u, t\nsubroutine s(a)", "common /c/ MEMBERS", "a"),
        ("#define KEPT save\nsubroutine s(a)", "KEPT", "a"),
    ],
)
def test_a_value_that_outlives_the_call_is_kept(head, declaration, arguments, workspace):
    workspace.write("a.F90", LAST_VALUE.format(head=head, declaration=declaration, arguments=arguments))
    assert "lastprivate(t)" in workspace.transformed("a.F90")


def test_a_macro_for_a_name_gives_it_its_type(workspace):
    source = "#define TOTALS k, s\ninteger :: TOTALS\ns = 0\n!$xev omp parallel\ndo i = 1, 40\n"
    workspace.write("a.F90", source + "s = s + 1.5*(-1)**i\nend do\nprint *, s\nend\n")
    assert "the write of s" in workspace.failure("dst", "-t", "a.F90")


def test_a_macro_for_several_dummies_hides_what_the_callee_changes(workspace):
    callee = "#define ARGUMENTS x, y\nsubroutine s(ARGUMENTS)\nreal x(2)\nx(2) = x(1) + y\nend\n"
    loop = "real a(41)\n!$xev omp parallel\ndo i = 1, 40\ncall s(a(i), 1.)\nend do\nend\n"
    workspace.write("a.F90", callee + loop)
    assert "cannot apply" in workspace.failure("dst", "-t", "a.F90")


def write_typed(workspace, rule, local=""):
    workspace.write("kinds.h", KINDS)
    workspace.write("m.F90", MODULE.format(local=local))
    workspace.write("p.F90", TYPED.format(rule=rule))


@pytest.mark.parametrize("rule", ["omp parallel", "loop hoist", "loop unroll(3)"])
def test_a_macro_may_stand_for_a_type(rule, workspace):
    write_typed(workspace, rule)
    result = workspace.drive("dst", "-t", "m.F90", "p.F90")
    assert result.exit_code == 0, result.stderr
    for flags in (["-I."], ["-I.", "-DSINGLE"]):
        assert workspace.printed("dst/m.F90", "dst/p.F90", *flags) == workspace.printed(
            "m.F90", "p.F90", *flags
        )


def test_such_a_declaration_may_save_a_variable(workspace):
    write_typed(workspace, "omp parallel", "REAL_T :: calls = 0\ncalls = calls + 1")
    assert "a write of calls" in workspace.failure("dst", "-t", "m.F90", "p.F90")


def test_a_macro_behind_an_include_guard_is_in_every_build(workspace):
    workspace.write("area.h", "#ifndef AREA_H\n#define AREA_H\n#define AREA(x) ((x)*(x))\n#endif\n")
    loop = "integer a(40)\n!$xev omp parallel\ndo i = 1, 40\na(i) = AREA(i)\nend do\nprint *, a\nend\n"
    workspace.write("a.F90", '#include "area.h"\n' + loop)
    assert "omp parallel do" in workspace.transformed("a.F90", builds=[("-I.",)])
