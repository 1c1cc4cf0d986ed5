! refused: running iterations together
module handles
  type handle
    integer :: id
  contains
    final :: release
  end type
  type, extends(handle) :: cell
  end type
  integer :: released = 0
contains
  subroutine release(old)
    type(handle) :: old
    released = released + 1
  end subroutine
  subroutine reset(new, id)
    type(cell), intent(out) :: new
    integer, intent(in) :: id
    new%id = id
  end subroutine
end module
program cells
  use handles
  type(cell) :: grid(4000)
  !$xev omp parallel
  do i = 1, 4000
    call reset(grid(i), i)
  end do
  print *, released
end program
