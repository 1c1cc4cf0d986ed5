! With 1 written for i, the guarded statements would be constant errors.
program peel_constant
  implicit none
  integer, parameter :: table(4) = [3, 1, 4, 1]
  real :: a(4)
  integer :: i
  a = 0
  !$xev loop peel(1)
  do i = 1, 4
    if (i > 1) a(i) = 1.0/(i - 1) + mod(7, i - 1) + table(i - 1)
  end do
  print *, a, i
end program peel_constant
