! refused: running iterations together could run the write of s
program trap
  implicit none
  integer :: a(9, 9) = 1, j
  integer :: s
  s = 0
  !$xev omp parallel
  do j = 1, 9
    s = s + sum(a(:, j)*0.3)
  end do
  print *, s
end program
