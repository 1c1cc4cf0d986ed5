! The outer index is wider than the inner one.
program trap
  implicit none
  integer(8) :: j, m
  integer :: a(3, 2), i
  m = 5000000000_8
  !$xev loop skew(1)
  do j = m, m + 1
    do i = 1, 3
      a(i, j - m + 1) = i
    end do
  end do
  print *, a
end program trap
