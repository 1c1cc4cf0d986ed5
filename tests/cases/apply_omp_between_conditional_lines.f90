program timed
  implicit none
  integer :: i, k, n
  real :: u(100000), x, y, z
  n = 100000
  y = 0
  do k = 1, 3
    !$ print *, y
    !$xev omp parallel
    do i = 1, n
      x = i*k
      y = x + 1
      u(i) = y
    end do
    !$ print *, x, i
  end do
  !$xev omp parallel
  do i = 1, n
    z = i
    u(i) = u(i) + z
  end do
  !$ print *, z
  print *, u(1:7)
end program
