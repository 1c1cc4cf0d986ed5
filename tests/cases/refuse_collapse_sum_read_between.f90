! The sum so far is read between the loops.
program trap
  implicit none
  integer :: a(4, 4), s(4), i, j, t
  a = 3; t = 0
  !$xev loop collapse(2)
  do j = 1, 4
    s(j) = t
    do i = 1, 4
      t = t + a(i, j)
    end do
  end do
  print *, s, t
end program trap
