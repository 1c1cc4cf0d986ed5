! Written for i, the constant would give the inner loop a step of zero in code that never runs.
program trap
  implicit none
  integer :: a(4), i, j, n
  a = 0; n = 0
  !$xev loop peel(1)
  do i = 0, 3
    if (i > 0) then
      do j = 1, 4, i
        a(j) = a(j) + i
      end do
    end if
  end do
  print *, a
end program trap
