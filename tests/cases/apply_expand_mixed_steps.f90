! The steps are a variable and negative.
program trap
  implicit none
  integer :: a(9), b(9), i, k, n
  a = 0; b = [(i, i = 1, 9)]; k = 3; n = 9
  if (k > 0) then
  !$xev loop expand
  a(n:1:-k) = b(2:6:2) + b(::k)
  end if
  !$xev loop expand
  b(3:n:2) = b(1:n-2:2)
  print *, a, b
end program trap
