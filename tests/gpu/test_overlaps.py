"""When the output tests at run time for arrays that overlap. programs/overlaps.* run such tests."""

import pytest
from devices import printed_on_host

PROGRAM = """
    program p
      implicit none (type, external)
      real :: x(90) = 1, y(40)
      call add(x(1:40), x(21:60))
      print *, y
    contains
      subroutine add(a, b)
        {declarations}
        integer :: i
        !$xev acc parallel {clauses}
        do i = 1, 40
          y(i) = {value}
        end do
      end subroutine
    end program
"""


@pytest.mark.parametrize(
    ("declarations", "value", "clauses", "is_tested"),
    [
        ("real :: a(40), b(40)", "a(i) + b(i)", "", True),
        ("real :: a(40), b(40)", "a(i) + b(i)", "assume(noalias(a, b, y))", False),
        ("real :: a(40), b(40), own(40) = 2", "own(i)", "", False),
    ],
)
def test_only_doubtful_arrays_are_tested(declarations, value, clauses, is_tested, workspace):
    workspace.write("a.f90", PROGRAM.format(declarations=declarations, value=value, clauses=clauses))
    assert ("xev_span" in workspace.transformed("a.f90")) == is_tested


def test_a_variable_may_be_called_loc(workspace):
    source = PROGRAM.format(declarations="real :: a(40), b(40), loc = 2", value="a(i) + b(i)*loc", clauses="")
    path = workspace.write("a.f90", source)
    assert "intrinsic loc" in workspace.transformed(path)
    assert printed_on_host(["dst/a.f90"]) == printed_on_host([path])
