! An array constructor and a FORALL use the index's name for their own.
program implied
  implicit none
  integer :: a(5), b(3), i
  !$xev loop unroll(2)
  do i = 1, 5
    forall (i=1:3) b(i) = i*i
    a(i) = i + sum([(i, i=1, 4)]) + b(2)
  end do
  print *, a
end program
