! The inner bound divides by zero, but the outer loop makes no trip.
program trap
  implicit none
  integer :: a(4, 4), i, j, z
  a = 0; z = 0
  !$xev loop interchange
  do j = 1, z
    do i = 1, 4/z
      a(i, j) = 1
    end do
  end do
  print *, a
end program trap
