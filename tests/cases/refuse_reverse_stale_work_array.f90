! Only the first trip sets the second element, which later trips read.
program trap
  implicit none
  integer :: w(2), a(4), b(4), i
  w = 0
  !$xev loop reverse
  do i = 1, 4
    w(1) = i
    if (i == 1) w(2) = 7
    a(i) = w(1) + w(2)
  end do
  print *, a
end program trap
