! The guard reads the value that an earlier loop left in i, so it says nothing of the inner loop's range.
program old_index
  implicit none
  integer :: a(0:6, 0:6), i, j, k
  a = 1
  !$xev loop unroll_jam(2)
  do j = 1, 6
    do k = 1, 4
      i = 9
      if (i > 8) then
        do i = 1, 2
          a(k, j) = a(k + 1, j - 1) + i
        end do
      end if
    end do
  end do
  print *, a
end program
