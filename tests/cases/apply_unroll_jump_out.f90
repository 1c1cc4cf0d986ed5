! A jump out of the loop, or to the next trip of an outer one, must leave the index at its true value.
program jump_out
  implicit none
  integer :: i, j
  outer: do j = 1, 6
    !$xev loop unroll(4)
    do i = 1, 9
      if (i == j .and. j < 4) cycle outer
      if (i == j + 2) goto 10
    end do
10  print *, j, i
  end do outer
  print *, i
end program
