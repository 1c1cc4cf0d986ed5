! refused: running iterations together could run the write of u
program trap
  implicit none
  integer :: a(9, 9) = 1, j
  integer :: u(0:2)
  u = 1
  !$xev omp parallel
  do j = 1, 9
    u(1) = j
    u(2) = j
    u(1) = 2
    a(1, j) = sum(u)
  end do
  print *, sum(a)
end program
