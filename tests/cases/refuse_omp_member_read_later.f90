! refused: could run
program later
  type point
    real :: x, y
  end type
  type(point) :: p
  real :: a(3000)
  !$xev omp parallel
  do i = 1, 3000
    p%x = i
    p%y = 2*i
    a(i) = p%x + p%y
  end do
  p%x = 0
  print *, a, p%x, p%y
end program
