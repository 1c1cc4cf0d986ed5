! A row is stored from a column of the same array.
program trap
  implicit none
  integer :: a(3, 3), i
  a = reshape([(i, i = 1, 9)], [3, 3])
  !$xev loop expand
  a(3, :) = a(:, 1)
  print *, a
end program trap
