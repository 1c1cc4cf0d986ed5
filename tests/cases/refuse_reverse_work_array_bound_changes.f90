! The work array is filled up to a bound that then grows.
program trap
  implicit none
  integer :: w(4), a(4), i, k, m
  w = 0; a = 0
  !$xev loop reverse
  do i = 1, 4
    m = 5 - i
    do k = 1, m
      w(k) = i
    end do
    m = 4
    a(i) = w(m)
  end do
  print *, a
end program trap
