! refused: no inner loop runs the same range
program triangular
  implicit none
  integer :: a(4, 4), i, j
  a = 0
  !$xev loop unroll_jam(2)
  do j = 1, 4
    do i = 1, j
      a(i, j) = i
    end do
  end do
  print *, a
end program
