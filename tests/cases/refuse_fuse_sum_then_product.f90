! Each loop alone is a reduction, but not the two together.
program trap
  implicit none
  integer :: s, i
  s = 1
  !$xev loop fuse
  do i = 1, 4
    s = s + i
  end do
  do i = 1, 4
    s = s*i
  end do
  print *, s
end program trap
