! The loop shares its lines with other statements.
program semicolons
  implicit none
  integer :: a(7), i, k
  k = 3
  !$xev loop unroll(3)
  do i = 1, 7; a(i) = i*k; k = k + 1; end do; print *, a ! after the loop
end program
