! refused: running iterations together could run the write of u
program trap
  implicit none
  integer :: a(9, 9) = 1, j
  integer :: u(9), k
  u = 1
  !$xev omp parallel
  do j = 1, 9
    k = mod(j, 5) + 1
    u(1:k) = j
    k = k + 1
    a(1, j) = sum(u(1:k))
  end do
  print *, sum(a)
end program
