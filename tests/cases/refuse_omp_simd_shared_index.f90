! refused: the threads would share i
program shared_index
  implicit none
  integer :: a(100, 100), ends(100), i, j
  !$omp parallel do
  do j = 1, 100
    !$xev omp simd
    do i = 1, j
      a(i, j) = i
    end do
    ends(j) = i
  end do
  print *, sum(ends)
end program
