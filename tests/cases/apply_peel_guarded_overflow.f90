! Written for i, the constant would overflow in code that never runs.
program trap
  implicit none
  integer :: a(4), i
  a = 0
  !$xev loop peel(-1)
  do i = 1, 3
    if (i < 3) a(i) = 1000000000*i
  end do
  print *, a
end program trap
