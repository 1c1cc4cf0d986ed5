! The new index needs a BLOCK, and a region that starts with one would end with it.
program first_in_region
  implicit none
  integer :: a(9), b(9), i
  !$omp parallel
  !$xev loop strip_mine(4)
  !$xev loop unroll(2)
  !$omp do
  do i = 1, 9
    a(i) = i
  end do
  !$omp end do
  !$omp do
  do i = 1, 9
    b(i) = a(10 - i)
  end do
  !$omp end parallel
  print *, b
end program first_in_region
