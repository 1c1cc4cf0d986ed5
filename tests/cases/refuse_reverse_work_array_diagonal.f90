! The stores fill a triangle, and the read is outside it.
program trap
  implicit none
  integer :: w(3, 3), a(3), i, j, k
  w = 0
  !$xev loop reverse
  do i = 1, 3
    do j = 1, 3
      do k = 1, j
        w(k, j) = i
      end do
    end do
    a(i) = w(3, 1)
    w(3, 1) = i
  end do
  print *, a
end program trap
