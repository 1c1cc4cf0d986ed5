! The first jump skips the second copy too.
program reroll_jump
  implicit none
  integer :: a(6), i
  a = [1, 0, 0, 1, 0, 0]
  !$xev loop reroll
  do i = 1, 6, 2
    if (a(i) > 0) goto 10
    a(i) = 7
    if (a(i+1) > 0) goto 10
    a(i+1) = 7
10  continue
  end do
  print *, a
end program reroll_jump
