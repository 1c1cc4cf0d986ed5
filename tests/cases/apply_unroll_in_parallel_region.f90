! Temporaries for a run-time step must be private to each thread.
program threads
  implicit none
  integer :: a(400, 60), i, j
  a = 0
  !$omp parallel do default(none) shared(a) private(i)
  do j = 1, 60
    !$xev loop unroll(3)
    do i = 1, 400 - j, j
      a(i, j) = i + j
    end do
  end do
  !$omp end parallel do
  print *, sum(a), count(a /= 0)
end program
