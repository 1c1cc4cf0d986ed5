! WORKSHARE allows no DO loop.
program expand_workshare
  implicit none
  integer :: a(8)
  a = 1
  !$omp parallel workshare
  !$xev loop expand
  a(:) = a(:) + 1
  !$omp end parallel workshare
  print *, a
end program expand_workshare
