! The whole structure is read once all its members are set.
program temporary
  implicit none
  type point
    real :: x, v(3)
  end type
  type(point) :: p, all(3000)
  integer :: i
  !$xev omp parallel
  do i = 1, 3000
    p%x = i
    p%v = [1, 2, 3]*p%x
    p%v(2) = p%v(mod(i, 3) + 1)
    all(i) = p
  end do
  print *, all
end program
