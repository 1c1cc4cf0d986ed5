! refused: input or output
program output
  implicit none
  integer :: i, j
  !$xev loop unroll_jam(2)
  do j = 1, 4
    do i = 1, 3
      print *, i, j
    end do
  end do
end program
