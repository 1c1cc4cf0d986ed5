! refused: c may be large and is equivalenced
program overlay
  integer, parameter :: m = 3000000
  real(8), save :: c(m), e(100)
  equivalence (c, e)
  !$xev omp parallel
  do i = 1, 100
    e(i) = i
  end do
  print *, sum(c)
end program
