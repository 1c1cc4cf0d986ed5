! The right side reads, through a subscript and a reduction, what is being stored.
program trap
  implicit none
  integer :: a(4), b(4)
  a = [2, 3, 4, 1]; b = [5, 6, 7, 8]
  !$xev loop expand
  a = a + b(a(1)) + sum(a)
  print *, a
end program trap
