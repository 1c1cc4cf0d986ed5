! refused: could run the write of t
program last_value
  implicit none
  integer :: i, j, t
  t = 0
  !$xev loop unroll_jam(2)
  do j = 1, 4
    do i = 1, 3
      if (i + j == 6) t = 10*i + j
    end do
  end do
  print *, t
end program
