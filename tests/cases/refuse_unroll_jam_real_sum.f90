! refused: could run the
program real_sum
  implicit none
  real :: s
  integer :: i, j
  s = 0
  !$xev loop unroll_jam(2)
  do j = 1, 9
    do i = 1, 9
      s = s + 1.0/(i*j + 2)
    end do
  end do
  print *, s
end program
