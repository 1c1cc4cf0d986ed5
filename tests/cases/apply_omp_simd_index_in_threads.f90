! A SIMD loop's index is not private to its thread unless a clause says so.
program lanes_in_threads
  implicit none
  integer :: a(100, 100), ends(100), i, j
  a = 0
  !$omp parallel do default(none) shared(a)
  do j = 1, 100
    !$xev omp simd
    do i = 1, j
      a(i, j) = i
    end do
  end do
  !$xev omp parallel
  do j = 1, 100
    !$xev omp simd
    do i = 1, j
      a(i, j) = a(i, j) + 1
    end do
    ends(j) = i
  end do
  print *, sum(a), sum(ends)
end program
