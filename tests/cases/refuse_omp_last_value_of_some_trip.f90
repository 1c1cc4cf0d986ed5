! refused: running iterations together
program search
  implicit none
  integer :: i, found
  found = 0
  !$xev omp parallel
  do i = 1, 999
    if (mod(i, 400) == 0) found = i
  end do
  print *, found
end program
