! The strips would pass the end of the index's type.
program trap
  implicit none
  integer(1) :: i, n
  integer :: a(126), j
  a = 0; n = 126
  !$xev loop strip_mine(100)
  do i = 1, n
    a(i) = i
  end do
  !$xev loop skew(16)
  do j = 1, 3
    do i = 1, n
      a(i) = a(i) + j
    end do
  end do
  print *, sum(a), i
end program trap
