! refused: a clause cannot make dt private
module settings
  real :: dt
end module
module groups
  use settings
  namelist /input/ dt
end module
program steps
  use groups, step => dt
  implicit none
  integer :: i
  real :: a(40)
  !$xev omp parallel
  do i = 1, 40
    step = 0.5*i
    a(i) = step
  end do
  print *, a
end program
