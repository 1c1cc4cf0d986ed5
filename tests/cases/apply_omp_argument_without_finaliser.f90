module shapes
  type point
    integer :: x
  end type
  type cell
    type(point) :: corner
  end type
contains
  subroutine reset(new, x)
    type(cell), intent(out) :: new
    integer, intent(in) :: x
    new%corner%x = x
  end subroutine
end module
program cells
  use shapes
  type(cell) :: grid(40)
  !$xev omp parallel
  do i = 1, 40
    call reset(grid(i), i)
  end do
  print *, grid
end program
