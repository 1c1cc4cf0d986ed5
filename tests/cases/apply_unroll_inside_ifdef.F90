! The leftover loop must stay inside the #if and the parallel region, and a !$ line uses the index.
program inside
  implicit none
  integer :: a(11), i, n
  a = 1
  n = 11
#ifdef FIRST
  !$xev loop unroll(4)
  do i = 1, n
    a(i) = i
    !$ a(i) = a(i) + 10*i
  end do
#else
  !$omp parallel num_threads(3)
  !$omp single
  !$xev loop unroll(4)
  do i = 1, n
    a(i) = a(i) + i
  end do
  !$omp end single
  !$omp end parallel
#endif
  print *, a
end program
