program series
  implicit none
  integer :: i
  real(8) :: total

  total = 0
  !$xev timing report("Basel sum, seconds:")
  do i = 1, 1000000
    total = total + 1/real(i, 8)**2
  end do
  print '(f12.8)', sqrt(6*total)
end program series
