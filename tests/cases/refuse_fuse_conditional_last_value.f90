! The second loop sets t only in its first trip, and the first loop in all.
program trap
  implicit none
  integer :: a(4), t, i
  !$xev loop fuse
  do i = 1, 4
    t = i
    a(i) = t
  end do
  do i = 1, 4
    if (i == 1) t = 9
  end do
  print *, a, t
end program trap
