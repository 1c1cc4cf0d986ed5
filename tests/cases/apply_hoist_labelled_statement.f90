! The assignment that leaves the loop has a label that is jumped to.
program hoist_label
  implicit none
  integer :: a(5), i, t, n
  a = 0; n = 3
  !$xev loop hoist
  do i = 1, 5
10  t = n + 1
    a(i) = a(i) + t
    if (a(i) < 3*i) goto 10
  end do
  print *, a
end program hoist_label
