! Each trip sets only part of the string.
program trap
  implicit none
  character(4) :: s, t(4)
  integer :: i
  s = '....'
  !$xev loop reverse
  do i = 1, 4
    s(i:i) = 'x'
    t(i) = s
  end do
  print *, t
end program trap
