! The body changes the bound, and uses the index as a value.
program trap
  implicit none
  integer :: a(8), i, n
  a = 0; n = 6
  !$xev loop reroll
  do i = 1, n, 2
    a(i) = i
    n = 2
    a(i+1) = i + 1
    n = 2
  end do
  print *, a, i
end program trap
