program max
  implicit none
  integer :: i, n, a(40)
  n = 40
  !$xev omp parallel
  do i = 1, n
    a(i) = i
  end do
  print *, a, i
end program
