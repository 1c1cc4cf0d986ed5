! refused: a clause cannot make dt private
program steps
  implicit none
  integer :: i
  real :: dt, a(40)
  namelist /input/ dt
  !$xev omp parallel
  do i = 1, 40
    dt = 0.5*i
    a(i) = dt
  end do
  print *, a
end program
