! refused: running iterations together could run the write of flag
program trap
  implicit none
  integer :: a(9, 9) = 1, j
  integer :: flag
  flag = 0
  !$xev omp parallel
  do j = 1, 9
    call check(j, flag)
  end do
  print *, flag
contains
  subroutine check(x, error)
    integer, intent(in) :: x
    integer, intent(out) :: error
    if (x /= 7) return
    error = 1
  end subroutine
end program
