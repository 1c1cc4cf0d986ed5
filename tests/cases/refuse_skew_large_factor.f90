! The multiple of the outer index does not fit.
program trap
  implicit none
  integer :: a(2, 3000), i, j, n
  n = 3000
  !$xev loop skew(1000000)
  do j = 1, n
    do i = 1, 2
      a(i, j) = i + j
    end do
  end do
  print *, sum(a)
end program trap
