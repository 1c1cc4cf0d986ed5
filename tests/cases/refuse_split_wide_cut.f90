! The cut does not fit the index's type.
program trap
  implicit none
  integer(8) :: cut
  integer :: a(6), i, n
  cut = 4294967299_8; n = 6; a = 0
  !$xev loop split(cut)
  do i = 1, n
    a(i) = a(i) + i
  end do
  print *, a, i
end program trap
