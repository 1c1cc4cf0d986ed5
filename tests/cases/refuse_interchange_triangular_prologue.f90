! The statement between the loops reads the inner index of the trip before.
program trap
  implicit none
  integer :: a(4, 4), s(4), i, j
  a = 0; i = 0
  !$xev loop interchange
  do j = 1, 4
    s(j) = i
    do i = 1, j
      a(i, j) = 1
    end do
  end do
  i = 0
  print *, a, s
end program trap
