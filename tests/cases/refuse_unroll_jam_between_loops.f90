! The statement after the inner loop feeds the next iteration's inner loop.
! refused: could run the read of b(j-1)
program between
  implicit none
  integer :: a(3, 4), b(0:4), i, j
  b = 1
  !$xev loop unroll_jam(2)
  do j = 1, 4
    do i = 1, 3
      a(i, j) = b(j - 1) + i
    end do
    b(j) = a(3, j)
  end do
  print *, b
end program
