! refused: running iterations together could run the write of z
program trap
  implicit none
  integer :: a(9, 9) = 1, j
  integer, allocatable :: z(:)
  !$xev omp parallel
  do j = 1, 9
    z = a(:, j)
    a(:, j) = z + 1
  end do
  print *, size(z), sum(a)
end program
