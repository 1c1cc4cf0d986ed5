! The masked store does not fill the work array.
program trap
  implicit none
  integer :: w(3), v(3), a(3), i
  w = 0; v = [1, 2, 3]
  !$xev loop reverse
  do i = 1, 3
    where (v == i) w = i
    a(i) = sum(w)
  end do
  print *, a
end program trap
