! refused: c is large and equivalenced
program overlay
  integer, parameter :: m = 3000000
  real(8), save :: c(m), e(m)
  equivalence (c, e)
  !$xev omp parallel
  do i = 1, m
    c(i) = i
  end do
  print *, sum(e)
end program
