"""With -fno-automatic, a local variable keeps its value for the next call."""

from builds import run

SOURCE = """
    subroutine step(a, again)
      integer :: a(9), i
      logical :: again
      if (again) then
        print *, i
        return
      end if
      !$xev loop reverse
      do i = 1, 9
        a(i) = i
      end do
    end subroutine
    program twice
      integer :: a(9)
      call step(a, .false.)
      call step(a, .true.)
    end program
"""


def test_an_index_is_left_for_the_next_call(workspace):
    workspace.write("a.f90", SOURCE)
    run("xevfc", "gfortran", "-fno-automatic", "a.f90", "-o", "app")
    assert run("./app").split() == ["10"]
    assert workspace.drive("dst", "-t", "a.f90", "-fno-automatic").exit_code == 0
    assert "i = 10" in workspace.read("dst/a.f90")
